"""A solved game, and the questions that it answers."""

from typing import TYPE_CHECKING

from farkle_solver.game.describing import label, title
from farkle_solver.game.traits import traits
from farkle_solver.solution.answers import Answers, Deeper
from farkle_solver.solution.questions import Questions
from farkle_solver.solver.solved.held import InStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location

if TYPE_CHECKING:
    import xarray as xr


class Solution(Answers):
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
        memory: Under a variant, what the turn remembers: by default, as at its start.
        then: `"roll"` or `"bank"`, where the last option of a variant obliges the player to.
        farkles, opponent_farkles: The turns in a row that ended in a farkle. With `others`, the
            second is a list in the same order.
        seat: The player's place, from 0. With dice sets it says whose dice they are.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> round(solution.win(score=200, opponent=500, turn=300, dice=3), 6)
        0.386245
    """

    def __init__(
        self, location: Location, metadata: Metadata, deeper: Deeper | None = None
    ) -> None:
        self._location, self._metadata = location, metadata
        self._solved = InStore(location, metadata)
        super().__init__(metadata.rules, Questions(self._solved), deeper)

    def __repr__(self) -> str:
        return f"<Solution of {label(self.rules)!r} in {self.store}>"

    def _shown(self) -> dict[str, object]:
        quality = () if traits(self.rules).zero_sum else ("regret", "unstable")
        names = ("opening", "states", "sweeps", "residual", *quality, "full", "store")
        return {"rules": title(self.rules)} | {name: getattr(self, name) for name in names}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Solution, (self._location, self._metadata, self._deeper)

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

    def to_xarray(self) -> "xr.Dataset":
        """The whole game as a Dataset, with units and long names. Nothing is read until it is used.

        It saves as it is with `to_zarr` and `to_netcdf`.

        Returns:
            `start_win` and `start_lose` for each turn start. For each state, `win` and the
            `action`, 0 to roll and 1 to bank. Whether each turn total and number of dice is
            `reachable`. For each turn start and number of dice, `bank_at`: the lowest total at
            which to bank, or NaN if there is none up to the goal. Dice sets have `hand` in place of
            `dice`. Three or more players have `start_chance` and `start_regret` for turn starts.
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


def questions_of(solution: Answers) -> Questions:
    """For this package's own use: answers about states that are already checked."""
    return solution._questions
