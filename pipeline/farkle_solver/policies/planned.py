"""Policies that play each turn by a plan of limits and bonuses: `points` and `bank-at`."""

from abc import abstractmethod

import numpy as np

from farkle_kernels.policies.plans import FROM, NEEDED, NEVER, Plans, planned_option
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps
from farkle_solver.game.state import State
from farkle_solver.points.table import points_table
from farkle_solver.policies.policy import Policy
from farkle_solver.policies.turn_starts import TurnStarts
from farkle_solver.solver import endings
from farkle_solver.solver.limits import check_size


class Planned(Policy):
    """See `farkle_kernels.policies.plans`. Arrays of turn starts here are flat."""

    reads = frozenset({"score"})  # the fields that a plan depends on, before the last turn
    bonuses: Floats  # [table, total, hand - 1] in steps

    @abstractmethod
    def fill(self, starts: TurnStarts, hand: int, limits: Integers) -> None:
        """Set limits[turn, 3] for a hand. They begin as a plan to bank only what is needed."""

    def tables(self, starts: TurnStarts) -> Integers:
        return np.zeros_like(starts.score)

    def limits(self, starts: TurnStarts, hand: int) -> Integers:
        """The policy's own limits, made legal. A chaser banks only to win."""
        rules = self.rules
        limits = np.full((len(starts.score), 3), NEVER)
        if hand < rules.dice or not rules.turn.must_roll_hot_dice:
            limits[:, NEEDED] = needed = starts.needed(rules) // rules.step
            self.fill(starts, hand, limits)
            limits[:, FROM] = np.maximum(limits[:, FROM], starts.least(rules) // rules.step)
            chasing = np.flatnonzero(starts.opponent >= rules.goal)
            limits[chasing, NEEDED], limits[chasing, FROM:] = needed[chasing], NEVER
        return limits

    def plans(self, starts: TurnStarts) -> Plans:
        limits = np.stack([self.limits(starts, hand + 1) for hand in range(self.rules.dice)], 1)
        return Plans(limits, self.tables(starts), self.bonuses)

    def choose(self, state: State, roll: Faces) -> Move:
        legal, step = keeps(self.rules, roll), self.rules.step
        options = np.array([(keep.points // step, keep.dice_left) for keep in legal])
        plans = self.plans(TurnStarts.of(state))
        option, banks = planned_option(plans, state.turn // step, options)
        return Move(legal[option], "bank" if banks else "roll")


class BankAt(Planned):
    """Keeps the most points, and banks at the first legal total of at least `total`."""

    def __init__(self, rules: Rules, total: int) -> None:
        super().__init__(f"bank-at:{total}", rules)
        self._steps = min(rules.steps(total), NEVER)
        self.bonuses = np.zeros((1, 1, rules.dice))

    def fill(self, starts: TurnStarts, hand: int, limits: Integers) -> None:
        limits[:, FROM] = self._steps


class Points(Planned):
    """The strategy for most points in a turn, ignoring the penalty."""

    def __init__(self, rules: Rules) -> None:
        super().__init__("points", rules)
        check_size(rules)
        # No turn is followed farther than this, not even a chaser's.
        rows = Grid.of(rules).turns + 2 * endings.rows_past_goal(rules, endings.QUERY_CUTOFF) + 1
        tables = [points_table(rules, score=score, rows=rows) for score in (0, rules.step)]
        totals = np.arange(max(len(table.expected) for table in tables))[:, None]
        hands = np.arange(1, rules.dice + 1)
        self.bonuses = np.stack([table.at(totals, hands) / rules.step - totals for table in tables])
        self._bank_from = np.array(
            [np.where(t.banks.any(axis=0), t.banks.argmax(axis=0), NEVER) for t in tables]
        )

    def tables(self, starts: TurnStarts) -> Integers:
        """One table applies before the entry, and the other after it."""
        return (starts.score > 0).astype(np.int64)

    def fill(self, starts: TurnStarts, hand: int, limits: Integers) -> None:
        limits[:, FROM] = self._bank_from[self.tables(starts), hand - 1]
