"""Whole games played with dice, many at a time."""

import math
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts, step
from farkle_solver.game.winning import WON
from farkle_solver.policies.policy import GameName, Policy, PolicyName
from farkle_solver.policies.seating import seat_policies
from farkle_solver.policies.simulated.finished_games import FinishedGames, game_rows
from farkle_solver.policies.throwing import TurnPlayer, turn_player

if TYPE_CHECKING:
    import pandas as pd

MOST_GAMES, MOST_ROWS = 1_000_000_000, 1_000_000
MOST_TURNS = 20_000  # in one game

# A few games go first, so that a table that never finishes is found out soon. With more players
# the groups are far larger, since a group's like turns share their work.
_FIRST_GROUP, _GROUP, _SCORES_IN_A_LARGE_GROUP = 16, 10_000, 1_500_000
_Z = 1.959963984540054  # the normal quantile of a 95% interval


@dataclass(frozen=True)
class Estimate(Shown):
    """The share of games won, a split tie counting half, with Wilson's 95% interval."""

    games: int
    win: float
    low: float
    high: float

    @staticmethod
    def of(wins: float, games: int) -> "Estimate":
        middle, scale = wins + _Z**2 / 2, games + _Z**2
        half = _Z * math.sqrt(wins * (games - wins) / games + _Z**2 / 4)
        low, high = (middle - half) / scale, (middle + half) / scale
        return Estimate(games, wins / games, low if wins else 0.0, high if wins < games else 1.0)


@dataclass(frozen=True)
class Simulation(Shown):
    """How `policy` fared against `opponent`. The seed repeats the games."""

    policy: str
    opponent: str
    seed: int
    moving_first: Estimate
    moving_second: Estimate
    rows: "pd.DataFrame | None" = field(default=None, compare=False, repr=False)

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"seed": str(self.seed), "rows": self.rows}


@dataclass(frozen=True)
class SeatedSimulation(Shown):
    """How each seat fared with its policy, in playing order. The seed repeats the games."""

    policies: tuple[str, ...]
    seed: int
    seats: tuple[Estimate, ...]
    rows: "pd.DataFrame | None" = field(default=None, compare=False, repr=False)

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"seed": str(self.seed), "rows": self.rows}


class _Options(Where, total=False):
    games: int
    seed: int | None
    each_game: bool


@overload
def simulate(
    policy: PolicyName, opponent: PolicyName, game: GameName = ..., **options: Unpack[_Options]
) -> Simulation: ...


@overload
def simulate(
    policy: list[PolicyName] | tuple[PolicyName, ...],
    /,
    game: GameName = ...,
    **options: Unpack[_Options],
) -> SeatedSimulation: ...


