"""Loads into an empty table with four indexes, beside COPY with the indexes dropped and rebuilt, or live."""
from bench.harness import Bench
from bench.workloads import PAYMENTS

CASES = ["rebuild", "maintain"]
INDEXED = ["c2", "c4", "c9"]


def run(bench: Bench) -> None:
    with bench.dataset(PAYMENTS) as data:
        table = data.target
        create = f"ALTER TABLE {table} ADD PRIMARY KEY (c1);" + "".join(
            f"CREATE INDEX {table}_{name} ON {table} ({name});" for name in INDEXED)
        drop = f"ALTER TABLE {table} DROP CONSTRAINT {table}_pkey;" + "".join(
            f"DROP INDEX {table}_{name};" for name in INDEXED)

        def prepare() -> None:
            data.new_target()
            bench.db.sql(create)

        if bench.wants("rebuild"):
            bench.race_loads("indexes built after the rows", data, {
                "rebuild": data.load(indexes="rebuild"),
                "overwrite": data.load(strategy="overwrite"),
                "swap": data.load(strategy="swap"),
                "drop, binary COPY, create": f"BEGIN; {drop} {data.copy_binary()}; {create} COMMIT",
            }, prepare)
        if bench.wants("maintain"):
            bench.race_loads("live indexes", data, {
                "maintain": data.load(),
                "binary COPY": data.copy_binary(),
            }, prepare)
