"""A match as a problem for the sweeps: each seat follows its policy."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from farkle_kernels.order import Order
from farkle_kernels.policies.best_turns import BestTurns
from farkle_kernels.policies.match_sweep import OPTIMAL, Followed, sweep_match
from farkle_kernels.signed import to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweep import Chunk
from farkle_solver.game.grid import Grid
from farkle_solver.policies.solved_turns import SolvedBlock
from farkle_solver.policies.tabulating import Table
from farkle_solver.solver import endings
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.start_reader import StartReader

# A tabulated policy, or the solved game whose choices `optimal` follows.
Player = Table | StartReader


@dataclass(frozen=True, kw_only=True)
class MatchProblem(Problem):
    """Only the opening's chance is wanted, so changes count by their size and not their ratio."""

    players: tuple[Player, Player]  # by seat

    @property
    def seats(self) -> int:
        return 2

    def first_guess(self, part: Part) -> Floats:
        for player in self.players:
            if isinstance(player, StartReader):
                return _of_seat(player(part.scores, part.opponents), part.seat)[..., 0, 0]
        return super().first_guess(part)

    def after_goal(self, part: Part, length: int) -> Floats:
        chaser = self.players[1 - part.seat]
        if isinstance(chaser, StartReader) or not endings.is_chased(self.rules, part.seat):
            return super().after_goal(part, length)
        known = _of_seat(chaser.chase, 1 - part.seat)[np.array(part.opponents), :, :length]
        return np.pad(known, [(0, 0), (0, 0), (0, length - known.shape[2])])

    def sweep(self, parts: list[Part], chunk: Chunk, order: Order) -> float:
        sweep_match(packed_sets(self.rules), self._followed(parts, order), chunk, order)
        return float(np.abs(to_win(chunk.new) - to_win(chunk.old)).max())

    @cached_property
    def _lists(self) -> tuple[list[int], Integers, Floats]:
        """Both seats' kinds in one list: each seat's first kind, each kind's start, the chances."""
        first, second = (
            player.ends if isinstance(player, Table) else [] for player in self.players
        )
        ends = [*first, *second]
        return [0, len(first)], np.cumsum([0, *map(len, ends)]), np.concatenate([[], *ends])

    def _followed(self, parts: list[Part], order: Order) -> Followed:
        count, slices = len(order.turns), [np.empty(0)]
        kinds, (first_kinds, firsts, ends) = np.full(count, OPTIMAL), self._lists
        best = BestTurns(slices[0], *np.zeros((3, count), np.int64), *np.zeros((2, count)))
        for number, part in enumerate(parts):
            places = np.flatnonzero(order.turns[:, 0] == number)
            (b, d, f, e), player = order.turns[places, 1:].T, self.players[part.seat]
            if isinstance(player, Table):
                found = self._kinds(player, part)[b, d, f, e]
                kinds[places] = first_kinds[part.seat] + found
                continue
            block = SolvedBlock(
                self.rules, player, part.scores, part.opponents, self.rows_past_goal
            )
            turns = block.turns(part.seat, b, d, f, e)
            for whole, own in zip(best[1:], turns[1:], strict=True):
                whole[places] = own
            best.origins[places] += sum(map(len, slices))
            slices.append(turns.slices)
        return Followed(kinds, firsts, ends, best._replace(slices=np.concatenate(slices)))

    def _kinds(self, table: Table, part: Part) -> Integers:
        grid = Grid.of(self.rules)
        shape = (grid.scores, grid.scores, grid.farkles, grid.farkles)
        kinds = np.broadcast_to(_of_seat(table.kinds, part.seat), shape)
        return kinds[part.scores.start :, part.opponents.start :]


@dataclass(frozen=True, kw_only=True)
class BoundedMatch(MatchProblem):
    """A match in which a game that never ends goes to one seat.

    Plain sweeps from that start approach the result from one side, so two such matches bound it.
    """

    favoured: int

    may_predict: ClassVar[bool] = False

    def first_guess(self, part: Part) -> Floats:
        certain = -0.0 if part.seat == self.favoured else 0.0
        return np.full((len(part.scores), len(part.opponents)), certain)


def _of_seat(array: np.ndarray, seat: int) -> np.ndarray:
    """An array whose first axis is the seat, with length 1 where that does not matter."""
    return np.asarray(array[min(seat, len(array) - 1)])
