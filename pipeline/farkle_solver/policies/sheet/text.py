"""The sheet as a page of plain text, and the words that the card shares with it.

`SheetPolicy` plays exactly what it says.
"""

import textwrap
from collections.abc import Iterator

from farkle_solver.game import flow
from farkle_solver.game.describing import SIZE_KEYS, label
from farkle_solver.game.rules import Rules
from farkle_solver.policies.sheet.policy import BANK_AT, Column, SheetPolicy

MARK = "A cheat sheet by farkle-solver"

_WIDTH = 79
_PUSHES = {
    Column.NEAR: "if banking would bring your score to Yours or more",
    Column.THREAT: "if your opponent has Theirs or more",
}


def page_text(sheet: SheetPolicy, win: float) -> str:
    rules = sheet.rules
    opening = (
        "After a roll, try each way to keep dice. Its total is this turn's points with it added. "
        "Its row is the number of dice that it leaves to roll."
    )
    steps = [
        textwrap.fill(text, _WIDTH, initial_indent=f"{word:<8}", subsequent_indent=" " * 8)
        for word, text in _steps(sheet)
    ]
    result = f"Against perfect play this page wins {win:.2%} of games, moving first in half."
    paragraphs = [
        f"{MARK}\n" + textwrap.fill(f"{name_of(rules)}, to {rules.goal:,} points", _WIDTH),
        textwrap.fill(opening, _WIDTH),
        _table(sheet),
        *steps,
        textwrap.fill(result, _WIDTH),
    ]
    return "\n\n".join(paragraphs) + "\n"


def name_of(rules: Rules) -> str:
    return label(rules, besides=(*SIZE_KEYS, "players"))


def cell(sheet: SheetPolicy, column: Column, dice: int = 0) -> str:
    """At 0 dice, a gap or a number that holds for every hand."""
    rules, steps = sheet.rules, sheet.number(column, dice)
    points, is_forced = steps * rules.step, flow.must_roll(rules, dice)
    if column is Column.BONUS:
        return f"{points:+,}" if points else "-"
    if column in BANK_AT:
        return "never" if is_forced or (dice and steps >= sheet.never) else f"{points:,}"
    if is_forced or not points:
        return "-"
    return f"{points if column is Column.LEAD else sheet.never * rules.step - points:,}"


def passes(rules: Rules) -> str:
    """What a chaser must do to the leader."""
    return "ties or passes" if flow.tie_share(rules) == 1 else "passes"


def limits(rules: Rules) -> Iterator[str]:
    """Where the rules allow no bank."""
    if rules.turn.min_bank:
        yield f"below a total of {rules.turn.min_bank:,}"
    if rules.turn.entry > rules.turn.min_bank:
        yield f"below {rules.turn.entry:,} until your banked score is above zero"
    if flow.must_roll(rules, rules.dice):
        yield "with hot dice"
    if rules.tables.banks:
        yield "wherever the variant bars the bank"


def _table(sheet: SheetPolicy) -> str:
    columns = sheet.columns
    rows = [["Dice", *columns]]
    for dice in range(sheet.rules.dice, 0, -1):
        rows.append([str(dice), *(cell(sheet, column, dice) for column in columns)])
    width = max(len(text) for row in rows for text in [*row, "bank at"]) + 2
    lines = [f"{row[0]:>4}" + "".join(text.rjust(width) for text in row[1:]) for row in rows]
    spans = {" bank at ": {*BANK_AT} & {*columns}, " roll on ": _PUSHES.keys() & columns}
    heads = (
        words.center(len(over) * width - 2, "_") if len(over) > 1 else words[1:-1].rjust(width - 2)
        for words, over in spans.items()
        if over
    )
    return "\n".join([" " * (6 + width * (Column.BONUS in columns)) + "  ".join(heads), *lines])


def _steps(sheet: SheetPolicy) -> Iterator[tuple[str, str]]:
    rules, columns = sheet.rules, sheet.columns
    yield "FINISH", _finish(sheet)
    yield "BANK", f"A keep banks if its total is at least the number in {_own_column(sheet)}."
    if pushes := [words for column, words in _PUSHES.items() if column in columns]:
        yield "PUSH", f"But the keep rolls on {', or '.join(pushes)}."
    counting = (
        "A keep that banks counts its points. One that rolls on counts its points plus the Bonus. "
        "Take the keep that counts most. In a tie prefer banking, then points, then dice left."
    )
    richest = "Take the richest keep. In a tie prefer banking, then dice left."
    if rules.dice > 1:
        yield "KEEP", counting if Column.BONUS in columns else richest
    if flow.has_last_turn(rules):
        yield (
            "CHASE",
            f"In a last turn, bank the richest keep that {passes(rules)} the leader. Until there "
            "is one, every keep rolls on.",
        )
    if barred := list(limits(rules)):
        yield "ALWAYS", f"Whatever the rest says, roll on {', and '.join(barred)}."


def _own_column(sheet: SheetPolicy) -> str:
    cases = {
        Column.AT_RISK: "a farkle now would bring the penalty",
        Column.BEHIND: f"your banked score trails by {cell(sheet, Column.BEHIND)} or more",
        Column.AHEAD: f"your banked score leads by {cell(sheet, Column.AHEAD)} or more",
    }
    shown = [f"{column} if {case}" for column, case in cases.items() if column in sheet.columns]
    return f"your column: {', or else '.join([*shown, Column.LEVEL])}" if shown else "its row"


def _finish(sheet: SheetPolicy) -> str:
    if Column.LEAD not in sheet.columns:
        return "If some keeps reach the goal, take the richest of them and bank."
    second = "" if flow.is_chased(sheet.rules, 1) else " If you moved second, any lead will do."
    return (
        "If some keeps reach the goal and put you at least Lead ahead, take the richest of them "
        f"and bank. Any other keep that reaches the goal rolls on.{second}"
    )
