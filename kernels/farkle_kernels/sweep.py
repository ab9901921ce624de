"""One sweep of value iteration over the turn starts of a chunk and its mirror.

With S(b, d, f, e) the chance of the player who picks up the dice, each turn is one pass with

    B(t) = 1 - S(d, b + t, e, 0)        F = 1 - S(d, b, e, f + 1), or the same after a penalty

A *part* is one seat on one side of the mirror. Parts are numbered so that the opponent of part p
plays in part `parts - 1 - p`. All chances are signed (see `signed`), and scores count from the
chunk's corner.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.order import Order
from farkle_kernels.score_sets import BANK, COLUMNS, ROW, ScoreSets
from farkle_kernels.signed import (
    difference,
    frame_of,
    from_frame,
    odds_ratio,
    relative_change,
    scale_odds,
    worth,
)
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    add,
    copy_sign,
    gather,
    load,
    splat,
    store,
    subtract,
)
from farkle_kernels.turn import new_table, turn_pass

_SECANT_STEPS, MOST_STEPS = 20, 30


class Chunk(NamedTuple):
    old: Floats  # [part, b, d, f, e] the last sweep's chances
    new: Floats  # the same for this sweep; it starts as a copy
    slices: Floats  # [part, d, e, b + t] the opponent's start after banking; updated in place
    penalised: Floats  # [part, b, d, e] the opponent's start after a penalty, from the last sweep
    drift: Floats  # [part, d, e] how the odds changed in the slice's newest cell; updated too
    least: Integers  # [part, b] the least row that may be banked
    top: Integers  # [part, b] the last row of the turn
    predicted: Integers  # [part] below this b, the drift corrects what comes from the last sweep
    has_penalty: bool
    never_hurt: bool  # whether more points never hurt at convergence, so all sweeps may prune
    tol: float  # how closely mirrored pairs are settled, where there is no penalty


class Scratch(NamedTuple):
    table: Floats
    origins: Integers  # [lane] where each turn's slice begins
    frames: Floats  # [lane]
    farkles: Floats  # [lane] the worth of a farkle
    rolled: Integers
    passed: Floats  # [turn] the chance that the latest pass gave
    secant: Floats  # [part, b, d, 4] see the columns below


_INPUT, _OUTPUT, _SLOPE, _GAP = range(4)


def new_scratch(top: int, turns: int = 0, pairs: tuple[int, ...] = (0, 0, 0)) -> Scratch:
    return Scratch(
        new_table(top),
        np.empty(LANES, np.int64),
        np.empty(LANES),
        np.empty(LANES),
        np.empty(COLUMNS, np.int64),
        np.empty(turns),
        np.empty((*pairs, 4)),
    )


def sweep_chunk(sets: ScoreSets, chunk: Chunk, order: Order) -> float:
    """Fill `chunk.new`, and return the largest relative change."""
    scratch = new_scratch(int(chunk.top.max()), len(order.turns), chunk.new.shape[:3])
    return _sweep(sets, chunk, order, scratch)


@kernel
def _sweep(sets: ScoreSets, chunk: Chunk, order: Order, scratch: Scratch) -> float:
    residual = 0.0
    for stage in range(len(order.stages) - 1):
        first, end = order.batches[order.stages[stage]], order.batches[order.stages[stage + 1]]
        if not chunk.has_penalty:
            start_pairs(chunk, order, scratch, first, end)
        unsettled = 0.0
        for step in range(MOST_STEPS):
            for batch in range(order.stages[stage], order.stages[stage + 1]):
                _pass_batch(
                    sets, chunk, order, scratch, order.batches[batch], order.batches[batch + 1]
                )
            if chunk.has_penalty:
                break
            unsettled = step_pairs(chunk, order, scratch, first, end, step)
            if unsettled <= chunk.tol:
                break
        residual = max(residual, unsettled, accept(chunk, order, scratch, first, end))
    return residual


@helper
def turn_at(order: Order, index: int) -> tuple[int, int, int, int, int]:
    turn = order.turns
    return turn[index, 0], turn[index, 1], turn[index, 2], turn[index, 3], turn[index, 4]


@helper
def _pass_batch(
    sets: ScoreSets, chunk: Chunk, order: Order, scratch: Scratch, first: int, end: int
) -> None:
    """Pass the turns from `first` to `end`, each in the frame that suits its start."""
    table, top = scratch.table, load_batch(chunk, order, scratch, first, end)
    for lane in range(LANES):
        part, b, _, _, _ = turn_at(order, min(first + lane, end - 1))
        for row in range(chunk.least[part, b]):
            table[row * ROW + BANK * LANES + lane] = -np.inf
    farkle = load(scratch.farkles, 0)
    turn_pass(sets, table, top, farkle, scratch.rolled, len(sets.reachable), chunk.never_hurt)
    read_batch(sets, scratch, first, end)


@helper
def load_batch(chunk: Chunk, order: Order, scratch: Scratch, first: int, end: int) -> int:
    """Set each lane's frame and its worths, and return the batch's last row."""
    _, size, streak, length = chunk.slices.shape
    top = 0
    for lane in range(LANES):
        part, b, d, f, e = turn_at(order, min(first + lane, end - 1))
        top = max(top, chunk.top[part, b])
        scratch.origins[lane] = ((part * size + d) * streak + e) * length + b
        scratch.frames[lane] = frame_of(chunk.new[part, b, d, f, e])
        scratch.farkles[lane] = worth(after_farkle(chunk, part, b, d, f, e), scratch.frames[lane])
    fill_banks(chunk.slices, scratch, top)
    return top


@helper
def fill_banks(slices: Floats, scratch: Scratch, top: int) -> None:
    half, shift = splat(0.5), subtract(splat(0.5), load(scratch.frames, 0))
    for row in range(top + 1):
        opponent = gather(slices, scratch.origins, row)
        bank = subtract(add(copy_sign(half, opponent), shift), opponent)  # `worth`, in lanes
        store(scratch.table, row * ROW + BANK * LANES, bank)


@helper
def read_batch(sets: ScoreSets, scratch: Scratch, first: int, end: int) -> None:
    for lane in range(end - first):
        start = scratch.table[sets.dice * LANES + lane]
        scratch.passed[first + lane] = from_frame(start, scratch.frames[lane])


@helper
def after_farkle(chunk: Chunk, part: int, b: int, d: int, f: int, e: int) -> float:
    rival = len(chunk.new) - 1 - part
    if not chunk.has_penalty:
        return float(chunk.new[rival, d, b, 0, 0])
    if f + 1 < chunk.new.shape[3]:
        return float(chunk.new[rival, d, b, e, f + 1])
    # This is the one input that the sweep has not reached yet. Errors vary slowly with the score,
    # so it will change much as its neighbour just did. At convergence the drift is 1.
    if b < chunk.predicted[part]:
        return scale_odds(chunk.penalised[part, b, d, e], chunk.drift[part, d, e])
    return float(chunk.penalised[part, b, d, e])


@helper
def accept(chunk: Chunk, order: Order, scratch: Scratch, first: int, end: int) -> float:
    """Show a stage's results to the later stages, and return their largest relative change."""
    residual = 0.0
    for index in range(first, end):
        part, b, d, f, e = turn_at(order, index)
        old, new = chunk.old[part, b, d, f, e], scratch.passed[index]
        chunk.new[part, b, d, f, e] = new
        residual = max(residual, relative_change(new, old))
        if e == 0:
            rival = len(chunk.new) - 1 - part
            chunk.slices[rival, b, f, d] = new
            chunk.drift[rival, b, f] = odds_ratio(new, old)
    return residual


