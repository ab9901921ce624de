"""The solved game's tables for any list of turns, a batch at a time."""

from typing import NamedTuple

from farkle_kernels.batch import Scratch, fill_banks, forbid_banks
from farkle_kernels.compiling import helper
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import frame_of, worth
from farkle_kernels.simd import LANES, Floats, Integers, load
from farkle_kernels.turn import turn_pass


class BestTurns(NamedTuple):
    """Chances are signed, and are those of the solved game."""

    slices: Floats  # flat: the opponent's chance after banking each row, from a turn's origin
    origins: Integers  # [turn]
    least: Integers  # [turn] the least row that may be banked
    top: Integers  # [turn] the last row of the turn
    farkled: Floats  # [turn] the opponent's chance after a farkle
    own: Floats  # [turn] the player's own chance, or a guess: it picks the frame


@helper
def best_pass(sets: ScoreSets, best: BestTurns, scratch: Scratch, first: int, end: int) -> int:
    """Fill the scratch table with the turns from `first` to `end`, and return its last row."""
    table, top = scratch.table, 0
    for lane in range(LANES):
        turn = min(first + lane, end - 1)
        top = max(top, best.top[turn])
        scratch.origins[lane], scratch.tops[lane] = best.origins[turn], best.top[turn]
        scratch.frames[lane] = frame_of(best.own[turn])
        scratch.farkles[lane] = worth(best.farkled[turn], scratch.frames[lane])
    fill_banks(sets, best.slices, scratch, table, top)
    for lane in range(LANES):
        forbid_banks(sets, table, lane, best.least[min(first + lane, end - 1)])
    farkle = load(scratch.farkles, 0)
    turn_pass(sets, table, top, farkle, scratch.rolled, len(sets.reachable), False)
    return top
