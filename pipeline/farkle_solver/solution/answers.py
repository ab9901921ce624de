"""The questions that a solution and an estimate both answer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, Unpack

from farkle_solver.display import Shown
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.game.state_checks import StateFields, check_offer, check_roll, check_state
from farkle_solver.game.typed_input import read_roll
from farkle_solver.notes import log
from farkle_solver.solution.questions import Offer, Play, Questions, TableRow, Value

if TYPE_CHECKING:
    import pandas as pd


class Deeper(Protocol):
    """For a game with no floor: its answers for scores from `lowest` up, and their floor."""

    @property
    def rules(self) -> Rules: ...

    def floor(self, lowest: int) -> int: ...

    def __call__(self, lowest: int) -> "Answers": ...


class Answers(Shown):
    """`questions` are about `game`, which names its floor."""

    def __init__(self, game: Rules, questions: Questions, deeper: Deeper | None) -> None:
        self._game, self._questions, self._deeper = game, questions, deeper
        self._by_floor: dict[int, Answers] = {}
        self._has_told_floor = False

    def _asked(self, state: State) -> Questions:
        """Its own or, where the state is too near its floor, those of a deeper one."""
        if self._deeper is None and flow.penalty(self.rules) and not self._has_told_floor:
            self._has_told_floor = True
            log.info("This is for the game with a floor of %s.", f"{self.rules.floor:,}")
        if self._deeper is None or state.lowest_score >= 0:
            return self._questions
        floor = self._deeper.floor(state.lowest_score)
        if floor >= self._game.floor:
            return self._questions
        if floor not in self._by_floor:
            self._by_floor[floor] = self._deeper(state.lowest_score)
        return self._by_floor[floor]._questions

    @property
    def rules(self) -> Rules:
        """The game that it answers for."""
        return self._deeper.rules if self._deeper else self._game

    def value(self, **state: Unpack[StateFields]) -> Value:
        """One state's chances, and the better action.

        Args:
            **state: The state, by the keywords that `Solution` lists.

        Returns:
            `win` and `lose`, each precise however near 0, and `action`: `"roll"` or `"bank"`.
            With three or more players, `regret` is what another play would add to `win`.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> solution.value(turn=400, dice=2).action
            'bank'
        """
        checked = check_state(self.rules, **state)
        return self._asked(checked).value(checked)

    def win(self, **state: Unpack[StateFields]) -> float:
        """The chance that the player with the dice wins.

        Args:
            **state: The state, by the keywords that `Solution` lists.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> round(solution.win(opponent=500), 6)
            0.391743
        """
        return self.value(**state).win

    def lose(self, **state: Unpack[StateFields]) -> float:
        """The chance of not winning. It is precise where `1 - win` would be rounding noise.

        Args:
            **state: The state, by the keywords that `Solution` lists.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> round(solution.lose(score=950), 6)
            0.007903
        """
        return self.value(**state).lose

    def chances(self, **state: Unpack[StateFields]) -> tuple[float, ...]:
        """Every player's chance of winning, in playing order from the one with the dice.

        Args:
            **state: The state, by the keywords that `Solution` lists.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> [round(chance, 4) for chance in solution.chances()]
            [0.6024, 0.3976]
        """
        checked = check_state(self.rules, **state)
        return self._asked(checked).chances(checked)

    def table_rows(
        self, *, up_to: int | None = None, **state: Unpack[StateFields]
    ) -> list[TableRow]:
        """The rows of `table` as records, which is faster.

        Args:
            up_to, **state: As for `table`.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> [(row.turn, row.dice) for row in solution.table_rows(up_to=50) if row.reachable]
            [(0, 6), (50, 5)]
        """
        checked = check_state(self.rules, **state)
        return self._asked(checked).table(checked, up_to)

    def table(self, *, up_to: int | None = None, **state: Unpack[StateFields]) -> "pd.DataFrame":
        """The state's whole turn: a row for each turn total and hand.

        Args:
            up_to: The last turn total, in points. By default that is where the turn's choices end,
                or 100 steps past the goal for a leader who may roll on, and never below the state's
                own `turn`.
            **state: The state, by the keywords that `Solution` lists.

        Returns:
            The columns `turn dice win lose action reachable rank`. A state is `reachable` if legal
            keeps lead to it, and `rank` counts up from 1 for the worst of those.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> table = solution.table().query("reachable and action == 'bank'")
            >>> table.groupby("dice")["turn"].min().to_dict()
            {1: 300, 2: 300, 3: 400, 4: 700}
        """
        from farkle_solver.solution.dataframes import table_dataframe

        return table_dataframe(self.table_rows(up_to=up_to, **state))

    def bank_ranges(self, **state: Unpack[StateFields]) -> "pd.Series[str]":
        """For each hand, the reachable totals of the state's turn at which to bank.

        Args:
            **state: The state, by the keywords that `Solution` lists.

        Returns:
            Text by the number of dice, such as "300 up", "700 to 750" or "never".

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> solution.bank_ranges(opponent=500).to_dict()
            {6: 'never', 5: 'never', 4: 'never', 3: '650 to 750', 2: '600 to 850', 1: '700 up'}
        """
        from farkle_solver.solution.dataframes import bank_ranges

        return bank_ranges(self.table(**state))

    def plays(self, roll: str | Sequence[int | str], **state: Unpack[StateFields]) -> list[Play]:
        """The rows of `advise` as records, which is faster.

        Args:
            roll, **state: As for `advise`.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> best = solution.plays("653332")[0]
            >>> best.keep, best.action
            ([5], 'roll')
        """
        faces = read_roll(roll)
        checked = check_roll(self.rules, faces, **state)
        return self._asked(checked).plays(checked, faces)

    def advise(
        self, roll: str | Sequence[int | str], **state: Unpack[StateFields]
    ) -> "pd.DataFrame":
        """Each legal keep of a roll with its better action. The solution's own play is first.

        Args:
            roll: The faces, as text such as `"653332"` or as a list.
            **state: The state, by the keywords that `Solution` lists. `turn` is the total before
                the roll.

        Returns:
            The columns `keep points dice_left action win lose cost`. `cost` is the chance of
            winning lost against the best keep. A farkle gives one row, with no keep and no action.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> solution.advise("653332")[["points", "action", "cost"]].round(4)
               points action    cost
            0      50   roll  0.0000
            1     350   bank  0.0076
            2     300   roll  0.0142
        """
        from farkle_solver.solution.dataframes import advice_dataframe

        return advice_dataframe(self.plays(roll, **state))

    def offer(self, **state: Unpack[StateFields]) -> Offer:
        """Under piggybacking, whether to go on from the opponent's bank or to start fresh.

        Args:
            **state: The state, by the keywords that `Solution` lists. `turn` is the total that the
                opponent has just banked, and `opponent` their new score. `dice` are those left
                over, with any `hand` and `open_set`.

        Returns:
            The chances of winning on `take` and on `fresh`, and the better `action` of the two.

        Example:
            >>> rules = fs.load_rules("basic", goal=1000, settings={"turn.piggyback": True})
            >>> fs.solve(rules).offer(opponent=500, turn=500, dice=4).action
            'take'
        """
        checked = check_offer(self.rules, **state)
        return self._asked(checked).offer(checked)
