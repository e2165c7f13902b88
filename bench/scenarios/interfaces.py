"""Each way to read a file, on ten rows and on many, beside CSV COPY."""
from dataclasses import replace

from bench.cluster import literal
from bench.dataset import Dataset, spec_literal
from bench.harness import Bench
from bench.workloads import PAYMENTS

CASES = ["ten", "many"]


def race(bench: Bench, data: Dataset) -> None:
    def prepare() -> None:
        # The table stays, so that the server's caches are warm. The history would make ingest skip the file.
        bench.db.sql(f"TRUNCATE {data.target}, fixedwidth_loads CASCADE")

    file, spec = literal(data.file), spec_literal(PAYMENTS.spec)
    ingest_spec = spec_literal(PAYMENTS.spec | {"min_age": "0s"})
    data.new_target()
    data.create_foreign_table("in_place")
    bench.race(f"interfaces, {data.rows:,} rows", {
        "fixedwidth_load": data.load(),
        "COPY CSV": data.copy_csv(),
        "fixedwidth_ingest": f"CALL fixedwidth_ingest({ingest_spec}, {file}, '{data.target}')",
        "INSERT from a foreign table": f"INSERT INTO {data.target} TABLE in_place",
        "INSERT from fixedwidth_read":
            f"INSERT INTO {data.target} SELECT * FROM fixedwidth_read({spec}, {file}) AS r ({PAYMENTS.columns})",
        "fixedwidth_check": f"SELECT count(*) FROM fixedwidth_check({spec}, {file}, '{data.target}')",
    }, lambda name, result: result == "0" if name == "fixedwidth_check" else data.is_loaded(), prepare)
    bench.db.sql("DROP FOREIGN TABLE in_place")


def run(bench: Bench) -> None:
    if bench.wants("ten"):
        with bench.dataset(PAYMENTS, 10) as data:
            race(replace(bench, runs=bench.runs * 10), data)
    if bench.wants("many"):
        with bench.dataset(PAYMENTS) as data:
            race(bench, data)