def simulate(  # type: ignore[misc]
    policy: Any,
    opponent: Any = None,
    game: GameName = "facebook",
    *,
    games: int = 100_000,
    seed: int | None = None,
    each_game: bool = False,
    **where: Unpack[Where],
) -> Simulation | SeatedSimulation:
    """Play games with dice.

    `simulate(policy, opponent, game)` is for two players, and plays half from each seat.
    `simulate([policy, ...], game)` takes a policy for each seat, in playing order, and they keep
    their seats.

    Args:
        policy, opponent: Names, functions or policies, as for `Policy.of`.
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path. It is solved only if a
            policy needs that.
        games: How many to play.
        seed: The same seed gives the same games. By default, a new one, which the result has.
        each_game: Whether to keep a row for each game. The limit is then 1,000,000 games.
        client, workers, memory_limit, scheduler, cluster: Where a solve or a best reply runs, as
            for `solve`. The games themselves are played in this process.

    Returns:
        The share of games won, `win`, and its 95% interval, `low` to `high`: in `moving_first` and
        `moving_second`, or in each of the `seats`. With `each_game`, the DataFrame `rows` has each
        `game`'s `turns` (of all players together), the seat of its `winner` (none for a split tie),
        and each seat's policy and final score in points: `policy_0`, ..., `score_0`, ...

    Example:
        >>> rules = fs.load_rules("basic", goal=1000)
        >>> played = fs.simulate("bank-at:350", "bank-at:1000", rules, games=2000, seed=1)
        >>> played.moving_first.games, played.moving_first.low > 0.5
        (1000, True)
    """
    choice = ClusterChoice.of("simulate", where)
    check_games(games, seed, each_game)
    seed = secrets.randbelow(10**9) if seed is None else int(seed)
    seated, is_list = seat_policies("simulate", policy, opponent, game, choice)
    if is_list:
        (seats,), rows = _play([(seated, games)], seed, each_game)
        return SeatedSimulation(tuple(each.name for each in seated), seed, seats, rows)
    seatings = [(seated, games - games // 2), (seated[::-1], games // 2)]
    (first, second), rows = _play(seatings, seed, each_game)
    return Simulation(seated[0].name, seated[1].name, seed, first[0], second[1], rows)


def _play(
    seatings: list[tuple[list[Policy], int]], seed: int, each_game: bool
) -> tuple[list[tuple[Estimate, ...]], "pd.DataFrame | None"]:
    """Each seat's result, for each order of the policies with its number of games, and any rows."""
    players = {policy: turn_player(policy) for policy in dict.fromkeys(seatings[0][0])}
    generator, total = np.random.default_rng(seed), sum(games for _, games in seatings)
    played, began, results, kept = 0, time.monotonic(), [], []

    def tell(in_group: float) -> None:
        report(Progress("playing", (played + in_group) / total, time.monotonic() - began))

    for policies, games in seatings:
        rules, names = policies[0].rules, [each.name for each in policies]
        seated, wins = [players[each] for each in policies], np.zeros(rules.players)
        for group in _groups(games, rules.players):
            finished = play_games(rules, seated, group, generator, names, tell)
            wins, played = wins + finished.shares.sum(axis=1), played + group
            if each_game:
                kept.append(finished)
        results.append(tuple(Estimate.of(won, int(games)) for won in wins.tolist()))
    return results, game_rows(kept) if each_game else None


def check_games(games: int, seed: int | None, each_game: bool = False) -> None:
    if not (isinstance(games, Integral) and 2 <= games <= MOST_GAMES):
        raise InputError(f"Simulate a whole number of games from 2 to {MOST_GAMES:,}, not {games}.")
    if each_game and games > MOST_ROWS:
        raise InputError(f"A row for each game is given for up to {MOST_ROWS:,}, not {games:,}.")
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")


def _groups(games: int, players: int) -> list[int]:
    size = _GROUP if players == 2 else _SCORES_IN_A_LARGE_GROUP // players
    edges = [0, *range(_FIRST_GROUP, games, size), games]
    return list(np.diff(edges).tolist())


def play_games(
    rules: Rules,
    players: Sequence[TurnPlayer],
    games: int,
    generator: np.random.Generator,
    names: list[str],
    tell: Callable[[float], None] = lambda played: None,
) -> FinishedGames:
    """With each seat's `turn_player`. `tell` hears about how many are played."""
    finished, going = FinishedGames.empty(names, games), np.arange(games)
    zeros, states = (0 * going,) * rules.players, np.zeros((games, 2), np.int64)
    starts = Starts(0 * going, zeros, zeros)
    for turn in range(MOST_TURNS):
        states[:, 0] *= flow.is_offered(rules, *starts.scores)
        players[turn % rules.players](starts, states, generator)
        before = starts.score
        starts, is_over = step(rules, starts, flow.banked(rules, states[:, 0]), states[:, 1])
        if is_over.any():
            *others, score = (each[is_over] for each in starts.scores)
            seats = (turn + np.arange(rules.players)[:, None]) % rules.players
            ended = going[is_over]
            finished.turns[ended] = turn + 1
            finished.shares[seats, ended] = flow.final_shares(rules, score, *others)
            score = np.where(flow.has_lost(rules, score), before[is_over], score)
            finished.scores[seats, ended] = score - WON * flow.has_won(rules, score), *others
            starts, states, going = starts.where(~is_over), states[~is_over], going[~is_over]
        tell(games - np.clip(1 - flow.highest(starts.scores) / rules.goal, 0, 1).sum())
        if not len(going):
            return finished
    raise InputError(
        f"A game between {' and '.join(names)} had not finished after {MOST_TURNS:,} turns, "
        "which is the limit. Let one of them bank sooner."
    )
