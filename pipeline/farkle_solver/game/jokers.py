"""The joker: a face that stands for any other in a group of three or more dice."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import combinations

_SMALLEST_GROUP = 3


class _Joker(IntEnum):
    """It sorts after the six, and prints as it is typed."""

    J = 7

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return self.name


JOKER: int = _Joker.J


def with_jokers(group: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The group with jokers in place of some dice. At least one die stays plain."""
    for plain in range(1, len(group) if len(group) >= _SMALLEST_GROUP else 0):
        for faces in dict.fromkeys(combinations(sorted(group), plain)):
            yield faces + (JOKER,) * (len(group) - plain)


def as_data(faces: Iterable[int]) -> list[int | str]:
    """Faces as results give them, with "J" for a joker."""
    return [str(JOKER) if face == JOKER else face for face in faces]
