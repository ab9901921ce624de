"""The chances at a table of any size, estimated from the games of two among its seats.

Let o(i, j) be the odds against player i in a game with j alone, in which the earlier of them has
the dice. The odds against i at the table are taken to be a norm of those over all j, and the
chances are then scaled to add up to 1. A bank that reaches the goal leads to the exact last round.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import combinations

import numpy as np

from farkle_kernels.signed import to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules, derived
from farkle_solver.game.starts import Starts
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.limits import stored_bytes
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.solved.held import InMemory
from farkle_solver.solver.turns.grouping import distinct, groups

# With 1 the odds would simply add up. But a player who beats one opponent has probably done well,
# and so beats the others more often too.
NORM = 1.2
_LONGEST_ODDS = 1e250  # whose power of `NORM` still leaves room for a sum
_CELLS_AT_ONCE = 2_000_000

Pairs = Mapping[Rules, Solved]  # by `pair_rules`


def pair_rules(rules: Rules, seat: int, other: int) -> Rules:
    """The game between two seats alone, with the lower of them as its first."""
    sets = len(dice_sets(rules))
    return _with_sets(rules, min(seat, other) % sets, max(seat, other) % sets)


def all_pairs(rules: Rules) -> list[Rules]:
    """The games that an estimate needs solved: one, unless the seats' dice differ."""
    seats = combinations(range(rules.players), 2)
    return list(dict.fromkeys(pair_rules(rules, *each) for each in seats))


@lru_cache(maxsize=256)
def _with_sets(rules: Rules, *seats: int) -> Rules:
    sets = dict.fromkeys(rules.dice_sets[seat] for seat in seats if rules.dice_sets)
    return derived(rules, {"players": 2, "dice_sets": [*map(list, sets)]})


class Estimated(Solved):
    """Of three or more players. It has no chunks: each cell is worked out when it is wanted."""

    def __init__(self, rules: Rules, pairs: Pairs) -> None:
        self.pairs, grid = pairs, Grid.of(rules)
        super().__init__(Problem(rules), Layout(grid, grid.scores))

    def __reduce__(self) -> tuple[Callable[..., Solved], tuple[object, ...]]:
        return type(self), (self.rules, self.pairs)

    def holding(self, cache_bytes: int) -> Solved:
        share = cache_bytes // max(len(self.pairs), 1)
        return type(self)(self.rules, {k: _held(pair, share) for k, pair in self.pairs.items()})

    @property
    def offer_bytes(self) -> int:
        return sum(pair.offer_bytes for pair in self.pairs.values())

    @property
    def turns_at_once(self) -> int:
        """Few turns share a line here, even past the goal."""
        rows = self.grid.scores + self.problem.last_round.rows_past_goal
        return _CELLS_AT_ONCE // (rows * self.hands * self._columns) + 1

    def cells(self, starts: Starts) -> Floats:
        cells = np.empty((len(starts.seat), self._columns))
        for _, some in groups(starts.seat):
            own, places = starts.where(some), combinations(range(self.grid.players), 2)
            cells[some] = self._combined({each: self._odds(own, *each) for each in places})
        return cells

    def lines(self, after: Starts, is_offered: bool) -> tuple[Floats, Integers]:
        *others, banker = after.scores
        examples, line = distinct(*others, *after.farkles, banker * is_offered)
        after, last = after.where(examples), len(others)
        count = self.grid.scores - self.grid.index(int(banker.min()))
        if not is_offered:
            after = after._replace(scores=(*after.scores[:-1], 0 * examples + banker.min()))
        # The taker's pairs come last, since under piggybacking they alone have every axis.
        odds = {
            (first, second): self._odds(after, first, second)[:, None, None]
            if second < last
            else self._odds_along(after, first, count, is_offered=False)
            for first in reversed(range(last))
            for second in range(first + 1, last + 1)
        }
        if is_offered:
            # An offer moves the taker's odds against everyone as it does those against the banker.
            offered = self._odds_along(after, 0, count, is_offered=True)
            with np.errstate(over="ignore"):
                factor = offered / odds[0, last]
                for other in range(1, last + 1):
                    odds[0, other] = _bounded(odds[0, other] * factor, _LONGEST_ODDS**NORM)
        return self._combined(odds), line

    def _farkled(self, starts: Starts, after: Starts) -> Floats:
        return self.cells(after)

    def _pair(self, starts: Starts, *places: int) -> tuple[Solved, Starts]:
        """The game between two places in one seat's turns, and those turns as it sees them."""
        own, other = ((int(starts.seat[0]) + place) % self.grid.players for place in places)
        scores, farkles = (tuple(each[place] for place in places) for each in starts[1:])
        pair = self.pairs[pair_rules(self.rules, own, other)]
        return pair, Starts(0 * starts.seat + (own > other), scores, farkles)

    def _odds(self, starts: Starts, first: int, second: int) -> Floats:
        pair, seen = self._pair(starts, first, second)
        return _odds_against(pair.cells(seen)[:, 0])

    def _odds_along(self, after: Starts, place: int, count: int, *, is_offered: bool) -> Floats:
        """[turn, each of the banker's last `count` scores, hand] `_odds`, against the banker."""
        pair, seen = self._pair(after, place, self.grid.players - 1)
        cells, line = pair.lines(seen, is_offered)
        return _odds_against(cells[:, -count:, :, 0])[line]

    def _combined(self, odds: Mapping[tuple[int, int], Floats]) -> Floats:
        """Cells, from the odds against the first of each two places. Those broadcast together."""
        against = [np.zeros(())] * self.grid.players
        for (first, second), each in odds.items():
            against[first], against[second] = against[first] + each, against[second] + 1 / each
        return self._scaled([1 / (1 + each ** (1 / NORM)) for each in against])

    def _scaled(self, chances: list[Floats]) -> Floats:
        total = sum(chances)
        return np.stack([each / total for each in chances], axis=-1)


def _held(pair: Solved, cache_bytes: int) -> Solved:
    """In one chunk if that fits, since each of a table's many pairs reads all over it."""
    grid = pair.grid
    if grid.has_offers or stored_bytes(grid) > cache_bytes:
        return pair.holding(cache_bytes)
    whole = pair.signed(*[range(grid.scores)] * 2)
    return InMemory(pair.problem, Layout(grid, grid.scores), {(0, 0): whole})


def _odds_against(signed: Floats) -> Floats:
    """To the power of `NORM`."""
    odds = to_lose(signed) / np.maximum(to_win(signed), 1 / _LONGEST_ODDS)
    return _bounded(odds, _LONGEST_ODDS) ** NORM


def _bounded(odds: Floats, longest: float) -> Floats:
    return odds.clip(1 / longest, longest)
