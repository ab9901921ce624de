"""Open sets: three or more alike that were kept, and which later dice of that face may join.

An `open_set` is the sorted faces of all the sets that are open, such as 222444, and is empty where
none is. No set has more than six dice, since no larger group scores.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, groupby

from farkle_solver.game.groups import FACES, Faces, group_points
from farkle_solver.game.keys import Scoring, StatedRules

SMALLEST, LARGEST = 3, 6


def each_set(open_set: Faces) -> list[Faces]:
    return [tuple(alike) for _, alike in groupby(open_set)]


@lru_cache(maxsize=16_384)
def after_keep(open_set: Faces, kept: Faces) -> Faces:
    """The sets once a keep has grown or opened them, unless it makes hot dice.

    Dice that would take a set past six alike close it, and count as if it had not been open. So a
    set that cannot grow is just as good as none, whatever is kept later.
    """
    after: Faces = ()
    for face in FACES:
        held, more = open_set.count(face), kept.count(face)
        size = held + more if held + more <= LARGEST else more
        after += (face,) * size if size >= SMALLEST else ()
    return after


def gain(scoring: Scoring, alike: Faces, dice: int) -> int:
    """What so many dice are worth as a group that joins one set. At 0 they cannot."""
    points = group_points(scoring)
    return max(points.get(alike + alike[:1] * dice, 0) - points.get(alike, 0), 0)


def that_can_grow(rules: StatedRules) -> Iterator[tuple[Faces, int]]:
    """Each single set with a number of dice left that could add to its worth. No other matters."""
    for face in FACES if rules.turn.add_to_sets else ():
        for size in range(SMALLEST, LARGEST):
            for left in range(1, rules.dice - size + 1):
                sizes = combinations(range(size, size + left + 1), 2)
                if any(gain(rules.scoring, (face,) * a, b - a) for a, b in sizes):
                    yield (face,) * size, left


def together(sets: Iterable[Faces], dice: int) -> list[Faces]:
    """In order, each way in which some of these sets can be open at once among so many dice."""
    found: list[Faces] = [()]
    for alike in sorted(sets):
        found += [f + alike for f in found if alike[0] not in f and len(f + alike) <= dice]
    return sorted(found[1:])
