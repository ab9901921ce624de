"""Every state of one turn of a game of three or more players, with each player's chance."""

import numpy as np

from farkle_kernels.rings.choosing import Turns
from farkle_kernels.rings.tables import turn_chances
from farkle_kernels.signed import from_chances
from farkle_kernels.simd import Floats
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.solution.turn_table import TurnTable
from farkle_solver.solver.limits import MOST_CHASED_ROWS
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.rings.last_round import last_round
from farkle_solver.solver.rings.reader import RingReader


def ring_table(reader: RingReader, state: State, top: int) -> TurnTable:
    """The turn that a state is in, for rows 0 to `top`."""
    rules, cells = reader.rules, _after_banks(reader, state, top)
    # The turn is played in both frames, and each state is taken from the one that suits it.
    limits = (np.full(2, row) for row in (0, flow.least_row(rules, state.score), top))
    farkle = np.array([cells[0, -1], -cells[0, :-1].sum()])
    turns = Turns(cells, *limits, np.array([False, True]), farkle)  # type: ignore[call-arg,arg-type]
    own, others = turn_chances(packed_sets(rules), turns, cells[0], top + 1, rules.dice)
    chances = np.where(own[..., -1:] > 0.5, others, own).clip(max=1.0)
    by_player = np.roll(chances, 1, axis=-1)
    bank = _signed(cells)
    return TurnTable.of(rules, state, _signed(chances), bank, float(bank[0]), by_player)


def _signed(cells: Floats) -> Floats:
    return from_chances(cells[..., -1], cells[..., :-1].sum(axis=-1))


def _after_banks(reader: RingReader, state: State, top: int) -> Floats:
    """[row, player], counting from the next player. Row 0 is the farkle."""
    rules = reader.rules
    score, *others = (points // rules.step for points in (state.score, *state.others))
    spans = [range(other, other + 1) for other in others]
    chasers = flow.still_to_play(rules, state.seat, state.others)
    _check_reach(rules, state, flow.chasers(rules, state.seat) if chasers is None else chasers)
    if chasers is None:
        return reader.after_banks(state.seat, spans, range(score, score + top + 1)).reshape(top + 1, -1)
    lead = max(others[chasers:])
    tops = np.maximum(score + np.arange(top + 1), lead)
    ending = last_round(rules, spans[:chasers], range(lead, tops[-1] + 1))
    ending = ending.reshape(-1, chasers + 1)[tops - lead]
    cells = np.zeros((top + 1, len(others) + 1))
    cells[:, :chasers] = ending[:, :-1]
    cells[np.arange(top + 1), np.where(tops > lead, -1, others.index(lead))] = ending[:, -1]
    return cells


def _check_reach(rules: Rules, state: State, chasers: int) -> None:
    """With several chasers to come, the work grows with the square of the top score."""
    most = rules.goal + MOST_CHASED_ROWS * rules.step
    if chasers > 1 and max(state.score + state.turn, *state.others) > most:
        raise InputError(
            f"With {chasers} last turns to come, a score and its turn total may add up to at most "
            f"{most:,}. Give a lower turn total or lower scores."
        )
