"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# `array[at(i)]` spares a hot loop Numba's test for a negative index.
at: Any = np.uintp

_COMMON: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _COMMON | {"no_cpython_wrapper": True}
# Without its runtime, Numba counts no references to arrays, which would cost more than the work.
_INLINED: dict[str, Any] = _INNER | {"_nrt": False, "forceinline": True}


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


class fixed_kernel:
    """A kernel that is always given the same types, so that only its first call examines them.

    On small tables, examining them at each call costs more than the work. A read-only matrix is
    the user's data, and may have any layout.
    """

    is_checked = False  # for tests: examine every call, and insist on the first call's types

    def __init__(self, function: Callable[..., Any]) -> None:
        self._compiled: Any = kernel(function)
        self._entry: Callable[..., Any] | None = None
        self._signature: tuple[Any, ...] = ()

    def __call__(self, *args: Any) -> Any:
        if self._entry is None:
            self._signature = tuple(map(_type_of, args))
            self._entry = self._compiled.compile(self._signature)
        elif self.is_checked:
            assert tuple(map(_type_of, args)) == self._signature
        return self._entry(*args)


def _type_of(value: Any) -> Any:
    kind = numba.typeof(value)
    is_data = isinstance(value, np.ndarray) and value.ndim == 2 and not value.flags.writeable
    return kind.copy(layout="A") if is_data else kind


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes no arrays, into their bodies."""
    return cast(Function, numba.njit(**_INLINED)(function))


def allocator(function: Function) -> Function:
    """As `helper`, for a function that makes or returns arrays."""
    return cast(Function, numba.njit(**_INNER)(function))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel: ask the processor for the item `index` places past an array's first."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, keep, as data

    return numba.void(array, numba.intp), emit


prefetch: Any = intrinsic(_prefetch)


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view. Numba compiles apart for writable arrays, so inputs all go in as these."""
    view = array.view()
    view.flags.writeable = False
    return view
