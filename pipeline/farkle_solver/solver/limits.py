"""The largest game that the solver takes, checked before anything is allocated."""

import math

from farkle_solver.errors import InputError
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver.method import needs_equilibrium
from farkle_solver.spelling import option
from farkle_solver.store.sizes import size_text

MOST_SCORES = 25_000
MOST_SWEPT_STARTS = 4_000_000_000
MOST_OFFERS = 4_000_000_000
MOST_BYTES = 2_000_000_000_000  # of a store's chances
MOST_FARKLES = 20
MOST_CHUNKS = 1_000_000  # of one array of turn starts
MOST_ROWS, MOST_TURN_STATES = 100_000, 3_000_000  # in one turn's table
MOST_CHASED_ROWS = 1_000  # past the goal, in a question about a turn that several chasers follow

DEFAULT_TOL = 1e-9
LEAST_TOL = 1e-14  # rounding alone moves a chance by a few times 1e-16 in each sweep


def turn_starts(grid: Grid) -> int:
    return int(grid.seats * (grid.scores * grid.farkles) ** grid.players)


def offers(grid: Grid) -> int:
    """Under piggybacking, a turn start after a bank has one for each total and hand of its seat."""
    others = (grid.scores * grid.farkles) ** (grid.players - 1)
    return int(grid.has_offers * grid.hands * others * grid.scores * (grid.scores - 1) // 2)


def offer_bytes(grid: Grid) -> int:
    """Two players have one signed chance at each, and more have everyone's."""
    return 8 * offers(grid) * (grid.players if grid.players > 2 else 1)


def stored_bytes(grid: Grid) -> int:
    """Of every player's chance at the turn starts, and of the offers, before compression."""
    return 8 * grid.players * turn_starts(grid) + offer_bytes(grid)


def most_rows(rules: Rules) -> int:
    """In one turn's table. With many hands each row is wider, and so there may be fewer."""
    return min(MOST_ROWS, MOST_TURN_STATES // max(each.full for each in dice_sets(rules)))


def least_chunk_steps(grid: Grid) -> int:
    return math.ceil(grid.scores / int((MOST_CHUNKS + 0.5) ** (1 / grid.players)))


def check_chunk_steps(grid: Grid, chunk_steps: object) -> None:
    if chunk_steps is None:
        return
    if not (isinstance(chunk_steps, int) and chunk_steps >= 1):
        raise InputError(
            f"{option('chunk_steps')} must be a whole number from 1 up, not {chunk_steps!r}."
        )
    if chunk_steps < (least := least_chunk_steps(grid)):
        raise InputError(f"{option('chunk_steps')} must be at least {least} for a game this large.")


def check_tol(tol: float) -> None:
    if not (math.isfinite(tol) and LEAST_TOL <= tol < 1):
        raise InputError(f"The tolerance must be at least {LEAST_TOL:g} and below 1, not {tol:g}.")


def excess(rules: Rules) -> tuple[str, str] | None:
    """The first limit that a game passes, and the remedy."""
    grid = Grid.of(rules)
    floor = " raise the floor," * (grid.floor < 0)
    smaller = f"Lower the goal,{floor} or use scoring values with a larger common step."
    swept = 0 if needs_equilibrium(rules) else turn_starts(grid)
    counts = [
        (grid.scores, MOST_SCORES, f"banked scores at a step of {grid.step:,}", smaller),
        (grid.farkles, MOST_FARKLES, "farkles in a streak", "Lower penalty.farkles."),
        (swept, MOST_SWEPT_STARTS, "turn starts", smaller),
        (offers(grid) * bool(swept), MOST_OFFERS, "offers", smaller),
        (grid.turns, MOST_SCORES, "totals in a turn", "Lower turn.min_bank and turn.entry."),
    ]
    for count, limit, what, remedy in counts:
        if count > limit:
            return f"has {count:,} {what}; the limit is {limit:,}", remedy
    if (size := stored_bytes(grid)) > MOST_BYTES:
        return f"takes about {size_text(size)}; the limit is {size_text(MOST_BYTES)}", smaller
    return None
