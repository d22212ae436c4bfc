"""For a formula that cannot be written for a batch."""

import sys
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import numpy as np


class one_table_at_a_time:
    """Make a formula for `Criterion.from_table` of a function of one table[branch, class].

    It costs a Python call for each candidate split, so fits are many times slower.
    """

    def __init__(self, function: Callable[..., float]) -> None:
        update_wrapper(self, function)  # its parameters and docstring become ours
        self.function = function

    def __call__(self, table: np.ndarray, **params: Any) -> np.ndarray:
        tables = np.moveaxis(table.reshape(*table.shape[:2], -1), 2, 0).copy()
        scores = [float(self.function(each, **params)) for each in tables]
        return np.reshape(scores, table.shape[2:])

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        is_decorator = getattr(sys.modules.get(self.__module__), name, None) is self
        if is_decorator and self.__module__ != "__main__":
            return name  # the function's own name now leads here, so pickle cannot find it
        return type(self), (self.function,)
