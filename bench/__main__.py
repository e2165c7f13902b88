"""Times fixedwidth beside its peers on a throwaway cluster, and checks the values.

Each ratio compares a line with the first. Where a peer is in the race, above 1 means that fixedwidth is the faster.
"""
import argparse
import importlib
import os
import pkgutil
import sys

from bench import scenarios
from bench.cluster import temporary_cluster
from bench.harness import Bench


def main() -> None:
    modules = {found.name: importlib.import_module(f"{scenarios.__name__}.{found.name}")
               for found in pkgutil.iter_modules(scenarios.__path__)}
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="scenarios:\n" + "\n".join(f"  {name:13}{module.__doc__}" for name, module in modules.items()))
    parser.add_argument("names", nargs="*", default=list(modules), metavar="SCENARIO[:CASE,...]",
                        help="such as scan or load:payments (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows; 0 gives ten")
    parser.add_argument("--runs", type=int, default=3,
                        help="timed runs, of which the median counts; with 0, the run that checks the values does")
    options = parser.parse_args()
    if options.runs < 0 or not options.scale >= 0:
        parser.error("--runs and --scale cannot be negative")
    chosen = [name.partition(":") for name in options.names]
    for name, _, cases in chosen:
        if name not in modules:
            parser.error(f"there is no scenario {name}: choose from {', '.join(modules)}")
        known = getattr(modules[name], "CASES", [])
        if cases and not set(cases.split(",")) <= set(known):
            parser.error(f"the cases of {name} are: {', '.join(known) or 'none'}")

    # The server must be able to read the files that scenarios write.
    os.umask(0o022)
    for name, _, cases in chosen:
        with temporary_cluster() as db:
            print(f"\n== {name}, PostgreSQL {db.sql('SHOW server_version').split()[0]}, {os.cpu_count()} cores")
            modules[name].run(Bench(db, options.scale, options.runs, frozenset(filter(None, cases.split(",")))))
            sys.stdout.flush()


main()
