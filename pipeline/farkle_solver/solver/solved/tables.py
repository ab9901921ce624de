"""Every state of a solved game's turns, one pass away from the chances at their starts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.signed import to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Turns
from farkle_kernels.turns.tables import (
    BANKS,
    OFFERS,
    VALUES,
    best_tables,
    in_both_frames,
    in_frames,
    signed_tables,
)
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solver.solved.game import Ends, Solved
from farkle_solver.solver.solved.kept_plays import as_seen, bias_of, played
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.last_round import handed_on
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ties import tied

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class TurnTable:
    """One turn, in signed chances. Rows are totals in steps, and any past the last are as that.

    It is of the solution's own play, which where no play is stable is not the best reply.
    """

    signed: Floats  # [row, hand]
    banks: Flags  # [row, hand] whether that play is to bank, which wins ties
    bank: Floats  # [row, hand] after banking, where that is allowed
    offers: Floats  # [row, hand] on taking that offer, if the rules have any. The last row has none
    offer_guide: Floats  # the same, as the play takes them to be
    farkles: tuple[float, ...]  # after each cause
    guide: Floats  # [row, hand] the chances that the play makes the most of
    best: Floats  # [row, hand] those of the best reply
    # [row, hand, player] the other players' plain chances, in order: in VALUES, or in OFFERS
    others: Callable[[int], Floats]


def turn_table(solved: Solved, start: Starts, top: int) -> TurnTable:
    """For one start, and rows 0 to `top`."""
    rules, seat, start = solved.rules, start.seat, start.listed()
    sets, ends = packed_sets(rules, seat, True), solved.ends(start, np.array([top]))
    wanted = (VALUES, BANKS, OFFERS)[: 2 + bool(sets.banks)]
    seen = as_seen(solved, ends, 0.0)
    best, bank, *taken = guides = _signed(rules, start, ends, seen, top + 1, *wanted)[:, 0]
    signed, offers = best, taken[0] if taken else best[:0]
    guide, offer_guide = signed, offers
    chances = cache(lambda table: played(sets, ends, seen, top + 1, table))
    if solved.has_regrets and solved.regrets(start)[0] > 0:
        seen = as_seen(solved, ends, bias_of(solved, start))
        guides = _signed(rules, start, ends, seen, top + 1, *wanted)[:, 0]
        guide, offer_guide = guides[0], guides[-1]
        signed, offers = -handed_on(chances(VALUES)), -handed_on(chances(OFFERS))
    banks = _banks(rules, start, guides[:1], guides[1:2])[0]
    first, count = int(ends.turns.causes[0]), rules.tables.causes - 1
    lost = ends.cells[first : first + count] if first >= 0 else ends.farkled[[0] * count]
    farkles = tuple((-handed_on(np.vstack([ends.farkled, lost]))).tolist())

    def others(table: int) -> Floats:
        if rules.players > 2:
            return chances(table)[..., :-1]
        return to_lose(offers if table == OFFERS else signed)[..., None]

    return TurnTable(signed, banks, bank, offers, offer_guide, farkles, guide, best, others)


def block_values(
    solved: Solved, seat: int, spans: Sequence[range], rows: int, frames: Sequence[float] = (0.0,)
) -> Floats:
    """[frame, each score..., each count of farkles..., row, hand] for the first rows of a block.

    In frame 0 these are chances of winning, with small ones precise. In frame 1 they are `win - 1`,
    with small chances of losing precise.
    """
    starts, shape = _block(solved, seat, spans)
    ends = solved.ends(starts, last_rows(solved.rules, starts, rows))
    sets = packed_sets(solved.rules, seat, True)
    values = np.empty((len(frames), len(starts.seat), rows, sets.full))
    for own, frame in zip(values, frames, strict=True):
        turns = in_frames(ends.turns, handed_on(ends.farkled), np.full(len(own), frame))
        # Rounding can carry a sum of chances just past certainty.
        np.clip(best_tables(sets, turns, rows, VALUES)[0], -frame, 1 - frame, out=own)
        for turn, signed, _ in _kept(solved, starts, rows):
            own[turn] = -to_lose(signed) if frame else to_win(signed)
    return values.reshape(len(frames), *shape, rows, -1)


def block_wins(solved: Solved, seat: int, spans: Sequence[range]) -> Floats:
    """`block_values` in frame 0, with the rows of a store's `win`."""
    return np.asarray(block_values(solved, seat, spans, solved.grid.turns)[0])


