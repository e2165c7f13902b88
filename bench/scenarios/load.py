"""A file into a logged table, beside COPY of the same rows already converted."""
from bench.harness import Bench
from bench.workloads import CUSTOMERS, PAYMENTS, READINGS, SURVEY

CASES = {workload.name: workload for workload in (PAYMENTS, CUSTOMERS, READINGS, SURVEY)}


def run(bench: Bench) -> None:
    for name in filter(bench.wants, CASES):
        with bench.dataset(CASES[name]) as data:
            bench.race_loads(name, data, {"fixedwidth_load": data.load(), "COPY binary": data.copy_binary(),
                                          "COPY CSV": data.copy_csv()})
