"""The groups of dice that score, and the best way to divide a keep among them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations, permutations, zip_longest

from farkle_solver.game.jokers import JOKER, with_jokers
from farkle_solver.game.keys import MOST_DICE, Scoring

Faces = tuple[int, ...]

FACES = (1, 2, 3, 4, 5, 6)
_TIMES_THE_TRIPLE = {"add": (2, 3, 4), "double": (2, 4, 8), "none": (0, 0, 0)}


def best_divisions(scoring: Scoring, faces: Faces, dice: int) -> dict[Faces, int]:
    """The points of each handful of up to `dice` of these faces that divides wholly into groups."""
    groups = [(group, points) for group, points in _groups(scoring) if points]
    if JOKER in faces:
        groups += [(wild, points) for group, points in groups for wild in with_jokers(group)]
    groups = [(group, points) for group, points in groups if set(group) <= {*faces}]
    by_size: list[dict[Faces, int]] = [{(): 0}]
    for size in range(1, dice + 1):
        best: dict[Faces, int] = {}
        for group, points in groups:
            if len(group) <= size:
                for rest, rest_points in by_size[size - len(group)].items():
                    keep = tuple(sorted(group + rest))
                    best[keep] = max(best.get(keep, 0), points + rest_points)
        by_size.append(best)
    return {keep: points for best in by_size[1:] for keep, points in best.items()}


@lru_cache(maxsize=32)
def group_points(scoring: Scoring) -> Mapping[Faces, int]:
    """What sorted faces are worth as a single group."""
    return dict(sorted((tuple(sorted(group)), points) for group, points in _groups(scoring)))


def _groups(scoring: Scoring) -> Iterator[tuple[Faces, int]]:
    for face, points in scoring.singles.items():
        yield (face,), points
    for face, triple in zip(FACES, scoring.triples, strict=True):
        by_size = triple, *_larger_sets(scoring, triple)  # seven or more alike are worth 0
        for size, points in zip_longest(range(3, MOST_DICE + 1), by_size, fillvalue=0):
            yield (face,) * size, points
    yield FACES, scoring.straight
    for three in combinations(FACES, 3):
        yield three * 2, scoring.three_pairs
    for four, pair in permutations(FACES, 2):
        yield (four,) * 4 + (pair,) * 2, scoring.four_and_pair
    for two in combinations(FACES, 2):
        yield two * 3, scoring.two_triplets
    for digits, points in scoring.combos.items():
        yield tuple(map(int, digits)), points


def _larger_sets(scoring: Scoring, triple: int) -> tuple[int, ...]:
    if isinstance(scoring.larger_sets, str):
        return tuple(times * triple for times in _TIMES_THE_TRIPLE[scoring.larger_sets])
    return scoring.larger_sets
