"""The entry point: pick the command, and turn what a user can mend into a short message."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

from treelab.core.errors import TreelabError, unknown

COMMANDS = ("predict", "export", "ask", "plugins", "compare", "ui")
INTERRUPTED, BROKEN_PIPE = 130, 141  # as shells report these signals


def main() -> None:
    # Importing large libraries, and leaving them, is otherwise much slowed by the collector.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(argv: list[str]) -> int:
    """Carry out one command line, and give its exit status."""
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except KeyboardInterrupt as interrupt:
        print(f"\nInterrupted. {interrupt}".rstrip(), file=sys.stderr)
        return INTERRUPTED
    except (TreelabError, OSError, MemoryError) as error:
        from treelab.cli.terminal import warn

        warn(f"Error: {str(error) or 'Out of memory.'}")
        return 1


def _dispatch(argv: list[str]) -> int | None:
    first = argv[0] if argv else ""
    if first in COMMANDS:
        return import_module(f"treelab.cli.{first}").main(argv[1:])
    if first.isalpha():
        raise unknown("command", first, COMMANDS)
    return import_module("treelab.cli.grow").main(argv)
