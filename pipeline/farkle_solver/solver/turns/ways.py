"""The ways in which a seat may be given to play, in place of its best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Lines, Turns
from farkle_kernels.turns.plays import Lists, Play
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts


class Slab(NamedTuple):
    """Some last rounds. The first chaser has this seat."""

    seat: int
    scores: range  # of the first chaser
    later: tuple[int, ...]  # each other one's
    farkles: tuple[int, ...]  # of them all
    befores: range  # under piggybacking, the holder's scores before the bank that is on offer
    tops: range
    of_lengths: bool  # whether it has the chances of one turn, two and so on, and not the players'

    def after_first(self, tops: range, has_offers: bool) -> "Slab":
        """What follows the first chaser's turn."""
        scores, befores = range(self.later[0], self.later[0] + 1), self.scores[: int(has_offers)]
        rest = self.later[1:], self.farkles[1:], befores, tops, self.of_lengths
        return Slab(self.seat + 1, scores, *rest)


class Chooser(Protocol):
    """One who plays best by the chances of some solved game."""

    @property
    def by_gaps(self) -> bool:
        """Whether its last turns depend only on the gaps between the scores, and on the entry."""

    @property
    def tie(self) -> float: ...

    @property
    def offer_bytes(self) -> int:
        """Those that it reads, to play every turn once."""

    def holding(self, cache_bytes: int) -> "Chooser":
        """The same, for work that comes back to all that it reads again and again."""

    def play(self, starts: Starts, top: Integers) -> Play:
        """For some turns of one seat, each followed up to its row in `top`."""

    def hopes(self, after: Slab) -> Floats:
        """[top, hand] the signed chance of not winning that it expects, on taking the top score."""


@dataclass(frozen=True, eq=False)
class Tabulated:
    """A policy's turns by information set, or *infoset*: those that it cannot tell apart.

    An axis of `infosets` that the policy does not read has length 1. The scores are indices.
    """

    rules: Rules
    infosets: Integers  # [seat, score, the opponent's or each other's..., the counts of farkles...]
    counts: int  # of those last axes: the player's own, and the next player's or each other's
    lowest: int  # the opponent's first score there. Those off either end are as the end
    template: Play  # with the thresholds or the lists of every infoset
    by_gaps: bool

    offer_bytes = 0

    def holding(self, cache_bytes: int) -> "Tabulated":
        return self

    @property
    def reads_farkles(self) -> bool:
        return bool(self.infosets.shape[-self.counts] > 1)

    def infosets_of(self, starts: Starts) -> Integers:
        grid, (seats, _, *others) = Grid.of(self.rules), self.infosets.shape[: -self.counts]
        scores = starts.scores[1:] if len(others) > 1 else [starts.opponent]
        places = (np.clip(grid.index(each) - self.lowest, 0, others[0] - 1) for each in scores)
        counts = map(np.mod, starts.farkles, self.infosets.shape[-self.counts :])
        return np.asarray(
            self.infosets[starts.seat % seats, grid.index(starts.score), *places, *counts]
        )

    def play(self, starts: Starts, top: Integers) -> Play:
        goal = flow.goal_row(self.rules, starts.score, starts.opponent)
        return self.template._replace(
            turns=bare_turns(goal, top), infosets=self.infosets_of(starts)
        )


Way = Chooser | Tabulated


def listed_ends(ends: Sequence[Floats]) -> Lists:
    """From each infoset's chance of banking each row, with that of a winning roll in row 0."""
    return Lists(np.cumsum([0, *map(len, ends)]), np.concatenate(ends))


def bare_turns(goal: Integers, top: Integers) -> Turns:
    """With no worths, for a play that does not go by any."""
    numbers = goal, goal, goal, goal, top, top, 0 * top, 0 * top - 1
    return Turns._make([Lines(np.empty(0)), *numbers, *[np.zeros(len(top))] * 4])


NO_TURNS = bare_turns(*np.zeros((2, 1), np.int64))
