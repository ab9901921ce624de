"""One turn of all the games at once: how a seat's turns end, and where that leaves the dice.

Arrays of turn starts here are [score, each count of farkles..., each other score...], so that the
banks of one turn lie side by side. Scores are indices.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from farkle_kernels.occupancy import add_banks
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.tables import NEGLIGIBLE, turn_ends
from farkle_solver.cluster.executor import Executor
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.grid import Grid
from farkle_solver.game.starts import Starts, handover
from farkle_solver.game.traits import traits
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.grouping import distinct
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ways import Tabulated, Way

_SCORES_IN_A_TASK = 8


class Standing(NamedTuple):
    """The chance that a turn begins from each place."""

    starts: Floats
    offers: Floats | None = None  # [score, farkles, bank, hand] the share that is offered dice


class _Ends(NamedTuple):
    """How the turns of one score end. Places are flat indices among the next player's starts."""

    infosets: Integers  # [turn]
    farkled: Integers  # [turn] a place
    banked: Integers  # [turn] the place of row 0
    farkle: Floats  # [infoset]
    banks: Floats  # [infoset, row] short of the goal
    over: Floats  # [turn, last turns] the chance that the game ends after so many more


# It gives the next player's standing, and the chance that a game ends after so many last turns.
Mover = Callable[[Standing], tuple[Standing, Floats]]


def mover(problem: Problem, seat: int, executor: Executor) -> Mover:
    """With no offers, each turn's ends are found once, and held."""
    way, scores = problem.ways[seat], range(Grid.of(problem.rules).scores)
    assert way
    if traits(problem.rules).bank_depends_on_hand:
        return partial(_play_offers, problem, way.holding(_cache_bytes(way)), seat)
    spans = [scores[first : first + _SCORES_IN_A_TASK] for first in scores[::_SCORES_IN_A_TASK]]
    find = partial(_find_ends, problem, seat)
    is_quick = isinstance(way, Tabulated)
    found = (
        map(find, spans)
        if is_quick
        else executor.map(find, spans, len(spans), "following the turns")
    )
    return partial(_play, [ends for some in found for ends in some])


def bytes_held(problem: Problem, seat: int) -> int:
    """By a `mover`, at most. A tabulated policy has too few infosets for their banks to count."""
    grid, way = Grid.of(problem.rules), problem.ways[seat]
    turns = (grid.scores * grid.farkles) ** grid.players // grid.scores
    if traits(problem.rules).bank_depends_on_hand:
        offers = grid.scores**3 * grid.farkles * DiceSet.of(problem.rules, 0).full
        return 8 * offers + _cache_bytes(way)
    reach = 0 if isinstance(way, Tabulated) else np.count_nonzero(problem.survival > NEGLIGIBLE)
    rows = np.minimum(np.arange(grid.scores) + 1, reach) + len(_Ends._fields) + grid.players
    return int(8 * int(rows.sum()) * turns)


def turn_shape(grid: Grid) -> tuple[int, ...]:
    return grid.scores, *[grid.farkles] * grid.players, *[grid.scores] * (grid.players - 1)


def _cache_bytes(way: Way | None) -> int:
    """Every turn reads all of a solved game's offers again."""
    return 2 * way.offer_bytes if way else 0


def _starts(grid: Grid, seat: int, score: int, places: Sequence[Integers]) -> Starts:
    return Starts.at(grid, seat, (score, *places[grid.players :]), places[: grid.players])


def _places(grid: Grid, starts: Starts) -> Integers:
    score, *others = map(grid.index, starts.scores)
    return np.asarray(np.ravel_multi_index((score, *starts.farkles, *others), turn_shape(grid)))


