"""The exact result of one policy against another."""

import contextvars
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import dask
import numpy as np

from farkle_kernels.signed import to_win
from farkle_kernels.simd import Floats
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.progress import Progress, listening, report
from farkle_solver.cluster.session import session
from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import options
from farkle_solver.policies.functions import FunctionPolicy
from farkle_solver.policies.match_problem import BoundedMatch, MatchProblem, Player
from farkle_solver.policies.optimal import Optimal
from farkle_solver.policies.planned import Planned
from farkle_solver.policies.policy import GameName, Policy, PolicyName, policies_of
from farkle_solver.policies.tabulating import NoExactResultError, tabulate
from farkle_solver.solution.solution import starts_of
from farkle_solver.solver.in_memory import solve_in_memory
from farkle_solver.solver.limits import check_size
from farkle_solver.solver.start_reader import StartReader

if TYPE_CHECKING:
    from distributed import Client

MOST_SWEEPS = 1000

_TOL, _DECIMALS = 1e-10, 9
_WIDEST_BOUNDS = 2e-8
_SWEEPS_TO_JUDGE, _SWEEPS_OF_TREND = 60, 20


@dataclass(frozen=True)
class Match:
    """The chances of `policy` against `opponent`. A split tie counts as half a win."""

    policy: str
    opponent: str
    win_moving_first: float
    win_moving_second: float

    @property
    def win(self) -> float:
        """The average over both seats."""
        return round((self.win_moving_first + self.win_moving_second) / 2, _DECIMALS)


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

    The policies and the game are given as to `Policy.of`, and the cluster as to `solve`.
    """
    choice = ClusterChoice(client, workers, memory_limit, scheduler, cluster)
    return exact_match(policies_of([policy, opponent], game), choice)


def exact_match(policies: list[Policy], choice: ClusterChoice) -> Match:
    rules, names = policies[0].rules, [policy.name for policy in policies]
    check_size(rules)
    reads_seat = any(isinstance(p, FunctionPolicy) and "seat" in p.reads for p in policies)
    seats = 2 if reads_seat else Grid.of(rules).seats
    players = {policy: _player(policy, seats) for policy in dict.fromkeys(policies)}
    own, other = (players[policy] for policy in policies)
    # The tables go to each worker once, in one task, and so Dask's advice to scatter is no use.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}),
        session(choice) as executor,
    ):
        first, answer = _openings(rules, (own, other), names, executor)
        if seats == 2:
            answer = first if own is other else _openings(rules, (other, own), names, executor)[0]
    return Match(names[0], names[1], round(first, _DECIMALS), round(1 - answer, _DECIMALS))


def _player(policy: Policy, seats: int) -> Player:
    if isinstance(policy, Optimal):
        return starts_of(policy.solution)
    assert isinstance(policy, Planned | FunctionPolicy)
    return tabulate(policy, seats)


def _openings(
    rules: Rules, players: tuple[Player, Player], names: list[str], executor: Executor
) -> list[float]:
    """Each seat's chance if it has the first turn. The second counts only where seats are alike."""

    def solve(problem: MatchProblem) -> Floats:
        zero = Grid.of(rules).index(0)
        with listening(_impatient(names)):
            return to_win(solve_in_memory(problem, executor).signed[:, zero, zero, 0, 0])

    if _surely_ends(rules, players):
        return list(solve(MatchProblem(rules, _TOL, players=players)).tolist())
    one, two = (solve(BoundedMatch(rules, _TOL, players=players, favoured=s)) for s in (0, 1))
    if (endless := np.abs(one - two).max()) > _WIDEST_BOUNDS:
        share = "Games" if endless > 0.9995 else f"About {100 * endless:.3g}% of the games"
        raise InputError(
            f"{share} between {names[0]} and {names[1]} never finish, since neither banks its way "
            "to the goal. Let one of them bank sooner."
        )
    return list(((one + two) / 2).tolist())


def _surely_ends(rules: Rules, players: tuple[Player, Player]) -> bool:
    """`optimal` banks a sure win, and with hot dice some turn brings a lead that is all but one."""
    may_stay_short = rules.end.rule != "first" and not _has_hot_dice(rules)
    return any(isinstance(player, StartReader) for player in players) and not may_stay_short


def _has_hot_dice(rules: Rules) -> bool:
    hands = {left for _, left in options(rules, rules.dice)}
    for hand in range(rules.dice - 1, 0, -1):
        if hand in hands:
            hands |= {left for _, left in options(rules, hand)}
    return rules.dice in hands


def _impatient(names: list[str]) -> Callable[[Progress], None]:
    """A listener that stops sweeps which would go on too long, and passes their progress on."""
    outside, residuals = contextvars.copy_context(), []

    def listen(progress: Progress) -> None:
        outside.run(report, progress)
        if progress.milestone and progress.residual is not None and progress.residual >= _TOL:
            residuals.append(progress.residual)
            if _sweeps_needed(residuals) > MOST_SWEEPS:
                raise NoExactResultError(
                    f"Games between {names[0]} and {names[1]} last too long, if they finish at "
                    f"all: an exact match would take more than {MOST_SWEEPS:,} sweeps, which is "
                    "the limit. Let one of them bank sooner, or lower the goal."
                )

    return listen


def _sweeps_needed(residuals: list[float]) -> float:
    if len(residuals) < _SWEEPS_TO_JUDGE:
        return 0
    gain = math.log(residuals[-1 - _SWEEPS_OF_TREND] / residuals[-1]) / _SWEEPS_OF_TREND
    return len(residuals) + math.log(residuals[-1] / _TOL) / gain if gain > 0 else math.inf
