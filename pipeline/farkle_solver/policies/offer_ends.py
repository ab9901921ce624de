"""Under piggybacking: one turn of all the games at once, with the offers that it leaves.

How a turn ends depends on what it was offered, so nothing can be found once and held, as it is in
`turn_ends`. A `Standing`'s offers are [score, farkles, bank, hand], with the banks of `_banks`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from farkle_kernels.offers.forward import OfferEnds, add_best_ends, carry
from farkle_kernels.offers.moves import WIN_PLACE
from farkle_kernels.offers.turn import new_tables
from farkle_kernels.policies.forward import NEGLIGIBLE, new_forward
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.policies.offer_tabulating import OfferTable, rows_of
from farkle_solver.policies.turn_ends import Mover, Played, Standing
from farkle_solver.solver.estimate import offer_bytes
from farkle_solver.solver.offer_banks import Scores
from farkle_solver.solver.offer_reader import OfferReader
from farkle_solver.solver.offer_tasks import highest_offers
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.start_reader import StartReader, Starts

# Fills in how some turns of one score end, from `offered` as in `farkle_kernels.offers.forward`.
_FillEnds = Callable[[Scores, Floats, OfferEnds], None]


def offer_mover(rules: Rules, player: OfferTable | Starts, seat: int) -> Mover:
    if isinstance(player, OfferTable):
        return partial(_play, rules, seat, partial(_tabulated, player))
    offers = OfferReader(player, _cache_bytes(player))
    return partial(_play, rules, seat, partial(_solved, offers, Problem(rules).rows_past_goal))


def offer_bytes_held(rules: Rules, players: list[OfferTable | Starts]) -> int:
    """By their movers, and by the offers that one turn meets and those that it leaves."""
    grid = Grid.of(rules)
    standing = 8 * grid.scores * grid.farkles * len(_banks(grid)[0]) * grid.dice
    return 2 * standing + sum(map(_cache_bytes, players))


def _cache_bytes(player: OfferTable | Starts) -> int:
    """Every turn reads all of a store's offers again. A best reply's are held already."""
    return offer_bytes(player.layout) if isinstance(player, StartReader) else 0


def _banks(grid: Grid) -> tuple[Integers, Integers]:
    """The score before and the score after each bank that is short of the goal, in that order."""
    return np.triu_indices(grid.scores)


def _play(rules: Rules, seat: int, fill_ends: _FillEnds, standing: Standing) -> Played:
    grid = Grid.of(rules)
    banks = _banks(grid)
    (starts, farkled), at_goal, won = np.zeros((2, *standing.starts.shape)), 0.0, 0.0
    offers = np.zeros((grid.scores, grid.farkles, len(banks[0]), grid.dice))
    for score, here in enumerate(standing.starts):
        own, other, opponent = met = np.nonzero(here > NEGLIGIBLE)
        if not (count := len(own)):
            continue
        turns = Scores(np.full(count, seat), np.full(count, score), opponent, own, other)
        farkle, *others = np.zeros((3, count))
        ends = OfferEnds(farkle, np.zeros((count, grid.scores - score, grid.dice)), *others)
        fill_ends(turns, _offered(rules, standing, score, banks)[met], ends)
        farkled[score][met] = ends.farkle
        at_goal, won = at_goal + ends.at_goal.sum(), won + ends.won.sum()
        made = offers[:, :, slice(*np.searchsorted(banks[0], [score, score + 1]))]
        for some in own == np.arange(grid.farkles)[:, None]:
            made[opponent[some], other[some]] += ends.banks[some]
        starts[:, :, 0, score:] += made.sum(axis=3)
    return Played(Standing(starts, offers), farkled, at_goal, won)


def _offered(
    rules: Rules, standing: Standing, score: int, banks: tuple[Integers, Integers]
) -> Floats:
    """[farkles, opponent_farkles, opponent, total, hand]. A turn with no offer has a total of 0."""
    grid, here, (before, after) = Grid.of(rules), standing.starts[score], banks
    offered = np.zeros((*here.shape, grid.scores, grid.dice))
    if standing.offers is not None and flow.may_take(rules, grid.floor + grid.step * score):
        offered[:, 0, after, after - before] = standing.offers[score]
    offered[..., 0, -1] = np.maximum(here - offered.sum(axis=(3, 4)), 0.0)
    return offered


def _tabulated(table: OfferTable, turns: Scores, offered: Floats, ends: OfferEnds) -> None:
    (_, totals, hands), goal, kinds = offered.shape, ends.banks.shape[1], table.kinds_of(turns)
    for kind in np.unique(kinds):
        some, moves, takes = kinds == kind, table.moves[kind], table.takes[kind, ..., None]
        starts = np.moveaxis(offered[some], 0, -1)
        chances = np.zeros((max(rows_of(moves, hands), totals), hands, 2, some.sum()))
        chances[:totals, :, 0] = starts * takes
        chances[0, -1, 0] = starts.sum(axis=(0, 1), where=~takes)
        by_place = chances.reshape(-1, some.sum())
        carry(moves, by_place)
        banked = chances[:, :, 1]
        ends.farkle[some] = np.maximum(starts.sum(axis=(0, 1)) - banked.sum(axis=(0, 1)), 0.0)
        ends.banks[some, 1:] = np.moveaxis(banked[1:goal], -1, 0)
        ends.at_goal[some], ends.won[some] = banked[goal:].sum(axis=(0, 1)), by_place[WIN_PLACE]


def _solved(
    offers: OfferReader, extra: int, turns: Scores, offered: Floats, ends: OfferEnds
) -> None:
    sets, best = packed_sets(offers.rules), offers.turns(turns, highest_offers(turns), extra)
    tables, forward = new_tables(sets, best.banks), new_forward(sets, int(best.banks.top.max()))
    add_best_ends(sets, best, tables, forward, offered, ends)
