"""The cost of on_error: reject on a clean file and one with 1% bad records, and memory when all are bad."""
from collections.abc import Callable
from pathlib import Path

from bench.dataset import Dataset
from bench.harness import Bench
from bench.workloads import PAYMENTS


def spoiled(data: Dataset, is_bad: Callable[[int], bool], times: int = 1) -> Path:
    path = data.directory / "spoiled.dat"
    lines = [b"?" + line[1:] if is_bad(number) else line
             for number, line in enumerate(data.file.read_bytes().splitlines(keepends=True), 1)]
    with open(path, "wb") as file:
        file.writelines(lines * times)
    return path


def run(bench: Bench) -> None:
    with bench.dataset(PAYMENTS) as data:
        def prepare() -> None:
            data.new_target()
            bench.db.sql("TRUNCATE fixedwidth_rejects")

        def has_rejects(count: int) -> bool:
            return int(bench.db.sql("SELECT count(*) FROM fixedwidth_rejects")) == count

        def check(contender: str, _: object) -> bool:
            if contender == "reject, 1% bad":
                return data.is_in(data.target, "c1 % 100 <> 0") and has_rejects(data.rows // 100)
            return data.is_loaded() and has_rejects(0)

        bench.race(f"rejects, {data.rows:,} rows", {
            "stop, clean file": data.load(),
            "reject, clean file": data.load(on_error="reject"),
            "reject, 1% bad": data.load(spoiled(data, lambda number: number % 100 == 0), on_error="reject"),
        }, check, prepare)

        print("\npeak private memory")
        for times in (1, 3):
            prepare()
            # A load that rejects every record fails, so the first is left good.
            bad = (data.rows - 1) * times
            path = spoiled(data, lambda number: number > 1, times)
            bench.report_memory(f"rejecting {bad:,} records", data.load(path, on_error="reject"))
            if not has_rejects(bad):
                raise SystemExit("rejects: some are missing")
