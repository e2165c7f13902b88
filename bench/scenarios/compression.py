"""Compressed files, beside the plain file, the decompressor alone, and COPY FROM PROGRAM."""
import subprocess
from pathlib import Path

from bench.cluster import literal
from bench.dataset import Dataset
from bench.harness import Bench
from bench.workloads import PAYMENTS

# The commands that compress and decompress the file named after them, to standard output.
CASES = {"gzip": ("gzip -1 -c", "igzip -d -c"), "zstd": ("zstd -q -c", "zstd -q -d -c"),
         "zip": ("zip -q -1 -j -", "unzip -p"), "xz": ("xz -1 -c", "xz -d -c"),
         "bzip2": ("bzip2 -c", "bzip2 -d -c")}


def compressed(path: Path, name: str) -> Path:
    result = path.with_name(f"{path.name}.{name}")
    with open(result, "wb") as file:
        subprocess.run([*CASES[name][0].split(), path], stdout=file, check=True)
    return result


def race(bench: Bench, data: Dataset, name: str) -> None:
    ours, csv, decompress = compressed(data.file, name), compressed(data.csv, name), CASES[name][1]
    alone = f"{decompress} alone"
    bench.race(f"{name}, {data.rows:,} rows", {
        "fixedwidth_load": data.load(ours),
        "fixedwidth_load, plain file": data.load(),
        alone: lambda: subprocess.run([*decompress.split(), ours], stdout=subprocess.DEVNULL, check=True),
        "COPY CSV FROM PROGRAM": data.copy_csv("PROGRAM " + literal(f"{decompress} {csv}")),
    }, lambda contender, _: contender == alone or data.is_loaded(), data.new_target)


def run(bench: Bench) -> None:
    with bench.dataset(PAYMENTS) as data:
        for name in filter(bench.wants, CASES):
            race(bench, data, name)
