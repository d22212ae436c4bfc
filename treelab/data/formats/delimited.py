"""CSV, TSV and whitespace-separated text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from treelab.core.errors import TreelabError
from treelab.data.formats.grid import table_from_grid
from treelab.data.formats.header import HEAD_ROWS, Record, find_header
from treelab.data.layout import Layout
from treelab.data.limits import check_size
from treelab.data.table import Table, counted, name_key

SEPARATORS = ",;\t|"
LONGEST_ROW = 1 << 24  # bytes; Arrow parses blocks of this size
HEAD_CHARACTERS = 1 << 20  # fewer than HEAD_ROWS rows are examined if they are this long
SAMPLE_LINES, SAMPLE_CHARACTERS = 40, 4000  # what the dialect is found from


@dataclass(frozen=True)
class Delimited:
    """Text, and how it is divided."""

    source: str
    text: str
    separator: str
    quote: str = '"'
    escape: str | None = None

    def records(self, first_line: int = 1, strict: bool = False) -> Iterator[Record]:
        """The rows that are not empty lines. Slow, but it knows their line numbers."""
        csv.field_size_limit(LONGEST_ROW)
        reader = csv.reader(
            islice(_lines(self.text), first_line - 1, None),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            strict=strict,
        )
        line = first_line
        try:
            for cells in reader:
                if cells:
                    yield Record(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise TreelabError(
                f"{self.source}, line {line}: a quote is not closed where its cell ends ({error}). "
                "Close it, and double any quote inside a quoted cell."
            ) from None

    def check_rows(self, first_line: int, width: int) -> None:
        """Stop at the first broken row."""
        for record in self.records(first_line, strict=True):
            if len(record.cells) != width and record.filled:
                raise TreelabError(
                    f"{self.source}, line {record.line}: {counted(len(record.cells), 'cell')} "
                    f"where the table has {counted(width, 'column')}. Mend or delete that line; a "
                    f"cell that holds {self.separator!r} needs quotes."
                )


def open_delimited(source: str, text: str, layout: Layout) -> Table:
    file = _find_dialect(source, text, layout)
    head, size = [], 0
    for record in islice((each for each in file.records() if each.filled), HEAD_ROWS):
        check_size(source, 1, len(record.cells))
        head.append(record)
        if (size := size + sum(map(len, record.cells))) > HEAD_CHARACTERS and len(head) > 5:
            break
    header = find_header(source, head, layout)
    start, width = header.data_line, header.width
    body = file.text[sum(map(len, islice(_lines(file.text), start - 1))) :].encode()
    n_lines = body.count(b"\n", 0, -100) + body[-100:].rstrip(b"\n").count(b"\n") + 1
    check_size(source, min(n_lines, len(body) // width), width)
    columns = _parse(file, body, start, width)
    if len(columns[0]) < n_lines and file.quote.encode() in body:
        file.check_rows(start, width)  # an unclosed quote may have swallowed lines

    def line_of(row: int) -> str:
        rows = (each for each in file.records(start) if len(each.cells) == width)
        return f"line {next(islice(rows, row, None)).line}"

    usual_mark = {",": ".", ";": ","}.get(file.separator)
    return table_from_grid(source, columns, header, layout, line_of, usual_mark)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _find_dialect(source: str, text: str, layout: Layout) -> Delimited:
    from clevercsv import Detector

    first = layout.header or 1
    filled = (line for line in islice(_lines(text), first - 1, None) if not line.isspace())
    lines = [line[:SAMPLE_CHARACTERS].strip(" \n") for line in islice(filled, SAMPLE_LINES)]
    if not lines:
        raise TreelabError(f"{source} ends before line {first}, which data.header names.")
    if name_key(lines[0]) in layout.expected:  # one column, whose cells may hold anything
        return Delimited(source, text, "\x1f")
    # Offering only the separators that most lines hold keeps titles from having a say.
    holding = Counter(each for line in lines for each in SEPARATORS + " " if each in line)
    offered = [each for each in SEPARATORS if holding[each] > len(lines) / 3]
    if holding[" "] > len(lines) / 2 and (not offered or _has_only_decimal_commas(lines)):
        return Delimited(source, _spaces_to_tabs(text), "\t")
    offered = offered or [max(SEPARATORS, key=holding.__getitem__)]
    rows = [line for line in lines if any(each in line for each in offered)] or lines
    sample = "\n".join(rows[: max(3, SAMPLE_CHARACTERS // len(rows[-1]))])
    dialect = Detector().detect(sample, delimiters=offered)
    separator = dialect.delimiter if dialect and dialect.delimiter in offered else offered[0]
    # An apostrophe is a quote only if it closes a cell that it opens, unlike the one in '90s.
    closes = re.search(f"(?m)(^|[{separator}]) *'[^'\n]*' *([{separator}]|$)", sample)
    quote = "'" if dialect and dialect.quotechar == "'" and closes else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    if re.search(f"[{separator}] +{quote}|{quote} +[{separator}]", text[:HEAD_CHARACTERS]):
        quoted = f"{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}"
        text = re.sub(f"(?<![^{separator}\n]) *+({quoted}) *", r"\1", text)
    return Delimited(source, text, separator, quote, escape)


def _has_only_decimal_commas(lines: list[str]) -> bool:
    """Whether the only separators are commas between digits, and too uneven to divide columns."""
    others = any(re.search(r"[;\t|]|(?<!\d),|,(?!\d)", line) for line in lines)
    is_even = len({len(line.split()) for line in lines}) == 1
    return not others and is_even and len({line.count(",") for line in lines}) > 1


def _spaces_to_tabs(text: str) -> str:
    """Make each run of spaces outside quotes one tab."""
    text = re.sub(r"(?m)^[ \t]+|(?<![ \t])[ \t]++$", "", text)
    if '"' not in text:
        return re.sub(r"[ \t]+", "\t", text)
    return re.sub(r'((?<!\S)"(?:[^"]++|"")*+")|[ \t]+', lambda match: match[1] or "\t", text)


def _parse(file: Delimited, body: bytes, start: int, width: int) -> list[pa.ChunkedArray]:
    if not body or body.isspace():
        return [pa.chunked_array([], pa.string())] * width
    names = [str(j) for j in range(width)]
    blank = f" \t\xa0{file.separator}"
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body if body.endswith(b"\n") else body + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, block_size=LONGEST_ROW),
            pyarrow.csv.ParseOptions(
                delimiter=file.separator,
                quote_char=file.quote,
                escape_char=file.escape or False,
                newlines_in_values=file.quote.encode() in body,
                invalid_row_handler=lambda row: "error" if row.text.strip(blank) else "skip",
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        ).columns
    except pa.ArrowInvalid as error:
        file.check_rows(start, width)
        raise TreelabError(f"{file.source} cannot be read as a table: {error}") from None
