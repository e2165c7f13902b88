"""Ten thousand files of 30 kB, beside one file of the same records."""
from bench.harness import Bench
from bench.workloads import PAYMENTS

FILES = 10_000
FILE_SIZE = 30_000


def run(bench: Bench) -> None:
    files = max(2, int(FILES * bench.scale))
    line_length = sum(field.width for field in PAYMENTS.named_fields.values()) + 1
    lines = FILE_SIZE // line_length
    with bench.dataset(PAYMENTS, files * lines) as data:
        with open(data.file, "rb") as whole:
            for number in range(files):
                (data.directory / f"{number:08}.part").write_bytes(whole.read(lines * line_length))
        bench.race_loads("many files", data, {f"{files:,} files": data.load(data.directory / "*.part"),
                                              "one file": data.load()})
