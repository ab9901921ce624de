"""One turn of all the games at once: how a seat's turns end, and where that leaves the dice.

Arrays of turn starts here are [score, each count of farkles..., each other score...], so that the
banks of one turn lie side by side. Scores are indices.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from farkle_kernels.occupancy import add_banks
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.tables import NEGLIGIBLE, turn_ends
from farkle_solver.cluster.executor import Executor
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts, farkled, handover
from farkle_solver.game.traits import traits
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.grouping import distinct
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ways import Tabulated, Way

_SCORES_IN_A_TASK = 8
_TURNS_AT_ONCE = 2500  # with offers


class Standing(NamedTuple):
    """The chance that a turn begins from each place."""

    starts: Floats
    # The share that is offered dice, with [bank, hand] in place of the banker's count and score.
    offers: Floats | None = None


class _Ends(NamedTuple):
    """How the turns of one score end. Places are flat indices among the next player's starts."""

    infosets: Integers  # [turn]
    farkled: Integers  # [cause, turn] a place
    banked: Integers  # [turn] the place of row 1
    farkle: Floats  # [cause, infoset]
    banks: Floats  # [infoset, row] short of the goal. Each row leads to the next higher score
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
        offers = turns // grid.farkles * grid.scores**2 * DiceSet.of(problem.rules, 0).full
        return 8 * int(offers) + _cache_bytes(way)
    reach = 0 if isinstance(way, Tabulated) else np.count_nonzero(problem.survival > NEGLIGIBLE)
    rows = np.minimum(np.arange(grid.scores) + 1, reach) + len(_Ends._fields) + grid.players
    rows += problem.rules.tables.causes - 1 + grid.bank_fall * (reach > 0)
    return int(8 * int(rows.sum()) * turns)


def can_win(rules: Rules) -> bool:
    """Whether some seat has a winning roll."""
    return any(TurnModel.of(rules, seat).can_win for seat in seats_with_a_set(rules))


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
    for score in scores:
        starts = _starts(grid, seat, score, np.indices(turn_shape(grid)[1:], sparse=True))
        examples = infosets = np.arange(len(starts.seat))
        if isinstance(way, Tabulated):
            examples, infosets = distinct(way.infosets_of(starts))
        goal, top = grid.scores - score, last_rows(rules, starts.where(examples), 0, problem.finest)
        play, rows = way.play(starts.where(examples), top), _rows(problem, seat, goal, top)
        farkle, won, banks = turn_ends(packed_sets(rules, seat), play, rows)
        farkle, sudden = _going_on(rules, farkle, won)
        zero, banks = _gained(rules, score, banks)
        goal = grid.scores - zero
        over = _over(problem, starts, sudden[infosets], banks[infosets, goal:])
        reached = 1 + np.flatnonzero(banks[:, :goal, 0].max(axis=0) > NEGLIGIBLE).max(initial=0)
        fallen, banked = _next_places(rules, starts)
        banked += zero + 1 - score
        found.append(_Ends(infosets, fallen, banked, farkle, banks[:, :reached, 0].copy(), over))
    return found


def _next_places(rules: Rules, starts: Starts) -> tuple[Integers, Integers]:
    """After a farkle [cause, turn], and after a bank that would add nothing [turn]."""
    grid, causes = Grid.of(rules), range(rules.tables.causes)
    fallen = np.array([_places(grid, farkled(rules, starts, cause)) for cause in causes])
    return fallen, _places(grid, handover(rules, starts).banked)


def _going_on(rules: Rules, farkle: Floats, won: Floats) -> tuple[Floats, Floats]:
    """The farkles [cause, turn] that do not lose, and the chance that a roll ends the game."""
    loses = flow.loses(rules, np.arange(rules.tables.causes))
    return (farkle * ~loses).T, won + farkle @ loses


def _gained(rules: Rules, score: int, banks: Floats) -> tuple[int, Floats]:
    """The score of an empty row 0, and banks[turn, row, hand] by the scores that they lead to."""
    if not rules.tables.changes_totals:
        return score, banks
    grid, (turns, rows, hands) = Grid.of(rules), banks.shape
    after, _ = flow.after_bank(rules, np.array(grid.points(score)), np.arange(rows) * grid.step)
    zero = score + flow.least_gain(rules, grid.points(score)) - 1
    gained = np.zeros((turns, max(grid.index(after).max() + 1, score + rows) - zero, hands))
    np.add.at(gained.swapaxes(0, 1), grid.index(after) - zero, banks.swapaxes(0, 1))
    return zero, gained


def _may_be_cut_short(rules: Rules, seat: int) -> bool:
    """Whether a winning roll may end the last round that this seat starts, with turns to come."""
    return bool(flow.chasers(rules, seat) > 1 and can_win(rules))


