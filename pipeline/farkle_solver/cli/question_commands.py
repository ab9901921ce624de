"""The commands that question a solved game: `value`, `table`, `advise` and `offer`."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from farkle_solver.cli import hands_text, output
from farkle_solver.cli.options import (
    EstimateOption,
    FormatOption,
    RollArgument,
    StateOptions,
    points_option,
)
from farkle_solver.cli.output import Format
from farkle_solver.cli.solutions import GameOptions

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

    from farkle_solver.game.rules import Rules
    from farkle_solver.game.state import State
    from farkle_solver.solution.questions import Answer, Play, TableRow

_ESTIMATED = "Estimated from the game of two."


def value(
    game: GameOptions,
    state: StateOptions,
    estimate: EstimateOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show one state's chances, and whether to roll or bank."""
    from farkle_solver.game.describing import named_floor
    from farkle_solver.game.state_checks import check_state

    solution = game.answers(lambda rules: check_state(rules, **state.fields()), estimate=estimate)
    found = solution.value(**state.fields())
    chances = solution.chances(**state.fields())
    lines = {
        "win": output.chance(found.win),
        "lose": output.chance(found.lose),
        "action": found.action,
    }
    if len(chances) > 2:
        lines["chances"] = f"{' '.join(map(output.chance, chances))}, in playing order from you"
    if found.regret:
        lines["regret"] = f"{found.regret:.1e}: no play here suits every player at once"
    record = dataclasses.asdict(found) | {"chances": chances, "floor": named_floor(solution.rules)}
    output.print_record(record, format, lambda: _noted(output.labelled(lines), [found]))


