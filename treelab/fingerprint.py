"""Telling whether the code behind an option has changed."""

import hashlib
import inspect
import sys
from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from treelab.core.option import Option


def fingerprint(option: Option, modules: Iterable[str] = ()) -> str:
    """A hash of the source of an option's functions and of `modules`, wherever they lie."""
    held = (getattr(option, each.name) for each in fields(option))
    parts = [_function_source(function) for function in held if callable(function)]
    parts += map(_module_source, modules)
    return hashlib.sha256(b"\0".join([option.name.encode(), *parts])).hexdigest()[:16]


def _function_source(function: Any) -> bytes:
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return _function_source(function.func)
    code = getattr(function, "__code__", None)
    source = _module_source(getattr(function, "__module__", ""))
    return source or (_instructions(code) if code else repr(function).encode())


def _module_source(name: str) -> bytes:
    """A module's file; in a package its neighbours too, since its helpers may lie there."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if not file or not Path(file).is_file():
        return b""
    in_package = Path(file).with_name("__init__.py").exists()
    files = sorted(Path(file).parent.glob("*.py")) if in_package else [Path(file)]
    return b"\0".join(each.read_bytes() for each in files)


def _instructions(code: CodeType) -> bytes:
    """For a function without a file, as in a notebook."""
    constants = [_instructions(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return repr((code.co_code, code.co_names, constants)).encode()