def block_banks(solved: Solved, seat: int, spans: Sequence[range], rows: int) -> Flags:
    """`TurnTable.banks`, in the shape of one frame of `block_values`."""
    starts, shape = _block(solved, seat, spans)
    ends = solved.ends(starts, last_rows(solved.rules, starts, rows))
    twice = in_both_frames(ends.turns, handed_on(ends.farkled))
    best, bank = _signed(solved.rules, starts, ends, twice, rows, VALUES, BANKS)
    banks = _banks(solved.rules, starts, best, bank)
    for turn, _, kept in _kept(solved, starts, rows):
        banks[turn] = kept
    return banks.reshape(*shape, rows, -1)


def block_bank_at(solved: Solved, seat: int, spans: Sequence[range]) -> Floats:
    """[each score..., each count of farkles..., hand] the lowest total to bank, in points.

    It is NaN where the best play banks no total up to the first that reaches the goal.
    """
    starts, shape = _block(solved, seat, spans)
    last: Integers = flow.goal_row(solved.rules, starts.score, starts.opponent).reshape(
        *shape, 1, 1
    )
    banks = block_banks(solved, seat, spans, int(last.max()) + 1)
    banks &= np.arange(banks.shape[-2])[:, None] <= last
    return first_banks(banks, solved.rules.step)


def first_banks(banks: Flags, step: int) -> Floats:
    """[..., hand] the lowest total to bank, in points, or NaN. `banks` are [..., row, hand]."""
    return np.where(banks.any(axis=-2), banks.argmax(axis=-2) * step, np.nan)


def _kept(solved: Solved, starts: Starts, rows: int) -> Iterator[tuple[int, Floats, Flags]]:
    """Each rare turn that keeps to a play with a regret, with its `signed` and `banks`."""
    for turn in np.flatnonzero(solved.regrets(starts)).tolist():
        top = int(last_rows(solved.rules, start := starts.where(turn), rows))
        table, own = turn_table(solved, start, top), np.minimum(np.arange(rows), top)
        yield turn, table.signed[own], table.banks[own]


def _block(solved: Solved, seat: int, spans: Sequence[range]) -> tuple[Starts, tuple[int, ...]]:
    shape = *map(len, spans), *[solved.grid.farkles] * len(spans)
    return Starts.block(solved.grid, seat, spans), shape


def _signed(
    rules: Rules, starts: Starts, ends: Ends, twice: Turns, rows: int, *tables: int
) -> Floats:
    """`signed_tables`, whose second is BANKS. A last turn may also bank what does not count."""
    found = signed_tables(packed_sets(rules, int(starts.seat[0]), True), twice, rows, *tables)
    for turn in np.flatnonzero(ends.turns.goal == 0):
        found[1, turn, np.isinf(found[1, turn])] = -handed_on(ends.farkled)[turn]
    return found


def _banks(rules: Rules, starts: Starts, signed: Floats, bank: Floats) -> Flags:
    """[turn, row, hand] whether banking is allowed, and is as good as the best play.

    A hand that may not roll always banks, even where that is a farkle.
    """
    rows, model = np.arange(signed.shape[1])[:, None], TurnModel.of(rules, int(starts.seat[0]))
    may_bank = flow.may_bank(rules, starts.score[:, None, None], rows * rules.step) & model.may_bank
    banks = may_bank & tied(signed, np.where(may_bank, bank, 0.0)) | ~model.may_roll
    if flow.is_exact(rules):  # landing wins, even with forced hot dice
        goal = flow.goal_row(rules, starts.score, starts.opponent)[:, None, None]
        banks = np.where(rows < goal, banks, rows == goal)
    return np.asarray(banks)
