"""Seeded tables, saved in many ways and damaged in many ways."""

import csv
import gzip
import io
import random
import re
from datetime import UTC, datetime

import pytest

from tests.data.contents import contents
from treelab import TreelabError
from treelab.data import load_dataset

WORDS = ["red", "dark blue", "it's", 'pipe 3"', "a,b", "x;y", "a\\b", "=1+1", "NA", "None", "<ø>"]
WORDS += ["two\nlines", "a|b", "晴天", "'tis", "R&D"]


def random_table(rng):
    n_rows = rng.randint(15, 40)

    def column():
        words = rng.sample(WORDS, 3)
        draw = rng.choice(
            [
                lambda: round(rng.gauss(0, 50), 2),
                lambda: rng.randint(0, 9),
                lambda: rng.choice(words),
                lambda: rng.choice(words),
                lambda: datetime.fromtimestamp(rng.randint(0, 20000) * 86400, UTC),
            ]
        )
        return [None if rng.random() < 0.1 else draw() for _ in range(n_rows)]

    table = {f"col {j}": column() for j in range(rng.randint(1, 5))}
    return table | {"label": [rng.choice(["good", "bad"]) for _ in range(n_rows)]}


def as_text(table, rng, separator, has_header=True):
    mark = rng.choice(".,") if separator != "," else "."
    missing, date = rng.choice(["", "?"]), rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y"])
    pad = rng.choice(["", " "])

    def cell(value):
        if isinstance(value, datetime):
            return value.strftime(date)
        if isinstance(value, float):
            return str(value).replace(".", mark)
        return missing if value is None else f"{pad}{value}"

    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([list(table)] * has_header)
    writer.writerows(map(cell, row) for row in zip(*table.values(), strict=True))
    return text.getvalue()


@pytest.mark.parametrize("seed", range(150))
def test_a_table_survives_however_it_is_saved(saved, seed):
    rng = random.Random(seed)
    table, has_header = random_table(rng), rng.random() < 0.7
    text = as_text(table, rng, rng.choice(",;\t|"), has_header)
    text = rng.choice(["", "", "\n", "Survey results\n\n"]) + text + rng.choice(["", "\n \n"])
    data = text.replace("\n", rng.choice(["\n", "\r\n"])).encode(
        rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    )
    path = saved(gzip.compress(data) if rng.random() < 0.2 else data)
    assert contents(load_dataset(path, columns=None if has_header else list(table))) == {
        name: [v.timestamp() if isinstance(v, datetime) else v for v in column]
        for name, column in table.items()
    }


@pytest.mark.parametrize("seed", range(60))
def test_a_row_of_the_wrong_length_is_named(saved, seed):
    rng = random.Random(seed)
    separator = rng.choice(",;\t")
    lines = as_text(random_table(rng), rng, separator).replace("two\nlines", "one").splitlines()
    at = rng.randrange(1, len(lines))
    longer, shorter = lines[at] + separator + "more", lines[at].rpartition(separator)[0]
    lines[at] = shorter if rng.random() < 0.5 and re.search(r"\w", shorter) else longer
    with pytest.raises(TreelabError, match=rf"line {at + 1}\b"):
        load_dataset(saved("\n".join(lines)))


@pytest.mark.parametrize("seed", range(100))
def test_damaged_bytes_give_the_rows_or_a_message(saved, seed):
    rng = random.Random(seed)
    table = random_table(rng)
    data = bytearray(as_text(table, rng, rng.choice(",;\t")).encode())
    for _ in range(2):
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 2)] = rng.choice([b"", b'"', b",", b"\n", b"\0", b"\xff"])
    try:
        assert abs(len(load_dataset(saved(bytes(data))).dataset) - len(table["label"])) <= 2
    except TreelabError as error:
        assert "table.csv" in str(error)
