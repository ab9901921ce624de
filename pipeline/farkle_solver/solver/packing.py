"""A rule set's score sets, in the form that the kernels take."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from farkle_kernels.packing import Graph, pack
from farkle_kernels.score_sets import ScoreSets, Seats
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, dice_sets, seats_with_a_set
from farkle_solver.game.keys import USUAL_DICE
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import MOST_STEPS, TurnModel

_ROWS_WITH_GAPS = 64  # the first ones, in which a pass skips the states that no turn reaches
_OPTIONS_IN_A_USUAL_ROW = 400


def packed_sets(rules: Rules, seat: int | None = None) -> ScoreSets:
    """The seat may be left out where all seats have one set."""
    has_open_sets = bool(DiceSet.of(rules, seat).growing)
    return _packed(TurnModel.of(rules, seat), rows_past_exact_goal(rules), has_open_sets)


@lru_cache(maxsize=16)
def rows_past_exact_goal(rules: Rules) -> int:
    """One stands for all that pass the goal, unless the last row is for winning rolls alone."""
    if not flow.is_exact(rules):
        return 0
    models = [TurnModel.of(rules, seat) for seat in seats_with_a_set(rules)]
    return 1 + max(model.richest for model in models) * any(model.can_win for model in models)


def packed_seats(rules: Rules, seat_of_part: Iterable[int]) -> Seats:
    return Seats(
        (packed_sets(rules, 0), packed_sets(rules, 1)), np.fromiter(seat_of_part, np.int64)
    )


@lru_cache(maxsize=16)
def row_cost(rules: Rules) -> float:
    """About how many times as long a row takes as with six dice that are alike."""
    mixed = [seat for seat, each in enumerate(dice_sets(rules)) if each.full > USUAL_DICE]
    options = sum(len(TurnModel.of(rules, seat).steps) for seat in mixed) / len(dice_sets(rules))
    return 1 + options / _OPTIONS_IN_A_USUAL_ROW


@lru_cache(maxsize=16)
def _packed(model: TurnModel, past_goal: int, has_open_sets: bool) -> ScoreSets:
    graph = Graph(*(getattr(model, name) for name in Graph._fields))
    graph = graph._replace(steps=np.minimum(model.steps, MOST_STEPS))
    return pack(graph, model.reachable(_ROWS_WITH_GAPS), model.can_win, past_goal, has_open_sets)
