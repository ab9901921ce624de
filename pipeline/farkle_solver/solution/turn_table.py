"""Every state of one turn, precise at both ends: each is taken from the better of two frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.signed import from_chances, worths
from farkle_kernels.simd import Floats
from farkle_kernels.turn import turn_values
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.ties import tied
from farkle_solver.solver import endings
from farkle_solver.solver.limits import most_rows
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns import ReadStarts, handovers

_FRAMES = np.array([[0.0], [1.0]])


@dataclass(frozen=True)
class TurnTable:
    """Rows are turn totals in steps. Every total past the last row is as the last row."""

    signed: Floats  # [row, hand] the chance with the best play
    banks: NDArray[np.bool_]  # [row, hand] whether that play is to bank, which wins ties
    bank: Floats  # [row] the signed chance after banking, whether or not it is allowed
    farkle: float  # the signed chance after a farkle


def top_row(rules: Rules, state: State) -> int:
    """Where a table must end to be right for every row up to the state's own."""
    top = flow.goal_row(rules, state.score, state.opponent)
    if goes_on := flow.goes_past_goal(rules, state.seat, *state.others):
        # Rounded up, so that the states of one turn mostly share one table.
        top += -(-max(state.turn // rules.step - top, 0) // 64) * 64
    if top > (most := most_rows(rules)):
        raise InputError(
            f"This turn has {top:,} steps of {rules.step} to cover; the limit is {most:,}. "
            "Give a lower turn total or opponent."
        )
    return top + (endings.rows_past_goal(rules) if goes_on or flow.is_exact(rules) else 0)


def turn_table(problem: Problem, starts: ReadStarts, state: State, top: int) -> TurnTable:
    """The turn that a state is in, for rows 0 to `top`."""
    rules = problem.rules
    banked, farkled = _handovers(problem, starts, state, top)
    bank, farkle = worths(banked, _FRAMES), worths(farkled, _FRAMES)[:, 0]
    least = flow.least_row(rules, state.score)
    after_bank = from_chances(bank[0], -bank[1])
    bank[:, :least] = -np.inf
    sets, goal = packed_sets(rules, state.seat), flow.goal_row(rules, state.score, state.opponent)
    win, win_less_one = turn_values(sets, bank, farkle, goals=goal, won=1 - _FRAMES[:, 0])
    signed = from_chances(win, -win_less_one)
    banks = where_to_bank(rules, state, signed, after_bank)
    return TurnTable(signed, banks, after_bank, float(from_chances(farkle[:1], -farkle[1:])[0]))


def where_to_bank(rules: Rules, state: State, signed: Floats, bank: Floats) -> NDArray[np.bool_]:
    """[row, hand] whether banking is allowed, and is as good as the best play."""
    banks = tied(signed, bank[:, None]) & TurnModel.of(rules, state.seat).may_bank
    banks[: flow.least_row(rules, state.score)] = False
    if flow.is_exact(rules):  # landing wins, even with forced hot dice
        banks[flow.goal_row(rules, state.score, state.opponent)] = True
    return banks


def _handovers(
    problem: Problem, starts: ReadStarts, state: State, top: int
) -> tuple[Floats, Floats]:
    """The opponent's signed chance after banking each row, and after a farkle."""
    grid = Grid.of(problem.rules)
    if state.is_last_turn(problem.rules):
        gap = (state.opponent - state.score) // grid.step
        return endings.after_last_turn(problem.rules, np.arange(top + 1) - gap), np.array([-0.0])
    score, opponent = grid.index(state.score), grid.index(state.opponent)
    banked, farkled = handovers(
        problem, starts, range(score, score + 1), range(opponent, opponent + 1), top
    )
    seat, theirs = problem.part_of(state.seat), state.opponent_farkles
    return banked[seat, 0, 0, theirs], farkled[seat, 0, 0, state.farkles, theirs : theirs + 1]
