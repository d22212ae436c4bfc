"""Opening a file, and telling its format from its content."""

import gzip
import os
import re
import zlib
from difflib import get_close_matches
from pathlib import Path

from treelab.core.errors import TreelabError, unknown
from treelab.data.bundled import BUNDLED
from treelab.data.formats.arff import open_arff
from treelab.data.formats.delimited import open_delimited
from treelab.data.formats.sheets import open_sheet
from treelab.data.formats.typed import open_parquet
from treelab.data.layout import Layout
from treelab.data.limits import MAX_BYTES
from treelab.data.table import Table

GZIP, PARQUET, WORKBOOKS = b"\x1f\x8b", b"PAR1\x15", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"(?:\s*+%.*+)*+\s*@relation\s", re.IGNORECASE)
_NOT_A_TABLE = re.compile(r'\s*(<(!doctype|html|\?xml)|\[?\s*\{\s*"[^"\n]*"\s*:)', re.IGNORECASE)
_CHUNK = 1 << 24


def open_file(source: str, layout: Layout) -> Table:
    data = _read_bytes(source)
    if data.startswith(WORKBOOKS):
        return open_sheet(source, data, layout)
    if layout.sheet is not None:
        raise TreelabError(f"data.sheet picks a sheet of a workbook, but {source} is not one.")
    if data.startswith(PARQUET):
        return open_parquet(source, data, layout)
    text, encoding = _decode(source, data, layout.encoding)
    del data
    if not text or text.isspace():
        raise TreelabError(f"{source} is empty.")
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise TreelabError(
            f"{source}, line {line}: a NUL character, which text does not hold. Remove it; or, if "
            "the file is UTF-16, set data.encoding."
        )
    if _NOT_A_TABLE.match(text):
        raise TreelabError(f"{source}, line 1: this is JSON, HTML or XML. Save the table as CSV.")
    table = (open_arff if _ARFF.match(text) else open_delimited)(source, text, layout)
    if not layout.encoding and not encoding.lower().startswith(("ascii", "utf")):
        table.notes.append(f"Decoded as {encoding}. If letters look wrong, set data.encoding.")
    return table


def _read_bytes(source: str) -> bytes:
    path = Path(os.path.expanduser(source))
    too_large = TreelabError(
        f"{source} holds more than the limit of {MAX_BYTES / 1e9:g} GB. Save a sample of the rows."
    )
    try:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        with path.open("rb") as file:
            is_gzip = file.peek().startswith(GZIP)
            if path.is_file() and not is_gzip:  # its size is known
                return path.read_bytes()
            stream = gzip.open(file) if is_gzip else file  # noqa: SIM115
            chunks: list[bytes] = []
            while chunk := stream.read(_CHUNK):
                if len(chunks) * _CHUNK + len(chunk) > MAX_BYTES:
                    raise too_large
                chunks.append(chunk)
        return b"".join(chunks)
    except FileNotFoundError:
        raise _not_found(source, path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TreelabError(f"{source} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise TreelabError(f"Cannot read {source}: {error.strerror}.") from None


def _not_found(source: str, path: Path) -> TreelabError:
    beside = [each.name for each in path.parent.glob("*")]
    if near := get_close_matches(path.name, beside, n=1, cutoff=0.75):
        return TreelabError(f"No such file: {source}. Did you mean {path.with_name(near[0])}?")
    if source == path.stem:
        return TreelabError(f"{unknown('data set', source, BUNDLED)} Or give a file's path.")
    return TreelabError(f"No such file: {source}.")


def _telling_part(data: bytes) -> bytes:
    """The words that are not ASCII. Among a table's numbers they would be too few to count."""
    if b"\0" in data:  # UTF-16 or binary, whose bytes do not divide into words
        return data
    first = None if data.isascii() else re.search(rb"[\x80-\xff]", data)
    if not first:
        return b""
    window = data[max(first.start() - 40, 0) : first.start() + 100_000]
    words = re.findall(rb"[A-Za-z]{0,20}+[\x80-\xff][0-9@-\xff]*", window)
    return b" ".join(dict.fromkeys(words))


def _decode(source: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with \\n ending every line, and its encoding."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    encoding = encoding or chardet.detect(_telling_part(data), encoding_era=era)["encoding"]
    if not encoding:
        raise TreelabError(
            f"{source} is a binary file. treelab reads CSV and other delimited text, ARFF, xlsx "
            "and Parquet. If it is text, set data.encoding."
        )
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise TreelabError(
            f"Unknown data.encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030."
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TreelabError(
            f"{source}, line {line}: this is not {encoding} text. Set data.encoding."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, encoding
