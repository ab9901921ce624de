"""The text forms of results that name hands, of which a turn may have hundreds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from farkle_solver.cli import output

if TYPE_CHECKING:
    from rich.console import RenderableType

    from farkle_solver.game.rules import Rules

_LONGEST_NAME = 30  # past this, a table's hands are written with a letter for each die
_TOTALS_SHOWN = 4


class Cell(NamedTuple):
    """One state of a turn."""

    turn: int
    hand: Sequence[str]
    number: str  # as it is to be shown
    banks: bool | None
    note: str = ""  # what else tells its hand from the others


def recall(rules: Rules, row: Any) -> str:
    """Under a variant, what a row's hand remembers and is obliged to do."""
    from farkle_solver.game.dice import DiceSet
    from farkle_solver.game.variant_tables import Recall

    if not rules.variant or "memory" not in row:
        return ""
    number = rules.variant.number_of(row["memory"]) or 0
    return DiceSet.of(rules, 0).recall_text(Recall(number, row["then"]))


def counted(dice: int) -> str:
    return "1 die" if dice == 1 else f"{dice} dice"


def _action(row: Mapping[str, Any]) -> str:
    opened = f", {row['open_set']} open" if row.get("open_set") else ""
    return "bank" if row["action"] == "bank" else f"roll {row['dice_left']}{opened}"


def plays(
    rules: Rules, rows: Sequence[Mapping[str, Any]], columns: Mapping[str, Sequence[str]]
) -> RenderableType:
    """Keeps with some more columns. With dice sets, the first one's next hand is spelt out."""
    from farkle_solver.game.describing import kept_dice
    from farkle_solver.game.dice import spelt_kinds

    cells = [
        (kept_dice(row["keep"], row.get("kinds", ())), row["points"], _action(row), *more)
        for row, *more in zip(rows, *columns.values(), strict=True)
    ]
    headings = ["keep", "points", "action", *columns]
    if any(notes := [recall(rules, row) for row in rows]):
        headings, cells = [*headings, ""], [(*c, n) for c, n in zip(cells, notes, strict=True)]
    table = output.table(headings, cells, right=columns)
    if rows[0]["action"] == "bank" or "hand_left" not in rows[0]:
        return table
    left = spelt_kinds(rows[0]["hand_left"])
    return output.with_notes(table, f"The best play leaves the hand {left}")


def by_hand(cells: Iterable[Cell], what: str, turn: int = 0) -> RenderableType:
    """A line for each hand: where it banks, and its numbers at a few totals from `turn` on."""
    hands: dict[tuple[tuple[str, ...], str], list[Cell]] = {}
    for cell in cells:
        hands.setdefault((tuple(cell.hand), cell.note), []).append(cell)
    names, key = named(hand for hand, _ in hands)
    names = [", ".join(filter(None, [n, note])) for n, (_, note) in zip(names, hands, strict=True)]
    first = next(iter(hands.values()))
    shown = _spread(
        [place for place, cell in enumerate(first) if cell.turn >= min(turn, first[-1].turn)]
    )
    has_actions = first[0].banks is not None
    rows = [
        [name, *[_banking(own)] * has_actions, *(own[place].number for place in shown)]
        for name, own in zip(names, hands.values(), strict=True)
    ]
    totals = [f"at {first[place].turn:,}" for place in shown]
    table = output.table(["hand", *["banks"] * has_actions, *totals], rows, right=totals)
    note = f"The {what} at some turn totals. CSV and JSON have them all."
    return output.with_notes(table, *key, note)


def named(hands: Iterable[Sequence[str]]) -> tuple[list[str], list[str]]:
    """A name for each hand, and the lines of any key to them."""
    from farkle_solver.game.dice import spelt_kinds

    hands = list(hands)
    names = [spelt_kinds(hand) for hand in hands]
    if max(map(len, names)) <= _LONGEST_NAME:
        return names, []
    full = max(hands, key=len)
    letters = dict(zip(dict.fromkeys(full), "ABCDEFGHIJ", strict=False))
    key = ", ".join(f"{letter} {kind}" for kind, letter in letters.items())
    return [_lettered(hand, full, letters) for hand in hands], [key]


def _lettered(hand: Sequence[str], full: Sequence[str], letters: Mapping[str, str]) -> str:
    """Each die has its own column, with a dot where it is gone."""
    return "".join(
        (letter * hand.count(kind)).ljust(full.count(kind), ".") for kind, letter in letters.items()
    )


def _spread(places: Sequence[int]) -> list[int]:
    """The first, and some that lie ever farther apart, since low totals come up most."""
    shares = [0, *(2**-halvings for halvings in range(_TOTALS_SHOWN - 1, 0, -1))]
    return sorted({places[int(share * len(places))] for share in shares})


def _banking(cells: Sequence[Cell]) -> str:
    """Banking need not be a threshold: near the goal a hand may roll again."""
    runs = [list(run) for banks, run in groupby(cells, lambda cell: cell.banks) if banks]
    spans = [
        f"from {run[0].turn:,}"
        if run[-1] is cells[-1]
        else " to ".join(dict.fromkeys(f"{run[end].turn:,}" for end in (0, -1)))
        for run in runs
    ]
    return "; ".join(spans) or f"not by {cells[-1].turn:,}"