@helper
def start_pairs(chunk: Chunk, order: Order, scratch: Scratch, first: int, end: int) -> None:
    for index in range(first, end):
        part, b, d, _, _ = turn_at(order, index)
        scratch.secant[part, b, d, _SLOPE] = 0.0
        if b < chunk.predicted[part]:
            drift = chunk.drift[len(chunk.new) - 1 - part, b, 0]
            chunk.new[part, b, d, 0, 0] = scale_odds(chunk.old[part, b, d, 0, 0], drift)


@helper
def step_pairs(
    chunk: Chunk, order: Order, scratch: Scratch, first: int, end: int, step: int
) -> float:
    """Move each mirrored pair to where its two secants meet; return the largest relative move.

    With no penalty a turn depends on its mirror alone within a stage, and falls with the mirror's
    chance at a slope that is its own chance of a farkle. Should the secants circle, the last
    steps are plain iteration, which cannot.
    """
    secant, rivals, unsettled = scratch.secant, len(chunk.new) - 1, 0.0
    for index in range(first, end):
        part, b, d, _, _ = turn_at(order, index)
        mirror, passed = chunk.new[rivals - part, d, b, 0, 0], scratch.passed[index]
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
        passed = scratch.passed[index]
        moved = from_frame(passed - slope * mirror_move, frame_of(passed))
        unsettled = max(unsettled, relative_change(moved, chunk.new[part, b, d, 0, 0]))
        chunk.new[part, b, d, 0, 0] = scratch.passed[index] = moved
    return unsettled
