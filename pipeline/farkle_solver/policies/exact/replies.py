"""The best reply to a policy: a match in which one seat plays its best."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.display import Shown
from farkle_solver.game.rules import Rules
from farkle_solver.policies.exact.matches import DECIMALS, instead, solve_tables
from farkle_solver.policies.exact.tabulating import Ways
from farkle_solver.policies.named.optimal import BestPlay, Optimal
from farkle_solver.policies.policy import GameName, Policy, PolicyName, checked_game, maker
from farkle_solver.policies.seating import opposed
from farkle_solver.solution.solution import opening_chances
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.solved.choosers import BySolved


@dataclass(frozen=True)
class Exploit(Shown):
    """The chances of `policy`, the best reply to `opponent` in every other seat.

    A split tie counts as half a win.
    """

    policy: Policy
    opponent: str
    chances: tuple[float, ...]  # by the reply's seat

    @property
    def win_moving_first(self) -> float:
        return self.chances[0]

    @property
    def win_moving_second(self) -> float:
        return self.chances[1]

    @property
    def win(self) -> float:
        """The average over all seats."""
        return round(sum(self.chances) / len(self.chances), DECIMALS)

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"policy": self.policy.name, "win": self.win}


def exploit(policy: PolicyName, game: GameName = "facebook", **where: Unpack[Where]) -> Exploit:
    """The best reply to a policy that has every other seat, and its chances to within 1e-8.

    Args:
        policy: A name, function or policy, as for `Policy.of`.
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        The reply's `chances` in each seat, and their average, `win`. The first two are also
        `win_moving_first` and `win_moving_second`. The reply itself is `policy`, to ask for moves
        or to seat in a match.

    Example:
        >>> found = fs.exploit("bank-at:350", fs.load_rules("kingdom-come", goal=2000))
        >>> round(found.win_moving_first, 6), found.policy.name
        (0.748364, 'exploit:bank-at:350')
    """
    choice = ClusterChoice.of("exploit", where)
    (given,) = opposed([policy], checked_game("exploit", game), choice)
    return best_reply(given, choice)


@maker("exploit:POLICY")
def _exploit(rules: Rules, given: Policy, where: ClusterChoice | Executor | None) -> Policy:
    return best_reply(given, where or ClusterChoice()).policy


def best_reply(given: Policy, where: ClusterChoice | Executor) -> Exploit:
    """An equilibrium is its own best reply, so `optimal` needs no solve, unless it has a regret."""
    if (
        isinstance(given, Optimal)
        and given.solution.tol <= DEFAULT_TOL
        and not given.solution.unstable
    ):
        return _result(
            Optimal(given.solution, _name(given)), given, opening_chances(given.solution)
        )
    return solved_reply(given, where)


def solved_reply(given: Policy, where: ClusterChoice | Executor) -> Exploit:
    """Where the seats are alike, the reply in the first one serves for all."""
    ways, seats = Ways([given]), range(given.rules.players)
    tables = [[None if seat == own else given for seat in seats] for own in seats]
    with instead("A best reply needs what an exact match does."):
        found = solve_tables(ways, tables if ways.seats_differ else tables[:1], where)
    if ways.seats_differ:
        choosers = [BySolved(each.solved) for each in found]
        chances = [each.openings[0, seat] for seat, each in enumerate(found)]
    else:
        choosers = [BySolved(found[0].solved, seat=0)] * len(seats)
        chances = [found[0].openings[-seat, 0] for seat in seats]
    return _result(BestPlay(_name(given), given.rules, choosers, ways.seats_differ), given, chances)


def _name(given: Policy) -> str:
    return f"exploit:{given.name}"


def _result(reply: Policy, given: Policy, chances: Iterable[float]) -> Exploit:
    return Exploit(reply, given.name, tuple(round(float(each), DECIMALS) for each in chances))
