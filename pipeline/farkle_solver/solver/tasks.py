"""The pure task that sweeps a chunk with its mirror, and what it passes on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from farkle_kernels.order import sweep_order
from farkle_kernels.simd import Floats
from farkle_kernels.sweep import Chunk
from farkle_solver.game.grid import Grid
from farkle_solver.solver import endings
from farkle_solver.solver.layout import Layout, sides
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.store.chunks import Position

# Signed turn-start chances [seat, score, opponent, farkles, opponent_farkles] of some chunks.
Values = dict[Position, Floats]

# Within this many penalties of the goal, errors vary too fast with the score to be predicted.
_ROUGH_PENALTIES = 3


@dataclass(frozen=True)
class Swept:
    """What a task gives to the tasks behind it in the wavefront.

    The slices run from the chunk to the goal, so each task needs only its two neighbours.
    """

    values: Values
    slices: dict[Position, Floats]  # [seat, opponent, opponent_farkles, score after banking]
    drift: dict[Position, Floats]  # [seat, opponent, opponent_farkles]
    residual: float  # the largest of this task and all those before it

    def __sizeof__(self) -> int:
        return sum(array.nbytes for array in (*self.values.values(), *self.slices.values()))


def values_of(result: Swept | Values) -> Values:
    return result.values if isinstance(result, Swept) else result


def residual_of(swept: Swept) -> float:
    return swept.residual


def first_guess(problem: Problem, layout: Layout, position: Position) -> Floats:
    spans = [layout.span(chunk) for chunk in position]
    guess = np.stack([problem.first_guess(Part(seat, *spans)) for seat in range(problem.seats)])
    return np.tile(guess[..., None, None], (layout.grid.farkles,) * 2)


def sweep_pair(
    problem: Problem,
    layout: Layout,
    pair: Position,
    predicts: bool,
    last_sweep: Sequence[Swept | Values],
    toward_goal: list[Swept],
) -> Swept:
    """Sweep a chunk and its mirror, from the pairs that `Layout` names."""
    old = {place: array for result in last_sweep for place, array in values_of(result).items()}
    places = [(position, seat) for position in sides(pair) for seat in range(problem.seats)]
    parts = [Part(seat, layout.span(i), layout.span(j)) for (i, j), seat in places]
    chunk = _empty_chunk(problem, parts, predicts)
    for index, ((i, j), seat) in enumerate(places):
        scores, opponents = len(parts[index].scores), len(parts[index].opponents)
        chunk.old[index, :scores, :opponents] = old[i, j][seat]
        chunk.penalised[index, :scores, :opponents] = _penalised(problem, layout, old, (i, j), seat)
        slices = chunk.slices[index, :opponents]
        slices[..., :scores] = old[j, i][-1 - seat, ..., 0].transpose(0, 2, 1)
        end = layout.grid.scores - parts[index].scores.start
        slices[..., end:] = problem.after_goal(parts[index], slices.shape[-1] - end)
        for swept in (swept for swept in toward_goal if (i + 1, j) in swept.slices):
            slices[..., scores:end] = swept.slices[i + 1, j][seat]
            chunk.drift[index, :opponents] = swept.drift[i + 1, j][seat]
    chunk.new[:] = chunk.old
    shapes = tuple((len(part.scores), len(part.opponents)) for part in parts)
    band = int(chunk.least.min())
    residual = problem.sweep(parts, chunk, sweep_order(shapes, layout.grid.farkles, band))
    residual = max([residual, *(swept.residual for swept in toward_goal)])
    return _results(layout, pair, chunk, problem.seats, residual)


def warm_up(problem: Problem) -> None:
    """Load or compile the problem's kernel, by sweeping the one turn start nearest the goal."""
    layout = Layout(Grid.of(problem.rules), 1)
    pair = (layout.count - 1, layout.count - 1)
    positions = [position for old in layout.from_last_sweep(pair) for position in sides(old)]
    guess = {position: first_guess(problem, layout, position) for position in positions}
    sweep_pair(problem, layout, pair, False, [guess], [])


def _empty_chunk(problem: Problem, parts: list[Part], predicts: bool) -> Chunk:
    """Room for the parts, all padded to one square size."""
    grid, count = Grid.of(problem.rules), len(parts)
    size, farkles = max(len(part.scores) for part in parts), grid.farkles
    scores = np.minimum([np.arange(size) + part.scores.start for part in parts], grid.scores - 1)
    top = endings.goal_rows(problem.rules, scores) + problem.rows_past_goal
    return Chunk(
        old=np.zeros((count, size, size, farkles, farkles)),
        new=np.empty((count, size, size, farkles, farkles)),
        slices=np.empty((count, size, farkles, size + int(top.max()))),
        penalised=np.empty((count, size, size, farkles)),
        drift=np.ones((count, size, farkles)),
        least=endings.least_rows(problem.rules, scores),
        top=top,
        predicted=predicts * (grid.scores - _ROUGH_PENALTIES * grid.penalty_steps - scores[:, 0]),
        has_penalty=grid.penalty_steps > 0,
        never_hurt=problem.more_points_never_hurt,
        tol=max(problem.tol / 100, 4e-15),
    )


def _penalised(
    problem: Problem, layout: Layout, old: Values, position: Position, seat: int
) -> Floats:
    """The opponent's start [score, opponent, opponent_farkles] after a seat's penalty."""
    i, j = position
    chunks = layout.penalised(i)
    strip = np.concatenate([old[j, k][-1 - seat, ..., 0] for k in chunks], axis=1)
    scores = np.array(layout.span(i)) - layout.grid.penalty_steps
    starts = strip[:, np.maximum(scores, 0) - chunks.start * layout.chunk_steps].swapaxes(0, 1)
    if problem.loses_below_floor(seat):
        starts[scores < 0] = -0.0
    return starts


def _results(layout: Layout, pair: Position, chunk: Chunk, seats: int, residual: float) -> Swept:
    swept = Swept({}, {}, {}, residual)
    for side, (i, j) in enumerate(sides(pair)):
        parts, scores, opponents = (
            slice(side * seats, (side + 1) * seats),
            *map(layout.span, (i, j)),
        )
        length = layout.grid.scores - scores.start
        swept.values[i, j] = chunk.new[parts, : len(scores), : len(opponents)].copy()
        swept.slices[i, j] = chunk.slices[parts, : len(opponents), :, :length].copy()
        swept.drift[i, j] = chunk.drift[parts, : len(opponents)]
    return swept
