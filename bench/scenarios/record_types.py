"""Three interleaved record types into three tables, beside the same rows from three files."""
from contextlib import ExitStack

from bench.dataset import load_statement
from bench.harness import Bench
from bench.workloads import CUSTOMERS, PAYMENTS, READINGS


def run(bench: Bench) -> None:
    rows = max(10, int(400_000 * bench.scale))
    with ExitStack() as stack:
        types = {tag: stack.enter_context(bench.dataset(workload, rows))
                 for tag, workload in {"C": CUSTOMERS, "P": PAYMENTS, "R": READINGS}.items()}
        path = types["C"].directory / "interleaved.dat"
        with open(path, "wb") as file:
            for lines in zip(*(stack.enter_context(open(data.file, "rb")) for data in types.values())):
                file.writelines(tag.encode() + line for tag, line in zip(types, lines))
        records = [{"name": data.target, "target": data.target, "when": {"start": 0, "length": 1, "value": tag},
                    "columns": [{"length": 1}, *data.workload.layout]} for tag, data in types.items()]

        def prepare() -> None:
            for data in types.values():
                data.new_target()

        bench.race(f"three record types, {3 * rows:,} rows", {
            "one file": load_statement({"records": records}, path, None),
            "three files": f"BEGIN; {'; '.join(data.load() for data in types.values())}; COMMIT",
        }, lambda _name, _result: all(data.is_loaded() for data in types.values()), prepare)
