"""From a CSV file to an encoded data set, beside pandas.read_csv: time and memory."""

import argparse
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.benchmarks.timing import markdown, race, resident_bytes
from treelab.data import load_dataset

WORDS = np.array(["north", "south", "east", "west", "centre", "overseas", "unknown"])
SHAPES = {"numeric": (20, 0), "mixed": (10, 10), "categorical": (0, 20)}  # numbers, words


def write_sample(path: Path, shape: str, megabytes: float) -> int:
    """Write a file of about this size, with 1% of every fifth column missing; count its rows."""
    rng = np.random.default_rng(0)
    n_numbers, n_words = SHAPES[shape]

    def frame(n_rows: int) -> pd.DataFrame:
        columns = [rng.normal(size=n_rows).round(5) for _ in range(n_numbers)]
        columns += [rng.choice(WORDS, n_rows) for _ in range(n_words)]
        table = pd.DataFrame({f"c{j}": values for j, values in enumerate(columns)})
        for name in table.columns[::5]:
            table[name] = table[name].mask(rng.random(n_rows) < 0.01)
        return table.assign(label=rng.choice(["yes", "no"], n_rows))

    n_rows = int(megabytes * 1e6 / (len(frame(1000).to_csv(index=False)) / 1000))
    frame(n_rows).to_csv(path, index=False)
    return n_rows


def extra_megabytes(path: Path, small: Path) -> float:
    """How far reading raises the peak memory of a process that has warmed up. Linux only."""
    load_dataset(small)
    before = resident_bytes("VmRSS")
    load_dataset(path)
    return (resident_bytes("VmHWM") - before) / 1e6


def measure(folder: Path, shape: str, megabytes: float, repeats: int) -> list[object]:
    path, small = folder / "sample.csv", folder / "small.csv"
    n_rows = write_sample(path, shape, megabytes)
    write_sample(small, shape, 0.01)
    readers = {"treelab": partial(load_dataset, path), "pandas": partial(pd.read_csv, path)}
    race(readers, 1)
    seconds = race(readers, repeats)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        memory = fresh.submit(extra_megabytes, path, small).result()
    ours, theirs = seconds["treelab"], seconds["pandas"]
    figures = [f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}", f"{memory:.0f}"]
    return [shape, f"{path.stat().st_size / 1e6:.1f}", f"{n_rows:,}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="tiny files, to see that it runs")
    sizes, repeats = ((0.1,), 1) if parser.parse_args().quick else ((10, 100), 3)
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(Path(folder), shape, size, repeats) for shape in SHAPES for size in sizes]
    header = ["columns", "file MB", "rows", "treelab s", "pandas s", "treelab / pandas", "extra MB"]
    print(markdown(header, rows))


if __name__ == "__main__":
    main()
