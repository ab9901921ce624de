"""Asking a variant what each bank and each farkle does to each score."""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import MOST_POINTS, StatedRules
from farkle_solver.game.stalling import longest_turn
from farkle_solver.game.typed_input import as_int
from farkle_solver.game.variant_tables import Runs
from farkle_solver.game.variants.calls import Call, Caller
from farkle_solver.game.variants.rolls import LOSES

MOST_CALLS = 10_000_000


class OffStepError(Exception):
    """A new score lies between two steps, so all must be asked again at a finer one."""

    def __init__(self, step: int, call: Call) -> None:
        self.step, self.call = step, call


class Scores:
    """`rules` have the variant's rolls. `finer` is the call that last made their step finer."""

    def __init__(self, caller: Caller, rules: StatedRules, finer: Call | None) -> None:
        self._caller, self._rules, self._finer, grid = caller, rules, finer, Grid.of(rules)
        self._scores, self._step = range(grid.floor, grid.goal, grid.step), grid.step
        self.reach = 0  # in points past the goal, as far as a turn is all but sure not to go

    def banks(self) -> tuple[Runs, ...]:
        rules, step = self._rules, self._step
        if not self._caller.has("after_bank"):
            return ()
        self.reach = 0 if flow.is_exact(rules) else longest_turn(rules) * step
        self._check_calls(len(self._scores) * (len(self._scores) // 2 + 2 * self.reach // step))
        table = tuple(map(self._runs, self._scores))
        return table if any(runs != ((0, 0),) for runs in table) else ()

    def farkles(self, causes: Sequence[Hashable]) -> list[tuple[int, ...] | None]:
        """By cause, the steps that it adds to each score, or None if it loses the game."""
        if not self._caller.has("after_farkle"):
            return [None if cause is LOSES else () for cause in causes]
        self._check_calls(len(self._scores) * len(causes))
        table = [None if cause is LOSES else (*self._shifts(cause),) for cause in causes]
        return [shifts if shifts is None or any(shifts) else () for shifts in table]

    def _runs(self, score: int) -> Runs:
        """Under an exact finish, a total that lands on the goal has won before it is banked."""
        rules, step = self._rules, self._step
        least, to_go = flow.least_bank(rules, score), self._scores.stop - score
        end = to_go if flow.is_exact(rules) else max(to_go, least) + 2 * self.reach
        totals = range(least, end, step)
        extras: list[int | None] = [0] * (least // step)
        for total, new in zip(totals, self._asked("after_bank", score, totals), strict=True):
            if type(new) is int and new == score + total:
                extras.append(0)
            elif new is None:
                extras.append(None)
            else:
                new = self._checked(new, Call("after_bank", (score, total)))
                extras.append((new - score - total) // step)
        extras += [0] * flow.is_exact(rules)
        return tuple(next(rows) for _, rows in groupby(enumerate(extras), itemgetter(1)))

    def _shifts(self, cause: Hashable) -> Iterator[int]:
        for score in self._scores:
            call = Call("after_farkle", (score, cause))
            (new,) = self._asked("after_farkle", score, [cause])
            if (new := self._checked(new, call)) >= self._scores.stop:
                fault = (
                    f"returned {new}, but only a bank can reach the goal. Cap the score below it"
                )
                raise self._caller.slip(fault, call)
            yield (new - score) // self._step

    def _asked(self, method: str, score: int, others: Sequence[Hashable]) -> list[Any]:
        """Twice, and the second time backward."""
        first, again = (self._caller.each(method, score, each) for each in (others, others[::-1]))
        if first != again[::-1]:
            for other, one, two in zip(others, first, again[::-1], strict=True):
                if repr(one) != repr(two):
                    raise self._caller.changed(Call(method, (score, other)), one, two)
        return first

    def _checked(self, given: object, call: Call) -> int:
        """The new score, which is no lower than the floor."""
        if type(new := as_int(given)) is not int or new > MOST_POINTS:
            barred = ", or None to bar the bank" * (call.method == "after_bank")
            raise self._caller.slip(
                f"returned {given!r:.80}. Return the new score as a whole number of points{barred}",
                call,
            )
        if (new := max(new, self._scores.start)) % self._step:
            raise OffStepError(math.gcd(new, self._step), call)
        return new

    def _check_calls(self, calls: int) -> None:
        if calls <= MOST_CALLS:
            return
        fault = f"would be asked {calls:,} times; the limit is {MOST_CALLS:,}"
        if self._finer:
            raise self._caller.slip(
                f"gave a score that makes the step {self._step}, and so the variant {fault}. Round "
                "its scores to a larger step",
                self._finer,
            )
        raise InputError(f"The variant {self._caller.name} {fault}. Lower the goal.")
