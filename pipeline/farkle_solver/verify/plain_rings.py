"""Turns of three and more players, played from given chances in the plainest way, for `verify`.

Nothing here comes from the solver: the last round and the cut-off are worked out afresh from the
rules. Scores are in steps, and chances are every player's, from the one with the dice.
"""

from functools import lru_cache

import numpy as np

from farkle_kernels.rings.reference import plain_chances
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.verify.plain_turns import Floats, plain_margin, plain_sets

_SCALAR_WORK = 5  # an option costs so many times what it does in the pass for two players

Chasers = tuple[tuple[int, int], ...]  # each one's gap to the top score, and least bank


class PlainRings:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._grid, self._sets = rules, Grid.of(rules), plain_sets(rules)
        self._margin = plain_margin(rules, self._sets)
        self._past_goal = lru_cache(maxsize=2048)(self._new_past_goal)
        self._last_round = lru_cache(maxsize=65_536)(self._new_last_round)
        self._chase = lru_cache(maxsize=8192)(self._new_chase)

    @property
    def work(self) -> int:
        """About how many options are weighed for a turn. Two chasers share all their tables."""
        tables: int = self._margin ** max(self._chasers(0) - 2, 0)
        rows = self._grid.turns // 2 + 1 + self._margin
        return _SCALAR_WORK * tables * rows * len(self._sets.options)

    def play(self, seat: int, scores: tuple[int, ...], line: Floats, aim: Floats) -> Floats:
        """The chances of the play that makes the most of their sum, weighed by `aim`.

        `line` has the next player's turn start after each bank short of the goal, from 0 steps.
        """
        least, past_goal = self._least(scores[0]), self._past_goal(seat, scores[1:])
        bank = np.vstack([np.roll(line, 1, axis=1), past_goal])
        is_exact = self._rules.end.exact
        top = len(line) if is_exact else max(len(line), least) + self._margin
        chances = plain_chances(self._sets, bank[: top + 1], least, bank[0], aim, is_exact)
        return np.array(chances[0, -1])

    def _least(self, score: int) -> int:
        return self._grid.min_steps if score else self._grid.entry_steps

    def _chasers(self, seat: int) -> int:
        others = self._grid.players - 1
        return {"first": 0, "equal_turns": others - seat}.get(self._rules.end.rule, others)

    def _new_past_goal(self, seat: int, others: tuple[int, ...]) -> Floats:
        """[score from the goal up, player] once this seat has banked it."""
        grid, chasing = self._grid, others[: self._chasers(seat)]
        chances = np.zeros((grid.entry_steps + self._margin + 1, grid.players))
        for row, top in enumerate(range(grid.scores, grid.scores + len(chances))):
            chasers = tuple((top - score, self._least(score)) for score in chasing)
            chances[row, : 1 + len(chasers)] = self._last_round(chasers)
        return chances

    def _new_last_round(self, chasers: Chasers) -> Floats:
        """The chances of the holder of the top score, and then of each chaser."""
        if not chasers:
            return np.ones(1)
        (gap, least), later = chasers[0], chasers[1:]
        needed = max(gap + 1, least)
        own, drops_out, *behind = self._chase(_raised(later, needed - gap))[needed]
        holder, *others = drops_out * self._last_round(later)
        return np.array([holder, own, *np.add(behind, others)])

    def _new_chase(self, later: Chasers) -> Floats:
        """[steps needed, outcome] of a chaser who would then lead the later ones by these gaps.

        The outcomes are that this chaser wins, that the steps are not banked, and that they are
        and each later chaser wins. Each step more widens the gaps.
        """
        passed = [self._last_round(_raised(later, more)) for more in range(self._margin + 1)]
        grid, outcomes = self._grid, np.eye(len(later) + 2)
        # No one lies farther from the top than the goal, beyond a later chaser.
        most = later[0][0] + grid.scores if later else self._farthest
        bank = np.vstack([np.zeros((most, len(outcomes))), np.insert(passed, 1, 0.0, axis=1)])
        return plain_chances(self._sets, bank, most, outcomes[1], outcomes[0])[most::-1, -1].copy()

    @property
    def _farthest(self) -> int:
        """The most steps that the last chaser can need."""
        grid = self._grid
        return grid.scores + grid.players * (grid.entry_steps + self._margin + 1)


def _raised(chasers: Chasers, steps: int) -> Chasers:
    return tuple((gap + steps, least) for gap, least in chasers)
