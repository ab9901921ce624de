"""The best play of one game, seated in another: what it costs to ignore a house rule.

Every move must be legal, so within a turn it has the rules of the game at hand. What follows the
turn it judges as in its own game: by that penalty, and by that game's chances at the next start.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.describing import differences
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules, derived
from farkle_solver.game.starts import Starts
from farkle_solver.game.typed_input import read_setting
from farkle_solver.policies.named.optimal import BestPlay
from farkle_solver.policies.policy import FindSolution, maker
from farkle_solver.solution.solution import Solution, solved_of
from farkle_solver.solution.solving import open_solution
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.solved.choosers import BySolved
from farkle_solver.solver.solved.game import Solved

_MAY_DIFFER = ("turn.", "penalty.", "end.", "variant")


@maker("optimal:GAME", needs_solution=True)
def _of_another_game(rules: Rules, solution: FindSolution, typed: str) -> BestPlay:
    """The game is a store, some settings of this one, or other rules at this goal and table."""
    name = f"optimal:{(typed := typed.strip())}"
    if not typed:
        raise InputError("optimal: needs a game, as in optimal:penalty.points=0 or optimal:FILE.")
    if re.match(r"[\w. -]+=", typed):
        own = rules.with_settings(dict(map(read_setting, re.split(r",(?=[\w. -]+=)", typed))))
    elif re.search(r"://|\.(zarr|zip)$", typed) or Path(typed, "zarr.json").exists():
        return borrowed(name, rules, open_solution(typed))
    else:
        own = load_rules(typed, goal=rules.goal, players=rules.players)
    _check_borrowing(name, rules, own)
    return borrowed(name, rules, solution(own))


def borrowed(name: str, rules: Rules, solution: Solution) -> BestPlay:
    """A last turn leads to no other, so that one it plays as the game at hand is best played."""
    own = solved_of(solution)
    _check_borrowing(name, rules, own.rules)
    ending = {} if flow.has_last_turn(own.rules) else {"end.rule": "first"}
    believed = derived(rules, {"penalty": own.rules.to_dict()["penalty"], **ending})
    chooser = _ByBorrowed(_Borrowed(believed, own), chasing=BySolved(_Borrowed(rules, own)))
    return BestPlay(name, rules, [chooser] * rules.players, reads_seat=own.grid.seats > 1)


def _check_borrowing(name: str, rules: Rules, own: Rules) -> None:
    found = differences(own, rules) | {"the score step": (own.step, rules.step)}
    for key, (there, here) in found.items():
        if there != here and not key.startswith(_MAY_DIFFER):
            raise InputError(
                f"{name} was made for other rules: {key} is {there} there, and {here} here. The "
                "best play of another game needs the same dice, scoring, goal and players."
            )
    if own.floor > rules.floor and (flow.is_exact(rules) or rules.tables.moves_scores):
        raise InputError(
            f"{name} knows no score below {own.floor:,}, and in this game the score decides which "
            "moves are legal. Give its game the same penalty and floor."
        )


class _Borrowed(Solved):
    """These rules, with the chances of another game at each turn start."""

    def __init__(self, rules: Rules, own: Solved) -> None:
        super().__init__(Problem(rules), replace(own.layout, grid=Grid.of(rules)))
        self._own = own
        self._knows_offers = own.grid.has_offers and DiceSet.of(own.rules, 0) == DiceSet.of(
            rules, 0
        )

    def __reduce__(self) -> tuple[Callable[..., Solved], tuple[object, ...]]:
        return _Borrowed, (self.rules, self._own)

    def holding(self, cache_bytes: int) -> Solved:
        return _Borrowed(self.rules, self._own.holding(cache_bytes))

    def _farkled(self, starts: Starts, after: Starts) -> Floats:
        return self._own.cells(after)

    def lines(self, after: Starts, is_offered: bool) -> tuple[Floats, Integers]:
        """If its own game has no such offers, it takes no heed of the one that it leaves."""
        cells, line = self._own.lines(after, is_offered and self._knows_offers)
        hands = self.hands if is_offered else 1
        return np.broadcast_to(cells, (*cells.shape[:2], hands, cells.shape[3])), line


@dataclass(frozen=True)
class _ByBorrowed(BySolved):
    def is_chasing(self, starts: Starts) -> Any:
        return flow.is_last_turn(self.solved.rules, starts.opponent)

    def seen(self, starts: Starts) -> Starts:
        """A score or a streak that its own game does not have counts as the nearest that it has."""
        grid = self.solved.grid
        scores = tuple(np.maximum(score, grid.floor) for score in starts.scores)
        farkles = tuple(np.minimum(count, grid.farkles - 1) for count in starts.farkles)
        return Starts(starts.seat, scores, farkles)
