"""Compressed files through every interface, beside CSV from a program, and the decompressor alone."""
import subprocess
from dataclasses import replace
from pathlib import Path

from bench.dataset import Dataset
from bench.harness import Bench
from bench.interfaces import Delivery, race_reading, race_writing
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
    decompress = CASES[name][1]
    delivery = Delivery(data, compressed(data.file, name), f"{decompress} {compressed(data.csv, name)}", True)
    race_writing(bench, name, delivery, decompressor=lambda: subprocess.run(
        [*decompress.split(), delivery.file], stdout=subprocess.DEVNULL, check=True))
    race_reading(bench, name, delivery)


def run(bench: Bench) -> None:
    with bench.dataset(replace(PAYMENTS, rows=500_000)) as data:
        data.new_target()
        for name in filter(bench.wants, CASES):
            race(bench, data, name)
