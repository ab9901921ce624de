"""What the estimate loses against solved tables, and how long it takes to answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.yardstick import Yardstick
from farkle_kernels.simd import Floats
from farkle_kernels.turns.plays import Play
from farkle_kernels.turns.tables import followed_tables
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.policies.named.optimal import BestPlay
from farkle_solver.policies.policy import Policy
from farkle_solver.solution.estimating import estimate
from farkle_solver.solution.solution import Solution, solved_of
from farkle_solver.solution.solving import solve
from farkle_solver.solver.solved.choosers import BySolved
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.last_round import by_outcome
from farkle_solver.solver.turns.packing import packed_sets

TURNS = 3000
MOST_MEAN_LOSS, MOST_LOSS = 4e-5, 0.002  # in the first of the games
_TURNS_AT_ONCE, _CACHE_BYTES = 250, 1_000_000_000
_PIGGYBACK: dict[str, object] = {"turn.piggyback": True}
_PENALTY: dict[str, object] = {"penalty.points": 500, "penalty.farkles": 2, "penalty.floor": -250}
# Where only a tiny goal can be solved, three dice make it last some turns.
_FEW_DICE: dict[str, object] = {"dice": 3}
_SMALL_PENALTY = _FEW_DICE | _PENALTY | {"penalty.points": 100, "penalty.floor": -50}
GAMES = [
    ("playmonster", 3, 4000, {}),
    ("basic", 3, 4000, {}),
    ("basic", 3, 1500, _PENALTY),
    ("basic", 3, 2000, _PIGGYBACK),
    ("basic", 3, 500, _SMALL_PENALTY | _PIGGYBACK),
    ("playmonster", 4, 1000, {}),
    ("basic", 4, 1500, {}),
    ("basic", 4, 400, _SMALL_PENALTY),
    ("basic", 4, 800, _FEW_DICE | _PIGGYBACK),
    ("basic", 4, 300, _SMALL_PENALTY | _PIGGYBACK),
]


class Errors(NamedTuple):
    """At each of some turn starts."""

    lost: dict[str, Floats]  # by policy: the chance of winning that its play of the turn gives up
    shown: Floats  # [turn, player] the estimate's chance, less the solved one


def run(yardstick: Yardstick) -> Iterator[Figure]:
    for game in GAMES:
        with empty_home():
            yield from costs(*game)
    with empty_home():
        yield from answering()


def costs(name: str, players: int, goal: int, settings: dict[str, object]) -> Iterator[Figure]:
    rules = load_rules(name, goal=goal, players=players, settings=settings)
    found, is_bound = errors(solve(rules, workers=2)), (name, players, goal, settings) == GAMES[0]
    house = ", a penalty" * bool(rules.penalty.points) + ", piggybacking" * rules.turn.piggyback
    title = f"{name} for {players} to {goal:,}, {rules.dice} dice{house}"
    yield Figure(title, TURNS, "turn starts")
    for policy, lost in found.lost.items():
        limits = (1e6 * MOST_MEAN_LOSS, 1e6 * MOST_LOSS) * (is_bound and policy == "estimate")
        mean, worst = limits or (None, None)
        yield Figure(f"  {policy} loses", 1e6 * lost.mean(), "in a million", at_most=mean)
        yield Figure("    at worst", 1e6 * lost.max(), "in a million", at_most=worst)
    yield Figure("  the chances shown are off by", 100 * np.sqrt(np.mean(found.shown**2)), "% rms")
    yield Figure("    at worst", 100 * np.abs(found.shown).max(), "%")


def answering() -> Iterator[Figure]:
    question = "advise", "653332", "--rules=playmonster", "--score=4000"
    time_farkle(*question)  # solves the game of two
    pair = min(time_farkle(*question, "--opponent=500").seconds for _ in range(3))
    yield Figure("advise for 2 players", pair, "s")
    for players, repeats, limit in (6, 3, 1.5), (20, 1, None):
        others = ",".join(str(500 + 300 * place) for place in range(players - 1))
        table = f"--players={players}", f"--others={others}", "--estimate"
        seconds = min(time_farkle(*question, *table).seconds for _ in range(repeats))
        yield Figure(f"advise --estimate for {players} players", seconds, "s")
        yield Figure("  against 2 players", seconds / pair, "x", at_most=limit)


def errors(solution: Solution) -> Errors:
    """Each play is followed through one turn, whose ends are worth what the solved game says."""
    rules, exact = solution.rules, solved_of(solution).holding(_CACHE_BYTES)
    estimated, starts = estimate(rules)._solved, _random_starts(exact)
    policies = [Policy.of(name, rules) for name in ("estimate", "against-leader")]
    lost: dict[str, list[Floats]] = {policy.name: [] for policy in policies}
    shown = []
    for first in range(0, TURNS, _TURNS_AT_ONCE):
        some = starts.where(slice(first, first + _TURNS_AT_ONCE))
        best = _chances(exact, some, _play(rules, BySolved(exact), some))
        shown.append(_chances(estimated, some, _play(rules, BySolved(estimated), some)) - best)
        for policy in policies:
            assert isinstance(policy, BestPlay)
            own = _chances(exact, some, _play(rules, policy.choosers[0], some))
            lost[policy.name].append(best[:, -1] - own[:, -1])
    return Errors({name: np.concatenate(each) for name, each in lost.items()}, np.vstack(shown))


def _random_starts(solved: Solved) -> Starts:
    """Of the first seat, with every score and count of farkles as likely as any other."""
    grid, generator = solved.grid, np.random.default_rng(1)
    scores, farkles = (
        generator.integers(count, size=(grid.players, TURNS))
        for count in (grid.scores, grid.farkles)
    )
    order = np.argsort(scores[-1] - scores[-2])  # so that neighbours share their last rounds
    return Starts.at(grid, 0, list(scores[:, order]), list(farkles[:, order]))


def _play(rules: Rules, chooser: BySolved, starts: Starts) -> Play:
    return chooser.play(starts, last_rows(rules, starts))


def _chances(solved: Solved, starts: Starts, play: Play) -> Floats:
    """[turn, player from the next one] under a play, from a fresh hand."""
    ends = solved.ends(starts, play.turns.top)
    valued = by_outcome(ends.turns, ends.cells, ends.farkled, np.eye(solved.grid.players)[-1])
    return followed_tables(packed_sets(solved.rules, 0, True), play, valued, 1, 1)[:, :, 0, 0].T
