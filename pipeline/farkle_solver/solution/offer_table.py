"""One turn under piggybacking, where the worth of a bank depends on the hand that it leaves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.offers.turn import BANKS, ROLLS, VALUES
from farkle_kernels.signed import from_chances, worths
from farkle_kernels.simd import Floats
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.state import State
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.ties import tied
from farkle_solver.solution.turn_table import TurnTable
from farkle_solver.solver import endings
from farkle_solver.solver.offer_banks import Scores, both_ends
from farkle_solver.solver.offer_reader import OfferReader


@dataclass(frozen=True)
class OfferTable(TurnTable):
    rolls: Floats  # [row, hand] the signed chance on rolling, which is that of taking an offer


def offer_table(offers: OfferReader, state: State, top: int) -> OfferTable:
    """The turn that a state is in, for rows 0 to `top`. The last of them has no `rolls`."""
    rules, grid = offers.rules, Grid.of(offers.rules)
    fields = state.seat, grid.index(state.score), grid.index(state.opponent)
    turn = Scores(*np.array([*fields, state.farkles, state.opponent_farkles])[:, None])
    turns = (offers.last_turns if state.is_last_turn(rules) else offers.turns)(turn, top - 1, 0)
    found = both_ends(rules, turns.banks, turns.farkled, top + 1, BANKS, ROLLS, VALUES)
    bank, rolls, signed = found[:, 0]
    banks = _is_as_good(bank, signed)
    banks[top] |= TurnModel.of(rules).may_bank & (top >= flow.least_row(rules, state.score))
    farkle = from_chances(worths(turns.farkled, 0.0), -worths(turns.farkled, 1.0))
    return OfferTable(signed, banks, bank, float(farkle[0]), rolls[:top])


def block_offer_banks(
    offers: OfferReader, scores: range, opponents: range, rows: int
) -> NDArray[np.bool_]:
    """As `strategy.block_banks`."""
    rules, grid = offers.rules, Grid.of(offers.rules)
    axes = range(grid.seats), scores, opponents, range(grid.farkles), range(grid.farkles)
    block = Scores(*(axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")))
    turns = offers.turns(block, rows, endings.rows_past_goal(rules))
    banks = _is_as_good(*both_ends(rules, turns.banks, turns.farkled, rows, BANKS, VALUES))
    return banks.reshape(*map(len, axes), rows, -1)


def _is_as_good(bank: Floats, best: Floats) -> NDArray[np.bool_]:
    """A bank that is not allowed is infinite."""
    return np.isfinite(bank) & tied(best, np.nan_to_num(bank))
