"""The sheet as a page of plain text. `SheetPolicy` plays exactly what it says."""

import textwrap
from collections.abc import Iterator

from farkle_solver.game import flow
from farkle_solver.game.describing import SIZE_KEYS, label
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.policies.sheet.policy import BANK_AT, Column, SheetPolicy, columns_of

MARK = "A cheat sheet by farkle-solver"

_WIDTH = 79
_HEADINGS = {
    Column.BONUS: "Bonus",
    Column.BEHIND: "Behind",
    Column.LEVEL: "Level",
    Column.AHEAD: "Ahead",
    Column.AT_RISK: "At risk",
    Column.NEAR: "Yours",
    Column.THREAT: "Theirs",
    Column.LEAD: "Lead",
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
    return label(rules, besides=SIZE_KEYS)


def _table(sheet: SheetPolicy) -> str:
    columns = columns_of(sheet.rules)
    rows = [["Dice", *(_HEADINGS[column] for column in columns)]]
    for dice in range(sheet.rules.dice, 0, -1):
        rows.append([str(dice), *(_cell(sheet, column, dice) for column in columns)])
    width = max(len(cell) for row in rows for cell in row) + 2
    lines = [f"{row[0]:>4}" + "".join(cell.rjust(width) for cell in row[1:]) for row in rows]
    banking = sum(column in BANK_AT for column in columns)
    spans = (" bank at ".center(banking * width - 2, "_"), " roll on ".center(2 * width - 2, "_"))
    return "\n".join([" " * (6 + width) + "  ".join(spans), *lines])


def _cell(sheet: SheetPolicy, column: Column, dice: int) -> str:
    rules, grid = sheet.rules, Grid.of(sheet.rules)
    points = sheet.numbers[column, dice] * grid.step
    is_forced = flow.must_roll(rules, dice)
    if column is Column.BONUS:
        return f"{points:+,}" if points else "-"
    if column in BANK_AT:
        return "never" if is_forced or points >= grid.turns * grid.step else f"{points:,}"
    if is_forced or not points:
        return "-"
    return f"{points if column is Column.LEAD else grid.goal - points:,}"


def _steps(sheet: SheetPolicy) -> Iterator[tuple[str, str]]:
    rules = sheet.rules
    behind, ahead = (sheet.numbers[gap, 0] * rules.step for gap in (Column.BEHIND, Column.AHEAD))
    at_risk = "You are At risk if a farkle now would bring the penalty. Otherwise you"
    yield "FINISH", _finish(rules)
    yield (
        "BANK",
        "A keep banks if its total is at least the number in your column. "
        f"{at_risk if Column.AT_RISK in columns_of(rules) else 'You'} are Behind if your banked "
        f"score trails by {behind:,} or more, Ahead if it leads by {ahead:,} or more, and Level "
        "in between.",
    )
    yield (
        "PUSH",
        "But the keep rolls on if banking would bring your score to Yours or more, or if your "
        "opponent has Theirs or more.",
    )
    yield (
        "KEEP",
        "A keep that banks counts its points. One that rolls on counts its points plus the Bonus. "
        "Take the keep that counts most. In a tie prefer banking, then points, then dice left.",
    )
    if flow.has_last_turn(rules):
        wins = "ties or passes" if flow.tie_share(rules) == 1 else "passes"
        yield (
            "CHASE",
            f"In a last turn, bank the richest keep that {wins} the leader. Until there is one, "
            "every keep rolls on.",
        )
    if limits := list(_limits(rules)):
        yield "ALWAYS", f"Whatever the rest says, roll on {', and '.join(limits)}."


def _finish(rules: Rules) -> str:
    if not flow.has_last_turn(rules):
        return "If some keeps reach the goal, take the richest of them and bank."
    second = "" if flow.is_chased(rules, 1) else " If you moved second, any lead will do."
    return (
        "If some keeps reach the goal and put you at least Lead ahead, take the richest of them "
        f"and bank. Any other keep that reaches the goal rolls on.{second}"
    )


def _limits(rules: Rules) -> Iterator[str]:
    if rules.turn.min_bank:
        yield f"below a total of {rules.turn.min_bank:,}"
    if rules.turn.entry > rules.turn.min_bank:
        yield f"below {rules.turn.entry:,} until your banked score is above zero"
    if flow.must_roll(rules, rules.dice):
        yield "with hot dice"
    if rules.tables.banks:
        yield "wherever the variant bars the bank"
