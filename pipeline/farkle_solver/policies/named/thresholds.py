"""Policies that play each turn by thresholds and bonuses: `points` and `bank-at`."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.thresholds import (
    FROM,
    NEEDED,
    NEVER,
    UNTIL,
    Thresholds,
    takes_offer,
    threshold_option,
)
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, at_seat, seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules, derived
from farkle_solver.game.scoring import hand_after
from farkle_solver.game.starts import Starts
from farkle_solver.game.state import State
from farkle_solver.game.traits import traits
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.typed_input import read_points
from farkle_solver.game.winning import for_points
from farkle_solver.points.table import points_table
from farkle_solver.policies.policy import Policy, maker
from farkle_solver.solver.limits import MOST_ROWS
from farkle_solver.solver.too_large import check_size
from farkle_solver.solver.turns import endings


class ThresholdPolicy(Policy):
    """See `farkle_kernels.turns.thresholds`. Arrays of turn starts here are flat.

    A `seat` says whose dice are played, and a `hand` is a number in that seat's `DiceSet`.
    """

    reads = frozenset({"score"})  # the fields that they depend on, before the last turn

    @abstractmethod
    def bonuses(self, seat: int) -> Floats:
        """[table, total, hand] in steps."""

    @abstractmethod
    def fill(self, starts: Starts, seat: int, hand: int, totals: Integers) -> None:
        """Set totals[turn, 3] for a hand that is left. As given, they bank only what is needed."""

    def tables(self, starts: Starts) -> Integers:
        return np.zeros_like(starts.score)

    def totals(self, starts: Starts, hand: int, seat: int = 0) -> Integers:
        """The policy's own thresholds, made legal. A chaser banks only to win, unless forced."""
        rules, model = self.rules, TurnModel.of(self.rules, seat)
        totals = np.full((len(starts.score), 3), NEVER)
        needed = flow.needed(rules, starts.score, starts.opponent) // rules.step
        if model.may_bank[hand - 1]:
            totals[:, NEEDED], least = needed, flow.least_row(rules, starts.score)
            chasing = np.flatnonzero(flow.is_last_turn(rules, starts.opponent))
            if model.may_roll[hand - 1]:
                self.fill(starts, seat, hand, totals)
                totals[chasing, FROM] = NEVER
            else:  # a chaser who drops out leaves no offer, and so is taken to farkle
                totals[:, FROM], gaps = 0, (starts.opponent - starts.score) // rules.step
                totals[chasing, FROM] = gaps[chasing] * flow.has_offers(rules)
            totals[:, FROM] = np.maximum(totals[:, FROM], least)
            totals[chasing, NEEDED], totals[chasing, UNTIL] = needed[chasing], -NEVER
        if flow.is_exact(rules):  # landing wins, even with forced hot dice
            totals[:, NEEDED] = needed
        return totals

    def thresholds(self, starts: Starts, seat: int = 0) -> Thresholds:
        """With each turn as an infoset of its own."""
        rules, model, gains = self.rules, TurnModel.of(self.rules, seat), flow.gains(self.rules)
        totals = np.stack([self.totals(starts, hand + 1, seat) for hand in model.hands], 1)
        tables = self.tables(starts), self.bonuses(seat), self._offers
        scores = Grid.of(rules).index(starts.score) * (len(gains) > 0)
        return Thresholds(totals, *tables, flow.is_exact(rules), model.may_roll, scores, gains)

    def choose(self, state: State, roll: Faces) -> Move:
        legal, step = state.keeps(self.rules, roll), self.rules.step
        if legal[0].wins:
            return Move(legal[0], "bank")
        dice_set = DiceSet.of(self.rules, state.seat)
        options = np.array([(k.points // step, hand_after(dice_set, k) - 1) for k in legal])
        thresholds = self.thresholds(Starts.of(state).listed(), state.seat)
        option, banks = threshold_option(thresholds, state.turn // step, options)
        keep = legal[option]
        return Move(keep, "bank" if banks or keep.recall.then == "bank" else "roll")

    def takes(self, state: State) -> bool:
        total, hand = min(state.turn // self.rules.step, NEVER), state.hand_number(self.rules) - 1
        return takes_offer(self.thresholds(Starts.of(state).listed(), state.seat), total, hand)

    @cached_property
    def _offers(self) -> Floats:
        """What one roll from each counts for on average: its best total plus bonus."""
        if not traits(self.rules).bank_depends_on_hand:
            return np.empty((0, 0, 0))
        model = TurnModel.of(for_points(self.rules))
        rows = np.arange(min(rows_followed(self.rules), MOST_ROWS) + 1)

        def counted(bonuses: Floats) -> Floats:
            last = len(bonuses) - 1
            return model.roll_worths(rows, lambda t, h: t + bonuses[np.minimum(t, last), h], 0.0)

        return np.array([*map(counted, self.bonuses(0))])


class BankAt(ThresholdPolicy):
    """Keeps the most points, and banks at the first legal total of at least `total`."""

    def __init__(self, rules: Rules, total: int, name: str = "") -> None:
        super().__init__(name or f"bank-at:{total}", rules)
        self._steps = min(rules.steps(total), NEVER)

    def bonuses(self, seat: int) -> Floats:
        return np.zeros((1, 1, DiceSet.of(self.rules, seat).full))

    def fill(self, starts: Starts, seat: int, hand: int, totals: Integers) -> None:
        totals[:, FROM] = self._steps


@maker("bank-at:N")
def _bank_at(rules: Rules, typed: str) -> BankAt:
    if not typed or (total := read_points(typed)) < 0:
        raise InputError("bank-at needs a turn total of 0 or more, as in bank-at:350.")
    return BankAt(rules, total)


@maker("points")
class Points(ThresholdPolicy):
    """The strategy for most points in a turn, ignoring the penalty."""

    def __init__(self, rules: Rules, name: str = "points") -> None:
        super().__init__(name, rules)
        check_size(derived(at_seat(rules, 0), {"players": 2}))  # one turn is as large at any table
        rows, rules = rows_followed(rules), for_points(rules)
        by_set = [_for_points(at_seat(rules, seat), rows) for seat in seats_with_a_set(rules)]
        self._bonuses, self._bank_from = zip(*by_set * rules.players, strict=True)

    def bonuses(self, seat: int) -> Floats:
        return np.asarray(self._bonuses[seat])

    def tables(self, starts: Starts) -> Integers:
        """One table applies before the entry, and the other after it."""
        return (starts.score > 0).astype(np.int64)

    def fill(self, starts: Starts, seat: int, hand: int, totals: Integers) -> None:
        totals[:, FROM] = self._bank_from[seat][self.tables(starts), hand - 1]


def rows_followed(rules: Rules) -> int:
    """No turn is followed farther than this, not even a chaser's."""
    return Grid.of(rules).turns + 2 * endings.rows_past_goal(rules) + 1


def _for_points(rules: Rules, rows: int) -> tuple[Floats, Integers]:
    """The bonuses, and [table, hand] the first total to bank."""
    tables = [points_table(rules, score=score, rows=rows) for score in (0, rules.step)]
    totals = np.arange(max(len(table.expected) for table in tables))[:, None]
    hands = TurnModel.of(rules).hands
    return (
        np.stack([table.at(totals, hands) / rules.step - totals for table in tables]),
        np.array([np.where(t.banks.any(axis=0), t.banks.argmax(axis=0), NEVER) for t in tables]),
    )
