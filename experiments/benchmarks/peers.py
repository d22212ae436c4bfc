"""Each contestant, ready to grow a full binary tree. Peers' data is encoded outside the timing."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xgboost
import ydf
from sklearn.tree import DecisionTreeClassifier

from experiments.benchmarks.workloads import Workload
from treelab import TreeClassifier

ydf.verbose(0)
logging.getLogger("absl").setLevel(logging.ERROR)
NATIVE_LEVELS = 255  # scikit-learn's limit for a categorical column


class Contestant(NamedTuple):
    fit: Callable[[], Any]
    judge: Callable[[Any], tuple[int, np.ndarray]]  # a model's leaves and held-out predictions


def treelab(work: Workload, criterion: str, threads: int) -> Contestant:
    model = TreeClassifier(criterion, "binary", n_jobs=threads)
    return Contestant(
        lambda: model.fit(work.X, work.y), lambda m: (m.get_n_leaves(), m.predict(work.test_X))
    )


def scikit_learn(work: Workload, criterion: str) -> Contestant:
    """Categories natively where it can take them, else one-hot; a very wide column as codes."""
    options: dict[str, Any] = {"criterion": "entropy" if criterion == "id3" else criterion}
    text = _text_columns(work.X)
    narrow = [name for name in text if len(work.X[name].cat.categories) <= NATIVE_LEVELS]
    is_native = (
        work.y.max() == 1 and "categorical_features" in DecisionTreeClassifier().get_params()
    )
    if narrow and is_native:
        options["categorical_features"] = [work.X.columns.get_loc(name) for name in narrow]
    X, test_X = (_numbers(each, [] if is_native else narrow) for each in (work.X, work.test_X))
    model = DecisionTreeClassifier(**options, random_state=0)
    return Contestant(lambda: model.fit(X, work.y), lambda m: (m.get_n_leaves(), m.predict(test_X)))


def yggdrasil(work: Workload, threads: int) -> Contestant:
    """It always uses entropy."""
    learner = ydf.CartLearner(
        label="label",
        max_depth=-1,
        min_examples=1,
        validation_ratio=0.0,
        sorting_strategy="PRESORT",
        num_threads=threads,
    )
    label = ydf.Column("label", ydf.Semantic.CATEGORICAL, min_vocab_frequency=1)
    data = ydf.create_vertical_dataset(
        _for_ydf(work.X) | {"label": work.y.astype(np.int64)},
        columns=[label],
        include_all_columns=True,
        min_vocab_frequency=1,
        max_vocab_count=-1,
    )

    def judge(model: Any) -> tuple[int, np.ndarray]:
        predicted = model.predict_class(_for_ydf(work.test_X)).astype(int)
        return (model.num_nodes() + 1) // 2, predicted

    return Contestant(lambda: learner.train(data), judge)


def xgboost_exact(work: Workload, threads: int) -> Contestant:
    """One round of squared error on 0 and 1 is a Gini tree. It takes no categories."""
    options = {"tree_method": "exact", "max_depth": 1000, "eta": 1, "nthread": threads}
    options |= {"lambda": 0, "min_child_weight": 0, "base_score": 0.5}
    X, test_X = (_numbers(each, []) for each in (work.X, work.test_X))

    def judge(model: Any) -> tuple[int, np.ndarray]:
        return model.get_dump()[0].count("leaf="), model.predict(xgboost.DMatrix(test_X)) > 0.5

    # A matrix keeps its sorted columns, so building it is part of the fit.
    return Contestant(
        lambda: xgboost.train(options, xgboost.DMatrix(X, work.y, nthread=threads), 1), judge
    )


def peers_for(work: Workload, threads: int) -> dict[str, Contestant]:
    peers = {f"scikit-learn {name}": scikit_learn(work, name) for name in ("id3", "gini")}
    peers["YDF"] = yggdrasil(work, threads)
    if work.y.max() == 1 and not _text_columns(work.X):
        peers["XGBoost"] = xgboost_exact(work, threads)
    return peers


def _text_columns(X: Any) -> list[str]:
    return list(X.select_dtypes("category")) if isinstance(X, pd.DataFrame) else []


def _numbers(X: Any, one_hot: list[str]) -> np.ndarray:
    if isinstance(X, pd.DataFrame):
        X = pd.get_dummies(X, columns=one_hot)
        X = X.assign(**{name: X[name].cat.codes + 1 for name in _text_columns(X)})
    return np.asfortranarray(X, dtype=np.float32)


def _for_ydf(X: Any) -> dict[str, np.ndarray]:
    frame, text = pd.DataFrame(X), _text_columns(X)
    return {
        f"c{j}": column.astype(object).fillna("").to_numpy("S")
        if name in text
        else column.to_numpy(np.float32)
        for j, (name, column) in enumerate(frame.items())
    }
