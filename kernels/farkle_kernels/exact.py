"""The rows of a table in which a turn is over at once, whatever the hand.

A winning roll leads past every table's end, so the last row is then worth a win. Under an exact
finish the goal's own row is worth a win too, and each row past it a farkle. That lets the best play
choose a keep which is not legal, but never gain by it: after any legal keep it could roll on until
it farkles or wins.
"""

from farkle_kernels.compiling import helper
from farkle_kernels.score_sets import BANK, OVER, ScoreSets
from farkle_kernels.simd import LANES, Floats, Lanes, load, splat, store, where_above

# In the column OVER, which only the tables of an exact finish have.
GOING_ON, LANDED, PASSED = 0.0, 1.0, 2.0


@helper
def stop_at_goal(
    sets: ScoreSets, table: Floats, lane: int, goal: int, top: int, won: float, farkle: float
) -> None:
    """Put those worths in a lane's BANK column, and mark the rows from an exact `goal` to `top`."""
    for row in range(top + 1 if sets.past_goal else 0):
        start = row * sets.row + lane
        table[start + (sets.full + OVER) * LANES] = GOING_ON
        if row >= goal:
            is_won = row == goal or (row == top and sets.can_win)
            table[start + (sets.full + OVER) * LANES] = LANDED if is_won else PASSED
            table[start + BANK * LANES] = won if is_won else farkle
    if sets.can_win:
        table[top * sets.row + BANK * LANES + lane] = won


@helper
def hold_finished(sets: ScoreSets, table: Floats, start: int) -> None:
    """In the row at `start`, give every hand the worth in BANK wherever the turn is over."""
    bank = load(table, start + BANK * LANES)
    for hand in range(1, sets.full + 1 if sets.past_goal else 0):
        place = start + hand * LANES
        store(table, place, if_past(sets, table, start, GOING_ON, bank, load(table, place)))


@helper
def if_past(
    sets: ScoreSets, table: Floats, start: int, mark: float, then: Lanes, otherwise: Lanes
) -> Lanes:
    """`then` in the lanes whose row at `start` has a later mark than this one."""
    if not sets.past_goal:
        return otherwise
    marks = load(table, start + (sets.full + OVER) * LANES)
    return where_above(marks, splat(mark), then, otherwise)
