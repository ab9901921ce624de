"""Questions about states: one state's value, a turn's table, and advice on a roll."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.referee import Action
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps, reachable
from farkle_solver.game.state import State
from farkle_solver.game.typed_input import as_int
from farkle_solver.solution.ring_table import RingTable
from farkle_solver.solution.ties import best_first, lead, ranks
from farkle_solver.solution.turn_table import TurnTable, top_row
from farkle_solver.solver.limits import MOST_ROWS

# How far a table goes on, unless told, for a leader who may roll past the goal.
_ROWS_SHOWN_PAST_GOAL = 100


@dataclass(frozen=True, slots=True)
class Value:
    """`win` and `lose` are each precise, however close to 0."""

    win: float
    lose: float
    action: Action


@dataclass(frozen=True, slots=True)
class TableRow:
    turn: int
    dice: int
    win: float
    lose: float
    action: Action
    reachable: bool
    rank: int | None


@dataclass(frozen=True, slots=True)
class Play:
    """A keep with its better action. `cost` is the chance of winning lost against the best."""

    keep: list[int]
    points: int
    dice_left: int | None
    action: Action | None
    win: float
    lose: float
    cost: float


class Questions:
    """Answers from the tables of turns, made up to a given row. The last few are kept."""

    def __init__(self, rules: Rules, new_table: Callable[[State, int], TurnTable]) -> None:
        self._rules, self._step = rules, rules.step
        self._tables = lru_cache(maxsize=256)(new_table)

    def turn(self, state: State) -> TurnTable:
        """The table of the state's turn, right for every total up to the state's own."""
        streaks = state.farkles, state.opponent_farkles
        start = State(state.score, state.opponent, 0, 0, *streaks, state.seat, state.others)
        return self._tables(start, top_row(self._rules, state))

    def value(self, state: State) -> Value:
        signed, action = self._cell(self.turn(state), state.turn, state.dice)
        return Value(*_chances(signed), action)

    def chances(self, state: State) -> tuple[float, ...]:
        table, own = self.turn(state), self.value(state)
        if not isinstance(table, RingTable):
            return own.win, own.lose
        row = min(state.turn // self._step, len(table.chances) - 1)
        return own.win, *table.chances[row, state.dice - 1, 1:].tolist()

    def table(self, state: State, up_to: int | None = None) -> list[TableRow]:
        """The turn's states, by total and then by falling dice, ranked among those shown."""
        shown = last_row_shown(self._rules, state.score, state.others, state.seat)
        last = max(shown * self._step, state.turn) if up_to is None else up_to
        last = check_last_total(self._rules, last)
        table, reached = self.turn(replace(state, turn=last)), reachable(self._rules, last)
        hands = range(self._rules.dice, 0, -1)
        cells = {
            (turn, dice): self._cell(table, turn, dice)
            for turn in range(0, last + 1, self._step)
            for dice in hands
        }
        ranked = [place for place in cells if place in reached]
        rank = dict(
            zip(ranked, ranks(np.array([cells[p][0] for p in ranked])).tolist(), strict=True)
        )
        return [
            TableRow(*place, *_chances(signed), action, place in rank, rank.get(place))
            for place, (signed, action) in cells.items()
        ]

    def plays(self, state: State, roll: tuple[int, ...]) -> list[Play]:
        """Every keep of a roll, best first. `state.turn` is the total before the roll."""
        options = keeps(self._rules, roll)
        if not options:
            return [Play([], 0, None, None, *_chances(self.turn(state).farkle), 0.0)]
        table = self.turn(replace(state, turn=state.turn + options[0].points))
        cells = [self._cell(table, state.turn + keep.points, keep.dice_left) for keep in options]
        signed = np.array([signed for signed, _ in cells])
        rank = ranks(signed).tolist() if len(cells) > 1 else [1]
        order = best_first(rank, [action for _, action in cells])
        costs = lead(signed[order[0]], signed).tolist()
        return [
            Play(
                list(options[i].faces),
                options[i].points,
                options[i].dice_left,
                cells[i][1],
                *_chances(cells[i][0]),
                0.0 if rank[i] == rank[order[0]] else costs[i],
            )
            for i in order
        ]

    def _cell(self, table: TurnTable, turn: int, dice: int) -> tuple[float, Action]:
        place = min(turn // self._step, len(table.signed) - 1), dice - 1
        return float(table.signed[place]), "bank" if table.banks[place] else "roll"


def last_row_shown(rules: Rules, score: int, others: tuple[int, ...], seat: int) -> int:
    """Where a turn's table ends, unless told."""
    row = flow.goal_row(rules, score, max(others))
    if flow.still_to_play(rules, seat, others) == 0:
        return row
    if flow.is_chased(rules, seat):
        return row + _ROWS_SHOWN_PAST_GOAL
    return row if flow.goes_past_goal(rules, seat) else row - 1


def check_last_total(rules: Rules, total: object) -> int:
    most = MOST_ROWS * rules.step
    if type(whole := as_int(total)) is not int or not 0 <= whole <= most:
        raise InputError(f"A table ends at a whole turn total from 0 to {most:,}, not {total!r}.")
    return whole


def _chances(signed: float) -> tuple[float, float]:
    """The chances of winning and of losing."""
    return (1 + signed, -signed) if math.copysign(1, signed) < 0 else (signed, 1 - signed)