def table(
    game: GameOptions,
    state: StateOptions,
    up_to: Annotated[int | None, points_option("The last turn total to show.")] = None,
    estimate: EstimateOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show every state of one turn.

    With dice that differ, the text has a line for each hand. --hand shows one at every total.
    Of the hands with an open set, the text has only those of --open-set.
    """
    from farkle_solver.game.state_checks import check_state
    from farkle_solver.solution.questions import check_last_total

    def check(rules: "Rules") -> "State":
        checked = check_state(rules, **state.fields())
        check_last_total(rules, state.turn if up_to is None else up_to)
        return checked

    solution = game.answers(check, estimate=estimate)
    rows = solution.table_rows(up_to=up_to, **state.fields())
    asked, has_hand = check(solution.rules), state.hand is not None
    _print(rows, format, lambda: _turn_text(solution.rules, rows, asked, has_hand=has_hand))


def advise(
    roll: RollArgument,
    game: GameOptions,
    state: StateOptions,
    estimate: EstimateOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Rank the keeps of a roll. --turn is the total before it."""
    from farkle_solver.game.state_checks import check_roll
    from farkle_solver.game.typed_input import read_roll

    faces = read_roll(" ".join(roll))
    solution = game.answers(
        lambda rules: check_roll(rules, faces, **state.fields()), estimate=estimate
    )
    plays = solution.plays(faces, **state.fields())
    cause = check_roll(solution.rules, faces, **state.fields()).cause(solution.rules, faces)
    _print(plays, format, lambda: plays_text(solution.rules, plays, cause))


def offer(
    game: GameOptions,
    state: StateOptions,
    estimate: EstimateOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Say whether to piggyback on the dice that a bank has left.

    --turn is the total that was banked, --dice those left over, and --opponent the new score.
    With dice sets, --hand names those dice. An --open-set passes with them.
    """
    from farkle_solver.game.state_checks import check_offer

    solution = game.answers(lambda rules: check_offer(rules, **state.fields()), estimate=estimate)
    found = solution.offer(**state.fields())
    lines = {
        "take": output.chance(found.take),
        "fresh": output.chance(found.fresh),
        "action": found.action,
    }
    output.print_record(
        dataclasses.asdict(found), format, lambda: _noted(output.labelled(lines), [found])
    )


def plays_text(rules: "Rules", plays: "Sequence[Play]", cause: int = 0) -> "RenderableType":
    from farkle_solver.game.describing import farkle_text

    wins = [output.chance(play.win) for play in plays]
    if plays[0].action is None:
        farkle = farkle_text(rules, cause, "nothing scores")
        return f"{farkle} Your chance to win is now {wins[0]}."
    costs = [output.chance(play.cost) if play.cost else "" for play in plays]
    return hands_text.plays(rules, [*map(dataclasses.asdict, plays)], {"win": wins, "cost": costs})


def _print(rows: Sequence[Any], format: Format, text: "Callable[[], RenderableType]") -> None:
    fields = [field.name for field in dataclasses.fields(rows[0])]
    output.print_rows(map(dataclasses.asdict, rows), fields, format, lambda: _noted(text(), rows))


def _noted(text: "RenderableType", answers: "Sequence[Answer]") -> "RenderableType":
    """With a last line that says so, if any of the answers is an estimate."""
    is_estimate = any(answer.estimated for answer in answers)
    return output.with_notes(text, _ESTIMATED) if is_estimate else text


def _turn_text(
    rules: "Rules", rows: "Sequence[TableRow]", state: "State", *, has_hand: bool
) -> "RenderableType":
    """Dice that differ have too many hands for a grid, unless `--hand` picks one."""
    from farkle_solver.game.dice import DiceSet, spelt_faces

    dice_set = DiceSet.of(rules, state.seat)
    most_dice = state.dice if has_hand and dice_set.is_mixed else rules.dice - len(state.open_set)
    live = spelt_faces(dice_set.live(state.open_set, most_dice))
    rows = [row for row in rows if getattr(row, "open_set", "") == live]
    named: list[Any] = list(rows)
    if rules.variant and hasattr(rows[0], "memory"):
        if state.recall.memory:  # one was named
            named = [
                row for row in named if row.memory == rules.variant.memory(state.recall.memory)
            ]
        return _by_recall(rules, named, state, has_hand=has_hand)
    if not dice_set.is_mixed:
        return _table_text(rows)
    if has_hand:
        return _table_text([row for row in named if row.hand == sorted(state.hand)])
    cells = (
        hands_text.Cell(r.turn, r.hand, output.chance(r.win), r.action == "bank") for r in named
    )
    return hands_text.by_hand(cells, "chance to win", state.turn)


def _by_recall(
    rules: "Rules", rows: Sequence[Any], state: "State", *, has_hand: bool
) -> "RenderableType":
    """A line for each hand and memory that the turn can reach."""

    def note(row: Any) -> str:
        dice = "" if hasattr(row, "hand") else hands_text.counted(row.dice)
        return ", ".join(filter(None, [dice, hands_text.recall(rules, dataclasses.asdict(row))]))

    cells = [
        hands_text.Cell(
            r.turn, getattr(r, "hand", ()), output.chance(r.win), r.action == "bank", note(r)
        )
        for r in rows
    ]
    reached = {
        (*cell.hand, cell.note) for cell, row in zip(cells, rows, strict=True) if row.reachable
    }
    shown = [cell for cell in cells if (*cell.hand, cell.note) in reached]
    own = [cell for cell in shown if has_hand and cell.hand == sorted(state.hand)]
    return hands_text.by_hand(own or shown or cells, "chance to win", state.turn)


def _table_text(rows: "Sequence[TableRow]") -> "RenderableType":
    from rich.console import Group
    from rich.text import Text

    coloured = output.has_colour()
    by_turn = [list(cells) for _, cells in itertools.groupby(rows, lambda row: row.turn)]
    headings = [hands_text.counted(row.dice) for row in by_turn[0]]
    grid = [[cells[0].turn, *(_cell(row, coloured) for row in cells)] for cells in by_turn]
    key = Text.assemble(("roll", "green"), ", ", ("bank", "red")) if coloured else Text("b bank")
    key.append("; * unreachable" if coloured else ", otherwise roll; * unreachable")
    return Group(output.table(["turn", *headings], grid), key)


def _cell(row: "TableRow", coloured: bool) -> "Text":
    from rich.text import Text

    mark = "b" if row.action == "bank" and not coloured else ""
    text = f"{output.chance(row.win)}{'' if row.reachable else '*'}{mark}"
    return Text(text, style="red" if row.action == "bank" else "green")
