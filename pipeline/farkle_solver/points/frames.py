"""A strategy for one turn as DataFrames: its states, and the keeps of a roll."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_solver.game.dice import DiceSet
from farkle_solver.game.jokers import as_data
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, hand_after
from farkle_solver.game.state import State, carried
from farkle_solver.game.state_checks import check_roll
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.typed_input import read_roll
from farkle_solver.points.table import PointsTable
from farkle_solver.solver.turns.ties import as_good, best_first

if TYPE_CHECKING:
    import pandas as pd


@lru_cache(maxsize=8)
def listed_hands(rules: Rules) -> set[int]:
    """Their numbers: those that a turn can have, and all that are known and carry nothing."""
    dice_set, occurring = DiceSet.of(rules), np.flatnonzero(TurnModel.of(rules).occurs) + 1
    return {*filter(dice_set.is_known, dice_set.closed), *occurring.tolist()}


def states(rules: Rules, table: PointsTable, rows: int, name: str, **more: Any) -> "pd.DataFrame":
    model = TurnModel.of(rules)
    cells = np.arange(rows)[:, None], model.hands
    plays = {"action": table.actions(model, *cells), "reachable": model.reachable(rows)}
    return grid(rules, rows, **{name: table.at(*cells), **more, **plays})


def grid(rules: Rules, rows: int, **columns: Any) -> "pd.DataFrame":
    """Arrays of [row, hand] as a table, by total and then by falling dice."""
    turns, hands = np.indices((rows, DiceSet.of(rules).full))
    columns = {"turn": turns * rules.step, "dice": hands + 1} | columns
    shown = dataframe({name: column[:, ::-1].ravel() for name, column in columns.items()})
    return with_hands(rules, shown)


def with_hands(rules: Rules, shown: "pd.DataFrame") -> "pd.DataFrame":
    """`dice` comes as each hand's number. That becomes a size, and any other fields of a hand."""
    dice_set, numbers = DiceSet.of(rules), shown["dice"]
    shown = shown.assign(dice=TurnModel.of(rules).dice[numbers - 1])
    if rules.dice_sets:
        shown["hand"] = numbers.map(lambda number: list(dice_set.named(number)))
    fields = [*map(partial(carried, rules), dice_set.open_sets, dice_set.recalls)]
    shown = _with_carried(shown, [fields[number - 1] for number in numbers])
    return shown[numbers.isin(listed_hands(rules))].reset_index(drop=True)


def _with_carried(shown: "pd.DataFrame", fields: Sequence[dict[str, Any]]) -> "pd.DataFrame":
    """From each row's. Memories stay as they are: pandas would turn None into NaN."""
    import pandas as pd

    for name in fields[0]:
        kind = object if name == "memory" else None
        shown[name] = pd.Series([each[name] for each in fields], dtype=kind)
    return shown


def advice(
    rules: Rules,
    table: PointsTable,
    state: State,
    roll: str | Sequence[int | str],
    name: str,
    farkle: float,
) -> "pd.DataFrame":
    faces = read_roll(roll)
    # Only where the dice differ does the roll have to be of the state's own hand.
    hand = state.hand if DiceSet.of(rules).is_mixed else None
    memory = carried(rules, (), state.recall).get("memory", ...)
    rolled = check_roll(rules, faces, hand=hand, open_set=state.open_set, memory=memory)

    plays: list[tuple[Keep, Any, float]] = []
    for keep in rolled.keeps(rules, faces):
        cell = (state.turn + keep.points) // rules.step, hand_after(DiceSet.of(rules), keep) - 1
        plays.append(
            (keep, table.actions(TurnModel.of(rules), *cell).item(), float(table.at(*cell)))
        )
    worths = np.array([worth for _, _, worth in plays])
    levels = [worths[as_good(worth, worths)].max() for worth in worths]
    ranked = [plays[i] for i in best_first(levels, [action for _, action, _ in plays])]
    ranked = ranked or [(Keep((), 0, 0), None, farkle)]
    rows = [(as_data(k.faces), k.points, k.dice_left or None, *outcome) for k, *outcome in ranked]
    shown = dataframe(rows, ["keep", "points", "dice_left", "action", name])
    if rules.dice_sets:
        shown["kinds"] = [list(keep.kinds) for keep, _, _ in ranked]
        shown["hand_left"] = [list(keep.hand_left) for keep, _, _ in ranked]
    return _with_carried(shown, [carried(rules, k.open_set, k.recall) for k, _, _ in ranked])


def dataframe(data: Any, columns: list[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(data, columns=columns)
