"""One turn under piggybacking, where the worth of a bank depends on the hand that it leaves."""

from dataclasses import dataclass

import numpy as np

from farkle_kernels.offers.turn import BANKS, ROLLS, VALUES
from farkle_kernels.signed import from_chances, worths
from farkle_kernels.simd import Floats
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.state import State
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.ties import tied
from farkle_solver.solution.turn_table import TurnTable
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
    banks = np.isfinite(bank) & tied(signed, np.nan_to_num(bank))
    banks[top] |= TurnModel.of(rules).may_bank & (top >= flow.least_row(rules, state.score))
    farkle = from_chances(worths(turns.farkled, 0.0), -worths(turns.farkled, 1.0))
    return OfferTable(signed, banks, bank, float(farkle[0]), rolls[:top])
