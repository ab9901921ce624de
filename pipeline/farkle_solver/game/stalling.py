"""Refuses to solve a game whose turns can almost never be banked.

If turns are banked with a chance of p, an error in the values leaves a residual only p times as
large, and rounding would hide it. The sweeps find that out too, but this check costs none of them.
"""

from functools import lru_cache

import numpy as np

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import at_seat, seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.turn_model import Floats, TurnModel
from farkle_solver.game.winning import for_points

LEAST_BANK_CHANCE = 1e-6
_NEVER, _LONGEST_TURN = 1e-14, 5000  # a chance, and steps


@lru_cache(maxsize=64)
def check_banks_often_enough(rules: StatedRules) -> None:
    """For a game within the limits on size."""
    seats = [at_seat(rules, seat) for seat in seats_with_a_set(rules)]
    if min(bank_chance(for_points(each)) for each in seats) < LEAST_BANK_CHANCE:
        raise InputError(
            "However it is played, a first turn can be banked with a chance of under "
            f"{LEAST_BANK_CHANCE:g}, which is the limit for a precise solution. Lower "
            "turn.min_bank and turn.entry, or make scoring likelier."
        )
    for gap in filter(None, map(_stubborn_gap, seats if flow.is_exact(rules) else ())):
        raise InputError(
            f"However it is played, a turn {gap:,} short of the goal lands on it with a "
            f"chance of under {LEAST_BANK_CHANCE:g}, which is the limit for a precise solution. "
            "Unset end.exact, or make small keeps likelier."
        )


def _stubborn_gap(rules: StatedRules) -> int | None:
    """The narrowest gap, in points, from which an exact finish all but never comes nearer."""
    grid = Grid.of(rules)
    widest = min(grid.min_steps, grid.scores)  # from any wider gap, a turn may bank this total
    gap, chance = _chance_to_gain(TurnModel.of(rules), widest, 1.0, may_pass=False)
    return gap * grid.step if chance < LEAST_BANK_CHANCE else None


def bank_chance(rules: StatedRules) -> float:
    """The best chance of banking from a score of 0, or a bound on it once that is too small."""
    model = TurnModel.of(rules)
    return _chance_to_gain(model, flow.least_row(rules, 0), _freed(model), may_pass=True)[1]


def longest_turn(rules: StatedRules) -> int:
    """The steps that no turn gains, however it is played, but with a tiny chance. It has a cap."""
    models = [TurnModel.of(for_points(rules), seat) for seat in seats_with_a_set(rules)]
    gains = (_chance_to_gain(m, _LONGEST_TURN, 1.0, may_pass=True, least=_NEVER) for m in models)
    return max(steps for steps, _ in gains)


def _freed(model: TurnModel) -> Floats:
    """[hand] the best chance of getting from it to one that may bank."""
    chances: Floats = model.may_bank.astype(np.float64)
    for _ in range(_LONGEST_TURN * (not model.may_bank.all())):
        rolled = model.roll_worths(np.zeros(1, np.int64), lambda _, to: chances[to][None], 0.0)[0]  # noqa: B023
        last, chances = chances, np.where(model.may_bank, 1.0, rolled)
        if np.allclose(last, chances, rtol=1e-9, atol=0):
            break
    return chances


def _chance_to_gain(
    model: TurnModel,
    most: int,
    on_arrival: Floats | float,
    *,
    may_pass: bool,
    least: float = LEAST_BANK_CHANCE,
) -> tuple[int, float]:
    """`most` steps, or the fewest that are too unlikely, and a turn's best chance to gain them."""
    chances = np.zeros((most + 2, len(model.hands)))  # [steps needed, hand]; the last is for a miss
    chances[0], past = on_arrival, 0 if may_pass else -1
    for needed in range(1, most + 1):
        for _ in range(1 + model.free_keeps):
            chances[needed] = model.roll_worths(
                np.array([-needed]), lambda rows, to: chances[np.maximum(-rows, past), to], 0.0
            )[0]
        if chances[needed, model.full] < least:
            break
    return needed, float(chances[needed, model.full])
