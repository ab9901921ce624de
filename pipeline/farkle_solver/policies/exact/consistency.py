"""Refuses an exact match to a function that need not give one answer to one question.

Asking again finds a function that keeps state, or that often uses chance. One that rarely acts on
its chance still draws a number each time, so random generators are watched as well: the
shared ones of `random` and NumPy, and any that the function can reach by name.
"""

import inspect
import pickle
import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice

import numpy as np

from farkle_solver.errors import InputError, NoExactResultError
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Action
from farkle_solver.game.scoring import Keep
from farkle_solver.policies.named.functions import Ask

# Who was asked, what an `Ask` takes, and then the move that was made.
Answer = tuple[Ask, int, int, Faces, tuple[Keep, ...], Keep, Action]

_DEEPEST = 6  # names, one within another
_SAMPLE = 20_000
_MOST_REPEATS = 10  # of each question in a smaller sample
_DRAWS_TO_BE_SURE = 20  # another thread may draw too, but not in step with so many calls
_TRIES = 5  # since its draw in a pause spoils one


class Consistency:
    """Give it each turn's answers as they are found, and then have it check its sample of them."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self._name, self._stride = name, 1
        self._sample: list[Answer] = []
        self._readers: list[Callable[[], object]] = [
            random.getstate,
            partial(np.random.get_state, legacy=False),
            *_readers(function, set()),
        ]
        self._states = self._read_states()

    def check_turn(self, answers: Sequence[Answer]) -> None:
        is_suspect = self._drawn() and self._draws(answers, 1)
        if is_suspect and any(self._draws([answer], _DRAWS_TO_BE_SURE) for answer in answers):
            raise self._refusal("draws random numbers")
        self._sample += answers[:: self._stride]
        while len(self._sample) > _SAMPLE:
            self._sample, self._stride = self._sample[::2], 2 * self._stride

    def check_sample(self) -> None:
        """The order is new, so that an answer which rests on earlier calls comes out otherwise."""
        random.Random(0).shuffle(self._sample)
        count = min(_SAMPLE, _MOST_REPEATS * len(self._sample))
        self._repeat(list(islice(cycle(self._sample), count)))

    def _draws(self, answers: Sequence[Answer], times: int) -> bool:
        """Whether each repeat leaves a generator in a new state, and no pause as long does.

        Reseeding it fails the first test, and another thread's draws fail the second.
        """
        for _ in range(_TRIES):
            in_step = set(range(len(self._states)))
            for _ in range(times + 1):
                began = time.perf_counter()
                self._repeat(answers)
                seconds = time.perf_counter() - began
                in_step &= self._drawn()
                if not in_step:
                    return False
                time.sleep(seconds)
                in_step -= self._drawn()
                if not in_step:
                    break
            else:
                return True
        return False

    def _drawn(self) -> set[int]:
        """The numbers of the generators that have drawn since this was last asked."""
        before, self._states = self._states, self._read_states()
        return {number for number, state in enumerate(before) if state != self._states[number]}

    def _read_states(self) -> list[object]:
        return [pickle.dumps(read()) for read in self._readers]

    def _repeat(self, answers: Sequence[Answer]) -> None:
        for ask, turn, hand, roll, legal, keep, action in answers:
            try:
                is_same = ask(turn, hand, roll, legal) == (keep, action)
            except InputError:
                is_same = False
            if not is_same:
                asked = f"the roll {''.join(map(str, roll))}" if roll else "an offer"
                raise self._refusal(
                    f"answered {asked} at a total of {turn:,} in two ways, so it uses chance or "
                    "remembers earlier calls"
                )

    def _refusal(self, fault: str) -> NoExactResultError:
        return NoExactResultError(
            f"The policy {self._name} {fault}. For an exact match, let its move depend on its "
            "parameters alone."
        )


def _readers(value: object, seen: set[int], depth: int = 0) -> Iterator[Callable[[], object]]:
    """For each generator that a value is or names, a function that gives its state."""
    if id(value) in seen or depth > _DEEPEST or inspect.ismodule(value):
        return
    seen.add(id(value))
    if isinstance(value, random.Random):
        yield partial(random.Random.getstate, value)
    elif isinstance(value, np.random.Generator | np.random.RandomState):
        yield value.__reduce__
    else:
        for each in _named_by(value):
            yield from _readers(each, seen, depth + 1)


def _named_by(value: object) -> list[object]:
    if inspect.isfunction(value):
        found, keywords = inspect.getclosurevars(value), value.__kwdefaults__ or {}
        return [
            *found.nonlocals.values(),
            *found.globals.values(),
            *(value.__defaults__ or ()),
            *keywords.values(),
        ]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    methods = [getattr(value, name, None) for name in ("__self__", "__func__")] * inspect.isroutine(
        value
    )
    return [
        *methods,
        *getattr(value, "__dict__", {}).values(),
        *[type(value)] * (not inspect.isclass(value)),
    ]