def _rows(problem: Problem, seat: int, goal: int, top: Integers) -> int:
    """Those of the banks that must be told apart."""
    all_differ = _may_be_cut_short(problem.rules, seat) or problem.rules.tables.changes_totals
    return 1 + (int(top.max()) if all_differ else goal)


def _over(problem: Problem, starts: Starts, sudden: Floats, banks: Floats) -> Floats:
    """`_Ends.over`, from the rolls that end it and banks[turn, row from the goal up, hand]."""
    grid, seat = problem.grid, int(starts.seat[0])
    chasers = flow.chasers(problem.rules, seat)
    over = np.pad(sudden[:, None], [(0, 0), (0, chasers)])
    if not _may_be_cut_short(problem.rules, seat):
        over[:, chasers] += banks.sum(axis=(1, 2))
        return over
    later, counts = (np.array(each[1 : 1 + chasers]) for each in starts[1:])
    before = grid.index(starts.score) if grid.has_offers else None
    after = problem.last_round.lines(
        seat + 1, grid.index(later), banks.shape[1], before=before, farkles=counts, of_lengths=True
    )
    over[:, 1:] = np.einsum("trh,trhn->tn", banks, after)
    return over


def _play(by_score: list[_Ends], standing: Standing) -> tuple[Standing, Floats]:
    padded, over = np.zeros(1 + standing.starts.size), np.zeros(by_score[0].over.shape[1])
    after = padded[1:]  # so that an empty row 0 has a place below the floor
    for here, ends in zip(standing.starts.reshape(len(by_score), -1), by_score, strict=True):
        add_banks(here, ends.infosets, ends.banks, ends.banked, padded)
        for places, farkle in zip(ends.farkled, ends.farkle, strict=True):
            np.add.at(after, places, here * farkle[ends.infosets])
        over += here @ ends.over
    return Standing(after.reshape(standing.starts.shape)), over


def _play_offers(
    problem: Problem, way: Way, seat: int, standing: Standing
) -> tuple[Standing, Floats]:
    """How a turn ends depends on what it was offered, so nothing can be found once and held."""
    rules, grid, sets = problem.rules, problem.grid, packed_sets(problem.rules, seat, True)
    firsts, players = _first_banks(grid), grid.players
    begun, over = np.zeros_like(standing.starts), np.zeros(flow.chasers(rules, seat) + 1)
    offers = np.zeros((grid.scores, *_but_last(begun.shape[1:]), firsts[-1], sets.full))
    for score, met in _met(standing.starts):
        starts, goal = _starts(grid, seat, score, met), grid.scores - score
        highest = met[-1] * (met[players - 1] == 0)  # that each may be offered
        offered = np.zeros((len(highest), grid.scores, sets.full))
        if standing.offers is not None and flow.may_take(rules, grid.points(score)):
            turn, row = np.nonzero(np.arange(1, grid.scores) <= highest[:, None])
            others, bank = (each[turn] for each in _but_last(met)), firsts[highest[turn] - row - 1]
            offered[turn, row + 1] = standing.offers[score, *others, bank + row + 1]
        offered[:, 0, -1] = np.maximum(standing.starts[score, *met] - offered.sum(axis=(1, 2)), 0.0)
        top = last_rows(rules, starts, highest + 1, problem.finest)
        rows = _rows(problem, seat, goal, top)
        farkle, won, banks = turn_ends(sets, way.play(starts, top), rows, offered)
        farkle, sudden = _going_on(rules, farkle, won)
        fallen, banked = _next_places(rules, starts)
        over += _over(problem, starts, sudden, banks[:, goal:]).sum(axis=0)
        np.add.at(begun.ravel(), fallen.ravel(), farkle.ravel())
        np.add.at(begun.ravel(), banked[:, None] + np.arange(goal), banks[:, :goal].sum(axis=2))
        made = offers[..., firsts[score] : firsts[score + 1], :]
        takers = met[players], *met[1:players], *met[players + 1 :]
        for some in met[0] == np.arange(grid.farkles)[:, None]:
            made[*(each[some] for each in takers)] += banks[some, :goal]
    return Standing(begun, offers), over


def _first_banks(grid: Grid) -> Integers:
    """[the score before] where its banks begin along their axis, and then that axis's length."""
    return np.append(0, np.arange(grid.scores, 0, -1).cumsum())


def _but_last(axes: Sequence[Any]) -> list[Any]:
    """Of each count of farkles and each other score, those that are not the last player's."""
    return [*axes[: len(axes) // 2], *axes[len(axes) // 2 + 1 : -1]]


def _met(starts: Floats) -> Iterator[tuple[int, tuple[Integers, ...]]]:
    """A score, with some of the places that games have reached there."""
    for score, here in enumerate(starts):
        places = np.flatnonzero(here > NEGLIGIBLE)
        for first in range(0, len(places), _TURNS_AT_ONCE):
            yield score, np.unravel_index(places[first : first + _TURNS_AT_ONCE], here.shape)
