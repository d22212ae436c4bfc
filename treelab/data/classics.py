"""Small classic tables, typed in or generated from their rules. The target comes last."""

from collections.abc import Callable
from itertools import product
from typing import Any

Rows = tuple[list[str], list[tuple[Any, ...]]]  # column names, rows


def lenses() -> Rows:
    names = ["age", "spectacle-prescrip", "astigmatism", "tear-prod-rate", "contact-lenses"]
    # What is fitted when tears are normal: without astigmatism, and with it.
    fitted = {
        ("young", "myope"): ("soft", "hard"),
        ("young", "hypermetrope"): ("soft", "hard"),
        ("pre-presbyopic", "myope"): ("soft", "hard"),
        ("pre-presbyopic", "hypermetrope"): ("soft", "none"),
        ("presbyopic", "myope"): ("none", "hard"),
        ("presbyopic", "hypermetrope"): ("soft", "none"),
    }
    return names, [
        (*patient, astigmatism, tears, lens if tears == "normal" else "none")
        for patient, pair in fitted.items()
        for astigmatism, lens in zip(("no", "yes"), pair, strict=True)
        for tears in ("reduced", "normal")
    ]


def weather() -> Rows:
    return _typed("""
        outlook   temperature  humidity  windy  play
        sunny     hot          high      false  no
        sunny     hot          high      true   no
        overcast  hot          high      false  yes
        rainy     mild         high      false  yes
        rainy     cool         normal    false  yes
        rainy     cool         normal    true   no
        overcast  cool         normal    true   yes
        sunny     mild         high      false  no
        sunny     cool         normal    false  yes
        rainy     mild         normal    false  yes
        sunny     mild         normal    true   yes
        overcast  mild         high      true   yes
        overcast  hot          normal    false  yes
        rainy     mild         high      true   no
    """)


def loan() -> Rows:
    return _typed("""
        age     income  credit  debt  loan
        Young   Low     Fair    High  No
        Young   Low     Good    High  No
        Middle  Low     Good    High  Yes
        Old     Medium  Good    High  Yes
        Old     High    Fair    Low   Yes
        Old     High    Good    Low   Yes
        Middle  High    Good    Low   Yes
        Young   Medium  Fair    High  No
        Young   High    Good    Low   Yes
        Old     Medium  Fair    Low   Yes
        Young   Medium  Good    High  Yes
        Middle  Medium  Poor    High  No
    """)


def animals() -> Rows:
    return ["fly", "swim", "walk", "animal"], [
        (0.95, 0.0, 0.05, "Bird"),
        (0.1, 0.45, 0.45, "Poultry"),
        (0.0, 1.0, 0.0, "Fish"),
        (0.0, 0.5, 0.5, "Amphibious"),
    ]


def monks1() -> Rows:
    return _robots(lambda head, body, _, __, jacket, ___: head == body or jacket == 1)


def monks2() -> Rows:
    return _robots(lambda *robot: robot.count(1) == 2)


def monks3() -> Rows:
    return _robots(
        lambda _, body, __, holding, jacket, ___: (
            (jacket == 3 and holding == 1) or (jacket != 4 and body != 3)
        )
    )


def tic_tac_toe() -> Rows:
    """Every board on which a game can end when x moves first; positive if x has won."""
    lines = [slice(i, i + 3) for i in (0, 3, 6)] + [slice(i, 9, 3) for i in range(3)]
    lines += [slice(0, 9, 4), slice(2, 7, 2)]
    boards, ended = {"b" * 9}, dict[str, str]()
    for player in "xoxoxoxox":
        boards = {b[:i] + player + b[i + 1 :] for b in boards for i in range(9) if b[i] == "b"}
        won = {board for board in boards if any(board[line] == player * 3 for line in lines)}
        ended |= dict.fromkeys(won, "positive" if player == "x" else "negative")
        boards -= won
    ended |= dict.fromkeys(boards, "negative")
    squares = product(("top", "middle", "bottom"), ("left", "middle", "right"))
    names = [f"{row}-{column}-square" for row, column in squares]
    return [*names, "class"], [(*board, result) for board, result in sorted(ended.items())]


def balance_scale() -> Rows:
    """The scale tips to the side with the greater weight times distance."""
    names = ["left-weight", "left-distance", "right-weight", "right-distance", "class"]
    return names, [
        (a, b, c, d, "L" if a * b > c * d else "R" if a * b < c * d else "B")
        for a, b, c, d in product((1.0, 2.0, 3.0, 4.0, 5.0), repeat=4)
    ]


def _typed(text: str) -> Rows:
    names, *rows = (line.split() for line in text.strip().splitlines())
    return names, [tuple(row) for row in rows]


def _robots(rule: Callable[..., bool]) -> Rows:
    sizes = dict(head_shape=3, body_shape=3, is_smiling=2, holding=3, jacket_color=4, has_tie=2)
    robots = product(*(range(1, size + 1) for size in sizes.values()))
    return [*sizes, "class"], [(*robot, int(rule(*robot))) for robot in robots]
