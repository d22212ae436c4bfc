"""Whole sweeps: against a scikit-learn script, against Hydra and MLflow alone, and on two cores.

python -m experiments.benchmarks.sweep [--quick]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from experiments.benchmarks.timing import SHARED, markdown, race
from treelab.core.folds import make_folds
from treelab.data import load_dataset

SMALL_SETS = "lenses,weather,loan,iris,wine,breast_cancer,monks1,monks2,tic_tac_toe,balance_scale"
FOLDS = 10
SCIKIT_LEARN = """
import csv, sys
import numpy as np, pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.tree import DecisionTreeClassifier

for entry in csv.DictReader(open("manifest.csv")):
    kinds = [name for name in entry["categorical_columns"].split("|") if name]
    frame = pd.read_csv(
        entry["file"], dtype=dict.fromkeys(kinds, str), keep_default_na=False, na_values=[""]
    )
    y = pd.factorize(frame.pop(entry["target"]))[0]
    X = pd.get_dummies(frame, columns=kinds).to_numpy(np.float32)
    folds = [f for each in np.load(entry["name"] + ".npy") for f in PredefinedSplit(each).split()]
    for criterion in ("entropy", "gini"):
        scores = cross_val_score(DecisionTreeClassifier(criterion=criterion), X, y, cv=folds)
        print(entry["name"], criterion, scores.mean())
"""
BARE_SWEEP = """
import hydra, mlflow

@hydra.main(version_base="1.3")
def main(config):
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.set_experiment("bare")
    with mlflow.start_run():
        mlflow.log_params(dict(config))
        mlflow.log_metric("accuracy", 0.5)
        for name in ("tree.json", "tree.txt", "tree.svg"):
            mlflow.log_text("tree", name)

main()
"""


def prepare(folder: Path, most_rows: float, repeats: int) -> int:
    """Write a manifest of the classification sets, and treelab's folds for the script to use."""
    with open(SHARED / "datasets/manifest.csv", encoding="utf-8") as file:
        entries = [
            entry | {"file": str(SHARED / "datasets" / entry["file"])}
            for entry in csv.DictReader(file)
            if entry["task"] == "classification" and int(entry["rows"]) <= most_rows
        ]
    with open(folder / "manifest.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(entries[0]))
        writer.writeheader()
        writer.writerows(entries)
    for entry in entries:
        dataset = load_dataset(entry["file"], target=entry["target"], task="classification").dataset
        fold_of = np.empty((repeats, len(dataset)), int)
        for repeat in range(repeats):
            folds = make_folds(dataset, np.arange(len(dataset)), FOLDS, [0, repeat])
            for number, (_, test) in enumerate(folds):
                fold_of[repeat, test] = number
        np.save(folder / f"{entry['name']}.npy", fold_of)
    return len(entries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the smallest sets, once")
    parser.add_argument("--rounds", type=int, default=1, help="of the large sweep")
    args = parser.parse_args()
    repeats, sets = (1, "lenses,loan") if args.quick else (10, SMALL_SETS)

    with tempfile.TemporaryDirectory() as folder:

        def python(*arguments: str) -> Callable[[], object]:
            env = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"}
            command = [sys.executable, *arguments]
            return lambda: subprocess.run(
                command, cwd=folder, env=env, check=True, capture_output=True
            )

        n_sets = prepare(Path(folder), 14 if args.quick else np.inf, repeats)
        Path(folder, "bare.py").write_text(BARE_SWEEP)
        treelab = "-m", "treelab", "-m"
        large = [*treelab, "data=.", "criterion=id3,gini", "branching=binary"]
        python(*large, "cv=none")()  # compiles the kernels and makes the store
        large.append(f"cv.repeats={repeats}")
        whole = race(
            {
                "one": python(*large),
                "two": python(*large, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"),
                "peer": python("-c", SCIKIT_LEARN),
            },
            args.rounds,
        )
        # The cost of one more cell: a sweep of three criteria, less a sweep of one.
        few, many = "criterion=id3", "criterion=id3,gain_ratio,gini"
        small = race(
            {
                "few": python(*treelab, f"data={sets}", few),
                "many": python(*treelab, f"data={sets}", many),
                "bare few": python("bare.py", "-m", f"+data={sets}", f"+{few}"),
                "bare many": python("bare.py", "-m", f"+data={sets}", f"+{many}"),
            },
            1 if args.quick else 3,
        )
    cells = 2 * len(sets.split(","))
    ours, bare = ((small[f"{who}many"] - small[f"{who}few"]) / cells for who in ("", "bare "))
    one, two, peer = whole.values()
    work = f"{repeats} x {FOLDS} folds, two criteria, {n_sets} sets"
    rows = [
        [work, f"{one:.1f}", "scikit-learn script", f"{peer:.1f}", f"{peer / one:.1f}x faster"],
        ["The same on two cores", f"{two:.1f}", "one core", f"{one:.1f}", f"{one / two:.2f}x"],
        [
            "One more cell",
            f"{ours:.3f}",
            "Hydra and MLflow",
            f"{bare:.3f}",
            f"{ours - bare:+.3f} s",
        ],
    ]
    print(markdown(["Sweep", "Seconds", "Beside", "Seconds", "Result"], rows))


if __name__ == "__main__":
    main()
