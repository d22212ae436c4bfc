"""Errors that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

NAMES_LISTED = 30


class TreelabError(ValueError):
    """Bad input. The message names the cause and the way out; the command shows no traceback."""


class NotApplicable(TreelabError):
    """Choices that are each valid, but do not suit one another or the data."""


def unknown(what: str, name: object, known: Iterable[object]) -> TreelabError:
    """The error for a name that is not among `known`, with the nearest ones."""
    names = [str(each) for each in known]
    near = " or ".join(map(repr, get_close_matches(str(name), names, n=2)))
    hint = f" Did you mean {near}?" if near else ""
    listed = ", ".join(names[:NAMES_LISTED]) + (", ..." if len(names) > NAMES_LISTED else "")
    return TreelabError(f"Unknown {what} {name!r}.{hint} Choose from: {listed or '(none)'}.")
