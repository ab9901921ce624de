"""The pure task that sweeps a chunk with its mirror, and what it passes on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from farkle_kernels.signed import from_chances, to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweeps.chunk import Chunk
from farkle_kernels.sweeps.order import Order, sweep_order
from farkle_kernels.sweeps.sweep import Given, Seats, sweep_chunk
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.starts import Starts
from farkle_solver.game.traits import traits
from farkle_solver.solver.convergence import Summary, Trend
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.sweeps import offers as offer_tasks
from farkle_solver.solver.sweeps.buffers import Buffer, Held, after_banks, fetch, slice_part
from farkle_solver.solver.sweeps.offers import Handed
from farkle_solver.solver.sweeps.pace import least_pace
from farkle_solver.solver.turns import endings
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class Sweep:
    """What all the tasks of one sweep are told."""

    layout: Layout
    buffer: Buffer
    predicts: bool
    is_whole: bool  # if so, no pair may rest or save on precision


@dataclass(frozen=True)
class Values:
    """What a pair leaves for the next sweep."""

    chunks: dict[Position, Held]
    trend: Trend
    source: str  # the sweep that made them
    offers: Handed = field(default_factory=dict)  # for the pairs behind it, should it rest
    is_refined: bool = False  # as its problem was

    def __sizeof__(self) -> int:
        return _bytes(*self.chunks.values(), *self.offers.values())


@dataclass(frozen=True)
class Swept:
    """What a task gives to the tasks behind it in the wavefront.

    The slices run from the chunk to the goal, so each task needs only its two neighbours.
    """

    pair: Position
    values: Values
    slices: dict[Position, tuple[Held, ...]]  # the opponent's chunks, from here to the goal
    drift: dict[Position, Floats]  # [seat, opponent, opponent_farkles]; none after a rest
    summary: Summary  # of this pair and those that `Layout.reports_to` it
    offers: Handed  # of the pairs from here to the goal

    def __sizeof__(self) -> int:
        return self.values.__sizeof__() + sum(_bytes(*line) for line in self.slices.values())


def values_of(result: Swept | Values) -> Values:
    return result.values if isinstance(result, Swept) else result


def summary_of(swept: Swept) -> Summary:
    return swept.summary


def first_guess(problem: Problem, layout: Layout, position: Position) -> Floats:
    guess = np.stack([*map(problem.first_guess, problem.parts(*layout.spans(position)))])
    if guess.ndim == 3:  # it is the same at any farkle counts
        guess = np.tile(guess[..., None, None], (layout.grid.farkles,) * 2)
    return guess


def guessed_values(problem: Problem, layout: Layout, pair: Position) -> Values:
    return Values({p: first_guess(problem, layout, p) for p in rotations(pair)}, Trend(1.0), "")


def sweep_pair(
    problem: Problem,
    sweep: Sweep,
    pair: Position,
    last_sweep: Sequence[Swept | Values],
    toward_goal: Sequence[Swept],
) -> Swept:
    """Sweep a chunk and its mirror, unless they may rest. `Layout` names the pairs it needs."""
    layout, earlier = sweep.layout, [values_of(result) for result in last_sweep]
    values = next(found for found in earlier if pair in found.chunks)
    lines = {_behind(p): line for swept in toward_goal for p, line in swept.slices.items()}
    handed = {place: held for swept in toward_goal for place, held in swept.offers.items()}
    drift: dict[Position, Floats] = {}
    summary, finest = Summary(is_whole=False), problem.precision(0.0)
    if sweep.is_whole or problem.sweeps_to_rest(values.trend):
        old = {place: fetch(held) for found in earlier for place, held in found.chunks.items()}
        if problem.is_refined and not (values.is_refined or problem.may_fall):
            # The secants need long steps to measure a slope, so the rings start from afar again.
            old = {place: first_guess(problem, layout, place) for place in old}
        ahead = {_behind(p): odds for swept in toward_goal for p, odds in swept.drift.items()}
        precision = _precision(problem, sweep, pair, values.trend)
        is_short = _has_short_tables(problem, sweep, values.trend)
        chunk, parts = _load(problem, sweep, pair, precision, old, lines, ahead)
        summary, offers = _pass(problem, sweep, pair, chunk, parts, handed, is_short)
        if problem.may_predict and not sweep.predicts and values.trend.is_slow:
            chunk.new[:] = _damped(chunk.new, chunk.old, problem.tuning.damping)
        new, drift = _results(problem, layout, pair, chunk)
        held = {place: sweep.buffer.put(place, signed) for place, signed in new.items()}
        trend = values.trend.after(summary.residual)
        values = Values(held, trend, sweep.buffer.sweep, offers, problem.is_refined)
        work = problem.work(layout, pair, precision)
        is_whole = precision == finest and not is_short
        pace = least_pace(problem, chunk, parts) if is_whole else 1.0
        summary = replace(summary, is_whole=is_whole, work=work, pace=pace)
    summary += Summary(
        sweeps_to_rest=problem.sweeps_to_rest(values.trend),
        work_left=problem.sweeps_left(values.trend) * problem.work(layout, pair, finest),
        sources=frozenset([values.source]),
    )
    reports = (swept.summary for swept in toward_goal if layout.reports_to(swept.pair) == pair)
    slices = {p: (slice_part(values.chunks[p[::-1]]), *lines.get(p, ())) for p in rotations(pair)}
    needed = offer_tasks.still_needed(pair, {**handed, **values.offers})
    return Swept(pair, values, slices, drift, sum(reports, summary), needed)


def warm_up(problem: Problem) -> None:
    """Load or compile the problem's kernel, by sweeping the one turn start nearest the goal."""
    layout = Layout(Grid.of(problem.rules), 1)
    pair = (layout.count - 1, layout.count - 1)
    guesses = [guessed_values(problem, layout, old) for old in layout.from_last_sweep(pair)]
    sweep_pair(problem, Sweep(layout, Buffer("", WorkerCheck()), False, True), pair, guesses, [])


