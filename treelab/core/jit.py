"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# `array[at(i)]` spares a hot loop Numba's test for a negative index.
at: Any = np.uintp

_COMMON: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Without its runtime, Numba counts no references to arrays, which would cost more than the work.
_INLINED: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "forceinline": True}


class _QuickCache(FunctionCache):
    """Numba's cache, but loading does not start up the compiler, which imports much of SciPy."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the result on disk."""
    compiled = numba.njit(nogil=True, **_COMMON)(function)
    with suppress(RuntimeError):  # nowhere is writable, so each process compiles for itself
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes no arrays, into their bodies."""
    return cast(Function, numba.njit(**_COMMON, **_INLINED)(function))


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view. Numba compiles apart for writable arrays, so inputs all go in as these."""
    view = array.view()
    view.flags.writeable = False
    return view
