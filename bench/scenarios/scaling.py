"""Targets on more than one machine, beside COPY: postgres_fdw shards, Citus, TimescaleDB, and `part`."""
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bench.cluster import Cluster, Connection, is_installed, literal, temporary_cluster
from bench.harness import Bench
from bench.workloads import PAYMENTS

WORKLOAD = replace(PAYMENTS, rows=300_000)
TABLE = f"CREATE TABLE {WORKLOAD.name} ({WORKLOAD.columns})"


@contextmanager
def clusters(count: int, **settings: str) -> Iterator[list[Cluster]]:
    with ExitStack() as stack:
        yield [stack.enter_context(temporary_cluster(shared_buffers="256MB", **settings)) for _ in range(count)]


def race(bench: Bench, title: str, db: Cluster) -> None:
    bench = replace(bench, db=db)
    with bench.dataset(WORKLOAD) as data:
        bench.race_loads(title, data, {"fixedwidth_load": data.load(), "COPY binary": data.copy_binary(),
                                       "COPY CSV": data.copy_csv()}, lambda: db.sql(f"TRUNCATE {data.target}"))


def postgres_fdw(bench: Bench) -> None:
    with clusters(3) as shards:
        bench.db.sql(f"CREATE EXTENSION postgres_fdw; {TABLE} PARTITION BY HASH (c1)")
        for n, shard in enumerate(shards):
            shard.sql(TABLE)
            bench.db.sql(f"""
                CREATE SERVER shard_{n} FOREIGN DATA WRAPPER postgres_fdw
                  OPTIONS (host {literal(shard.directory)}, port '5432', fetch_size '10000');
                CREATE USER MAPPING FOR CURRENT_USER SERVER shard_{n} OPTIONS (user 'postgres');
                CREATE FOREIGN TABLE part_{n} PARTITION OF {WORKLOAD.name} FOR VALUES WITH (MODULUS 3, REMAINDER {n})
                  SERVER shard_{n} OPTIONS (table_name '{WORKLOAD.name}')""")
        race(bench, "three postgres_fdw shards", bench.db)


def citus(bench: Bench) -> None:
    with clusters(3, shared_preload_libraries="citus", max_prepared_transactions="100") as nodes:
        for node in nodes:
            node.sql("CREATE EXTENSION citus")
        coordinator, *workers = nodes
        coordinator.sql(f"SELECT citus_set_coordinator_host({literal(coordinator.directory)}, 5432)")
        for worker in workers:
            coordinator.sql(f"SELECT citus_add_node({literal(worker.directory)}, 5432)")
        coordinator.sql(f"{TABLE}; SELECT create_distributed_table('{WORKLOAD.name}', 'c1', shard_count => 8)")
        race(bench, "Citus with two workers", coordinator)


def timescaledb(bench: Bench) -> None:
    with clusters(1, shared_preload_libraries="timescaledb", **{"timescaledb.telemetry_level": "off"}) as [db]:
        db.sql(f"CREATE EXTENSION timescaledb; {TABLE};"
               f"SELECT create_hypertable('{WORKLOAD.name}', 'c1', chunk_time_interval => 50000)")
        race(bench, "a TimescaleDB hypertable", db)


def part(bench: Bench) -> None:
    with bench.dataset(PAYMENTS) as data, bench.db.connect() as one, bench.db.connect() as two:
        def in_two_parts() -> None:
            with ThreadPoolExecutor() as pool:
                list(pool.map(Connection.sql, (one, two), (data.load(part=[1, 2]), data.load(part=[2, 2]))))

        bench.race_loads("part", data, {"one connection": data.load(), "two connections": in_two_parts,
                                        "COPY binary": data.copy_binary()})


CASES = {case.__name__: case for case in (postgres_fdw, citus, timescaledb, part)}


def run(bench: Bench) -> None:
    for name in filter(bench.wants, CASES):
        if name == "part" or is_installed(name):
            CASES[name](bench)
        else:
            print(f"\nskipped: {name} is not installed")