def _precision(problem: Problem, sweep: Sweep, pair: Position, trend: Trend) -> float:
    """Trust is only for pairs that gain quickly, so a run that it harms goes on without it."""
    if sweep.is_whole:
        return problem.precision(0.0)
    if sweep.predicts and not trend.is_slow:
        return problem.likely_precision(trend.next_change, sweep.layout.span(pair[0]))
    return problem.precision(trend.next_change)


def _has_short_tables(problem: Problem, sweep: Sweep, trend: Trend) -> bool:
    """Under piggybacking, in the sweep from the first guess, which has most of the passes."""
    is_first = trend == Trend(1.0) and not sweep.is_whole
    return is_first and problem.may_predict and traits(problem.rules).bank_depends_on_hand


def _behind(position: Position) -> Position:
    """The chunk whose turns bank into this one first."""
    return position[0] - 1, position[1]


def _load(
    problem: Problem,
    sweep: Sweep,
    pair: Position,
    precision: float,
    old: dict[Position, Floats],
    lines: dict[Position, tuple[Held, ...]],
    drift: dict[Position, Floats],
) -> tuple[Chunk, list[Part]]:
    layout = sweep.layout
    parts = [part for side in rotations(pair) for part in problem.parts(*layout.spans(side))]
    places = product(rotations(pair), range(problem.seats * problem.bounds))
    chunk = _empty_chunk(problem, parts, sweep.predicts, precision)
    for index, (((i, j), own), part) in enumerate(zip(places, parts, strict=True)):
        scores, opponents = len(part.scores), len(part.opponents)
        chunk.old[index, :scores, :opponents] = old[i, j][own]
        chunk.penalised[index, :scores, :opponents] = _penalised(problem, layout, old, (i, j), own)
        if chunk.moved.size or chunk.behind:
            _load_moved(problem, chunk, index, part, *_strip(layout, old, (i, j), own))
        slices = chunk.slices[index, :opponents, :, chunk.behind :]
        end = layout.grid.scores - part.scores.start
        line = [after_banks(held)[-1 - own] for held in (old[j, i], *lines.get((i, j), ()))]
        np.concatenate(line, axis=2, out=slices[..., :end])
        slices[..., end:] = problem.after_goal(part, slices.shape[-1] - end)
        if (i, j) in drift:
            chunk.drift[index, :opponents] = drift[i, j][own]
    chunk.new[:] = chunk.old
    return chunk, parts


