"""Settling the rings of a two-player game with no penalty: each is a turn and its mirror.

Within a stage a turn depends on its mirror alone, and falls with the mirror's chance at a slope
that is its own chance of a farkle. Should the secants circle, the last steps are plain iteration,
which cannot.
"""

from farkle_kernels.compiling import helper
from farkle_kernels.signed import (
    difference,
    frame_of,
    from_frame,
    odds_ratio,
    relative_change,
    scale_odds,
)
from farkle_kernels.simd import Floats
from farkle_kernels.sweeps.chunk import Chunk, turn_at
from farkle_kernels.sweeps.order import Order

_SECANT_STEPS, MOST_STEPS = 20, 30

_INPUT, _OUTPUT, _SLOPE, _GAP, FIELDS = range(5)  # of secant[part, b, d, field]


@helper
def start_rings(chunk: Chunk, order: Order, secant: Floats, first: int, end: int) -> None:
    """Guess each turn's chance and slope from those of its neighbours in earlier stages."""
    size = chunk.new.shape[1]
    for index in range(first, end):
        part, b, d, _, _ = turn_at(order, index)
        secant[part, b, d, _SLOPE] = 0.0
        if b >= chunk.predicted[part]:
            continue
        drift, gap = chunk.drift[len(chunk.new) - 1 - part, b, 0], chunk.least[part, b]
        if max(b, d) + gap < size and chunk.old[part, b + gap, d + gap, 0, 0] != 0:
            drift *= _drift(chunk, part, b + gap, d) / _drift(chunk, part, b + gap, d + gap)
        if d + gap < size and chunk.old[part, b, d + gap, 0, 0] != 0:
            secant[part, b, d, _SLOPE] = secant[part, b, d + gap, _SLOPE]
        elif b + gap < size and chunk.old[part, b + gap, d, 0, 0] != 0:
            secant[part, b, d, _SLOPE] = secant[part, b + gap, d, _SLOPE]
        chunk.new[part, b, d, 0, 0] = scale_odds(chunk.old[part, b, d, 0, 0], drift)


@helper
def _drift(chunk: Chunk, part: int, b: int, d: int) -> float:
    return odds_ratio(chunk.new[part, b, d, 0, 0], chunk.old[part, b, d, 0, 0])


@helper
def step_rings(
    chunk: Chunk, order: Order, secant: Floats, results: Floats, first: int, end: int, step: int
) -> float:
    """Move each ring to where its two secants meet, and return the largest relative move."""
    rivals, unsettled = len(chunk.new) - 1, 0.0
    for index in range(first, end):
        part, b, d, _, _ = turn_at(order, index)
        mirror, passed = chunk.new[rivals - part, d, b, 0, 0], results[index]
        if step >= _SECANT_STEPS:
            secant[part, b, d, _SLOPE] = 0.0
        elif step > 0 and relative_change(mirror, secant[part, b, d, _INPUT]) > 1e-12:
            fall = difference(secant[part, b, d, _OUTPUT], passed)
            slope = fall / difference(mirror, secant[part, b, d, _INPUT])
            secant[part, b, d, _SLOPE] = min(max(slope, 0.0), 1.0 - 1e-6)
        secant[part, b, d, _INPUT], secant[part, b, d, _OUTPUT] = mirror, passed
        secant[part, b, d, _GAP] = difference(passed, chunk.new[part, b, d, 0, 0])
    for index in range(first, end):
        part, b, d, _, _ = turn_at(order, index)
        slope, gap = secant[part, b, d, _SLOPE], secant[part, b, d, _GAP]
        mirror_slope = secant[rivals - part, d, b, _SLOPE]
        mirror_move = (secant[rivals - part, d, b, _GAP] - mirror_slope * gap) / (
            1.0 - slope * mirror_slope
        )
        passed = results[index]
        moved = from_frame(passed - slope * mirror_move, frame_of(passed))
        unsettled = max(unsettled, relative_change(moved, chunk.new[part, b, d, 0, 0]))
        chunk.new[part, b, d, 0, 0] = results[index] = moved
    return unsettled
