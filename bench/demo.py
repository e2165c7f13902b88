"""Loads a made-up file, and shows the rows and the speed."""
import json
import subprocess
from itertools import islice

from bench.cluster import temporary_cluster
from bench.harness import Bench
from bench.workloads import PAYMENTS


def main() -> None:
    print(f"== Starting a throwaway cluster, and making up {PAYMENTS.rows:,} records", flush=True)
    with temporary_cluster() as db:
        bench = Bench(db, scale=1, runs=3)
        with bench.dataset(PAYMENTS) as data:
            print(f"\n{data.file.name} is {data.file.stat().st_size / 1e6:.0f} MB, and starts:\n")
            with open(data.file) as file:
                print(*islice(file, 5), sep="")
            columns = ",\n  ".join(json.dumps(column) for column in PAYMENTS.layout)
            data.new_target()
            subprocess.run([*db.psql, "--echo-queries", "--pset=pager=off", "--command",
                            f"SELECT fixedwidth_load('{{\"columns\": [\n  {columns}]}}',\n"
                            f"  '{data.file}', '{data.target}');",
                            "--command", f"SELECT * FROM {data.target} LIMIT 5;"], check=True)
            print("== Timing it beside COPY, which is given the same rows already converted")
            bench.race_loads(PAYMENTS.name, data, {"fixedwidth_load": data.load(), "COPY binary": data.copy_binary(),
                                                   "COPY CSV": data.copy_csv()})


main()
