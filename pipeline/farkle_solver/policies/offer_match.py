"""A match under piggybacking, as a problem for the sweeps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from farkle_kernels.chunk import Chunk
from farkle_kernels.offers.following import Followed
from farkle_kernels.offers.moves import Moves
from farkle_kernels.offers.sweeping import Offers
from farkle_kernels.offers.turn import Banks, Turns, new_tables
from farkle_kernels.order import Order
from farkle_kernels.policies.given_play import OPTIMAL, REPLY
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweep import sweep_chunk
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.policies.match_problem import MatchProblem
from farkle_solver.policies.offer_tabulating import OfferTable, rows_of
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.offer_banks import Lines, Scores, best_chase
from farkle_solver.solver.offer_reader import OfferReader
from farkle_solver.solver.offer_tasks import scores_of
from farkle_solver.solver.packing import packed_seats, packed_sets
from farkle_solver.solver.problem import Part
from farkle_solver.solver.start_reader import Starts

OfferPlayer = OfferTable | Starts | None  # as a `Player`


@dataclass(frozen=True, kw_only=True)
class OfferMatchProblem(MatchProblem):
    players: tuple[OfferPlayer, OfferPlayer]  # type: ignore[assignment]

    def after_goal(self, part: Part, length: int) -> Floats:
        """Banks are read from the offers, and not from the slices."""
        return np.zeros(length)

    def chase(self, turns: Scores, rows: int) -> Lines:
        turns, chances, origins = _by_seat(turns), [np.empty(0)], np.empty_like(turns.seat)
        for seat, chaser in enumerate(self.players[::-1]):
            own = turns.where(turns.seat == seat)
            if not len(own.seat):
                continue
            if isinstance(chaser, OfferTable) and flow.is_chased(self.rules, seat):
                lines = chaser.chase(self.rules, own, rows)
            else:
                lines = best_chase(self.rules, own, rows)
            origins[turns.seat == seat] = lines.origins + sum(map(len, chances))
            chances.append(lines.chances)
        return Lines(np.concatenate(chances), self.rules.dice, origins)

    def sweep_offers(
        self, parts: list[Part], chunk: Chunk, order: Order, offers: Offers
    ) -> Summary:
        turns, (firsts, moves, rows, takes) = _by_seat(scores_of(parts, order)), self._moves
        gains = np.empty(2 * self.rules.dice * rows.max(initial=1))
        solved = self._solved(turns, offers.banks)
        tables = new_tables(packed_sets(self.rules), offers.banks)
        followed = Followed(
            self._kinds_of(turns), firsts, moves, rows, takes, gains, solved, tables
        )
        seats = packed_seats(self.rules, [0] * len(parts))
        sweep_chunk(seats, chunk, order, None, offers, followed)
        return self.summary(parts, chunk)

    def _kinds_of(self, turns: Scores) -> Integers:
        kinds = np.full(len(turns.seat), OPTIMAL)
        for seat, player in enumerate(self.players):
            places = turns.seat == seat
            if player is None:
                kinds[places] = REPLY
            elif isinstance(player, OfferTable):
                kinds[places] = player.kinds_of(turns.where(places)) + self._first_kinds[seat]
        return kinds

    def _solved(self, turns: Scores, own: Banks) -> Turns:
        """For the seats that follow solved chances. Their tables have the rows of the match's."""
        short, past = [np.empty(0)], [np.empty(0)]
        origins, past_origins = np.zeros((2, len(turns.seat)), np.int64)
        farkled, frames = np.zeros((2, len(turns.seat)))
        for seat, player in enumerate(self.players):
            if player is not None and not isinstance(player, OfferTable):
                places = turns.seat == seat
                some = turns.where(places)
                banks, farkled[places], frames[places] = OfferReader(player).turns(
                    some, int(own.top.max()), 0
                )
                origins[places] = banks.origins + sum(map(len, short))
                past_origins[places] = banks.past_origins + sum(map(len, past))
                short.append(banks.short)
                past.append(banks.past)
        lines = np.concatenate(short), self.rules.dice, origins, np.concatenate(past), past_origins
        return Turns(Banks(*lines, own.goal, own.least, own.top), farkled, frames)

    @property
    def _first_kinds(self) -> tuple[int, int]:
        first, second = self.players
        return 0, len(first.moves) if isinstance(first, OfferTable) and first is not second else 0

    @cached_property
    def _moves(self) -> tuple[Integers, Moves, Integers, np.ndarray]:
        """Both seats' kinds in one list, as `Followed` has them."""
        grid = Grid.of(self.rules)
        tables = list({id(p): p for p in self.players if isinstance(p, OfferTable)}.values())
        lists = [moves for table in tables for moves in table.moves]
        none = Moves(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
        return (
            np.cumsum([0, *(len(moves.chances) for moves in lists)]),
            Moves(*map(np.concatenate, zip(none, *lists, strict=True))),
            np.array([max(rows_of(moves, grid.dice), grid.scores) for moves in lists], np.int64),
            np.concatenate(
                [np.empty((0, grid.scores, grid.dice), bool), *(t.takes for t in tables)]
            ),
        )


def _by_seat(turns: Scores) -> Scores:
    """Each seat has two parts, one for each bound."""
    return turns._replace(seat=turns.seat // 2)
