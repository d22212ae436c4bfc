"""The results as LaTeX tables, for a paper that loads booktabs."""

from collections.abc import Iterator, Sequence

from treelab.lab.comparison.contest import Comparison, Contest
from treelab.lab.comparison.grid import Entry, Row, grid
from treelab.lab.comparison.pairs import Pair
from treelab.lab.comparison.phrases import p_value
from treelab.views.wording import printable

LEARNERS_ACROSS = 4  # what fits the width of a page
ROWS_DOWN = 40
ESCAPES = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*`"}  # after \\ or ! these would be read as markup
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)


def as_latex(comparison: Comparison) -> str:
    parts = [r"% Needs \usepackage{booktabs}."]
    for contest in comparison.contests:
        parts += [*_results(contest), *_tests(contest)]
    return "\n\n".join(parts) + "\n"


def escaped(text: str) -> str:
    return printable(text).translate(ESCAPES).replace("--", "-{}-")


def _results(contest: Contest) -> Iterator[str]:
    results = grid(contest, contest.measure)
    caption, learners, body, foot = results
    caption = escaped(caption)
    if results.has_spreads:
        caption += r", $\pm$ standard deviation"
    caption += ". The best of each row is in bold."
    if contest.sets_with_unlike_folds:
        caption += " The learners did not all have the same folds."

    def lines(rows: list[Row], across: slice) -> list[list[str]]:
        return [[escaped(row.name), *map(_entry, row.entries[across])] for row in rows]

    for start in range(0, len(learners), LEARNERS_ACROSS):
        across = slice(start, start + LEARNERS_ACROSS)
        header = ["Data set", *map(_stacked, learners[across])]
        yield from _tables(caption, header, lines(body, across), lines(foot, across))


def _tests(contest: Contest) -> Iterator[str]:
    pairs: Sequence[Pair] = contest.pairs
    test = f"Wilcoxon signed-rank tests across {len(contest.ranked_sets)} data sets"
    if len(contest.ranked_sets) == 1:
        (data,) = contest.ranked_sets
        pairs, test = contest.pairs_on[data], f"Corrected resampled t-tests on {data}"
    caption = escaped(f"{test}, on {contest.measure.title}.")
    if friedman := contest.friedman:
        caption += (
            rf" Friedman's $\chi^2 = {friedman.chi_square:.2f}$, corrected for ties;"
            rf" Iman--Davenport $p$: {escaped(p_value(friedman.p))}."
        )
    header = ["Learner", "Against", "Win/tie/loss", "$p$", "Holm's $p$"]
    rows = [[*pair[:2], pair.record, p_value(pair.p), p_value(pair.p_holm)] for pair in pairs]
    yield from _tables(caption, header, [[escaped(str(text)) for text in row] for row in rows], [])


def _stacked(label: str) -> str:
    """A word to a line, which keeps a column narrow."""
    words = escaped(label).split()
    return r"\shortstack[r]{" + r"\\".join(words) + "}" if words[1:] else escaped(label)


def _entry(entry: Entry) -> str:
    text = rf"\textbf{{{entry.text}}}" if entry.kind == "best" else entry.text
    return rf"{text} $\pm$ {entry.spread}" if entry.spread else text


def _tables(
    caption: str, header: list[str], body: list[list[str]], foot: list[list[str]]
) -> Iterator[str]:
    """One table for each page of rows, with the foot under the last."""
    for start in range(0, len(body), ROWS_DOWN):
        is_last = start + ROWS_DOWN >= len(body)
        blocks = [[header], body[start : start + ROWS_DOWN], foot if is_last else []]
        rules = "\n\\midrule\n".join(
            "\n".join(" & ".join(row) + r" \\" for row in block) for block in blocks if block
        )
        yield "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering\footnotesize",
                rf"\caption{{{caption}}}",
                rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
                r"\toprule",
                rules,
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{table}",
            ]
        )
