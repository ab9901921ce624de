"""Finding the store or the solution that a command's options name."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from farkle_solver.cli.options import ClusterOptions, RuleOptions
from farkle_solver.cli.stopping import RESUME, stopping_promptly
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    from farkle_solver.cluster.connect import ClusterChoice
    from farkle_solver.game.rules import Rules
    from farkle_solver.game.state import State
    from farkle_solver.solution.answers import Answers
    from farkle_solver.solution.solution import Solution

Found = TypeVar("Found")


def solution_for(
    rules: RuleOptions,
    store: str | None,
    check: "Callable[[Rules], State | None] | None" = None,
    *,
    cluster: ClusterOptions | None = None,
) -> "Solution":
    """The given store, or else the user's own for these rules, which is solved on first use.

    `check` sees the rules before that, so that a slip in the question never waits for a solve. If
    it gives a state, the solution is one that is deep enough for it.
    """
    from farkle_solver.solution.solving import open_as, open_solution, solution_of

    choice = cluster.choice() if cluster else None
    if store is not None:
        if rules.given and rules.load().dice_sets:
            return open_as(store, rules.load())
        return open_solution(store_for(rules, store))
    return _found(solution_of, rules.load(), check, choice)


def answers_for(
    rules: RuleOptions,
    store: str | None,
    check: "Callable[[Rules], State]",
    cluster: ClusterOptions,
    *,
    estimate: bool,
) -> "Answers":
    """`solution_for`, or the estimate if that is asked for."""
    if not estimate:
        return solution_for(rules, store, check, cluster=cluster)
    from farkle_solver.solution.estimating import estimate_of

    check_no_store(store)
    return _found(estimate_of, rules.load(), check, cluster.choice())


def check_no_store(store: str | None) -> None:
    if store is not None:
        raise InputError(
            "--estimate uses the game of two in your own folder: give the rules, and no --store."
        )


def _found(
    find: "Callable[[Rules, ClusterChoice | None, int], Found]",
    rules: "Rules",
    check: "Callable[[Rules], State | None] | None",
    choice: "ClusterChoice | None",
) -> Found:
    from farkle_solver.cli.progress import progress_bar

    state = check and check(rules)
    with stopping_promptly(RESUME), progress_bar():
        return find(rules, choice, state.lowest_score if state else 0)


def game_for(rules: RuleOptions, store: str | None) -> "Rules | Solution":
    """Rules alone are not solved unless a policy needs that."""
    return rules.load() if store is None else solution_for(rules, store)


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
