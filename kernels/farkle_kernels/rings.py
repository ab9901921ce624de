"""The turn starts that one task of a larger table settles, and the room that it takes.

A *cell* holds everyone's chances as the next player sees them, so the player with the dice comes
last. A likely winner judges by the sum of the others' chances. Nothing is subtracted from 1, so
tiny chances keep their digits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper
from farkle_kernels.records import record
from farkle_kernels.simd import (
    Floats,
    Integers,
)
from farkle_kernels.turns.batch import (
    Batch,
    Turns,
)
from farkle_kernels.turns.plays import Play

# An outcome has each player's chance through the banks, and then these.
RISK = -3  # the chance of a farkle
MARK, MADE_FOR = -2, -1  # its mark, and the signed cell after a farkle that it was made for


@record
class Rings(NamedTuple):
    """Rings in stages, none of which reads a later one's cells for anything but a penalty.

    Turn j of ring r is number `r * size + j`. Under a penalty each turn stands alone, as a ring of
    size 1 whose farkle leads out of it.
    """

    cells: Floats  # [cell, player] in Fortran order. Those of the turns' starts are filled in
    turns: Turns  # their lines have each cell as one signed chance
    starts: Integers  # [turn] its own cell
    farkled: Integers  # [turn] the cell that its farkle leads to
    seats: Integers  # [turn] whose dice and play it has
    size: int
    stages: Integers  # [stage + 1] where each starts among the rings
    is_rough: bool  # whether replies prune on trust that more points never hurt


@record
class Given(NamedTuple):
    """How the seats play, unless all play their best."""

    plays: tuple[Play, ...]
    turns: Integers  # [turn] which of its seat's


@record
class Settled(NamedTuple):
    """By turn. The last two are 0 but in a ring with no stable play."""

    marks: Floats  # the mean of the `weights` of its play's ends, by which that play is known
    regrets: Floats  # what the player could gain
    biases: Floats  # how much more a farkle was worth when the play was made


@record
class Room(NamedTuple):
    rings: Rings
    replies: Floats  # [turn, outcome]
    holds: Floats  # [turn, 2] the least and most worth of a farkle for which a reply is the best
    plays: Floats  # [turn, outcome] of the plays that the cells now hold
    best: Floats  # the same for those with the least regret so far
    least_regret: Floats  # [ring] that regret
    is_open: NDArray[np.bool_]  # [ring]
    waiting: Integers  # the turns whose replies are in doubt
    outcomes: Floats  # flat [player and then the mark, lane]
    batch: Batch
    reached: Floats


@helper
def signed_cell(cells: Floats, cell: int) -> float:
    wins, loses = cell_worth(cells, cell, 0.0), -cell_worth(cells, cell, 1.0)
    return abs(loses) if loses <= wins else -abs(wins)


@helper
def cell_worth(cells: Floats, cell: int, frame: float) -> float:
    """What a cell is worth to the player with the dice."""
    own, total = cells.shape[1] - 1, 0.0
    if not frame:
        return float(cells[np.uint64(cell), own])
    for player in range(own):
        total -= cells[np.uint64(cell), player]
    return total


@helper
def farkle_worth(rings: Rings, turn: int) -> float:
    return cell_worth(rings.cells, rings.farkled[turn], rings.turns.frames[turn])
