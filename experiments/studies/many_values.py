"""Which criteria favour a column only because it has many values? After White and Liu."""

from dataclasses import replace

import numpy as np

from experiments.benchmarks.timing import markdown
from experiments.studies.study import Study, command, sampled
from treelab import Dataset, Learner
from treelab.core.dataset import Column

CRITERIA = ("id3", "gini", "gain_ratio", "chi_square_p", "mdl")
LEVELS = (2, 5, 10, 20)
DRAWS_PER_REPEAT, DRAWN_ROWS = 40, 600


def noise(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """The real classes, with a column of pure noise for each number of levels."""
    columns = tuple(Column(f"(noise, {n} values)", "categorical", tuple(range(n))) for n in LEVELS)
    X = rng.integers(0, LEVELS, (len(dataset), len(LEVELS))).astype(float)
    return replace(dataset, columns=columns, X=X)


def with_noise(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """The noise goes last, so that it never wins a tie."""
    extra = noise(dataset, rng)
    columns, X = dataset.columns + extra.columns, np.hstack([dataset.X, extra.X])
    return replace(dataset, columns=columns, X=X)


def root_shares(study: Study) -> np.ndarray:
    """[criterion, column]: how often each column of noise is chosen for the root."""
    rng, chosen = study.rng(), np.zeros((len(CRITERIA), len(LEVELS)))
    for dataset in study.sets.values():
        for _ in range(DRAWS_PER_REPEAT * study.repeats):
            draw = noise(sampled(dataset, DRAWN_ROWS, rng), rng)
            for counts, criterion in zip(chosen, CRITERIA, strict=True):
                if root := Learner(criterion, max_depth=1).fit(draw).split(0):
                    counts[root.column] += 1
    return chosen / chosen.sum(axis=1, keepdims=True)


def run(study: Study) -> None:
    noisy = {name: with_noise(dataset, study.rng()) for name, dataset in study.sets.items()}
    accuracies = []
    for part, sets in {"as_given": study.sets, "with_noise": noisy}.items():
        cells = [
            study.cell(part, name, dataset, criterion)
            for name, dataset in sets.items()
            for criterion in CRITERIA
        ]
        contest = study.conclude(part, cells)
        accuracies.append(contest.averages(contest.measure))
    header = ["criterion", *(f"{n} values" for n in LEVELS), "accuracy", "with noise"]
    rows = [
        [name, *(f"{share:.0%}" for share in shares), *(f"{a[name]:.3f}" for a in accuracies)]
        for name, shares in zip(CRITERIA, root_shares(study), strict=True)
    ]
    print(f"\nShare of roots won by each column of noise; {1 / len(LEVELS):.0%} is unbiased.\n")
    print(markdown(header, rows))


if __name__ == "__main__":
    command("many_values", __doc__, run)