def _empty_chunk(problem: Problem, parts: list[Part], predicts: bool, precision: float) -> Chunk:
    """Room for the parts, all padded to one square size."""
    rules, grid, count = problem.rules, Grid.of(problem.rules), len(parts)
    size, farkles = max(len(part.scores) for part in parts), grid.farkles
    scores = np.minimum([np.arange(size) + part.scores.start for part in parts], grid.scores - 1)
    goal, tuning = endings.goal_rows(rules, scores), problem.tuning
    rough = tuning.rough_penalties * grid.penalty_steps
    top, landing = goal + problem.rows_past_goal, _landing(problem, scores) - scores[:, :1]
    counts, causes = np.arange(farkles), len(rules.tables.farkles)
    return Chunk(
        old=np.zeros((count, size, size, farkles, farkles)),
        new=np.empty((count, size, size, farkles, farkles)),
        slices=np.empty((count, size, farkles, grid.bank_fall + size + int(top.max()))),
        behind=grid.bank_fall,
        gains=flow.gains(rules),
        corners=scores[:, 0].copy(),
        swept_from=np.full((count, size, farkles), size),
        drift=np.ones((count, size, farkles)),
        next_farkles=np.where(flow.is_at_risk(rules, counts), -1, _farkled(problem, 0, counts)[1]),
        landing=np.full_like(landing, -1) if problem.is_plain else landing,
        penalised=np.empty((count, size, size, farkles)),
        predicted=predicts * (grid.scores - rough - scores[:, 0]),
        moved=np.zeros((count, size, size, farkles, farkles, causes)),
        moves_plain=rules.tables.moves_plain_farkle,
        goal=grid.scores - scores if rules.tables.changes_totals else goal,
        least=flow.least_gain(rules, grid.points(scores)),
        top=top,
        survival=problem.survival,
        settles_rings=not problem.may_fall and not problem.is_plain,
        never_hurt=problem.more_points_never_hurt,
        precision=precision,
        most_growth=tuning.most_growth,
    )


def _farkled(
    problem: Problem, scores: Any, farkles: Any, cause: Any = 0
) -> tuple[Integers, Integers]:
    """The index of a player's score after a farkle, and the count of farkles."""
    points, counts = flow.after_farkle(problem.rules, problem.grid.points(scores), farkles, cause)
    return problem.grid.index(points), counts


def _landing(problem: Problem, scores: Integers) -> Integers:
    """The index of each score after a penalty."""
    return _farkled(problem, scores, Grid.of(problem.rules).farkles - 1)[0]


def _strip(
    layout: Layout, old: dict[Position, Floats], position: Position, own: int
) -> tuple[Floats, int]:
    """The opponent's old starts wherever a part's score can fall to, and the first such score."""
    chunks, j = layout.penalised(position[0]), position[1]
    strip = np.concatenate([old[j, k][-1 - own] for k in chunks], axis=1)
    return strip, chunks.start * layout.chunk_steps


def _load_moved(
    problem: Problem, chunk: Chunk, index: int, part: Part, strip: Floats, first: int
) -> None:
    """What follows a part's banks that lower a score, and its farkles of each cause."""
    corner, opponents = part.scores.start, len(part.opponents)
    if below := min(chunk.behind, corner):
        fallen = strip[:, corner - below - first : corner - first, :, 0].swapaxes(1, 2)
        chunk.slices[index, :opponents, :, chunk.behind - below : chunk.behind] = fallen
    for cause in range(chunk.moved.shape[-1]):
        axes = np.ix_(part.scores, range(problem.grid.farkles))
        scores, counts = _farkled(problem, axes[0], axes[1], cause)
        after = strip[:, scores - first, :, counts].transpose(0, 2, 1, 3)
        lost = flow.loses(problem.rules, cause)
        chunk.moved[index, : len(part.scores), :opponents, ..., cause] = -0.0 if lost else after


