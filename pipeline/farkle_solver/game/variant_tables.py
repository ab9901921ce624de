"""A variant as data: all that it answered. Stores, workers and exports get this, and no code.

Memories and causes are numbered here. Memory 0 starts a turn, and cause 0 is a plain farkle.
"""

import ast
import base64
import hashlib
import json
import zlib
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, NonNegativeInt, model_validator

from farkle_solver.game.jokers import JOKER

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Then = Literal["choose", "roll", "bank", "win", "lose"]
Faces = tuple[int, ...]
Runs = tuple[tuple[NonNegativeInt, int | None], ...]  # a value from each of some rows on

BARRED = -(2**40)  # in place of what a bank adds to its total
LOST = -(2**56)  # in place of what a farkle adds to a score, if it loses the game
_MOST_BYTES = 200_000_000


class Recall(NamedTuple):
    """What a hand carries besides its dice: the turn's memory, and what the player may do next."""

    memory: NonNegativeInt = 0
    then: Then = "choose"


START = Recall()


class Choice(NamedTuple):
    """A way to go on from a roll, by the faces that it keeps, whichever dice show them."""

    keep: Faces
    points: NonNegativeInt
    recall: Recall = START


class Node(NamedTuple):
    """All the hands of one size with the same open sets and recall."""

    dice: int
    open_set: Faces = ()
    recall: Recall = START


Roll = tuple[Faces, int, Faces]  # the open sets, the memory, and the sorted faces
Answer = tuple[Choice, ...] | NonNegativeInt  # a roll's choices, or the cause of its farkle


class Tables(BaseModel):
    """Each part is empty if it would only repeat the keys. Scores run from `lowest` to the goal."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    step: NonNegativeInt = 0  # of which all its points are multiples
    nodes: tuple[Node, ...] = ()
    rolls: tuple[tuple[Roll, Answer], ...] = ()
    lowest: int = 0
    banks: tuple[Runs, ...] = ()  # [score] the steps added to each total, or None if it is barred
    farkles: tuple[tuple[int, ...] | None, ...] = ()  # [cause, score] steps, or None if it loses

    def packed(self) -> str:
        return base64.b64encode(zlib.compress(self.model_dump_json().encode())).decode()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @cached_property
    def answers(self) -> Mapping[Roll, Answer]:
        def with_jokers(choice: Choice) -> Choice:
            return choice._replace(keep=tuple(JOKER if f == JOKER else f for f in choice.keep))

        return {
            roll: answer if isinstance(answer, int) else tuple(map(with_jokers, answer))
            for roll, answer in self.rolls
        }

    @cached_property
    def has_recalls(self) -> bool:
        """Whether some hand has another memory than the first, or must roll or bank."""
        return any(node.recall != START for node in self.nodes)

    @cached_property
    def can_win(self) -> bool:
        return any(not isinstance(a, int) and a[0].recall.then == "win" for _, a in self.rolls)

    @property
    def causes(self) -> int:
        """Those that differ in what they do."""
        return max(len(self.farkles), 1)

    @property
    def moves_scores(self) -> bool:
        return bool(self.banks or self.farkles)

    @cached_property
    def moves_plain_farkle(self) -> bool:
        return bool(self.farkles and any(self.farkles[0] or ()))

    @cached_property
    def extras(self) -> "NDArray[np.int64]":
        """[score, row] `banks`, or `BARRED`. Every later row is as the last."""
        import numpy as np  # late, since rules alone need none

        extras = np.zeros((len(self.banks), 1 + max(r[-1][0] for r in self.banks)), np.int64)
        for own, runs in zip(extras, self.banks, strict=True):
            rows, values = zip(*runs, strict=True)
            own[:] = np.repeat(
                [BARRED if value is None else value for value in values], np.diff([*rows, len(own)])
            )
        return extras

    @cached_property
    def shifts(self) -> "NDArray[np.int64]":
        """[cause, score] `farkles`, with 0 for those that lose."""
        import numpy as np

        return np.array([each or [0] * len(self.farkles[0] or ()) for each in self.farkles])

    @cached_property
    def changes_totals(self) -> bool:
        """Whether some bank is not barred, and yet adds other than its total."""
        return any(value for runs in self.banks for _, value in runs)

    @cached_property
    def moves_goal(self) -> bool:
        """Whether it changes a bank that reaches the goal, or that would without it."""
        for to_go, runs in enumerate(reversed(self.banks), start=1):
            ends = [*(row for row, _ in runs[1:]), -BARRED]
            for (_, value), end in zip(runs, ends, strict=True):
                if value != 0 and end + max(value or 0, 0) > to_go:
                    return True
        return False

    @cached_property
    def least_gain(self) -> int:
        """The fewest steps that a bank adds to a score, or 1 if each adds some."""
        gains = (row + value for runs in self.banks for row, value in runs if value)
        return min(1, min(gains, default=1))


NO_TABLES = Tables()


class Asked(BaseModel):
    """The tables as a rule set holds them, with the labels that are no part of the game."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    doc: str
    memories: tuple[str, ...]  # each as Python writes it
    causes: tuple[str, ...]
    reach: int  # how far past the goal its banks are known, in points
    packed: str
    may_win: bool = True  # if not, an option that would win is banked

    @model_validator(mode="after")
    def _check(self) -> "Asked":
        _unpacked(self.packed)
        return self

    @property
    def tables(self) -> Tables:
        return _unpacked(self.packed)

    def memory(self, number: int) -> Any:
        """As the variant gave it, if that was a plain value, and otherwise as text."""
        return _literal(self.memories[number])

    def number_of(self, memory: object) -> int | None:
        """That of a memory which is given as a value, or as a user would type it."""
        values, names = map(_literal, self.memories), ["".join(m.split()) for m in self.memories]
        equal = (number for number, value in enumerate(values) if value == memory)
        texts = ("".join(spell(memory).split()) for spell in (spelt_memory, str))
        return next(chain(equal, (names.index(text) for text in texts if text in names)), None)


@lru_cache(maxsize=32)
def _unpacked(packed: str) -> Tables:
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
    except zlib.error as error:
        raise ValueError(error) from None
    tables = Tables.model_validate_json(text)
    return NO_TABLES if tables.digest == NO_TABLES.digest else tables


@lru_cache(maxsize=1024)
def _literal(text: str) -> Any:
    try:
        value = ast.literal_eval(text)
        json.dumps([*value] if isinstance(value, set) else value)
    except (ValueError, SyntaxError, TypeError):
        return text
    return frozenset(value) if isinstance(value, set) else value


def spelt_memory(memory: object) -> str:
    """As Python writes it, but with a set in one order."""
    if isinstance(memory, frozenset) and memory:
        return f"{{{', '.join(sorted(map(spelt_memory, memory)))}}}"
    return repr(memory)
