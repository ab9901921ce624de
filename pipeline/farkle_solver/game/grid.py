"""The axes of a game: how many scores, farkle counts, seats and turn totals it has."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from farkle_solver.game.dice import DiceSet, distinct_dice
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.traits import traits

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Ints = TypeVar("Ints", int, "NDArray[np.int64]")


@dataclass(frozen=True)
class Grid:
    """`step`, `floor` and `goal` are in points. The other fields are counts or steps."""

    step: int
    floor: int
    goal: int  # rounded up to the step
    dice: int
    farkles: int
    players: int
    seats: int  # that play differently: all under equal_turns or with their own dice, or else 1
    hands: int  # of those seats together
    penalty_steps: int
    may_fall: bool  # whether it lacks the trait that scores only rise
    farkle_shifts: tuple[int, int]  # the least and the most that a variant's farkle adds to a score
    bank_fall: int  # the most that a bank takes from one
    min_steps: int  # the least bank above a score of 0
    entry_steps: int  # the least bank at 0 and below, never under `min_steps`
    has_offers: bool  # whether a bank's worth is kept for each hand, as piggybacking needs

    @staticmethod
    @lru_cache(maxsize=64)
    def of(rules: StatedRules) -> "Grid":
        min_steps = max(1, rules.steps(rules.turn.min_bank))
        seats = rules.players if rules.end.rule == "equal_turns" else len(distinct_dice(rules))
        shifts = [0, *(shift for each in rules.tables.farkles for shift in each or ())]
        return Grid(
            step=rules.step,
            floor=rules.floor,
            goal=rules.steps(rules.goal) * rules.step,
            dice=rules.dice,
            farkles=rules.penalty.farkles if rules.penalty.points else 1,
            players=rules.players,
            seats=seats,
            hands=sum(DiceSet.of(rules, seat).full for seat in range(seats)),
            penalty_steps=rules.penalty.points // rules.step,
            may_fall=not traits(rules).scores_only_rise,
            farkle_shifts=(min(shifts), max(shifts)),
            bank_fall=max(-rules.tables.least_gain, 0),
            min_steps=min_steps,
            entry_steps=max(min_steps, rules.steps(rules.turn.entry)),
            has_offers=traits(rules).bank_depends_on_hand,
        )

    @property
    def scores(self) -> int:
        """The number of banked scores, from the floor to one step below the goal."""
        return (self.goal - self.floor) // self.step

    @property
    def turns(self) -> int:
        """The length of a store's turn axis."""
        return max(self.scores, self.entry_steps)

    @property
    def states(self) -> int:
        """The states in which the player cannot yet bank the goal, as the article counts them."""
        from_zero = self.goal // self.step
        above_zero = _rows(from_zero - 1, self.min_steps)
        the_rest = _rows(self.scores, self.entry_steps) - _rows(from_zero - 1, self.entry_steps)
        around: int = self.scores ** (self.players - 1) * self.farkles**self.players
        return (above_zero + the_rest) * self.hands * around

    def index(self, points: Ints) -> Ints:
        """A banked score's place on its axis."""
        return (points - self.floor) // self.step

    def points(self, index: Ints) -> Ints:
        return self.floor + index * self.step


def _rows(farthest: int, least: int) -> int:
    """The sum of `max(to_go, least)` for `to_go` from 1 to `farthest`."""
    near = min(farthest, least)
    return near * least + (farthest * (farthest + 1) - near * (near + 1)) // 2