def _penalised(
    problem: Problem, layout: Layout, old: dict[Position, Floats], position: Position, own: int
) -> Floats:
    """The opponent's start [score, opponent, opponent_farkles] after a part's penalty."""
    strip, first = _strip(layout, old, position, own)
    scores = np.array(layout.span(position[0]))
    starts = strip[:, _landing(problem, scores) - first, :, 0]
    if problem.loses_below_floor(own % problem.bounds):
        points, last = layout.grid.points(scores), np.array(layout.grid.farkles - 1)
        starts[flow.falls_through_floor(problem.rules, points, last)] = -0.0
    return starts


def _pass(
    problem: Problem,
    sweep: Sweep,
    pair: Position,
    chunk: Chunk,
    parts: list[Part],
    handed: Handed,
    is_short: bool,
) -> tuple[Summary, Handed]:
    """Fill `chunk.new`, and buffer any offers that the pair makes."""
    rules, layout = problem.rules, sweep.layout
    shapes = tuple((len(part.scores), len(part.opponents)) for part in parts)
    band, rings = max(int(chunk.least.min()), 1), not problem.may_fall
    order = sweep_order(shapes, pair[0] == pair[1], layout.grid.farkles, band, rings)
    if not problem.tuning.slides:
        order = order._replace(slides=np.full_like(order.slides, -1))
    sets = packed_sets(rules, 0, True), packed_sets(rules, 1, True)
    given = offers = None
    if sets[0].banks or problem.ways:
        starts = _starts(layout.grid, parts, order)
        rows = offer_tasks.offer_rows(layout.grid, starts) if sets[0].banks else 0
        cutoff = problem.tuning.short_cutoff if is_short else problem.finest
        top = endings.last_rows(rules, starts, rows, cutoff)
        if sets[0].banks:
            offers = offer_tasks.load(problem, layout, pair, parts, order, handed, starts, top)
        if problem.ways:
            (first, second), places = problem.plays(starts, top)
            given = Given((first, second), places)
    seats = Seats(sets, np.array([part.seat for part in parts]))
    summary = problem.summary(parts, chunk, sweep_chunk(seats, chunk, order, given, offers)[0])
    return summary, offer_tasks.put(layout, pair, offers.made, sweep.buffer) if offers else {}


def _starts(grid: Grid, parts: list[Part], order: Order) -> Starts:
    part, b, d, f, e = np.ascontiguousarray(order.turns.T, np.int64)
    seat, score, opponent = np.array([(p.seat, p.scores[0], p.opponents[0]) for p in parts]).T
    return Starts(
        seat[part], (grid.points(score[part] + b), grid.points(opponent[part] + d)), (f, e)
    )


def _damped(new: Floats, old: Floats, share: float) -> Floats:
    """A little of the old value, to end a swing.

    Where penalties keep undoing the game, an error comes back with its sign turned, hardly smaller.
    """
    return from_chances(*(to(new) + share * (to(old) - to(new)) for to in (to_win, to_lose)))


def _results(
    problem: Problem, layout: Layout, pair: Position, chunk: Chunk
) -> tuple[dict[Position, Floats], dict[Position, Floats]]:
    """Each side's new chances, and its drift."""
    new, drift = {}, {}
    for side, position in enumerate(rotations(pair)):
        count = problem.seats * problem.bounds
        parts = slice(side * count, (side + 1) * count)
        scores, opponents = (len(layout.span(chunk)) for chunk in position)
        new[position] = chunk.new[parts, :scores, :opponents].copy()
        drift[position] = chunk.drift[parts, :opponents]
    return new, drift


def _bytes(*chunks: Held) -> int:
    return sum(getattr(held, "nbytes", 0) for held in chunks)
