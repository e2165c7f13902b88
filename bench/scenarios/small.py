"""The fixed cost of a load: ten rows, beside CSV COPY."""
from dataclasses import replace

from bench.harness import Bench
from bench.workloads import PAYMENTS


def run(bench: Bench) -> None:
    with bench.dataset(PAYMENTS, 10) as data:
        data.new_target()
        replace(bench, runs=bench.runs * 30).race_loads(
            "a small file", data, {"fixedwidth_load": data.load(), "COPY CSV": data.copy_csv()},
            lambda: bench.db.sql(f"DELETE FROM {data.target}"))
