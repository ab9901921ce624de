"""The exact result of one policy against another."""

import os
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import dask

from farkle_kernels.signed import to_win
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.display import Shown
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.policies.functions import FunctionPolicy
from farkle_solver.policies.match_problem import MatchProblem, Player, openings
from farkle_solver.policies.optimal import Optimal
from farkle_solver.policies.policy import GameName, Policy, PolicyName, checked_game, policies_of
from farkle_solver.policies.tabulating import tabulate
from farkle_solver.solution.solution import starts_of
from farkle_solver.solver.in_memory import solve_in_memory
from farkle_solver.solver.limits import check_size

if TYPE_CHECKING:
    from distributed import Client

_GAP, _DECIMALS = 1e-9, 9


@dataclass(frozen=True)
class Match(Shown):
    """The chances of `policy` against `opponent`. A split tie counts as half a win."""

    policy: str
    opponent: str
    win_moving_first: float
    win_moving_second: float

    @property
    def win(self) -> float:
        """The average over both seats."""
        return round((self.win_moving_first + self.win_moving_second) / 2, _DECIMALS)

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"win": self.win}


def match(
    policy: PolicyName,
    opponent: PolicyName,
    game: GameName = "facebook",
    *,
    client: "Client | None" = None,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
    cluster: str | os.PathLike[str] | None = None,
) -> Match:
    """One policy's chances against another, with no sampling, to within 1e-8.

    Dice sets stay with their seats, so a policy has the second set when it moves second.

    Args:
        policy, opponent: Names, functions or policies, as for `Policy.of`.
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        The first policy's `win_moving_first`, `win_moving_second` and their average, `win`.

    Example:
        >>> rules = fs.load_rules("basic", goal=1000)
        >>> round(fs.match("bank-at:350", "optimal", rules).win, 6)
        0.379615
    """
    choice = ClusterChoice(client, workers, memory_limit, scheduler, cluster)
    return exact_match(policies_of([policy, opponent], checked_game("match", game), choice), choice)


def exact_match(policies: list[Policy], choice: ClusterChoice) -> Match:
    rules, names = policies[0].rules, (policies[0].name, policies[1].name)
    check_size(rules)
    reads_seat = any(isinstance(p, FunctionPolicy) and "seat" in p.reads for p in policies)
    seats = 2 if reads_seat else Grid.of(rules).seats
    player, (own, other) = cache(_player), policies
    orders = [(own, other), (other, own)][: seats if own is not other else 1]
    sets = len(dice_sets(rules))
    pairs = [(player(a, seats, 0), player(b, seats, 1 % sets)) for a, b in orders]
    # The tables go to each worker once, in one task, and so Dask's advice to scatter is no use.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}),
        session(choice) as executor,
    ):
        found = [_openings(rules, pair, names, executor) for pair in pairs]
    first, answer = found[0][0], found[-1][0] if seats == 2 else found[0][1]
    return Match(names[0], names[1], round(first, _DECIMALS), round(1 - answer, _DECIMALS))


def _player(policy: Policy, seats: int, seat: int) -> Player:
    if isinstance(policy, Optimal):
        return starts_of(policy.solution)
    return tabulate(policy, seats, seat)


def _openings(
    rules: Rules, players: tuple[Player, Player], names: tuple[str, str], executor: Executor
) -> list[float]:
    """Each seat's chance if it has the first turn. The second counts only where seats are alike."""
    problem, zero = MatchProblem(rules, _GAP, players=players, names=names), Grid.of(rules).index(0)
    wins = to_win(solve_in_memory(problem, executor).signed[:, zero, zero, 0, 0])
    return list(openings(wins).mean(axis=1).tolist())
