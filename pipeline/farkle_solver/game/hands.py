"""The hands of all seats on one axis, as the arrays of whole turns have them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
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
    closed: list[list[int]]  # by seat, which those are among all that it has, from 0

    @classmethod
    @lru_cache(maxsize=16)
    def of(cls, rules: Rules) -> Self:
        sets = [DiceSet.of(rules, seat) for seat in range(Grid.of(rules).seats)]
        by_seat = [[each.hands[number - 1] for number in each.closed] for each in sets]
        hands = sorted(set().union(*by_seat), key=lambda hand: (len(hand), hand))
        return cls(
            closed=[[number - 1 for number in each.closed] for each in sets],
            names=np.array([spelt_kinds(hand) for hand in hands], object),
            dice=np.array([len(hand) for hand in hands]),
            places=[[hands.index(hand) for hand in own] for own in by_seat],
        )

    def of_each_seat(self, block: Callable[[int], NDArray[Any]]) -> NDArray[Any]:
        """[seat, ..., hand], from each seat's `block` [..., own hand].

        A hand that the seat cannot hold has NaN, or False.
        """
        parts = []
        for seat, (places, closed) in enumerate(zip(self.places, self.closed, strict=True)):
            parts.append(own := block(seat))
            if not own.shape[-1] == len(closed) == len(self.names):
                absent = False if own.dtype == bool else np.nan
                parts[-1] = np.full((*own.shape[:-1], len(self.names)), absent)
                parts[-1][..., places] = own[..., closed]
        return np.stack(parts) if len(parts) > 1 else parts[0][None]
