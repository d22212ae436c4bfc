"""The worked examples, and small tables fitted in one call."""

import pandas as pd

from treelab import Dataset, Learner
from treelab.data import load_dataset

AWKWARD_NAME = 'pipe 3" <ø>'
AWKWARD_LEVELS = ["it's", "a\\b", "R&D", "[bold]", "${x}", "=1+1", "\\N &amp;", "</script><b>"]


def example(name, trace=True, **choices):
    return Learner(**choices).fit(load_dataset(name).dataset, trace=trace)


def fit(columns, y, task="classification", weights=None, trace=True, **choices):
    dataset = Dataset.from_table(pd.DataFrame(columns), pd.Series(y, name="y"), weights, task=task)
    return Learner(**choices).fit(dataset, trace=trace)


def awkward():
    return fit({AWKWARD_NAME: AWKWARD_LEVELS}, AWKWARD_LEVELS)


def chain():
    return fit({"x": range(1200)}, [i % 2 for i in range(1200)])
