"""The pure task that solves a chunk with its rotations, once, from the chunks that it leads to."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from farkle_kernels.rings import Given, Rings
from farkle_kernels.settling import settle, sign
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Lines, Turns
from farkle_solver.game import flow
from farkle_solver.game.dice import distinct_dice
from farkle_solver.game.starts import Starts, farkled, handover
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.equilibrium import holding
from farkle_solver.solver.equilibrium.cells import Cells
from farkle_solver.solver.equilibrium.following import Following
from farkle_solver.solver.equilibrium.order import Order, order_of, turned
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps.pace import ring_pace, table_pace
from farkle_solver.solver.turns.grouping import groups
from farkle_solver.solver.turns.last_round import handed_on
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ways import Slab
from farkle_solver.store.chunks import Position

# The arrays that a task reads and writes. All but the last are a finished store's.
CHANCES = "start_chance"
REGRETS = "start_regret"
BIASES = "start_bias"
OFFERS = "offered"
PLAYS = "plays"
Chunks = dict[tuple[str, Position], Floats]

# The residual of a task that finds a chunk lost. Its guess upsets plays as no swing does, and holds
# that were sized by that would be far too strong. So the next sweep counts as a first, with none.
GUESSED = 1.0

_TURNS_AT_ONCE = 20_000


class Sweep(NamedTuple):
    number: int = 1
    is_whole: bool = True  # if so, no task may rest
    age: int = 1  # its number, counted afresh after a sweep that had to guess a damaged chunk
    is_rough: bool = False  # if so, it prunes on trust, and cannot end the run


_ONLY_SWEEP = Sweep()


class Sources(NamedTuple):
    """Where a task finds its inputs. Chunks have an axis for each count of farkles, or none."""

    read: Callable[[str, Position], Floats]  # a chunk that this sweep has passed
    find: Callable[[str, Position], Floats | None]  # one as the last sweep left it, if it did
    guess: Callable[[Position], Floats]  # the chances to start from
    slab: Callable[[Slab], Floats] | None = None  # with a cache that outlasts the problem's


def solve_rotations(
    problem: Problem, layout: Layout, task: Position, sources: Sources, sweep: Sweep = _ONLY_SWEEP
) -> tuple[Chunks, Summary]:
    return _Task(problem, layout, task, sources, sweep).solve()


class _Task:
    def __init__(
        self, problem: Problem, layout: Layout, task: Position, sources: Sources, sweep: Sweep
    ) -> None:
        self._problem, self._layout, self._sources = problem, layout, sources
        self._sweep, self._has_lost = sweep, False
        self._cells = cells = Cells(problem, layout, task)
        self._order = order_of(layout, problem.seats, task)
        self._biases, self._marks, self._regrets = np.zeros((3, *cells.slots))
        seats = range(len(problem.ways or distinct_dice(problem.rules)))
        self._sets = tuple(packed_sets(problem.rules, seat, True) for seat in seats)
        self._lines = Lines(
            np.empty(len(cells.chances)), max(cells.hands, 1), gains=flow.gains(problem.rules)
        )
        self._strips: list[Floats] = []  # by side, the last sweep's chunks where a score can fall
        self._following = Following(problem, cells, self._lines)

    def solve(self) -> tuple[Chunks, Summary]:
        problem, cells = self._problem, self._cells
        old = [self._fill(side) for side in range(len(cells.sides))]
        sign(cells.chances, self._lines.cells)
        for piece in _pieces(self._order, 0 if cells.hands else _TURNS_AT_ONCE):
            self._settle(piece)
        chunks, summary = Chunks(), Summary(GUESSED * self._has_lost)
        for side, position in enumerate(cells.sides):
            new, biases = cells.chunk(side), cells.by_side(self._biases, side)
            regrets, before = cells.by_side(self._regrets, side), old.pop(0)
            chunks |= {(CHANCES, position): new, (REGRETS, position): regrets}
            chunks |= {(BIASES, position): biases}
            chunks |= {(OFFERS, place): made for place, made in self._following.made(side)}
            if before is None:
                continue
            summary += problem.judged(cells.spans[side], new, before)
            if cells.grid.penalty_steps and not any(position):
                summary += Summary(
                    pace=table_pace(np.moveaxis(new, 0, len(position))[position], problem.tol)
                )
            if not problem.ways:
                marks, last = cells.by_side(self._marks, side), self._sources.find(PLAYS, position)
                watched = 0 if self._sweep.is_rough else self._sweep.age  # its flips are no swings
                chunks[PLAYS, position] = holding.record(
                    last, marks, new, before, biases, watched, problem.tuning
                )
        if problem.may_fall and not cells.grid.penalty_steps:
            rotated = [chunks[CHANCES, position] for position in cells.sides]
            summary += Summary(pace=ring_pace(problem.rules, cells.spans[0], rotated))
        return chunks, summary + stability(
            self._layout, {p: chunks[REGRETS, p] for p in cells.sides}
        )

    def _fill(self, side: int) -> Floats | None:
        """Fill a rotation's cells, and return its old chances if the game has sweeps."""
        cells, layout, position = self._cells, self._layout, self._cells.sides[side]
        views, whole = cells.views(side), [slice(None)] * len(position)
        ahead = range(position[-1] + 1, layout.count)
        behind = layout.penalised(position[-1]) if self._problem.may_fall else range(0)
        if self._problem.rules.tables.farkles:
            strip = [self._last((*position[:-1], chunk)) for chunk in behind]
            self._strips.append(np.concatenate(strip, axis=len(position)))
        behind = range(cells.lowest[side] // layout.chunk_steps, min(position[-1], behind.stop))
        for chunk in (*behind, *(() if cells.hands else ahead)):
            place, span = (*position[:-1], chunk), layout.span(chunk)
            found = (
                self._shaped(self._sources.read(CHANCES, place))
                if chunk in ahead
                else self._last(place)
            )
            skipped = max(cells.lowest[side] - span.start, 0)
            within = slice(
                span.start + skipped - cells.lowest[side], span.stop - cells.lowest[side]
            )
            views.line[*whole, within] = found[*whole, skipped:][..., 0, :]
        for chunk in ahead if cells.hands else ():
            span = layout.span(chunk)
            found = self._sources.read(OFFERS, (*position[:-1], chunk, position[-1]))
            line = views.offers[
                *whole, span.start - cells.corners[side] : span.stop - cells.corners[side]
            ]
            line[:] = found.reshape(line.shape)
        line = views.offers if cells.hands else views.line
        self._fill_past_goal(side, line[*whole, layout.grid.scores - cells.length :])
        if not self._problem.may_fall:
            return None
        cells.put_chunk(side, old := self._last(position))
        if self._sweep.age > 1:
            own = cells.by_side(self._biases, side)
            last, stored = (self._sources.find(name, position) for name in (PLAYS, BIASES))
            own[:] = holding.biases(last, None if stored is None else stored.reshape(own.shape))
        return old

    def _last(self, position: Position) -> Floats:
        found = self._sources.find(CHANCES, position)
        self._has_lost |= found is None and self._sweep.age > 1
        return self._shaped(self._sources.guess(position) if found is None else found)

    def _shaped(self, chances: Floats) -> Floats:
        grid = self._layout.grid
        return chances.reshape(
            *chances.shape[: 1 + grid.players], *[grid.farkles] * grid.players, -1
        )

    def _fill_past_goal(self, side: int, line: Floats) -> None:
        """line[seat, others' scores..., top, any before, their counts..., any hand, player]."""
        cells = self._cells
        last_round = self._problem.last_round
        players = len(self._cells.sides[0])
        *others, own = cells.spans[side]
        for seat in range(len(line)):
            past = line[(seat + 1) % len(line)]
            past = past if cells.hands else np.expand_dims(past, (players, -2))
            if not (chasers := flow.chasers(self._problem.rules, seat)):
                past[..., -1] = 1.0
                continue
            counts = range(cells.grid.farkles if last_round.reads_farkles else 1)
            axes = [
                *others[:chasers],
                *[own[:1]] * (players - 1 - chasers),
                own if cells.hands else own[:1],
            ]
            axes += [*[counts] * chasers, *[range(1)] * (players - 1 - chasers)]
            places = np.indices([*map(len, axes)]).reshape(len(axes), -1)
            places += [[axis.start] for axis in axes]
            found = last_round.lines(
                seat + 1,
                places[:chasers],
                past.shape[players - 1],
                before=places[players - 1] if cells.hands else None,
                farkles=places[players : players + chasers],
                read=self._sources.slab,
            )
            found = np.moveaxis(found.reshape(*map(len, axes), *found.shape[1:]), -3, players - 1)
            past[..., :chasers], past[..., -1] = found[..., :-1], found[..., -1]

    def _settle(self, piece: Order) -> None:
        problem, cells, rules = self._problem, self._cells, self._problem.rules
        side, starts = self._starts(piece)
        over, after = handover(rules, starts), (side + 1) % len(cells.sides)
        slots, origins = cells.slot(side, starts), cells.origins(after, over.banked)
        rows = cells.grid.index(starts.scores[-1]) + 1 if cells.hands else 0
        goal = flow.goal_row(rules, starts.score, starts.opponent)
        causes = self._fill_causes(after, starts, cells.causes(slots))
        top = np.maximum(goal, rows) + problem.last_round.rows_past_goal
        (frames, farkle, won), tilts = np.zeros((3, len(top))), self._biases.ravel()[slots]
        turns = Turns(
            self._lines,
            origins,
            origins,
            goal,
            over.least,
            top,
            over.won_from,
            cells.grid.index(starts.score),
            causes + 1,
            frames,
            farkle,
            won,
            tilts,
        )
        rings = Rings(
            cells.chances,
            turns,
            cells.of(side, starts),
            causes if rules.tables.moves_plain_farkle else cells.of(after, over.farkled),
            starts.seat % len(self._sets),
            piece.size,
            piece.stages,
            self._sweep.is_rough,
        )
        given = Given(*problem.plays(starts, top)) if problem.ways else None
        marks, regrets, biases = settle(self._sets, rings, given)
        biases = biases * (regrets > 0) + tilts
        if cells.hands:
            marks = marks + self._following.make_offers(side, starts, rings, biases)
        if (cells.hands or piece.size == 1) and biases.any():
            regrets[biases != 0] = self._following.regrets(starts, rings, biases)
        for own, found in zip(
            (self._biases, self._marks, self._regrets), (biases, marks, regrets), strict=True
        ):
            own.ravel()[slots] = found

    def _fill_causes(self, after: Integers, starts: Starts, firsts: Integers) -> Integers:
        """Give each turn's farkles their cells from `firsts` on, from the sides `after` theirs."""
        cells, rules = self._cells, self._problem.rules
        for cause in range(len(rules.tables.farkles)):
            for (side,), some in groups(after):
                seat, scores, counts = farkled(rules, starts.where(some), cause)
                *others, own = cells.sides[side]
                corners = np.array([*others, self._layout.penalised(own).start])[:, None]
                within = cells.grid.index(np.array(scores)) - corners * self._layout.chunk_steps
                found = self._strips[side][seat % cells.seats, *within, *counts]
                cells.chances[firsts[some] + cause] = found
                self._lines.cells[firsts[some] + cause] = handed_on(found)
        return firsts

    def _starts(self, piece: Order) -> tuple[Integers, Starts]:
        """The sides and the starts of the rings' turns, with those of each ring together."""
        cells, (side, seat, *rest) = self._cells, piece.firsts.astype(np.int64)
        corners = np.array([[span.start for span in spans] for spans in cells.spans]).T
        scores, farkles = np.split(np.array(rest), 2)
        around = [Starts(seat, (*cells.grid.points(scores + corners[:, side]),), (*farkles,))]
        while len(around) < piece.size:
            around.append(handover(self._problem.rules, around[-1]).farkled)
        seat, *rest = np.stack([[s.seat, *s.scores, *s.farkles] for s in around], -1).reshape(
            1 + len(rest), -1
        )
        side = (side[:, None] + np.arange(piece.size)).ravel() % len(cells.sides)
        return side, Starts(seat, (*rest[: len(scores)],), (*rest[len(scores) :],))


def stability(layout: Layout, regrets: dict[Position, Floats]) -> Summary:
    """From the regrets of a task's chunks. With no penalty, the turns of a ring count as one."""
    unstable = set()
    for side, chunk in regrets.items():
        starts = np.argwhere(chunk)
        starts[:, 1 : 1 + len(side)] += np.array(side) * layout.chunk_steps
        around: list[Any] = [starts]
        if not layout.grid.may_fall:
            around = [turned(starts.T[: 1 + len(side)], j, len(chunk)).T for j in range(len(side))]
        unstable |= {min(map(tuple, ring)) for ring in zip(*around, strict=True)}
    return Summary(
        regret=max(float(each.max()) for each in regrets.values()), unstable=len(unstable)
    )


def _pieces(order: Order, turns: int) -> Iterator[Order]:
    """Whole stages, of about so many turns together."""
    stages = order.stages
    marks = stages * order.size // turns if turns else np.arange(len(stages))
    cuts = np.unique([*np.unique(marks, return_index=True)[1], len(stages) - 1])
    for first, end in itertools.pairwise(cuts):
        own = stages[first : end + 1]
        yield Order(order.firsts[:, own[0] : own[-1]], order.size, own - own[0])
