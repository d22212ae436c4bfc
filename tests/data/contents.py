import numpy as np


def values(column, numbers):
    """A column decoded again, with None for missing."""
    decode = (lambda x: column.categories[int(x)]) if column.is_categorical else float
    return [None if np.isnan(x) else decode(x) for x in numbers]


def contents(loaded):
    data = loaded.dataset
    pairs = [*zip(data.columns, data.X.T, strict=True), (data.target, data.y)]
    return {column.name: values(column, numbers) for column, numbers in pairs}


def said(loaded):
    return "\n".join(loaded.notes)
