"""Turns played from given turn-start chances, in the plainest way, for `verify`.

Nothing here comes from the solver: the endings, the chase and the cut-off are worked out afresh
from the rules. A worth is a pair, the chance of winning and minus that of losing. More is better
in both halves, so one pass serves both, and neither is ever found by subtracting from 1.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.reference import PlainSets, plain_values
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import farkle_chance, score_sets

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_WIN, _LOSS = np.array([1.0, 0.0]), np.array([0.0, -1.0])
_LEVEL = {"leader": _LOSS, "chaser": _WIN, "split": (_WIN + _LOSS) / 2}  # to the chaser
_CUTOFF = 1e-14


class Turns(NamedTuple):
    """Some turns, by their indices along a store's axes."""

    seat: Integers
    score: Integers
    opponent: Integers
    farkles: Integers
    opponent_farkles: Integers


class Strip(NamedTuple):
    """The turn starts of the player who has the dice next, for some of that player's scores."""

    worths: Floats  # [seat, score - first, opponent, farkles, opponent_farkles, half]
    first: int


class PlainTurns:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._grid, self._sets = rules, Grid.of(rules), plain_sets(rules)
        self._margin = plain_margin(rules, self._sets)

    def work(self, rows: int) -> int:
        """About how many options are weighed in a turn that is wanted to this many rows."""
        own = self._grid.turns // 2 + 1
        return (max(own, rows) + self._margin if self._margin else own) * len(self._sets.options)

    @property
    def most_rows(self) -> int:
        return self._grid.turns + self._margin + 1

    def play(self, turns: Turns, strip: Strip, rows: int) -> Floats:
        """The worths [turn, row, hand - 1, half] of the first `rows` rows."""
        least = self._least(turns.score)
        top = int(max(self._grid.scores - turns.score.min(), least.max()))
        if self._margin:
            top = max(top, rows) + self._margin
        gathered = np.arange(top + 1)[:, None]
        bank = self._after_bank(turns, strip, turns.score + gathered)
        bank[gathered < least] = -np.inf
        values = self._pass(bank, self._after_farkle(turns, strip))
        return values[np.minimum(np.arange(rows), top)].transpose(2, 0, 1, 3)

    def _pass(self, bank: Floats, farkle: Floats) -> Floats:
        """[row, hand - 1, turn, half] from bank[row, turn, half] and farkle[turn, half]."""
        values = plain_values(self._sets, bank.reshape(len(bank), -1), farkle.ravel())
        return values.reshape(len(bank), self._grid.dice, -1, 2)

    def _least(self, score: Integers) -> Integers:
        grid = self._grid
        return np.where(grid.floor + score * grid.step > 0, grid.min_steps, grid.entry_steps)

    def _hand_over(self, turns: Turns, strip: Strip, score: Integers, farkles: Integers) -> Floats:
        seat, theirs = (turns.seat + 1) % self._grid.seats, turns.opponent - strip.first
        return _other_side(strip.worths[seat, theirs, score, turns.opponent_farkles, farkles])

    def _after_farkle(self, turns: Turns, strip: Strip) -> Floats:
        farkles = (turns.farkles + 1) % self._grid.farkles
        score = np.maximum(turns.score - self._grid.penalty_steps * (farkles == 0), 0)
        return self._hand_over(turns, strip, score, farkles)

    def _after_bank(self, turns: Turns, strip: Strip, score: Integers) -> Floats:
        goal, rule = self._grid.scores, self._rules.end.rule
        short = self._hand_over(turns, strip, np.minimum(score, goal - 1), 0 * turns.farkles)
        reached = _WIN
        if rule != "first":
            # A chaser whose least bank is more than the gap wins by banking at all.
            gap, least = score - turns.opponent, self._least(turns.opponent)
            chaser = self._chase[np.maximum(gap, least), (least > gap).astype(int)]
            chased = (turns.seat == 0) | (rule == "final_turn")
            reached = np.where(chased[:, None], _other_side(chaser), _WIN)
        return np.where((score < goal)[..., None], short, reached)

    @cached_property
    def _chase(self) -> Floats:
        """A last turn's worth by [steps needed, whether just that many win outright, half]."""
        most = self._grid.scores + self.most_rows
        bank = np.tile(_WIN, (most + self._margin + 2, 2, 1))
        bank[:most] = _LOSS
        bank[most, 0] = _LEVEL[self._rules.end.tie]
        return self._pass(bank, np.tile(_LOSS, (2, 1)))[most::-1, -1]


def plain_margin(rules: Rules, sets: PlainSets) -> int:
    """The steps past the goal that no hand lasts, however played, but with a tiny chance."""
    if rules.end.rule == "first" and not rules.turn.must_roll_hot_dice:
        return 0
    rows = 64
    while True:
        bank = np.append(np.zeros(rows), 1.0)[:, None]
        lasts = plain_values(sets, bank, np.zeros(1)).max(axis=(1, 2))[::-1]
        if lasts[-1] < _CUTOFF:
            return int(np.argmax(lasts < _CUTOFF))
        rows *= 2


def _other_side(worth: Floats) -> Floats:
    return -worth[..., ::-1]


def plain_sets(rules: Rules) -> PlainSets:
    hands, chances, sets = range(1, rules.dice + 1), [], []
    options: list[tuple[int, int]] = []
    for hand in hands:
        for found in score_sets(rules, hand):
            chances.append(float(found.chance))
            sets.append((hand - 1, len(options), len(options) + len(found.options)))
            options += [(points // rules.step, left - 1) for points, left in found.options]
    farkle = np.array([float(farkle_chance(rules, hand)) for hand in hands])
    return PlainSets(
        farkle, np.array(chances), np.array(sets), np.array(options), rules.turn.must_roll_hot_dice
    )
