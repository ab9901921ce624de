"""A batch of turns in the lanes of one table: loading their worths, and reading their chances."""

from typing import NamedTuple

import numpy as np

from farkle_kernels.chunk import Chunk, after_farkle, turn_at
from farkle_kernels.compiling import helper
from farkle_kernels.exact import stop_at_goal
from farkle_kernels.order import Order
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.signed import frame_of, from_frame, worth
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
from farkle_kernels.turn import Banked, new_table


class Scratch(NamedTuple):
    table: Floats
    origins: Integers  # [lane] where each turn's slice begins
    tops: Integers  # [lane] each turn's own last row
    frames: Floats  # [lane]
    farkles: Floats  # [lane] the worth of a farkle
    sizes: Floats  # [lane] the smaller of the turn's two chances, as last known
    rolled: Integers
    banked: Banked


def new_scratch(top: int, *seats: ScoreSets) -> Scratch:
    """With room for the turns of any of these seats."""
    sets = max(seats, key=lambda sets: sets.full)
    (origins, tops), rolled = np.empty((2, LANES), np.int64), np.empty(sets.full + 1, np.int64)
    frames, farkles, sizes = np.zeros((3, LANES))
    banked = Banked(new_table(sets, top), np.empty((top + 1) * sets.full, np.int64))
    return Scratch(new_table(sets, top), origins, tops, frames, farkles, sizes, rolled, banked)


@helper
def load_lanes(
    chunk: Chunk, order: Order, scratch: Scratch, first: int, end: int
) -> tuple[int, bool]:
    """Give each lane a turn, in the frame that suits its start. Spare lanes repeat the last.

    Returns the batch's last row, and whether every lane has kept its frame.
    """
    _, size, streak, length = chunk.slices.shape
    top, same_frames = 0, True
    for lane in range(LANES):
        part, b, d, f, e = turn_at(order, min(first + lane, end - 1))
        start = chunk.new[part, b, d, f, e]
        top, scratch.tops[lane] = max(top, chunk.top[part, b]), chunk.top[part, b]
        same_frames &= scratch.frames[lane] == frame_of(start)
        scratch.origins[lane] = ((part * size + d) * streak + e) * length + b
        scratch.frames[lane], scratch.sizes[lane] = frame_of(start), abs(start)
        scratch.farkles[lane] = worth(after_farkle(chunk, part, b, d, f, e), frame_of(start))
    return top, same_frames


@helper
def fill_banks(sets: ScoreSets, slices: Floats, scratch: Scratch, table: Floats, top: int) -> None:
    """Set the worth of banking in rows 0 to `top`, and that of winning at once."""
    half, shift = splat(0.5), subtract(splat(0.5), load(scratch.frames, 0))
    for row in range(top + 1):
        opponent = gather(slices, scratch.origins, row)
        bank = subtract(add(copy_sign(half, opponent), shift), opponent)  # `worth`, in lanes
        store(table, row * sets.row + BANK * LANES, bank)
    for lane in range(LANES if sets.can_win or sets.past_goal else 0):
        goal, won = scratch.tops[lane] - sets.past_goal, 1.0 - scratch.frames[lane]
        stop_at_goal(sets, table, lane, goal, top, won, scratch.farkles[lane])


@helper
def forbid_banks(sets: ScoreSets, table: Floats, lane: int, least: int) -> None:
    for row in range(least):
        table[row * sets.row + BANK * LANES + lane] = -np.inf


@helper
def read_lanes(
    sets: ScoreSets, scratch: Scratch, table: Floats, passed: Floats, first: int, end: int
) -> None:
    for lane in range(end - first):
        passed[first + lane] = from_frame(table[sets.full * LANES + lane], scratch.frames[lane])
