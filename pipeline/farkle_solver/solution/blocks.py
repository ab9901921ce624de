"""Blocks of whole turns under the solution's own play, so that they agree with its answers.

That is the best play, but for the rare turn starts that have a regret. Those are played one by one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from farkle_kernels.signed import to_lose, to_win
from farkle_kernels.simd import Floats
from farkle_solver.game import flow
from farkle_solver.game.starts import Starts
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.solved.tables import (
    Flags,
    block_bank_at,
    block_banks,
    block_values,
    turn_table,
)
from farkle_solver.solver.turns.endings import last_rows


def own_values(
    solved: Solved, seat: int, spans: Sequence[range], rows: int, frames: Sequence[float] = (0.0,)
) -> Floats:
    """As `block_values`."""
    values = block_values(solved, seat, spans, rows, frames)
    for place, start in _with_regret(solved, seat, spans):
        signed, _ = _kept(solved, start, rows)
        for own, frame in zip(values, frames, strict=True):
            own[place] = -to_lose(signed) if frame else to_win(signed)
    return values


def own_banks(solved: Solved, seat: int, spans: Sequence[range], rows: int) -> Flags:
    """As `block_banks`."""
    banks = block_banks(solved, seat, spans, rows)
    for place, start in _with_regret(solved, seat, spans):
        _, banks[place] = _kept(solved, start, rows)
    return banks


def own_bank_at(solved: Solved, seat: int, spans: Sequence[range]) -> Floats:
    """As `block_bank_at`."""
    rules, totals = solved.rules, block_bank_at(solved, seat, spans)
    for place, start in _with_regret(solved, seat, spans):
        _, banks = _kept(solved, start, int(flow.goal_row(rules, start.score, start.opponent)) + 1)
        totals[place] = first_banks(banks, rules.step)
    return totals


def first_banks(banks: Flags, step: int) -> Floats:
    """[hand] the lowest total at which one turn banks, in points, or NaN."""
    return np.where(banks.any(axis=0), banks.argmax(axis=0) * step, np.nan)


def _with_regret(
    solved: Solved, seat: int, spans: Sequence[range]
) -> Iterator[tuple[tuple[int, ...], Starts]]:
    """Each such start, after its place in the block."""
    if solved.has_regrets:
        starts = Starts.block(solved.grid, seat, spans)
        shape = *map(len, spans), *[solved.grid.farkles] * len(spans)
        for turn in np.flatnonzero(solved.regrets(starts)):
            yield tuple(map(int, np.unravel_index(turn, shape))), starts.where(turn)


def _kept(solved: Solved, start: Starts, rows: int) -> tuple[Floats, Flags]:
    """[row, hand] the signed chances, and whether to bank."""
    top = int(last_rows(solved.rules, start, rows))
    table, own = turn_table(solved, start, top), np.minimum(np.arange(rows), top)
    return table.signed[own], table.banks[own]
