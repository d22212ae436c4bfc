"""How long the main job keeps a user waiting, beside what its libraries alone take.

python -m experiments.benchmarks.startup [--quick]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

from experiments.benchmarks.timing import markdown

MAIN_JOB = ["-m", "treelab", "criterion=id3", "data=lenses"]
LAST_BRANCH = "tear-prod-rate = reduced"
BARE_MLFLOW = """
import mlflow
mlflow.set_tracking_uri("sqlite:///mlflow.db")
mlflow.set_experiment("bare")
with mlflow.start_run():
    mlflow.log_param("criterion", "id3")
    mlflow.log_metric("accuracy", 0.5)
    mlflow.log_text("tree", "tree.txt")
"""


def seconds(folder: str, arguments: list[str], until: str | None = None, **env: str) -> float:
    """The time until Python prints a line that starts with `until`, or else until it ends."""
    kept = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start, seen = time.perf_counter(), None
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=kept | {"MLFLOW_DISABLE_TELEMETRY": "true"} | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        for line in process.stdout or ():
            if until and line.startswith(until):
                seen = time.perf_counter()
    if process.returncode or (until and not seen):
        raise RuntimeError(f"{arguments} failed")
    return (seen or time.perf_counter()) - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one round, and no first run")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        timed = partial(seconds, folder)
        contestants = [
            partial(timed, MAIN_JOB, LAST_BRANCH),
            partial(timed, ["-c", "import sklearn.tree"]),
            partial(timed, MAIN_JOB),
            partial(timed, ["-c", BARE_MLFLOW]),
        ]
        rounds = [[run() for run in contestants] for _ in range(1 if quick else 6)]
        warm = rounds[1:] or rounds
        shown, imported, whole, bare = map(statistics.median, zip(*warm, strict=True))
        pairs = [
            ("Tree on the screen", shown, "`import sklearn.tree`", imported),
            ("Whole command", whole, "a bare script that logs one MLflow run", bare),
        ]
        rows = [
            [name, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{ours / theirs:.2f}"]
            for name, ours, peer, theirs in pairs
        ]
        if not quick:
            untracked = [*MAIN_JOB, "tracking=none"]
            first = timed(untracked, NUMBA_CACHE_DIR=f"{folder}/kernels") - timed(untracked)
            rows.append(["Compiling, in the first run ever", f"{first:.1f}", "", "", ""])
    print(markdown(["Main job on lenses", "Seconds", "Beside", "Seconds", "Ratio"], rows))


if __name__ == "__main__":
    main()
