"""A solved game, and the questions that it answers."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, Unpack

from farkle_solver.display import Shown
from farkle_solver.game import flow
from farkle_solver.game.describing import label, title
from farkle_solver.game.floors import deep_enough
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State, StateFields, check_offer, check_roll, check_state
from farkle_solver.game.traits import traits
from farkle_solver.game.typed_input import read_roll
from farkle_solver.solution.questions import Offer, Play, Questions, TableRow, Value
from farkle_solver.solver.solved.held import InStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

log = logging.getLogger("farkle_solver")


class Deeper(Protocol):
    """For a game with no floor: its solution for scores from `lowest` up."""

    @property
    def rules(self) -> Rules: ...

    def __call__(self, lowest: int) -> "Solution": ...


class Solution(Shown):
    """A finished store, from `solve` or `open_solution`. Chances run from 0 to 1.

    With three or more players they are those of an equilibrium: they hold while everyone plays this
    way, and are no guarantee otherwise.

    If the rules have no floor, neither have the answers: a question too near the store's floor
    first solves a deeper one. `opening` and `to_xarray` are the store's own.

    A state is given by keywords, which default to the opening:
        score, opponent: The banked points of the player with the dice, and of the other.
        others: In place of `opponent`: every other score, in playing order from the next player.
        turn: The points gathered in this turn.
        dice: How many are about to be rolled.
        hand: With dice sets, the kinds about to be rolled, in the order of a roll's faces. A full
            hand is by default in the order of its dice set.
        open_set: Under `turn.add_to_sets`, the faces of the set that dice may join, as "444".
        farkles, opponent_farkles: The turns in a row that ended in a farkle.
        seat: The player's place, from 0. With dice sets it says whose dice they are.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> round(solution.win(score=200, opponent=500, turn=300, dice=3), 6)
        0.386245
    """

    def __init__(
        self, location: Location, metadata: Metadata, deeper: "Deeper | None" = None
    ) -> None:
        self._location, self._metadata, self._deeper = location, metadata, deeper
        self._by_floor: dict[int | None, Solution] = {}
        self._has_told_floor = False
        self._solved = InStore(location, metadata)
        self._questions = Questions(self._solved)

    def __repr__(self) -> str:
        return f"<Solution of {label(self.rules)!r} in {self.store}>"

    def _shown(self) -> dict[str, object]:
        quality = () if traits(self.rules).zero_sum else ("regret", "unstable")
        names = ("opening", "states", "sweeps", "residual", *quality, "full", "store")
        return {"rules": title(self.rules)} | {name: getattr(self, name) for name in names}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Solution, (self._location, self._metadata, self._deeper)

    def _asked(self, state: State) -> Questions:
        """Those of this store or, where the state is too near its floor, of a deeper one."""
        if self._deeper is None and flow.penalty(self.rules) and not self._has_told_floor:
            self._has_told_floor = True
            log.info("This is for the game with a floor of %s.", f"{self.rules.floor:,}")
        if self._deeper is None or state.lowest_score >= 0:
            return self._questions
        floor = deep_enough(self.rules, state.lowest_score)
        if floor is not None and floor >= self._metadata.rules.floor:
            return self._questions
        if floor not in self._by_floor:
            self._by_floor[floor] = self._deeper(state.lowest_score)
        return self._by_floor[floor]._questions

    @property
    def rules(self) -> Rules:
        """The game that it answers for."""
        return self._deeper.rules if self._deeper else self._metadata.rules

    @property
    def store(self) -> str:
        """The absolute path or URL."""
        return self._location.url

    @property
    def states(self) -> int:
        """How many states the game has, stored or not."""
        return self._metadata.layout.grid.states

    @property
    def tol(self) -> float:
        """The share of itself by which the solve let a chance be off."""
        return self._metadata.tol

    @property
    def residuals(self) -> tuple[float, ...]:
        """The largest relative change in each sweep."""
        return self._metadata.residuals

    @property
    def sweeps(self) -> int:
        """How many sweeps the solve took."""
        return len(self.residuals)

    @property
    def residual(self) -> float:
        """The largest relative change in the last sweep."""
        return self.residuals[-1]

    @property
    def error(self) -> float:
        """A cautious estimate of the largest relative error left.

        Where one sweep is exact, as for three players with no penalty, it is the `regret`.
        """
        return self._metadata.error or 0.0

    @property
    def full(self) -> bool:
        """Whether the store holds every state, and not only the turn starts."""
        return self._metadata.full

    @property
    def opening(self) -> float:
        """The first player's chance of winning, as stored."""
        return opening_chances(self)[0]

    @property
    def regret(self) -> float:
        """The most that a player could gain by another play at one turn start."""
        return self._metadata.regret

    @property
    def unstable(self) -> int:
        """How many rings have no stable play, and so some regret. A game of two has none."""
        return self._metadata.unstable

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

    def to_xarray(self) -> "xr.Dataset":
        """The whole game as a Dataset, with units and long names. Nothing is read until it is used.

        It saves as it is with `to_zarr` and `to_netcdf`.

        Returns:
            `start_win` and `start_lose` for each turn start. For each state, `win` and the
            `action`, 0 to roll and 1 to bank. Whether each turn total and number of dice is
            `reachable`. For each turn start and number of dice, `bank_at`: the lowest total at
            which to bank, or NaN if there is none up to the goal. Dice sets have `hand` in place of
            `dice`. Three or more players have only turn starts: `start_chance` and `start_regret`.
            Under piggybacking it also has the store's `offered`.

        Example:
            >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
            >>> turn = solution.to_xarray().sel(seat=0, score=0, opponent=500).squeeze()
            >>> turn.bank_at.values.tolist()
            [700.0, 600.0, 650.0, 1000.0, 1000.0, 1000.0]
        """
        from farkle_solver.solution.lazy import to_dataset

        return to_dataset(self._location, self._metadata)


def as_stored(solution: Solution) -> Solution:
    """For this package's own use: the solution of the game with the store's floor."""
    return Solution(solution._location, solution._metadata) if solution._deeper else solution


def solved_of(solution: Solution) -> InStore:
    """For this package's own use: the store's chances. They can be sent to workers."""
    return solution._solved


def opening_chances(solution: Solution) -> tuple[float, ...]:
    """Each seat's, as stored, so that no turn need be played."""
    return tuple(solution._solved.opening().tolist())


def questions_of(solution: Solution) -> Questions:
    """For this package's own use: answers about states that are already checked."""
    return solution._questions