def _find_ends(problem: Problem, seat: int, scores: range) -> list[_Ends]:
    rules, grid, way, found = problem.rules, Grid.of(problem.rules), problem.ways[seat], []
    assert way
    sets, chasers = packed_sets(rules, seat), flow.chasers(rules, seat)
    is_cut = chasers > 1 and rules.scoring.wins  # so that a winning roll may end the last round
    for score in scores:
        starts = _starts(grid, seat, score, np.indices(turn_shape(grid)[1:], sparse=True))
        examples = infosets = np.arange(len(starts.seat))
        if isinstance(way, Tabulated):
            examples, infosets = distinct(way.infosets_of(starts))
        goal, top = grid.scores - score, last_rows(rules, starts.where(examples), 0, problem.finest)
        rows = int(top.max()) + 1 if is_cut else goal + 1
        farkle, won, banks = turn_ends(sets, way.play(starts.where(examples), top), rows)
        over = np.zeros((len(infosets), chasers + 1))
        over[:, 0] = won[infosets]
        if not is_cut:
            over[:, chasers] += banks[infosets, goal, 0]
        else:
            later, counts = (np.array(each[1 : 1 + chasers]) for each in starts[1:])
            after = problem.last_round.lines(
                seat + 1, grid.index(later), rows - goal, farkles=counts, of_lengths=True
            )[:, :, 0]
            over[:, 1:] = np.einsum("tr,trn->tn", banks[infosets, goal:, 0], after)
        reached = 1 + np.flatnonzero(banks[:, :goal, 0].max(axis=0) > NEGLIGIBLE).max(initial=0)
        farkled, banked = (_places(grid, each) for each in handover(rules, starts)[:2])
        found.append(_Ends(infosets, farkled, banked, farkle, banks[:, :reached, 0].copy(), over))
    return found


def _play(by_score: list[_Ends], standing: Standing) -> tuple[Standing, Floats]:
    after, over = np.zeros(standing.starts.size), np.zeros(by_score[0].over.shape[1])
    for here, ends in zip(standing.starts.reshape(len(by_score), -1), by_score, strict=True):
        add_banks(here, ends.infosets, ends.banks, ends.banked, after)
        np.add.at(after, ends.farkled, here * ends.farkle[ends.infosets])
        over += here @ ends.over
    return Standing(after.reshape(standing.starts.shape)), over


def _play_offers(
    problem: Problem, way: Way, seat: int, standing: Standing
) -> tuple[Standing, Floats]:
    """How a turn ends depends on what it was offered, so nothing can be found once and held."""
    rules = problem.rules
    grid = Grid.of(problem.rules)
    sets = packed_sets(problem.rules, seat, True)
    before, after = np.triu_indices(grid.scores)  # the score on either side of each bank
    begun, over = np.zeros_like(standing.starts), np.zeros(flow.chasers(rules, seat) + 1)
    offers = np.zeros((grid.scores, grid.farkles, len(before), sets.full))
    for score, here in enumerate(standing.starts):
        own, other, opponent = met = np.nonzero(here > NEGLIGIBLE)
        if not len(own):
            continue
        offered = np.zeros((*here.shape, grid.scores, sets.full))
        if standing.offers is not None and flow.may_take(rules, grid.points(score)):
            offered[:, 0, after, after - before] = standing.offers[score]
        offered[..., 0, -1] = np.maximum(here - offered.sum(axis=(3, 4)), 0.0)
        starts, goal = _starts(grid, seat, score, met), grid.scores - score
        top = last_rows(rules, starts, opponent * (other == 0) + 1, problem.finest)
        farkle, won, banks = turn_ends(sets, way.play(starts, top), goal + 1, offered[met])
        np.add.at(begun.ravel(), _places(grid, handover(rules, starts).farkled), farkle)
        over[0] += won.sum()
        over[-1] += banks[:, goal].sum()
        made = offers[:, :, slice(*np.searchsorted(before, [score, score + 1]))]
        for some in own == np.arange(grid.farkles)[:, None]:
            made[opponent[some], other[some]] += banks[some, :goal]
        begun[:, :, 0, score:] += made.sum(axis=3)
    return Standing(begun, offers), over
