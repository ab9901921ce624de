"""The card as a page to print. `CardPolicy` plays exactly what card.html says."""

from importlib.resources import files
from itertools import groupby

from farkle_solver.game import flow
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.policies.sheet.policy import Column, SheetPolicy
from farkle_solver.policies.sheet.text import MARK, cell, limits, name_of, passes


def card_html(card: SheetPolicy, win: float) -> str:
    import jinja2  # late, since every policy's maker is loaded with this file

    rules, model = card.rules, TurnModel.of(card.rules)
    source = (files(__package__) / "card.html").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(
        source, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return template.render(
        mark=MARK,
        name=name_of(rules),
        goal=f"{rules.goal:,}",
        dice=rules.dice,
        has_choice=len(model.steps) > len(model.chances),
        columns=card.columns,
        rows=_rows(card),
        said={column: cell(card, column) for column in Column if card.number(column)},
        spare=card.number(Column.SPARE),
        chaser=passes(rules) if flow.has_last_turn(rules) else None,
        is_second_chased=flow.is_chased(rules, 1),
        limits=list(limits(rules)),
        # Over both seats, the best play wins just half of its games against itself.
        win=f"{win:.2%}",
        loss=f"{max(50 - round(100 * win, 2), 0):.2f}",
    )


def _rows(card: SheetPolicy) -> list[tuple[str, list[str]]]:
    """From the full hand down. Hands in a row that bank alike share one."""
    rows = []
    for cells, hands in groupby(
        range(card.rules.dice, 0, -1), lambda dice: [cell(card, c, dice) for c in card.columns]
    ):
        most, *fewer = hands
        rows.append((f"{fewer[-1]} to {most}" if fewer else str(most), cells))
    return rows
