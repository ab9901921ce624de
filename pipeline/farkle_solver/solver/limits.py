"""The largest game that the solver takes, checked before anything is allocated."""

import math

from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules

MOST_SCORES = 25_000
MOST_TURN_STARTS = 4_000_000_000
MOST_FARKLES = 20
MOST_ROWS = 100_000
MOST_CHUNKS_A_SIDE = 1_000

DEFAULT_TOL = 1e-9
LEAST_TOL = 1e-14  # rounding alone moves a chance by a few times 1e-16 in each sweep


def turn_starts(grid: Grid) -> int:
    return grid.seats * (grid.scores * grid.farkles) ** 2


def check_size(rules: Rules) -> None:
    grid = Grid.of(rules)
    smaller = "Lower the goal, raise the floor, or use scoring values with a larger common step."
    sizes = [
        (grid.scores, MOST_SCORES, f"banked scores at a step of {grid.step:,}", smaller),
        (grid.farkles, MOST_FARKLES, "farkles in a streak", "Lower penalty.farkles."),
        (turn_starts(grid), MOST_TURN_STARTS, "turn starts", smaller),
        (grid.turns, MOST_SCORES, "totals in a turn", "Lower turn.min_bank and turn.entry."),
    ]
    for size, limit, what, remedy in sizes:
        if size > limit:
            raise InputError(f"This game has {size:,} {what}; the limit is {limit:,}. {remedy}")


def check_tol(tol: float) -> None:
    if not (math.isfinite(tol) and LEAST_TOL <= tol < 1):
        raise InputError(f"The tolerance must be at least {LEAST_TOL:g} and below 1, not {tol:g}.")
