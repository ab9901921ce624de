"""Under piggybacking: what each bank of some turns leaves the opponent, as the kernels take it.

Scores are indices, and chances are signed.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from farkle_kernels.offers.turn import ROLLS, Banks, Turns, turn_worths
from farkle_kernels.signed import from_chances
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import endings
from farkle_solver.solver.packing import packed_sets


class Scores(NamedTuple):
    """Some turns, by their indices along a store's axes."""

    seat: Integers
    score: Integers
    opponent: Integers
    farkles: Integers
    opponent_farkles: Integers

    def where(self, chosen: np.ndarray) -> "Scores":
        return Scores(*(field[chosen] for field in self))


class Lines(NamedTuple):
    """The opponent's chance after a bank is `chances[origin + row * stride + hand]`."""

    chances: Floats
    stride: int
    origins: Integers  # [turn]


# For some turns, the opponent's chances after banks of the goal or more, in so many rows.
Chase = Callable[[Scores, int], Lines]


def new_banks(
    rules: Rules, turns: Scores, short: Lines, chase: Chase, rolled: Integers | int, extra: int
) -> Banks:
    """A table can roll in the row `rolled`, and runs `extra` rows past that and the goal."""
    top = np.maximum(endings.goal_rows(rules, turns.score), rolled + 1) + extra
    past = chase(turns, int(top.max()) + 1)
    goal, least = Grid.of(rules).scores - turns.score, endings.least_rows(rules, turns.score)
    return Banks(*short, past.chances, past.origins, goal, least, top)


def last_banks(rules: Rules, gaps: Integers, least: Integers, top: Integers) -> Banks:
    """Those of last turns, which leave no offer. Each starts `gaps` steps behind."""
    hands, widest = rules.dice, int(gaps.max())
    past = endings.after_last_turn(rules, np.arange(-widest, top.max() + 1)).repeat(hands)
    return Banks(past, 0, 0 * gaps, past, (widest - gaps) * hands, 0 * gaps, least, top)


def joined(lines: list[Floats], of_turn: Integers) -> Lines:
    """From some [row, hand] arrays of one shape."""
    return Lines(np.concatenate(lines).ravel(), lines[0].shape[1], of_turn * lines[0].size)


def best_chase(rules: Rules, turns: Scores, rows: int) -> Lines:
    """The `Chase` of an opponent who plays best."""
    grid, rows = Grid.of(rules), -(-rows // 256) * 256
    is_on_board = grid.floor + grid.step * turns.opponent > 0
    keys = np.column_stack([np.ones_like(turns.seat), turns.score - turns.opponent, is_on_board])
    keys *= flow.is_chased(rules, turns.seat)[:, None]
    distinct, of_turn = np.unique(keys, axis=0, return_inverse=True)
    lines = [
        _chaser(rules, lead, on_board * grid.step, rows) if chased else np.zeros((rows, grid.dice))
        for chased, lead, on_board in distinct.tolist()
    ]
    return joined(lines, of_turn.ravel())


def both_ends(rules: Rules, banks: Banks, farkled: Floats, rows: int, *tables: int) -> Floats:
    """`turn_worths` as signed chances, each from the better of two frames."""
    count = len(farkled)
    twice: dict[str, Any] = {name: np.tile(getattr(banks, name), 2) for name in _BY_TURN}
    turns = Turns(banks._replace(**twice), np.tile(farkled, 2), np.repeat([0.0, 1.0], count))
    worths = turn_worths(packed_sets(rules), turns, rows, *tables)
    return from_chances(worths[:, :count], -worths[:, count:])


def better(a: Floats, b: Floats) -> Floats:
    return np.where(np.where(np.signbit(a) == np.signbit(b), a > b, np.signbit(a)), a, b)


_BY_TURN = ("origins", "past_origins", "goal", "least", "top")


@lru_cache(maxsize=1024)
def _chaser(rules: Rules, lead: int, score: int, rows: int) -> Floats:
    """[row, hand] by the bank of a leader who was so many steps ahead before it.

    Of the chaser's `score`, in points, it matters only whether it is above 0.
    """
    total, least = np.arange(rows), flow.least_row(rules, score)
    # Where the least total that may be banked already passes the leader, it is the whole task.
    needed, level_wins = np.maximum(lead + total, least), (least > lead + total).astype(int)
    rolls = _last_rolls(rules, max(1024, 1 << int(needed.max()).bit_length()))
    fresh = rolls[level_wins, needed + 1, -1:]
    take = rolls[level_wins, np.maximum(needed - total + 1, 0)]
    return better(take if flow.may_take(rules, score) else np.zeros_like(take), fresh)


@lru_cache(maxsize=8)
def _last_rolls(rules: Rules, size: int) -> Floats:
    """[whether just enough wins, steps still needed + 1, hand] the chance in a last turn's roll."""
    extra = endings.rows_past_goal(rules) if flow.must_roll(rules, rules.dice) else 0
    gaps, top = np.array([size, size - 1]), np.full(2, size + extra + 2)
    banks = last_banks(rules, gaps, np.full(2, size), top)
    return both_ends(rules, banks, np.full(2, -0.0), size + 2, ROLLS)[0, :, ::-1]
