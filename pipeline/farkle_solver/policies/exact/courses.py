"""The course of a game between some policies: how long it lasts, and where it goes.

The chance of each turn start is carried forward a turn at a time, until next to none is left.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np
import psutil
import xarray as xr

from farkle_kernels.simd import Floats, Integers
from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.policies.exact.matches import instead, match_session
from farkle_solver.policies.exact.movers import (
    Mover,
    Standing,
    bytes_held,
    can_win,
    mover,
    turn_shape,
)
from farkle_solver.policies.exact.tabulating import Ways
from farkle_solver.policies.policy import GameName, Policy, PolicyName
from farkle_solver.policies.seating import seat_policies
from farkle_solver.policies.simulated.simulation import MOST_TURNS
from farkle_solver.solution.labels import attributes_of
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.stores.game_store import farkle_dimensions, score_dimensions
from farkle_solver.spelling import either
from farkle_solver.store.sizes import size_text

_LEFT = 1e-15  # the share of the games that is not followed to its end
_TURNS_TO_JUDGE, _TURNS_OF_TREND = 1000, 100
_ARRAYS_AT_ONCE = 10  # of turn starts


@dataclass(frozen=True, eq=False)
class Course(Shown):
    """The games of some `policies`, in playing order. See `course`."""

    policies: tuple[str, ...]
    turns: float
    last_turns: float
    length: xr.DataArray
    visits: xr.DataArray

    @property
    def policy(self) -> str:
        """The one that moves first."""
        return self.policies[0]

    @property
    def opponent(self) -> str:
        """The one that moves second."""
        return self.policies[1]


class Walk(NamedTuple):
    length: Floats  # [turns - 1]
    visits: Floats  # [seat, each score..., each count of farkles...]
    last_turns: float


def course(
    policy: PolicyName | Sequence[PolicyName],
    opponent: PolicyName | GameName | None = None,
    game: GameName = "facebook",
    **where: Unpack[Where],
) -> Course:
    """How long a game between some policies lasts, and where it goes, with no sampling.

    `course(policy, opponent, game)` is for two players. `course([policy, ...], game)` takes a
    policy for each seat, in playing order.

    Args:
        policy, opponent: Names, functions or policies, as for `Policy.of`. The first moves first.
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        `turns`, the expected number of all players' turns together, and two DataArrays. `length`
        is the chance of each number of `turns`. `visits` is the expected number of turns that begin
        at each `seat`, `score`, `opponent`, `farkles` and `opponent_farkles`. A larger table has
        `other_1`, `other_2` and so on after `score`, and under a penalty `farkles`,
        `other_1_farkles` and so on. A chaser's last turn lies past those axes, so the visits add up
        to `turns` less `last_turns`.

    Example:
        >>> rules = fs.load_rules("kingdom-come", goal=2000)
        >>> found = fs.course("bank-at:300", "bank-at:500", rules)
        >>> round(found.turns, 6), round(float(found.visits.sum()), 6)
        (7.69275, 7.69275)
    """
    choice = ClusterChoice.of("course", where)
    seated, _ = seat_policies("course", policy, opponent, game, choice)
    length, visits, last_turns = walk(seated, choice)
    grid, turns = Grid.of(seated[0].rules), np.arange(1, len(length) + 1)
    axes = {"seat": np.arange(grid.players)}
    axes |= dict.fromkeys(score_dimensions(grid.players), grid.points(np.arange(grid.scores)))
    axes |= dict.fromkeys(farkle_dimensions(grid), np.arange(grid.farkles))
    visits = visits.reshape([*map(len, axes.values())])
    arrays = _labelled("length", length, {"turns": turns}), _labelled("visits", visits, axes)
    return Course(tuple(each.name for each in seated), float(turns @ length), last_turns, *arrays)


def walk(policies: list[Policy], where: ClusterChoice | Executor) -> Walk:
    """`course`, as plain arrays."""
    grid, movers, began = Grid.of(policies[0].rules), _movers(policies, where), time.monotonic()
    players, zero, shape = grid.players, grid.index(0), turn_shape(grid)
    standing, visits = Standing(np.zeros(shape)), np.zeros((players, *shape))
    standing.starts[zero, *[0] * players, *[zero] * (players - 1)] = 1.0
    length, left, last_turns = np.zeros(MOST_TURNS + 2 * players), [1.0], 0.0
    while left[-1] > _LEFT:
        turn = len(left) - 1
        visits[turn % players] += standing.starts
        standing, over = movers[turn % players](standing)
        length[turn : turn + len(over)] += over
        last_turns += float(over @ np.arange(len(over)))
        left.append(standing.starts.sum() + length[turn + 1 : turn + players].sum())
        _check_ends(left, [each.name for each in policies])
        done = math.log(max(left[-1], _LEFT), _LEFT)
        report(Progress(f"turn {turn + 1}", max(done, 0.0), time.monotonic() - began))
    visits = np.moveaxis(visits, range(2, 2 + players), range(-players, 0))
    return Walk(length[: len(left) - 1], visits, float(last_turns))


def _movers(policies: list[Policy], where: ClusterChoice | Executor) -> list[Mover]:
    """By seat. A policy that has several seats shares its turns among them, if they are alike."""
    ways, choice = Ways(policies), where.choice if isinstance(where, Executor) else where
    is_shared = not ways.seats_differ and not can_win(ways.rules)
    firsts = [policies.index(each) if is_shared else seat for seat, each in enumerate(policies)]
    with instead(_instead()):
        problem = Problem(ways.rules, ways=tuple(map(ways.of, policies, range(len(policies)))))
    _check_memory(ways.rules, sum(bytes_held(problem, seat) for seat in {*firsts}), choice)
    with match_session(where) as executor:
        movers = {seat: mover(problem, seat, executor) for seat in {*firsts}}
    return [movers[seat] for seat in firsts]


def _instead() -> str:
    simulating = either(command="simulate --each-game", python="simulate(..., each_game=True)")
    return f"Or play games with dice: `{simulating}` gives the length of each."


def _check_memory(rules: Rules, held: int, choice: ClusterChoice) -> None:
    """The turns are held by this process, whatever the cluster."""
    arrays = _ARRAYS_AT_ONCE * 8 * math.prod(turn_shape(Grid.of(rules)))
    if (needed := psutil.Process().memory_info().rss + held + arrays) > choice.memory_available():
        raise InputError(
            f"Following these games needs about {size_text(needed)} of memory, and this process "
            f"may use {size_text(choice.memory_available())}. Allow more, or lower the goal. "
            f"{_instead()}"
        )


def _check_ends(left: list[float], names: list[str]) -> None:
    """`left` is the share of the games that goes on after each turn."""
    turns = len(left) - 1
    if turns < _TURNS_TO_JUDGE or left[-1] <= _LEFT:
        return
    rate = math.log(left[-1 - _TURNS_OF_TREND] / left[-1]) / _TURNS_OF_TREND
    if rate * (MOST_TURNS - turns) < math.log(left[-1] / _LEFT):
        raise InputError(
            f"Games between {' and '.join(names)} last too long, if they "
            f"finish at all: {100 * left[-1]:.3g}% are not over after {turns:,} turns, and at that "
            f"rate some would pass {MOST_TURNS:,}, which is the limit. Let one of them bank "
            "sooner, or lower the goal."
        )


def _labelled(name: str, values: Floats, axes: dict[str, Integers]) -> xr.DataArray:
    coordinates = [(axis, labels, attributes_of(axis)) for axis, labels in axes.items()]
    return xr.DataArray(values, coordinates, name=name, attrs=attributes_of(name))
