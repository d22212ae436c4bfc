"""The presets' accuracy and size beside their peers': python -m experiments.accuracy"""

import argparse
import statistics

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from experiments import reference
from experiments.benchmarks.timing import markdown
from treelab import Dataset, Learner
from treelab.core.folds import make_folds

FEWEST_ROWS = 50


def accuracy(preset: str, dataset: Dataset, fold: np.ndarray) -> float:
    outcomes = reference.held_out_outcomes(Learner.from_preset(preset), dataset, fold)
    return 100 * np.mean(outcomes == dataset.y)


def scikit_learn_accuracy(dataset: Dataset, fold: np.ndarray) -> float:
    """Of its fully grown entropy tree, on one-hot categories."""
    X = pd.get_dummies(pd.DataFrame(dataset.X), columns=np.flatnonzero(dataset.categorical))
    model = DecisionTreeClassifier(criterion="entropy", random_state=0)
    predicted = cross_val_predict(model, X.to_numpy(float), dataset.y, cv=PredefinedSplit(fold))
    return 100 * np.mean(predicted == dataset.y)


def on_reference_folds(names: list[str]) -> None:
    pairs, rows = {"c45": "weka_j48", "cart": "rpart_min_xerror"}, []
    datasets, peers = [reference.read_dataset(name) for name in names], reference.peers()
    for preset, peer in pairs.items():
        ours = np.mean([accuracy(preset, each, np.arange(len(each)) % 10) for each in datasets])
        theirs = 100 * peers.cv_accuracy[peer][names].mean()
        rows.append([preset, f"{ours:.2f}", peer, f"{theirs:.2f}"])
    print(markdown(["preset", "accuracy", "peer", "accuracy"], rows), end="\n\n")


def on_fresh_folds(datasets: dict[str, Dataset], seeds: list[int]) -> None:
    results = {}
    for name, dataset in datasets.items():
        scores = []
        for seed in seeds:
            fold = np.empty(len(dataset), int)
            for k, (_, test) in enumerate(make_folds(dataset, np.arange(len(dataset)), 10, seed)):
                fold[test] = k
            ours = [accuracy(preset, dataset, fold) for preset in ("auto", "c45")]
            scores.append([*ours, scikit_learn_accuracy(dataset, fold)])
        leaves = [Learner.from_preset(preset).fit(dataset).n_leaves for preset in ("auto", "c45")]
        results[name] = [*np.mean(scores, axis=0), *leaves]
    columns = list(zip(*results.values(), strict=True))
    results["mean"] = [*map(np.mean, columns[:3]), *map(statistics.geometric_mean, columns[3:])]
    rows = [[name, *(f"{round(x, 2):g}" for x in row)] for name, row in results.items()]
    print(markdown(["data", "auto", "c45", "scikit-learn", "auto's leaves", "c45's leaves"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=[101, 102, 103, 104, 105])
    parser.add_argument(
        "--data", nargs="*", help="bundled names or files, instead of the public sets"
    )
    args = parser.parse_args()
    if args.data:
        from treelab.data import load_dataset

        loaded = [load_dataset(source, task="classification") for source in args.data]
        on_fresh_folds({each.name: each.dataset for each in loaded}, args.seeds)
        return
    sets = reference.manifest()
    names = list(sets.index[(sets.task == "classification") & (sets.rows >= FEWEST_ROWS)])
    on_reference_folds(names)
    on_fresh_folds({name: reference.read_dataset(name) for name in names}, args.seeds)


if __name__ == "__main__":
    main()
