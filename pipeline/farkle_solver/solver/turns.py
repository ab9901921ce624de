"""Every state of a block of turns, one pass away from the turn-start chances."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.signed import worths
from farkle_kernels.simd import Floats
from farkle_kernels.turn import turn_values
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import endings
from farkle_solver.solver.offer_reader import OfferReader
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.start_reader import StartReader

# Signed chances [seat, score, opponent, farkles, opponent_farkles], by the indices of the scores.
ReadStarts = Callable[[range, range], Floats]


def handovers(
    problem: Problem,
    starts: ReadStarts,
    scores: range,
    opponents: range,
    top: int,
    only_seat: int | None = None,
) -> tuple[Floats, Floats]:
    """The opponent's signed chances when these turns end.

    After banking they are [seat, score, opponent, opponent_farkles, row], for rows 0 to `top`.
    After a farkle they are [seat, score, opponent, farkles, opponent_farkles].
    """
    grid, own = Grid.of(problem.rules), np.arange(scores.start, scores.stop)
    points = grid.floor + grid.step * own[:, None]
    fallen, streaks = flow.after_farkle(problem.rules, points, np.arange(grid.farkles))
    fallen = (fallen - grid.floor) // grid.step  # [score, farkles]
    lowest, beyond = int(fallen[0, -1]), max(scores[-1] + top + 1 - grid.scores, 0)
    # The opponent's starts, as [the player's seat, opponent, opponent_farkles, score, farkles].
    theirs = starts(opponents, range(lowest, grid.scores))[::-1].swapaxes(2, 3)
    slices = np.empty((*theirs.shape[:3], theirs.shape[3] + beyond))
    slices[..., : theirs.shape[3]] = theirs[..., 0]
    farkled = theirs[..., fallen - lowest, streaks]
    for seat in range(problem.seats):
        ending = problem.after_goal(Part(seat, scores, opponents), beyond)
        slices[seat, ..., theirs.shape[3] :] = ending
        if problem.loses_below_floor(seat):
            farkled[seat, :, :, own < grid.penalty_steps, -1] = -0.0
    banked = slices[..., (own - lowest)[:, None] + np.arange(top + 1)]
    seats = slice(None) if only_seat is None else slice(only_seat, only_seat + 1)
    return banked[seats].transpose(0, 3, 1, 2, 4), farkled[seats].transpose(0, 3, 1, 4, 2)


def without_open_sets(rules: Rules, by_hand: NDArray[Any], seat: int | None = None) -> NDArray[Any]:
    """[..., hand] cut down to the hands with no open set."""
    if not rules.turn.add_to_sets:
        return by_hand
    return by_hand[..., np.array(DiceSet.of(rules, seat).closed) - 1]


def block_values(
    problem: Problem,
    starts: ReadStarts,
    scores: range,
    opponents: range,
    rows: int,
    frame: float = 0.0,
    seat: int | None = None,
) -> Floats:
    """[seat, score, opponent, farkles, opponent_farkles, row, hand] for the first `rows` rows.

    The hands are those with no open set. In frame 0 these are chances of winning, with small ones
    precise. In frame 1 they are `win - 1`, with small chances of losing precise. With dice sets,
    name the one `seat` whose turns to play.
    """
    if flow.has_offers(problem.rules):
        assert isinstance(starts, StartReader)
        return OfferReader(starts).block_values(scores, opponents, rows, frame)
    rules, own = problem.rules, np.array(scores)
    top = int(endings.goal_rows(rules, own).max())
    if extra := endings.rows_past_goal(rules):
        top = max(top, rows) + extra
    banked, farkled = handovers(problem, starts, scores, opponents, top, seat)
    too_low = np.arange(top + 1) < endings.least_rows(rules, own)[:, None, None, None]
    bank = np.where(too_low, -np.inf, worths(banked, frame))
    bank = np.broadcast_to(bank[:, :, :, None], (*farkled.shape, top + 1)).reshape(-1, top + 1)
    goals = np.broadcast_to(endings.goal_rows(rules, own)[:, None, None, None], farkled.shape)
    sets, farkle = packed_sets(rules, seat), worths(farkled, frame).ravel()
    values = turn_values(sets, bank, farkle, rows, goals=goals.ravel(), won=1 - frame)
    values = without_open_sets(rules, values, seat)
    # Rounding can carry a sum of chances just past certainty.
    return np.clip(values, -frame, 1 - frame, out=values).reshape(*farkled.shape, rows, -1)
