"""`expect`: the strategy for most points in a turn, and the questions that it answers."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.dice import DiceSet, at_seat
from farkle_solver.game.keys import MOST_POINTS
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.game.state_checks import check_state
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.typed_input import as_int
from farkle_solver.game.variant_tables import Then
from farkle_solver.game.winning import for_points
from farkle_solver.notes import log
from farkle_solver.points import frames, risk
from farkle_solver.points.high_totals import high_totals
from farkle_solver.points.roll_limit import RollLimit
from farkle_solver.points.table import PointsTable, points_table, reach_table
from farkle_solver.solver.limits import most_rows
from farkle_solver.spelling import either, option

if TYPE_CHECKING:
    import pandas as pd

    from farkle_solver.solution.solving import RulesName

MOST_COSTS = 10_001
MOST_ROLLS = 1000
FITTED_UP_TO = 400

_MOST_COST_STEPS = 1_000_000  # past this, rounding in the cost would show in the points
_MOST_ROWS_SHOWN = 200  # unless more are asked for


@dataclass(frozen=True)
class Reach(Shown):
    """The safest way to bank at least `total` in one turn, and its `chance`."""

    total: int
    chance: float
    _rules: Rules = field(repr=False)
    _state: State = field(repr=False)
    _table: PointsTable = field(repr=False, compare=False)

    def table(self, *, up_to: int | None = None) -> "pd.DataFrame":
        """Each state's `chance` and `action`.

        Args:
            up_to: The last turn total, in points.

        Example:
            >>> list(fs.expect("basic").reach(500).table())
            ['turn', 'dice', 'chance', 'action', 'reachable']
        """
        rows = _rows(self._rules, up_to, self._table.steady)
        return frames.states(self._rules, self._table, rows, "chance")

    def advise(self, roll: str | Sequence[int | str]) -> "pd.DataFrame":
        """Each keep of a roll with its `chance`, the safest first.

        Args:
            roll: The faces, as text such as `"653332"` or as a list.

        Example:
            >>> fs.expect("basic").reach(350).advise("653332")["keep"][0]
            [3, 3, 3, 5]
        """
        return frames.advice(self._rules, self._table, self._state, roll, "chance", 0.0)


@dataclass(frozen=True)
class Expectation(Shown):
    """The strategy for most points, from `expect`.

    `expected` is the turn's final total, less `farkle_cost` for a farkle. `corrected_expected` is
    what the same play banks if that cost is only pretended. `long_run` is the best average a turn
    under the rules' own penalty. `bank_at` maps each dice count to the lowest total to bank, or
    None. `endless_gain` is what a full hand that cannot farkle adds at any high total, or None.

    With dice sets, `bank_at` is by hand, such as `"fair*2,odd"`, and the tables name their dice.
    A hand with an open set is keyed as in `"2 with 444"`, and a variant's as in `"2, memory 1"`.
    """

    expected: float
    farkle_probability: float
    long_run: float
    bank_at: dict[Any, int | None]
    corrected_expected: float
    farkle_cost: float
    endless_gain: float | None
    _game: Rules = field(repr=False)  # as it was given
    _rules: Rules = field(repr=False)
    _state: State = field(repr=False)
    _table: PointsTable = field(repr=False, compare=False)

    def table(self, *, up_to: int | None = None) -> "pd.DataFrame":
        """Each state's `expected` total, its `action`, and its `gain` from rolling, best or not.

        Args:
            up_to: The last turn total, in points. By default, just past the one where all but a
                full hand bank.

        Example:
            >>> table = fs.expect("basic").table(up_to=300)
            >>> table.query("turn == 300 and action == 'bank'")["dice"].tolist()
            [2, 1]
        """
        rules = self._rules
        last = max((at or 0 for at in list(self.bank_at.values())[:-1]), default=self._alone)
        rows = _rows(rules, up_to, max(last // rules.step, self._least) + 1)
        rolled = TurnModel.of(rules).roll_worths(np.arange(rows), self._table.at, -self.farkle_cost)
        gain = rolled - rules.step * np.arange(rows)[:, None]
        return frames.states(rules, self._table, rows, "expected", gain=gain)

    def advise(self, roll: str | Sequence[int | str]) -> "pd.DataFrame":
        """Each keep of a roll with its `expected` total in points, best first.

        Args:
            roll: The faces, as text such as `"653332"` or as a list.

        Example:
            >>> fs.expect("basic").advise("653332")["points"].tolist()
            [350, 50, 300]
        """
        farkle = 0.0 - self.farkle_cost
        return frames.advice(self._rules, self._table, self._state, roll, "expected", farkle)

    def sweep(self, costs: Iterable[float]) -> "pd.DataFrame":
        """The expected totals and the chance of a farkle at each of these farkle costs.

        Args:
            costs: In points.

        Example:
            >>> fs.expect("zilch").sweep([0, 500])["expected"].round(1).tolist()
            [623.0, 547.2]
        """
        name = either(command="--sweep", python="each of costs")
        checked = [_cost(self._rules, name, cost) for cost in islice(costs, MOST_COSTS + 1)]
        if not 1 <= len(checked) <= MOST_COSTS:
            given = either(command="--sweep or --sweep-step", python="costs")
            raise InputError(f"A sweep takes 1 to {MOST_COSTS:,} costs: change {given}.")
        return _outlooks(_outlook(self._rules, self._state, checked))

    def streaks(self) -> "pd.DataFrame":
        """The strategies behind `long_run`: one for each number of `farkles` in a row so far.

        Example:
            >>> fs.expect("zilch").streaks()["farkle_cost"].round(1).tolist()
            [11.2, 73.7, 500.0]
        """
        rules = self._rules
        found = risk.long_run(rules)
        costs = found.streaks.farkle_cost.tolist()
        bank_at = {
            cost: _bank_at(rules, points_table(rules, score=rules.step, farkle_cost=cost))
            for cost in set(costs)
        }
        shown = _outlooks(found.streaks)
        shown.insert(0, "farkles", range(len(costs)))
        shown["share"], shown["bank_at"] = found.shares, np.array([bank_at[cost] for cost in costs])
        return shown

    def reach(self, total: int) -> Reach:
        """The safest way to bank at least this total, whatever it costs in points.

        Args:
            total: In points. It is raised to the minimum or the entry.

        Example:
            >>> round(fs.expect("basic").reach(1000).chance, 4)
            0.2501
        """
        rules, state = self._rules, self._state
        total = _whole(either(command="--reach", python="total"), total, 1, MOST_POINTS)
        table = reach_table(rules, total, score=state.score)
        chance = float(table.at(state.turn // rules.step, state.hand_number(rules) - 1))
        return Reach(table.steady * rules.step, chance, rules, state, table)

    def limited(self, max_rolls: int, *, up_to: int | None = None) -> "pd.DataFrame":
        """Each state's `expected` total from rolling, with all scoring dice taken.

        Args:
            max_rolls: The most rolls that the turn may still have.
            up_to: The last turn total, in points.

        Example:
            >>> table = fs.expect("basic").limited(1, up_to=0)
            >>> table.query("dice == 1")["expected"].round(6).tolist()
            [25.0]
        """
        limit = self._limit(max_rolls)
        rows = _rows(limit.rules, FITTED_UP_TO if up_to is None else up_to, 0)
        return frames.grid(limit.rules, rows, expected=limit.exact(rows))

    def lines(self, max_rolls: int, *, up_to: int | None = None) -> "pd.DataFrame":
        """Straight lines through `limited` for each dice count, and their worst errors in points.

        Args:
            max_rolls, up_to: As for `limited`.

        Example:
            >>> lines = fs.expect("basic").lines(1)
            >>> lines.query("dice == 1")["slope"].round(4).tolist()
            [0.3333, 0.3333]
        """
        limit = self._limit(max_rolls)
        step = limit.rules.step
        rows = _rows(limit.rules, max(FITTED_UP_TO, step) if up_to is None else up_to, 0)
        if rows < 2:
            raise InputError(f"A line needs two totals: give {option('up_to', step)} or more.")
        return frames.with_hands(limit.rules, frames.dataframe(limit.lines(rows)))

    @property
    def _alone(self) -> int:
        """The total from which the full hand banks, for a game in which it is the only one."""
        return list(self.bank_at.values())[-1] or 0

    @property
    def _least(self) -> int:
        return flow.least_row(self._rules, self._state.score)

    def _limit(self, rolls: int) -> RollLimit:
        rolls = _whole(option("max_rolls"), rolls, 1, MOST_ROLLS)
        game = self._game.with_settings({"turn.must_take_all": True, "end.exact": False})
        rules = at_seat(for_points(game), self._state.seat)
        return RollLimit(rules, flow.least_row(rules, self._state.score), self.farkle_cost, rolls)


def expect(
    rules: "RulesName" = "facebook",
    *,
    farkle_cost: float = 0.0,
    score: int = 0,
    turn: int = 0,
    dice: int | None = None,
    hand: str | Sequence[str] | None = None,
    seat: int = 0,
    open_set: str | Sequence[int] | None = None,
    memory: Hashable = ...,
    then: Then | None = None,
) -> Expectation:
    """The strategy for most points in one turn. The goal and winning rolls play no part.

    It follows a variant's options, but ignores what the variant does to scores.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        farkle_cost: The points that a farkle costs, besides the turn's own.
        score: The banked points, which decide only whether the entry applies.
        turn, dice, hand, seat, open_set, memory, then: The state from which to play, as `Solution`
            explains. By default, the turn's start.

    Returns:
        The `expected` points, the lowest total to `bank_at` with each hand, and methods that give
        its tables.

    Example:
        >>> best = fs.expect("facebook")
        >>> round(best.expected, 1), best.bank_at[5]
        (548.7, 3050)
    """
    game = load_rules(rules)
    if game.tables.moves_scores:
        log.warning("These are one turn's points, whatever the variant then does to a score.")
    check_command("expect", rules := for_points(game))
    held: dict[str, Any] = {"open_set": open_set, "memory": memory, "then": then}
    state = check_state(rules, score=score, turn=turn, dice=dice, hand=hand, seat=seat, **held)
    rules = at_seat(rules, state.seat)
    full = high_totals(rules).lines[-1]
    cost = _cost(rules, option("farkle_cost"), farkle_cost)
    _whole(option("turn"), state.turn, 0, MOST_POINTS)
    long_run = risk.long_run(rules).average
    table = points_table(rules, score=state.score, farkle_cost=cost)
    found = _outlook(rules, state, [cost])
    return Expectation(
        expected=float(found.expected[0]),
        farkle_probability=float(found.farkle_probability[0]),
        long_run=long_run,
        bank_at=_bank_at(rules, table),
        corrected_expected=float(found.corrected_expected[0]),
        farkle_cost=cost,
        endless_gain=float(full.gain) if full.survival == 1 and full.gain else None,
        _game=game,
        _rules=rules,
        _state=state,
        _table=table,
    )


def _outlook(rules: Rules, state: State, costs: Sequence[float]) -> risk.Outlook:
    least = flow.least_row(rules, state.score)
    row, hand = state.turn // rules.step, state.hand_number(rules) - 1
    return risk.outlook(rules, least, np.array(costs), row, hand)


def _outlooks(found: risk.Outlook) -> "pd.DataFrame":
    return frames.dataframe(found._asdict() | {"corrected_expected": found.corrected_expected})


def _bank_at(rules: Rules, table: PointsTable) -> dict[Any, int | None]:
    return {
        DiceSet.of(rules).name(hand): int(banks.argmax()) * rules.step if banks.any() else None
        for hand, banks in enumerate(table.banks.T, start=1)
        if hand in frames.listed_hands(rules)
    }


def hands_that_occur(found: Expectation) -> set[int | str]:
    """For this package's own use: the names of those that a turn can have, and the state's own."""
    rules, dice_set = found._rules, DiceSet.of(found._rules)
    numbers = np.flatnonzero(TurnModel.of(rules).occurs) + 1
    return set(map(dice_set.name, [*numbers.tolist(), found._state.hand_number(rules)]))


def _rows(rules: Rules, up_to: int | None, last_row: int) -> int:
    if up_to is None:
        return min(last_row, _MOST_ROWS_SHOWN) + 1
    return _whole(option("up_to"), up_to, 0, most_rows(rules) * rules.step) // rules.step + 1


def _whole(name: str, value: object, lowest: int, highest: int) -> int:
    if type(whole := as_int(value)) is int and lowest <= whole <= highest:
        return whole
    raise InputError(f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r}")


def _cost(rules: Rules, name: str, cost: object) -> float:
    most = _MOST_COST_STEPS * rules.step
    if isinstance(cost, Real) and not cost < 0 and cost <= most:
        return abs(float(cost))
    raise InputError(f"{name} must be from 0 to {most:,}, not {cost!r}")
