"""Small pieces of English."""

from collections.abc import Sequence

NAMES_LISTED = 6


def listed(names: Sequence[str], limit: int = NAMES_LISTED) -> str:
    """As in "a, b and c", or past the limit "a, b and 7 more"."""
    if len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit} more"]
    comma = "; " if any(", " in name for name in names) else ", "
    return " and ".join(filter(None, [comma.join(names[:-1]), names[-1]]))


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_equals(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"
