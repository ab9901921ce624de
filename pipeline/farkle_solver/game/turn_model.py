"""What happens within a turn: a graph of hands, as arrays.

A hand is all that decides what the next roll can score. Rolling it gives a farkle or one of its
score sets, and each option of a set gains some steps and leads to the next hand.

A winning roll is a set whose one option gains `WON` steps. Some options gain none, and so lead to
another hand in the same row, but never round in a circle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from graphlib import TopologicalSorter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from farkle_solver.game import flow
from farkle_solver.game.counting import HandSets, SetCounter
from farkle_solver.game.dice import DiceSet, at_seat
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.winning import WON

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# The worth of having some rows and hands, which broadcast together, just after a keep.
Worth = Callable[[Integers, Integers], Floats]

_OPTIONS_AT_ONCE = 200_000  # so that they stay in the cache
MOST_STEPS = 2**40  # no table has this many rows, so any richer keep leads to the same last row


@dataclass(frozen=True, eq=False)
class TurnModel:
    """Hands count from 0, and so are one less than their numbers in the seat's `DiceSet`."""

    full: int  # the hand that starts a turn, and that hot dice bring back
    dice: Integers  # [hand]
    may_bank: NDArray[np.bool_]  # [hand] given a high enough total
    may_roll: NDArray[np.bool_]  # [hand] if not, it has no sets: it farkles unless it can bank
    handed: Integers  # [hand] the one that its bank offers, under piggybacking
    again: float  # the chance that the full hand is a pair for no points. The others leave it out
    farkle: Floats  # [hand] the chance of a farkle
    causes: Floats  # [hand, cause] the same for each sort, from the plain one
    first_set: Integers  # [hand + 1] where each hand's score sets start
    chances: Floats  # [set]
    first_option: Integers  # [set + 1] where each set's options start
    steps: Integers  # [option] of equally good options of a set, the earliest is taken
    next_hand: Integers  # [option]
    counted: tuple[HandSets, ...]  # [hand] with the exact weights, and the set of each roll

    @staticmethod
    def of(rules: StatedRules, seat: int | None = None) -> "TurnModel":
        """The turn of one seat, which may be left out where all seats have one set."""
        return _model(rules if seat is None else at_seat(rules, seat))

    @property
    def hands(self) -> Integers:
        return np.arange(len(self.dice))

    @property
    def can_win(self) -> bool:
        """Whether some roll wins the game at once."""
        return bool(self.steps.max(initial=0) == WON)

    @property
    def richest(self) -> int:
        """The most steps that a keep gains, winning rolls aside."""
        return int(self.steps.max(initial=0, where=self.steps < WON))

    @cached_property
    def free_keeps(self) -> int:
        """The most keeps in a row that gain nothing. A row takes so many more passes to settle."""
        return int(self._free_keeps.max())

    @cached_property
    def order(self) -> Integers:
        """The hands from the full one down, but each after those that its free keeps lead to."""
        return np.lexsort((-self.hands, self._free_keeps))

    @cached_property
    def occurs(self) -> NDArray[np.bool_]:
        """[hand] whether a turn can have it at all."""
        found, (hand, _, next_hand) = self.hands == self.full, self._moves
        for _ in self.hands:
            found[next_hand[found[hand]]] = True
        return np.asarray(found)

    def sets(self, hand: int) -> range:
        return range(self.first_set[hand], self.first_set[hand + 1])

    def options(self, score_set: int) -> list[tuple[int, int]]:
        """A set's `(steps, next hand)`."""
        span = slice(self.first_option[score_set], self.first_option[score_set + 1])
        return list(zip(self.steps[span].tolist(), self.next_hand[span].tolist(), strict=True))

    def throws(self, hand: int) -> list[Integers]:
        """`HandSets.throws`, with the sets numbered as they are here."""
        *tables, sets = self.counted[hand].throws()
        return [*tables, np.where(sets < 0, sets, sets + self.first_set[hand])]

    def reachable(self, rows: int) -> NDArray[np.bool_]:
        """[row, hand] whether keeps lead there from the turn's start, or it is that start."""
        found = np.zeros((rows + 1, len(self.dice)), bool)
        found[0, self.full] = True
        hand, steps, next_hand = self._moves
        for row in np.arange(rows).repeat(1 + self.free_keeps):
            made = found[row, hand]
            found[np.minimum(row + steps[made], rows), next_hand[made]] = True
        return found[:rows]

    def roll_worths(self, rows: Integers, worth: Worth, farkle: Floats | float) -> Floats:
        """[row, hand] the worth of rolling once and taking the best option. Rows are in steps."""
        worths = np.empty((len(rows), len(self.dice)))
        at_once = -(-_OPTIONS_AT_ONCE // len(self.steps))
        for first in range(0, len(rows), at_once):
            some = slice(first, first + at_once)
            options = worth(rows[some, None] + self.steps, self.next_hand)
            best = np.maximum.reduceat(options, self.first_option[:-1], axis=1)
            worths[some] = self.average(best, farkle)
        return worths

    def average(self, by_set: Floats, farkle: Floats | float) -> Floats:
        """[..., hand] the mean outcome of a roll, from that of each [..., set] and of a farkle.

        That of a farkle may be given for each cause.
        """
        scoring = np.zeros((*by_set.shape[:-1], len(self.dice)))
        can_score = np.flatnonzero(np.diff(self.first_set))
        scoring[..., can_score] = np.add.reduceat(
            by_set * self.chances, self.first_set[can_score], axis=-1
        )
        return scoring + (self.causes @ farkle if np.ndim(farkle) else self.farkle * farkle)

    @cached_property
    def _free_keeps(self) -> Integers:
        """[hand] the most that can follow it in a row."""
        options, depths = np.flatnonzero(self.steps == 0), np.zeros(len(self.dice), np.int64)
        hands = np.searchsorted(self.first_option[self.first_set], options, "right") - 1
        leads = {hand: {*self.next_hand[options[hands == hand]]} for hand in {*hands}}
        for hand in TopologicalSorter(leads).static_order():
            depths[hand] = max((depths[after] + 1 for after in leads.get(hand, ())), default=0)
        return depths

    @cached_property
    def _moves(self) -> Integers:
        """[3, move] each distinct hand, steps and next hand."""
        count = len(self.dice)
        codes = np.minimum(self.steps, MOST_STEPS) * count + self.next_hand
        distinct = [np.unique(codes[a:b]) for a, b in pairwise(self.first_option[self.first_set])]
        hand = self.hands.repeat([len(each) for each in distinct])
        return np.array([hand, *np.divmod(np.concatenate(distinct), count)])


def reachable(rules: StatedRules, top: int, seat: int | None = None) -> set[tuple[int, int]]:
    """The turn totals up to `top` and the hands' numbers that a turn can have."""
    rows, hands = np.nonzero(TurnModel.of(rules, seat).reachable(top // rules.step + 1))
    return set(zip((rows * rules.step).tolist(), (hands + 1).tolist(), strict=True))


@lru_cache(maxsize=16)
def _model(rules: StatedRules) -> TurnModel:
    counter, dice_set = cache(partial(SetCounter, rules)), DiceSet.of(rules)
    hands = zip(dice_set.numbers, dice_set.open_sets, dice_set.recalls, strict=True)
    counted = tuple(counter(*carried).count(dice_set, number) for number, *carried in hands)
    thens = np.array([recall.then for recall in dice_set.recalls])
    steps = np.concatenate([each.steps for each in counted])
    if flow.is_exact(rules):  # a keep that passes the goal from every score need pass it no farther
        steps = np.where(steps == WON, WON, np.minimum(steps, Grid.of(rules).scores + 1))
    dice = np.array([len(hand) for hand in dice_set.hands])
    return TurnModel(
        full=dice_set.full - 1,
        dice=dice,
        may_bank=~flow.must_roll(rules, dice) & (thens != "roll"),
        may_roll=thens != "bank",
        handed=np.array([dice_set.handed(number) - 1 for number in dice_set.numbers]),
        again=float(counted[-1].again / (counted[-1].again + counted[-1].total)),
        farkle=np.array([each.farkles / each.total for each in counted]),
        causes=np.array([[ways / each.total for ways in each.causes] for each in counted]),
        first_set=np.cumsum([0, *(len(each.ways) for each in counted)]),
        chances=np.concatenate([each.ways / each.total for each in counted]).astype(np.float64),
        first_option=np.cumsum(np.concatenate([[0], *(each.sizes for each in counted)])),
        steps=steps,
        next_hand=np.concatenate([each.next_hand for each in counted]),
        counted=counted,
    )
