"""Playing best by a solved game's chances, which need not be those of the game at hand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.plays import BEST, Play
from farkle_solver.game import flow
from farkle_solver.game.starts import Starts
from farkle_solver.solver.solved.game import Solved, in_own_frames
from farkle_solver.solver.solved.kept_plays import bias_of
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.ways import Slab


@dataclass(frozen=True)
class BySolved:
    """A `Chooser`. By a game of two at a larger table, it sees only the highest other score.

    That game knows of no later chasers, so it leaves the last turns that have any to `chasing`.
    """

    solved: Solved
    seat: int | None = None  # the one that it takes there, if not its own
    chasing: "BySolved | None" = None

    @property
    def by_gaps(self) -> bool:
        return self.solved.problem.last_round.by_gaps

    @property
    def tie(self) -> float:
        return self.solved.tie

    @property
    def offer_bytes(self) -> int:
        return self.solved.offer_bytes

    def holding(self, cache_bytes: int) -> "BySolved":
        return replace(self, solved=self.solved.holding(cache_bytes))

    def is_chasing(self, starts: Starts) -> Any:
        """[turn] whether it is one for `chasing`."""
        if not self.chasing:
            return 0 * starts.seat > 0
        rules, others = self.chasing.solved.rules, starts.scores[1:]
        is_followed = flow.chasers_to_come(rules, starts.seat, others) > 0
        return flow.is_last_turn(rules, starts.opponent) & is_followed

    def seen(self, starts: Starts) -> Starts:
        """These turns in the solved game. There it moves first if a leader sits after it."""
        players = len(starts.scores)
        if players > self.solved.grid.players:
            leader = 1 + np.argmax(starts.scores[1:], axis=0)
            farkles = starts.farkles[0], np.choose(leader, starts.farkles)
            return Starts(
                (starts.seat + leader) // players, (starts.score, starts.opponent), farkles
            )
        return starts if self.seat is None else starts._replace(seat=0 * starts.seat + self.seat)

    def pieces(self, starts: Starts) -> Iterator[Integers]:
        """The places of some turns, in pieces whose lines fit the memory and share their chunks.

        Turns of about one length stand together, since a pass costs as much as its longest.
        """
        solved, seen = self.solved, self.seen(starts)
        order, size = np.arange(len(seen.seat)), solved.turns_at_once
        if len(order) > size:
            order = np.lexsort(
                solved.grid.index(np.array(seen.scores[1:])) // solved.layout.chunk_steps
            )
        lengths = last_rows(solved.rules, seen)
        for some in np.split(order, range(size, len(order), size)):
            yield some[np.argsort(lengths[some], kind="stable")]

    def play(self, starts: Starts, top: Integers) -> Play:
        solved, starts = self.solved, self.seen(starts)
        turns, biases = in_own_frames(solved.ends(starts, top)), np.zeros(len(top))
        for turn in np.flatnonzero(solved.regrets(starts)):
            biases[turn] = bias_of(solved, starts.where([turn]))
        return Play(BEST, solved.problem.biased(turns, biases), tie=self.tie)

    def hopes(self, after: Slab) -> Floats:
        if self.chasing:
            return self.chasing.hopes(after)
        return self.solved.hopes(after if self.seat is None else after._replace(seat=self.seat + 1))
