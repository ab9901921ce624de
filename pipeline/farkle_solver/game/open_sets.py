"""Open sets: three or more alike that were kept, and which later dice of that face may join.

A set is given by its faces, and is empty where none is open. With six dice at most, a second set
always makes hot dice, which close the first.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from farkle_solver.game.groups import FACES, Faces, group_points
from farkle_solver.game.keys import Scoring, StatedRules

SMALLEST = 3


def after_keep(open_set: Faces, kept: Faces) -> Faces:
    """The set that a keep grows or opens, unless it makes hot dice."""
    if open_set:
        return open_set + open_set[:1] * kept.count(open_set[0])
    ((face, count),) = Counter(kept).most_common(1)
    return (face,) * count if count >= SMALLEST else ()


def gain(scoring: Scoring, open_set: Faces, dice: int) -> int:
    """What so many dice are worth as a group that joins the set. At 0 they cannot."""
    points = group_points(scoring)
    return max(points.get(open_set + open_set[:1] * dice, 0) - points.get(open_set, 0), 0)


def that_can_grow(rules: StatedRules) -> Iterator[tuple[Faces, int]]:
    """Each open set with a number of dice left that could add to its worth. No other matters."""
    for face in FACES if rules.turn.add_to_sets else ():
        for size in range(SMALLEST, rules.dice):
            for left in range(1, rules.dice - size + 1):
                sizes = combinations(range(size, size + left + 1), 2)
                if any(gain(rules.scoring, (face,) * a, b - a) for a, b in sizes):
                    yield (face,) * size, left
