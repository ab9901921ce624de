"""Dice sets at goal 4,000 on two workers: solving, advice, and ranking a collection."""

import statistics
from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.solves import plan_figures, time_solve
from benchmarks.yardstick import Yardstick

RULES = "--rules kingdom-come-2"
THREE = f"{RULES} --first weighted*2,odd*2 --second lucky*2,devils-head*2"
SIX = (
    f"{RULES} --first weighted,lucky,odd,even,king,tengri"
    " --second aranka,grimy,monk,painted,strip,devils-head"
)
TWELVE = "weighted,lucky,odd,even,king,tengri,aranka,grimy,monk,painted,strip,devils-head"

# Each one's share of the yardstick.
SOLVES = {"three kinds in each set": (THREE, 300), "six different dice in each set": (SIX, 50)}
_RANKING = 8
_SLOWEST_ADVICE = 1.5  # times `value` with fair dice


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home():  # compiles the kernels
        time_farkle("dice", "--own", "odd", "--goal", 100)
    for name, (game, times) in SOLVES.items():
        timing = time_solve(game)
        yield Figure(f"solve, {name}", timing.seconds, "s")
        yield from plan_figures(timing)
        yield Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", times)
        yield Figure("  peak memory", timing.peak_bytes / 1e6, "MB")
    with empty_home():
        value, advice = _answer(f"value {RULES}"), _answer(f"advise 11553J {SIX}")
        yield Figure("value, with fair dice", value, "s")
        yield Figure("advise, with six different dice", advice, "s")
        yield Figure("  against value", advice / value, "x", at_most=_SLOWEST_ADVICE)
        timing = time_farkle("dice", "--own", TWELVE, "--workers", 2)
    yield Figure("dice, with twelve different dice owned", timing.seconds, "s")
    yield Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", _RANKING)
    yield Figure("  peak memory", timing.peak_bytes / 1e6, "MB")


def _answer(command: str) -> float:
    """The first run solves the game."""
    _, *seconds = (time_farkle(*command.split()).seconds for _ in range(6))
    return statistics.median(seconds)
