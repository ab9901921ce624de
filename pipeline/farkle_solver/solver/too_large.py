"""Refusing a game for its size, with one to solve instead."""

import bisect
import contextlib
import math
from collections.abc import Iterator

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.errors import InputError
from farkle_solver.game.dice import at_seat
from farkle_solver.game.rules import Rules, derived
from farkle_solver.solver import limits
from farkle_solver.spelling import either
from farkle_solver.store.location import Location

# Of a game that is suggested. A run is silent for as long as its tasks take.
_MOST_MINUTES, _MOST_TASK_SECONDS = 10, 30


def check_size(rules: Rules, location: Location | None = None) -> None:
    """What a refusal suggests fits this machine, and the free disk at any `location`."""
    if excess := limits.excess(rules):
        fault, remedy = excess
        smaller = smaller_game_text(rules, ClusterChoice(), location=location)
        with offering_estimate(rules):
            raise InputError(f"This game {fault}. {smaller}{remedy}")


@contextlib.contextmanager
def offering_estimate(rules: Rules) -> Iterator[None]:
    """A table that is refused within this is told of the estimate."""
    try:
        yield
    except InputError as error:
        if offer := estimate_text(rules):
            raise InputError(f"{error}{offer}") from None
        raise


def estimate_text(rules: Rules) -> str:
    """A space and a sentence, for a larger table whose rules two can solve."""
    if rules.players == 2 or limits.excess(derived(at_seat(rules, 0), {"players": 2})):
        return ""
    how = either(
        command="add --estimate to value, table, advise, offer or play",
        python="ask estimate(rules)",
    )
    return f" For an estimate from the game of two, {how}."


def smaller_game_text(
    rules: Rules, choice: ClusterChoice, full: bool = False, location: Location | None = None
) -> str:
    """Some sentences and a space, if a lower goal or fewer players would fit and be quick."""
    from farkle_solver.solver.forecast import Forecast, costs_of  # which loads Numba and Dask

    room = location.room(math.inf) if location else math.inf

    def fits(game: Rules) -> bool:
        if limits.excess(game):
            return False
        found = Forecast.on(choice, game, full, None, location)
        is_quick = found.time.seconds <= 60 * _MOST_MINUTES
        is_quick &= found.effort.computing <= found.effort.tasks * _MOST_TASK_SECONDS
        is_small = found.fits_memory and costs_of(game).CERTAIN_DISK * found.disk <= room
        return is_small and is_quick

    def largest(key: str, values: range) -> int | None:
        def fails(value: int) -> bool:
            with contextlib.suppress(InputError):
                return not fits(rules.with_settings({key: value}))
            return True

        fitting = bisect.bisect(values, False, key=fails)
        return values[fitting - 1] if fitting else None

    goals = range(rules.step, min(rules.goal, (limits.MOST_SCORES + 1) * rules.step), rules.step)
    goal, players = largest("goal", goals), largest("players", range(2, rules.players))
    within = f"For a solve of about {_MOST_MINUTES} minutes at most,"
    if not goal:
        return f"{within} {players} players fit. " if players else ""
    fewer = f"With the goal of {rules.goal:,}, {players} players do. " if players else ""
    return f"{within} the largest goal that fits is {goal:,}. {fewer}"
