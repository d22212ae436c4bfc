"""How numbers and dates are printed."""

import math

import numpy as np

from treelab.core.dataset import Column

NOISE_ULPS = 2  # how far binary rounding can move the midpoint of two short decimals
SHORT_DIGITS = 12
LATEST_DATE = 1e12  # seconds; microseconds beyond this would overflow


def number(value: float, digits: int = 17) -> str:
    """The shortest spelling of the value rounded to `digits` significant digits."""
    return repr(float(f"{value:.{digits}g}") + 0.0).removesuffix(".0")


def amount(weight: float) -> str:
    """A count of rows, which weights or fractional rows may have left uneven."""
    return f"{weight:.0f}" if weight >= 1000 else number(weight, 4 if weight >= 1 else 3)


def percent(share: float) -> str:
    """A share that reads 0% or 100% only if it is."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def counted(count: float, one: str, many: str = "") -> str:
    """A count and its noun: 1 row, 2 rows."""
    return f"{amount(count)} {one if count == 1 else many or one + 's'}"


def threshold(column: Column, edge: float) -> str:
    """An edge in full, but for binary noise: 5.45 for 5.449999999999999.

    Any coarser rounding could put a training row on the wrong side.
    """
    if column.kind == "date" and abs(edge) < LATEST_DATE:
        moment = np.datetime64(round(edge * 1e7) // 10, "us")
        return str(np.datetime_as_string(moment, unit="auto")).replace("T", " ")
    short = number(edge, SHORT_DIGITS)
    is_noise = abs(float(short) - edge) <= NOISE_ULPS * math.ulp(edge) < 1e-6
    return short if is_noise else number(edge)
