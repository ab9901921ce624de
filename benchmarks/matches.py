"""Advice over the positions of real games, simulated games, an exact match and the sheet."""

import random
import time
from collections.abc import Iterator

import farkle_solver as fs
from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.yardstick import Yardstick
from farkle_solver.game.referee import Referee, roll_dice
from farkle_solver.game.scoring import keeps

ADVISED_GAMES, SIMULATED_GAMES = 100, 100_000
_FIELDS = "score", "opponent", "turn", "farkles", "opponent_farkles", "seat"


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home():
        for rules in ("facebook", "playmonster"):
            solution = fs.solve(rules)
            yield from _advice(solution, rules)
            yield from _simulation(solution, rules)
        time_farkle("sheet", "--goal", 500, "--floor", 0)  # compiles the kernels
        yield Figure("match points optimal", time_farkle("match", "points", "optimal").seconds, "s")
        for rules in ("facebook", "playmonster"):
            timing = time_farkle("sheet", "--rules", rules, "--format", "json")
            yield Figure(f"sheet, {rules}", timing.seconds, "s")
            yield Figure("  against perfect play", 100 * timing.json["win"], "%", at_least=49)


def _advice(solution: fs.Solution, rules: str) -> Iterator[Figure]:
    positions = list(_positions(solution))
    for method in ("advise", "plays"):
        ask = getattr(fs.open_solution(solution.store), method)  # with no turn's table kept
        ask(positions[0][0])  # imports pandas
        began = time.perf_counter()
        for roll, state in positions:
            ask(roll, **state)
        rate = len(positions) / (time.perf_counter() - began)
        yield Figure(f"Solution.{method}, {rules}", rate, "decisions/s", at_least=2000)


def _positions(solution: fs.Solution) -> Iterator[tuple[tuple[int, ...], dict[str, int]]]:
    """Each roll that scores, with its state, in games of `optimal` against itself."""
    rules, optimal, dice = solution.rules, fs.Policy.of("optimal", solution), random.Random(0)
    for _ in range(ADVISED_GAMES):
        referee = Referee(rules)
        while not referee.is_over:
            roll = roll_dice(rules, referee.dice, dice)
            if keeps(rules, roll):
                yield roll, {name: getattr(referee.state, name) for name in _FIELDS}
                referee.play(optimal.choose(referee.state, roll))
            else:
                referee.farkle()


def _simulation(solution: fs.Solution, rules: str) -> Iterator[Figure]:
    fs.simulate("points", "optimal", solution, games=2)  # compiles the kernels
    for pair in (("points", "bank-at:350"), ("points", "optimal"), ("optimal", "optimal")):
        began = time.perf_counter()
        fs.simulate(*pair, solution, games=SIMULATED_GAMES, seed=0)
        rate = SIMULATED_GAMES / (time.perf_counter() - began)
        yield Figure(f"simulate {' against '.join(pair)}, {rules}", rate, "games/s", at_least=5000)
