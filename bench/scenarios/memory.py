"""Peak private memory while loading a file, and one twenty times its size."""
from bench.harness import Bench
from bench.workloads import PAYMENTS


def run(bench: Bench) -> None:
    with bench.dataset(PAYMENTS) as data:
        records = data.file.read_bytes()
        print("\npeak private memory")
        bench.report_memory("an idle backend", "SELECT")
        for copies in (1, 20):
            path = data.directory / "copies.dat"
            with open(path, "wb") as file:
                file.writelines([records] * copies)
            data.new_target()
            bench.report_memory(f"loading {path.stat().st_size / 1e6:,.0f} MB", data.load(path))
            if int(bench.db.sql(f"SELECT count(*) FROM {data.target}")) != data.rows * copies:
                raise SystemExit("memory: rows are missing")
