"""Messages and progress bars."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from treelab.views.wording import printable

PATIENCE = 0.5  # seconds of work before a bar is worth drawing


def say(text: str = "") -> None:
    """Print a line. If its reader has gone, as `head` does, go on: the result is worth saving."""
    try:
        print(_inert(text), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def warn(text: str) -> None:
    print(_inert(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """A function that takes the share done. The bar shows only in a terminal, on long work."""
    start = time.monotonic()
    bar: Any = None

    def advance(share: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - start > PATIENCE and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(title, total=1)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield advance


@contextmanager
def compilation_notice() -> Iterator[None]:
    """Explain the wait, once, if Numba has to compile."""
    from numba.core import event

    class Notice(event.Listener):
        def on_start(self, _: event.Event) -> None:
            _announce_compilation()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@cache
def _announce_compilation() -> None:
    warn("Compiling treelab's kernels. This happens once; later runs skip it.")


def _inert(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
