"""With dice sets: the hands of both seats on one axis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from farkle_solver.game.dice import DiceSet, spelt_kinds
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules


@dataclass(frozen=True, eq=False)
class Hands:
    """Those with no open set, by size and then by their kinds."""

    names: NDArray[np.object_]  # such as "fair*2,odd"
    dice: NDArray[np.int64]
    places: list[list[int]]  # by seat, of its own hands

    @classmethod
    def of(cls, rules: Rules) -> Self:
        sets = [DiceSet.of(rules, seat) for seat in range(Grid.of(rules).seats)]
        by_seat = [[each.named(number) for number in each.closed] for each in sets]
        hands = sorted(set().union(*by_seat), key=lambda hand: (len(hand), hand))
        return cls(
            names=np.array([spelt_kinds(hand) for hand in hands], object),
            dice=np.array([len(hand) for hand in hands]),
            places=[[hands.index(hand) for hand in own] for own in by_seat],
        )

    def of_each_seat(
        self, block: Callable[..., NDArray[Any]], *arguments: Any, **options: Any
    ) -> NDArray[Any]:
        """[seat, ..., hand], from `block`'s [1, ..., own hand] for each `seat`.

        A hand that the seat cannot hold has NaN, or False.
        """
        parts = []
        for seat, places in enumerate(self.places):
            own = block(*arguments, **options, seat=seat)
            absent = False if own.dtype == bool else np.nan
            parts.append(np.full((*own.shape[:-1], len(self.names)), absent))
            parts[-1][..., places] = own
        return np.concatenate(parts)
