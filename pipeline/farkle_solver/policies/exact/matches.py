"""The exact result of one policy against another."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Unpack, overload

import dask

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.display import Shown
from farkle_solver.errors import InputError, NoExactResultError
from farkle_solver.policies.exact.tabulating import Ways
from farkle_solver.policies.policy import GameName, Policy, PolicyName
from farkle_solver.policies.seating import seat_policies
from farkle_solver.solver.matches import Matched, solve_match
from farkle_solver.spelling import either

DECIMALS = 9


@dataclass(frozen=True)
class Match(Shown):
    """The chances of `policy` against `opponent`. A split tie counts as half a win."""

    policy: str
    opponent: str
    win_moving_first: float
    win_moving_second: float

    @property
    def chances(self) -> tuple[float, ...]:
        """By seat, with `policy` in the first."""
        return self.win_moving_first, round(1 - self.win_moving_first, DECIMALS)

    @property
    def win(self) -> float:
        """The average over both seats."""
        return round((self.win_moving_first + self.win_moving_second) / 2, DECIMALS)

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"win": self.win}


@dataclass(frozen=True)
class SeatedMatch(Shown):
    """The chance of each seat with its policy, in playing order."""

    policies: tuple[str, ...]
    chances: tuple[float, ...]


@overload
def match(
    policy: PolicyName, opponent: PolicyName, game: GameName = ..., **where: Unpack[Where]
) -> Match: ...


@overload
def match(
    policy: list[PolicyName] | tuple[PolicyName, ...],
    /,
    game: GameName = ...,
    **where: Unpack[Where],
) -> SeatedMatch: ...


def match(  # type: ignore[misc]
    policy: Any, opponent: Any = None, game: GameName = "facebook", **where: Unpack[Where]
) -> Match | SeatedMatch:
    """The chances of some policies against each other, with no sampling, to within 1e-8.

    `match(policy, opponent, game)` is for two players, and gives the first one's in both seats.
    `match([policy, ...], game)` takes a policy for each seat, in playing order.

    Dice sets stay with their seats, so a policy has the second set when it moves second.

    Args:
        policy, opponent: Names, functions or policies, as for `Policy.of`.
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        The `chances` by seat. For two policies that are not in a list, also the first one's
        `win_moving_first`, `win_moving_second` and their average, `win`.

    Example:
        >>> rules = fs.load_rules("basic", goal=1000)
        >>> round(fs.match("bank-at:350", "optimal", rules).win, 6)
        0.379615
    """
    choice = ClusterChoice.of("match", where)
    seated, is_list = seat_policies("match", policy, opponent, game, choice)
    with instead(
        f"Or play games with dice: {either(command='--simulate N', python='simulate()')}."
    ):
        return seated_match(seated, choice) if is_list else exact_match(seated, choice)


def seated_match(policies: list[Policy], choice: ClusterChoice) -> SeatedMatch:
    (found,) = solve_tables(Ways(policies), [policies], choice)
    chances = tuple(round(chance, DECIMALS) for chance in found.openings[0].tolist())
    return SeatedMatch(tuple(each.name for each in policies), chances)


def exact_match(pair: list[Policy], choice: ClusterChoice) -> Match:
    """Of the first policy in both seats. One solve tells both, unless the seats differ."""
    ways, (own, other) = Ways(pair), pair
    tables = [pair, pair[::-1]][: 1 + (ways.seats_differ and own is not other)]
    found = solve_tables(ways, tables, choice)
    second = found[-1].openings[0, 1] if ways.seats_differ else found[0].openings[1, 0]
    wins = (round(float(win), DECIMALS) for win in (found[0].openings[0, 0], second))
    return Match(own.name, other.name, *wins)


def solve_tables(
    ways: Ways, tables: Sequence[Sequence[Policy | None]], where: ClusterChoice | Executor
) -> list[Matched]:
    """Each has a policy for each seat, or None for the best reply to the others."""
    seated = [[ways.of(p, seat) if p else None for seat, p in enumerate(table)] for table in tables]
    names = [[each.name if each else "its best reply" for each in table] for table in tables]
    with match_session(where) as executor:
        return [
            solve_match(ways.rules, *each, executor) for each in zip(seated, names, strict=True)
        ]


@contextlib.contextmanager
def instead(advice: str) -> Iterator[None]:
    """A refusal of exact work ends with this advice, which can be had apart as its cause."""
    try:
        yield
    except NoExactResultError as error:
        raise InputError(f"{error} {advice}") from error


@contextlib.contextmanager
def match_session(where: ClusterChoice | Executor) -> Iterator[Executor]:
    """The tables go to each worker once, in one task, and so Dask's advice to scatter is no use."""
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}),
        session(where) as executor,
    ):
        yield executor
