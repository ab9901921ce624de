"""Turns played out with dice, each with the best play of its start."""

import numpy as np

from farkle_kernels.compiling import kernel
from farkle_kernels.policies.rolls import Rolls
from farkle_kernels.policies.throwing import play_lane
from farkle_kernels.rings.choosing import Batch, Turns, choose
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.simd import LANES, Integers


@kernel
def play_turns(
    sets: ScoreSets,
    rolls: Rolls,
    turns: Turns,
    batch: Batch,
    first_game: Integers,
    generator: np.random.Generator,
    banked: Integers,
) -> None:
    """Set banked[game] to the steps banked. The games from first_game[turn] on share that turn."""
    count = len(turns.top)
    for first in range(0, count, LANES):
        for lane in range(LANES):
            batch.turns[lane] = min(first + lane, count - 1)
        last = choose(sets, turns, batch, 0)
        for lane in range(min(LANES, count - first)):
            for game in range(first_game[first + lane], first_game[first + lane + 1]):
                banked[game] = play_lane(sets, rolls, batch.values, last, lane, generator)
