"""Numbers as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treelab.core.encoding import EXACT_INTEGERS
from treelab.data.cells.distinct import MISSING, Cells, as_numpy, matches
from treelab.data.table import is_whole, quoted

SAMPLE_ROWS = 500
CODE = r"0\d+"
_UNIT = r"[$€£¥₹%]"
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # a thousand and more, or one and a bit
_INFINITY = r"(?i:[-+]?inf(inity)?)"
_NUMBER = {  # by decimal mark
    mark: (
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}})"
        rf"([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_TO_PLAIN = (  # pattern, replacement
    (rf"^([-+(]?){_UNIT} ?| ?{_UNIT}(\)?)$", r"\1\2"),
    ("−", "-"),
    (r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2"),
)


def plain_numbers(cells: Cells) -> np.ndarray | None:
    """The fast path: each row's number, if the column holds nothing that needs thought."""
    if pa.types.is_floating(cells.array.type):
        return cells.array.to_numpy()
    values = _floats(cells.text)
    if values is None:
        return None
    if cells.decimal_mark == "," and pc.any(pc.match_substring(cells.text, ".")).as_py():
        return None
    if is_whole(values):
        trimmed = pc.ascii_trim_whitespace(cells.text)
        if matches(trimmed.filter(pc.starts_with(trimmed, "0")).unique(), CODE).any():
            return None
    return values


def _floats(text: pa.ChunkedArray) -> np.ndarray | None:
    for clean in (_empty_as_null, _missing_as_null):  # the cheaper first
        with suppress(pa.ArrowInvalid):
            clean(text[:SAMPLE_ROWS]).cast(pa.float64())  # a cast is slow to fail
            return clean(text).cast(pa.float64()).to_numpy()
    return None


def _empty_as_null(text: pa.ChunkedArray) -> pa.ChunkedArray:
    is_filled = pc.binary_length(text).cast(pa.bool_())
    return text if pc.all(is_filled).as_py() else pc.if_else(is_filled, text, None)


def _missing_as_null(text: pa.ChunkedArray) -> pa.ChunkedArray:
    trimmed = pc.ascii_trim_whitespace(text)
    return pc.if_else(pc.is_in(trimmed, pa.array(MISSING)), None, trimmed)


def level_numbers(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """The number that each level spells, or NaN; and notes on how they were read."""
    numbers, notes = np.full(len(cells.levels), np.nan), list[str]()
    likely = matches(cells.levels, rf"[^\pL]*\p{{Nd}}[^\pL]*([eE][-+]?\d+)?|{_INFINITY}")
    if not likely.any():
        return numbers, notes
    texts = cells.levels.filter(likely)
    units = pc.extract_regex(texts, f"(?P<unit>{_UNIT})").drop_null().field("unit").unique()
    if len(units) > 1:  # amounts in different currencies are not on one scale
        return numbers, notes
    texts = _without_ornament(texts)
    shown = _shown_mark(texts)
    mark = shown or cells.decimal_mark
    if not shown and (either := matches(texts, _EITHER)).any():
        example = texts.filter(either)[0].as_py()
        if mark is None and "," in example:
            doubtful = np.zeros_like(likely)
            doubtful[likely] = either
            raise cells.error(
                cells.first(doubtful),
                "may have a decimal comma or a thousands comma. Save the numbers with a decimal "
                "point and no thousands separator.",
            )
        if "," in example or mark == ",":
            value = _parse(pa.array([example]), mark or ".")[0]
            notes.append(f"In {quoted(cells.name)}, {example} is read as {value:g}.")
    numbers[likely] = _parse(texts, mark or ".")
    return numbers, notes


def _without_ornament(texts: pa.Array) -> pa.Array:
    if matches(texts, r"[-+]?[\d.,]+").all():
        return texts
    texts = pc.utf8_normalize(texts, "NFKC")
    for pattern, replacement in _TO_PLAIN:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _parse(texts: pa.Array, mark: str) -> np.ndarray:
    valid = matches(texts, f"{_NUMBER[mark]}|{_INFINITY}")
    for group in ",. '".replace(mark, ""):
        texts = pc.replace_substring(texts, group, "")
    return as_numpy(
        pc.if_else(valid, pc.replace_substring(texts, mark, "."), None).cast(pa.float64())
    )


def _shown_mark(texts: pa.Array) -> str | None:
    """The decimal mark that more numbers need than need the other."""
    lead = int(matches(texts, _NUMBER["."]).sum()) - int(matches(texts, _NUMBER[","]).sum())
    return "." if lead > 0 else "," if lead < 0 else None


def find_decimal_mark(columns: Sequence[pa.ChunkedArray], usual: str | None) -> str | None:
    """The mark for columns whose own numbers leave it open, such as 1,234."""
    if usual == ".":
        return usual
    sample = pa.chunked_array([c for cells in columns for c in cells[:SAMPLE_ROWS].chunks], "str")
    texts = _without_ornament(pc.utf8_trim_whitespace(sample.unique()))
    has_commas = matches(texts, r"[-+]?\d+,\d+").any()
    return _shown_mark(texts) or (usual if has_commas else None)


def refuse_inexact(cells: Cells, values: np.ndarray) -> None:
    """Stop at infinity, and at different integers that have become one float."""
    rows = np.flatnonzero(np.abs(values) >= EXACT_INTEGERS)
    if len(infinite := rows[np.isinf(values[rows])]):
        raise cells.error(infinite[0], "is infinite. Write a number there, or leave it empty.")
    if pa.types.is_floating(cells.array.type) or not len(rows):
        return
    seen: dict[float, str] = {}
    for row, text in zip(rows.tolist(), cells.text.take(rows).to_pylist(), strict=True):
        if integer := re.fullmatch(r"\s*[-+]?0*([\d, ']+?)(\.0*)?\s*", text):
            digits = re.sub(r"\D", "", integer[1])
            if seen.setdefault(values[row], digits) != digits:
                raise cells.error(
                    row,
                    "is too close to another integer for float64 to tell them apart. List the "
                    "column in data.categorical or data.ignore, or subtract a constant from it.",
                )
