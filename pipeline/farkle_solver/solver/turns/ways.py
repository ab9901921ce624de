"""The ways in which a seat may be given to play, in place of its best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Lines, Turns
from farkle_kernels.turns.plays import Lists, Play
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts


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

    def hopes(self, seat: int, later: Sequence[range], tops: range) -> Floats:
        """`LastRound.chances` as it expects them to be, once this seat has the top score."""


@dataclass(frozen=True, eq=False)
class Tabulated:
    """A policy's turns by information set, or *infoset*: those that it cannot tell apart.

    An axis of `infosets` that the policy does not read has length 1. The scores are indices.
    """

    rules: Rules
    infosets: (
        Integers  # [seat, score, the opponent's or each other's..., farkles, opponent_farkles]
    )
    lowest: int  # the opponent's first score there. Those off either end are as the end
    template: Play  # with the thresholds or the lists of every infoset
    by_gaps: bool

    offer_bytes = 0

    def holding(self, cache_bytes: int) -> "Tabulated":
        return self

    def infosets_of(self, starts: Starts) -> Integers:
        grid, (seats, _, *others, own, other) = Grid.of(self.rules), self.infosets.shape
        scores = starts.scores[1:] if len(others) > 1 else [starts.opponent]
        places = (np.clip(grid.index(each) - self.lowest, 0, others[0] - 1) for each in scores)
        counts = starts.farkles[0] % own, starts.farkles[1] % other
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
    return Turns(Lines(np.empty(0)), goal, goal, goal, goal, top, *[np.zeros(len(top))] * 3)


NO_TURNS = bare_turns(*np.zeros((2, 1), np.int64))
