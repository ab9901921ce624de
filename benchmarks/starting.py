"""How long a user waits for small things: the first solve, one question, and the help."""

import statistics
import tempfile
from collections.abc import Callable, Iterator, Mapping

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.other_commit import OtherCommit
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick

_COMMANDS = {"value --turn 300 --dice 3": 1.5, "advise 123455": 1.5, "--help": 0.5}


def run(_: Yardstick, other: OtherCommit | None) -> Iterator[Figure]:
    yield from _in_turns("the first solve, which compiles", _first_solve, other, runs=1)
    with empty_home():
        time_farkle("solve")
        for command, target in _COMMANDS.items():

            def ask(env: Mapping[str, str], command: str = command) -> float:
                return time_farkle(*command.split(), env=env).seconds

            yield from _in_turns(f"farkle {command}", ask, other, runs=7, at_most=target)


def _first_solve(env: Mapping[str, str]) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return time_solve("", env={**env, "NUMBA_CACHE_DIR": cache}).seconds


def _in_turns(
    name: str,
    timed: Callable[[Mapping[str, str]], float],
    other: OtherCommit | None,
    runs: int,
    at_most: float | None = None,
) -> Iterator[Figure]:
    """Medians, of the working tree and of any other commit."""
    envs = [{}, other.env] if other else [{}]
    now, *then = map(
        statistics.median, zip(*([*map(timed, envs)] for _ in range(runs)), strict=True)
    )
    yield Figure(name, now, "s", at_most=at_most)
    if other:
        yield Figure(f"  against {other.name}", then[0] / now, "x")
