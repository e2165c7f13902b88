"""What a scenario works with: datasets, races between contenders, and memory readings."""
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.cluster import Cluster
from bench.dataset import Dataset
from bench.workloads import Workload

# SQL statements, or a function.
Contender = str | Callable[[], object]


@dataclass(frozen=True)
class Bench:
    db: Cluster
    scale: float
    runs: int
    cases: frozenset[str] = frozenset()

    def wants(self, case: str) -> bool:
        return not self.cases or case in self.cases

    @contextmanager
    def dataset(self, workload: Workload, rows: int | None = None) -> Iterator[Dataset]:
        with tempfile.TemporaryDirectory(dir=self.db.directory) as name:
            # The server may run as another user. The cluster's own directory keeps everybody else out.
            Path(name).chmod(0o777)
            data = Dataset(self.db, workload, rows or max(10, int(workload.rows * self.scale)), Path(name))
            yield data
            self.db.sql(f"DROP TABLE IF EXISTS {data.source}, {data.target}")

    def race(self, title: str, contenders: Mapping[str, Contender], check: Callable[[str, object], bool],
             prepare: Callable[[], object] = lambda: None, peer_first: bool = False) -> None:
        """Prints each contender's median time over the first one's, or with `peer_first` the reverse.

        They take turns, so that a drift in the machine's speed falls on all alike. The first round gives `check`
        each contender's name and result, and only warms up unless it is the only one.
        """
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for round_number in range(1 + self.runs):
            for name, contender in contenders.items():
                prepare()
                self.db.sql("CHECKPOINT")
                start = time.perf_counter()
                result = self.db.sql(contender) if isinstance(contender, str) else contender()
                times[name].append(time.perf_counter() - start)
                if round_number == 0 and not check(name, result):
                    raise SystemExit(f"{title}: {name} gave wrong values")
        times = {name: seconds[1:] or seconds for name, seconds in times.items()}
        first = statistics.median(next(iter(times.values())))
        print(f"\n{title}")
        for name, seconds in times.items():
            median = statistics.median(seconds)
            print(f"  {name:32}{median * 1000:10.2f} ms {first / median if peer_first else median / first:7.2f}x"
                  f"   ({min(seconds) * 1000:.2f} to {max(seconds) * 1000:.2f})")

    def race_loads(self, title: str, data: Dataset, contenders: Mapping[str, Contender],
                   prepare: Callable[[], object] | None = None) -> None:
        """A race in which each contender fills the dataset's target, made anew by `prepare`."""
        self.race(f"{title}, {data.rows:,} rows", contenders, lambda _name, _result: data.is_loaded(),
                  prepare or data.new_target)

    def report_memory(self, title: str, statements: str) -> None:
        """Prints the most private memory that a new backend, with its threads, holds while it runs these."""
        with self.db.connect() as connection, ThreadPoolExecutor() as pool:
            status = Path("/proc", connection.sql("SELECT pg_backend_pid()"), "status")
            running = pool.submit(connection.sql, statements)
            peak = 0
            while not (peak and running.done()):
                peak = max(peak, int(re.findall(r"RssAnon:\s*(\d+)", status.read_text())[0]))
                time.sleep(0.001)
            running.result()
        print(f"  {title:32}{peak / 1024:10.1f} MB")
