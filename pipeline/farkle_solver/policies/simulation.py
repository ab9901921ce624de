"""Whole games played with dice, many at a time."""

import math
import random
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral

import numpy as np

from farkle_kernels.batch import new_scratch
from farkle_kernels.policies.throwing import play_best, play_thresholds
from farkle_kernels.simd import Floats, Integers
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.referee import roll_dice
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps
from farkle_solver.policies.functions import FunctionPolicy
from farkle_solver.policies.optimal import Optimal
from farkle_solver.policies.policy import GameName, Policy, PolicyName, policies_of
from farkle_solver.policies.rolls import packed_rolls
from farkle_solver.policies.solved_turns import SolvedGame
from farkle_solver.policies.thresholds import ThresholdPolicy
from farkle_solver.policies.turn_starts import TurnStarts
from farkle_solver.solution.solution import starts_of
from farkle_solver.solver.packing import packed_sets

MOST_GAMES = 1_000_000_000
MOST_TURNS = 20_000  # in one game
MOST_ROLLS = 100_000  # in one turn

# A few games go first, so that a pair that never finishes is found out soon.
_FIRST_GROUP, _GROUP = 16, 10_000
_Z = 1.959963984540054  # the normal quantile of a 95% interval

# Plays one turn from each start, and gives the points banked: 0 for a farkle.
TurnPlayer = Callable[[TurnStarts, np.random.Generator], Integers]


class NoExactResultError(InputError):
    """A match has no exact result that can be found, though its games can be simulated."""

    def __str__(self) -> str:
        return f"{self.args[0]} Or play games with dice: --simulate N, or simulate() in Python."


@dataclass(frozen=True)
class Estimate:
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
class Simulation:
    """How `policy` fared against `opponent`. The seed repeats the games."""

    policy: str
    opponent: str
    seed: int
    moving_first: Estimate
    moving_second: Estimate


def simulate(
    policy: PolicyName,
    opponent: PolicyName,
    game: GameName = "facebook",
    *,
    games: int = 100_000,
    seed: int | None = None,
) -> Simulation:
    """Play games with dice, half from each seat. The rest is given as to `Policy.of`."""
    check_games(games, seed)
    policies = policies_of([policy, opponent], game)
    rules, names = policies[0].rules, [each.name for each in policies]
    seed = secrets.randbelow(10**9) if seed is None else int(seed)
    generator, players = np.random.default_rng(seed), [turn_player(each) for each in policies]
    counts, wins, played, began = (games - games // 2, games // 2), [0.0, 0.0], 0, time.monotonic()
    for seat, count in enumerate(counts):
        for group in _groups(count):
            shares = play_games(rules, players[:: 1 - 2 * seat], group, generator, names)
            wins[seat] += float(np.sum(1 - shares if seat else shares))
            played += group
            report(Progress("playing", played / games, time.monotonic() - began))
    first, second = (Estimate.of(wins[seat], int(counts[seat])) for seat in (0, 1))
    return Simulation(names[0], names[1], seed, first, second)


def check_games(games: int, seed: int | None) -> None:
    if not (isinstance(games, Integral) and 2 <= games <= MOST_GAMES):
        raise InputError(f"Simulate a whole number of games from 2 to {MOST_GAMES:,}, not {games}.")
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")


def _groups(games: int) -> list[int]:
    edges = [0, *range(_FIRST_GROUP, games, _GROUP), games]
    return list(np.diff(edges).tolist())


def play_games(
    rules: Rules,
    players: list[TurnPlayer],
    games: int,
    generator: np.random.Generator,
    names: list[str],
) -> Floats:
    """Seat 0's share of each game, in the order in which they end."""
    scores, farkles = np.zeros((2, 2, games), np.int64)  # each [seat, game]
    shares, own = [], 0
    for _ in range(MOST_TURNS):
        other, seat = flow.next_seat(rules, own), np.full_like(scores[own], own)
        starts = TurnStarts(scores[own], scores[other], farkles[own], farkles[other], seat)
        banked = players[own](starts, generator)
        scores[own], farkles[own] = np.where(
            banked,
            flow.after_bank(scores[own], banked),
            flow.after_farkle(rules, scores[own], farkles[own]),
        )
        is_over = flow.is_over(rules, seat, scores[own], scores[other])
        won = flow.final_share(rules, (scores[own] - scores[other])[is_over])
        shares.append(1 - won if own else won)
        scores, farkles, own = scores[:, ~is_over], farkles[:, ~is_over], other
        if not scores.size:
            return np.concatenate(shares)
    raise InputError(
        f"A game between {names[0]} and {names[1]} had not finished after {MOST_TURNS:,} turns, "
        "which is the limit. Let one of them bank sooner."
    )


def turn_player(policy: Policy) -> TurnPlayer:
    if isinstance(policy, Optimal):
        solved = SolvedGame(policy.rules, starts_of(policy.solution))
        return partial(_play_best, policy.rules, solved)
    if isinstance(policy, ThresholdPolicy):
        return partial(_play_thresholds, policy)
    assert isinstance(policy, FunctionPolicy)
    return partial(_play_function, policy)


def _play_best(
    rules: Rules, solved: SolvedGame, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    banked = np.empty(len(starts.score), np.int64)
    for places, best in solved.groups(starts):
        steps, scratch = np.zeros(len(places), np.int64), new_scratch(int(best.top.max()))
        play_best(packed_sets(rules), packed_rolls(rules), best, scratch, generator, steps)
        banked[places] = steps * rules.step
    return banked


def _play_thresholds(
    policy: ThresholdPolicy, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    steps = np.zeros(len(starts.score), np.int64)
    play_thresholds(packed_rolls(policy.rules), policy.thresholds(starts), generator, steps)
    return steps * policy.rules.step


def _play_function(
    policy: FunctionPolicy, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    dice, fields = random.Random(int(generator.integers(2**63))), starts.fields(policy.rules)
    turns = np.column_stack(list(fields.values())).tolist()
    return np.array([_play_turn(policy, dict(zip(fields, t, strict=True)), dice) for t in turns])


def _play_turn(policy: FunctionPolicy, fields: dict[str, int], dice: random.Random) -> int:
    rules, ask = policy.rules, policy.asker(fields)
    turn, hand = 0, rules.dice
    for _ in range(MOST_ROLLS):
        roll = roll_dice(rules, hand, dice)
        if not (legal := keeps(rules, roll)):
            return 0
        keep, action = ask(turn, roll, legal)
        turn, hand = turn + keep.points, keep.dice_left
        if action == "bank":
            return turn
    raise policy.endless(turn)
