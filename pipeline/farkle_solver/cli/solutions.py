"""Finding the store or the solution that a command's options name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from farkle_solver.cli.options import ClusterOptions, RuleOptions, StoreOption
from farkle_solver.cli.progress import long_work
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    from farkle_solver.cluster.connect import ClusterChoice
    from farkle_solver.game.rules import Rules
    from farkle_solver.game.state import State
    from farkle_solver.solution.answers import Answers
    from farkle_solver.solution.solution import Solution

Found = TypeVar("Found")
Check = Callable[["Rules"], "State | None"]


@dataclass(frozen=True)
class GameOptions:
    """A game, by its rules or its store, and where to solve it if that has yet to be done."""

    rules: RuleOptions
    cluster: ClusterOptions
    store: StoreOption = None

    def solution(self, check: Check | None = None) -> "Solution":
        """The given store, or else the user's own for these rules, which is solved on first use.

        `check` sees the rules before that, so that a slip in the question never waits for a solve.
        If it gives a state, the solution is one that is deep enough for it.
        """
        from farkle_solver.solution.solving import open_as, open_solution, solution_of

        if self.store is None:
            return self._found(solution_of, check)
        if self.rules.given and self.rules.load().dice_sets:
            return open_as(self.store, self.rules.load())
        return open_solution(store_for(self.rules, self.store))

    def answers(self, check: Check, *, estimate: bool) -> "Answers":
        """The solution, or the estimate if that is asked for."""
        if not estimate:
            return self.solution(check)
        from farkle_solver.solution.estimating import estimate_of

        self.check_no_store()
        return self._found(estimate_of, check)

    def to_play(self) -> "Rules | Solution":
        """Rules alone are not solved unless a policy needs that."""
        return self.rules.load() if self.store is None else self.solution()

    def check_no_store(self) -> None:
        if self.store is not None:
            raise InputError(
                "--estimate uses the game of two in your own folder: "
                "give the rules, and no --store."
            )

    def _found(
        self, find: "Callable[[Rules, ClusterChoice, int], Found]", check: Check | None
    ) -> Found:
        choice, rules = self.cluster.choice(), self.rules.load()
        state = check and check(rules)
        with long_work(resumes=True):
            return find(rules, choice, state.lowest_score if state else 0)


def store_for(rules: RuleOptions, store: str | None) -> str:
    """The store's path. Rule options beside `--store` must describe the game that it holds."""
    from farkle_solver.game.rules import at_floor_of
    from farkle_solver.solver.stores.home import home_location
    from farkle_solver.solver.stores.metadata import Metadata
    from farkle_solver.store.location import Location

    if store is None:
        return home_location(rules.load()).url
    location = Location.of(store)
    if rules.given:
        metadata = Metadata.read(location)
        metadata.check_rules(at_floor_of(rules.load(), metadata.rules), location)
    return location.url
