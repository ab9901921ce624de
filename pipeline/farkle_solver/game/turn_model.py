"""What happens within a turn: a graph of hands, as arrays.

A hand is all that decides what the next roll can score. Rolling it gives a farkle or one of its
score sets, and each option of a set gains some steps and leads to the next hand.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import farkle_chance, score_sets

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# The worth of having some rows and hands, which broadcast together, just after a keep.
Worth = Callable[[Integers, Integers], Floats]

_ROWS_AT_ONCE = 256  # so that their options stay in the cache


@dataclass(frozen=True, eq=False)
class TurnModel:
    """Hands are numbered from 0. Where they differ only in size, hand n has n + 1 dice."""

    full: int  # the hand that starts a turn, and that hot dice bring back
    dice: Integers  # [hand]
    may_bank: NDArray[np.bool_]  # [hand] given a high enough total
    farkle: Floats  # [hand] the chance of a farkle
    first_set: Integers  # [hand + 1] where each hand's score sets start
    chances: Floats  # [set]
    first_option: Integers  # [set + 1] where each set's options start
    steps: Integers  # [option] of equally good options of a set, the earliest is taken
    next_hand: Integers  # [option]

    @staticmethod
    def of(rules: Rules, seat: int = 0) -> "TurnModel":
        """The turn of one seat."""
        return _by_seat(rules)[seat]

    @property
    def hands(self) -> Integers:
        return np.arange(len(self.dice))

    def sets(self, hand: int) -> range:
        return range(self.first_set[hand], self.first_set[hand + 1])

    def options(self, score_set: int) -> list[tuple[int, int]]:
        """A set's `(steps, next hand)`."""
        span = slice(self.first_option[score_set], self.first_option[score_set + 1])
        return list(zip(self.steps[span].tolist(), self.next_hand[span].tolist(), strict=True))

    def roll_worths(self, rows: Integers, worth: Worth, farkle: float) -> Floats:
        """[row, hand] the worth of rolling once and taking the best option. Rows are in steps."""
        worths = np.empty((len(rows), len(self.dice)))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            options = worth(rows[some, None] + self.steps, self.next_hand)
            best = np.maximum.reduceat(options, self.first_option[:-1], axis=1)
            worths[some] = self.average(best, farkle)
        return worths

    def average(self, by_set: Floats, farkle: float) -> Floats:
        """[..., hand] the mean outcome of a roll, from that of each [..., set] and of a farkle."""
        scoring = np.zeros((*by_set.shape[:-1], len(self.dice)))
        can_score = np.flatnonzero(np.diff(self.first_set))
        scoring[..., can_score] = np.add.reduceat(
            by_set * self.chances, self.first_set[can_score], axis=-1
        )
        return scoring + self.farkle * farkle


@lru_cache(maxsize=32)
def _by_seat(rules: Rules) -> tuple[TurnModel, ...]:
    sizes = range(1, rules.dice + 1)
    sets = [found for dice in sizes for found in score_sets(rules, dice)]
    points, dice_left = np.array([o for found in sets for o in reversed(found.options)]).T
    model = TurnModel(
        full=rules.dice - 1,
        dice=np.array(sizes),
        may_bank=~flow.must_roll(rules, np.array(sizes)),
        farkle=np.array([float(farkle_chance(rules, dice)) for dice in sizes]),
        first_set=np.cumsum([0, *(len(score_sets(rules, dice)) for dice in sizes)]),
        chances=np.array([float(found.chance) for found in sets]),
        first_option=np.cumsum([0, *(len(found.options) for found in sets)]),
        steps=points // rules.step,
        next_hand=dice_left - 1,
    )
    return (model,) * rules.players
