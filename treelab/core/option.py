"""What criteria, branchings and pruners have in common: a name and parameters."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

from treelab.core.errors import unknown


@dataclass(frozen=True, eq=False, repr=False)
class Option:
    """A named choice. Its parameters are the arguments with defaults of the functions it holds."""

    kind: ClassVar[str]
    name: str
    description: str = field(default="", kw_only=True)  # else the function's docstring serves
    aliases: tuple[str, ...] = field(default=(), kw_only=True)
    overrides: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

    @cached_property
    def params(self) -> dict[str, Any]:
        """Each parameter with its current value."""
        defaults = {k: v for function in self._functions() for k, v in _defaults(function).items()}
        return defaults | dict(self.overrides)

    @property
    def summary(self) -> str:
        """One line that says what this option is."""
        docstrings = (inspect.getdoc(function) for function in self._functions())
        return (self.description or next(filter(None, docstrings), "")).partition("\n")[0]

    def with_params(self, **params: Any) -> Self:
        """A copy with other parameter values."""
        for name in params.keys() - self.params.keys():
            raise unknown(f"parameter of {self.kind} {self.name!r}:", name, self.params)
        return replace(self, overrides={**self.overrides, **params}) if params else self

    def bound(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """One of this option's functions, given the parameters that it takes."""
        if not self.overrides:
            return function
        taken = _defaults(function)
        return partial(function, **{k: v for k, v in self.overrides.items() if k in taken})

    def _functions(self) -> Iterator[Callable[..., Any]]:
        return filter(callable, (getattr(self, each.name) for each in fields(self)))

    def __repr__(self) -> str:
        params = "".join(f", {name}={value!r}" for name, value in self.params.items())
        return f"{type(self).__name__}({self.name!r}{params})"


def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}
