"""Turns played from given turn-start chances, in the plainest way, for `verify`.

Nothing here comes from the solver: the endings, the chase and the cut-off are worked out afresh
from the rules. A worth is a pair, the chance of winning and minus that of losing. More is better
in both halves, so one pass serves both, and neither is ever found by subtracting from 1.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.reference import PlainSets, plain_values
from farkle_solver.game.dice import DiceSet, dice_sets
from farkle_solver.game.grid import Grid
from farkle_solver.game.odds import score_sets
from farkle_solver.game.rules import Rules
from farkle_solver.game.winning import WON

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

WIN, LOSS = np.array([1.0, 0.0]), np.array([0.0, -1.0])
LEVEL = {"leader": LOSS, "chaser": WIN, "split": (WIN + LOSS) / 2}  # to the chaser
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
        self._rules, self._grid = rules, Grid.of(rules)
        seats = range(len(dice_sets(rules)))
        self._sets = ([plain_sets(rules, seat) for seat in seats] * 2)[:2]  # by seat
        self._margin = max(plain_margin(rules, self._sets[seat]) for seat in seats)
        self._chase = cache(self._new_chase)

    def work(self, rows: int) -> int:
        """About how many options are weighed in a turn that is wanted to this many rows."""
        own = self._grid.turns // 2 + 1
        options = sum(len(sets.options) for sets in self._sets) // 2
        return (max(own, rows) + self._margin if self._margin else own) * options

    @property
    def most_rows(self) -> int:
        return self._grid.turns + self._margin + 1

    @property
    def most_states(self) -> int:
        return self.most_rows * max(len(sets.farkle) for sets in self._sets)

    def play(self, turns: Turns, strip: Strip, rows: int) -> Floats:
        """The worths [turn, row, hand, half] in the first `rows` rows of one seat's turns.

        The hands are those with no open set.
        """
        (seat,), least = set(turns.seat.tolist()), self._least(turns.score)
        top = int(max(self._grid.scores - turns.score.min(), least.max()))
        to_go = self._grid.scores - turns.score if self._rules.end.exact else None
        if self._margin or to_go is not None:
            top = max(top, rows) + max(self._margin, 1)
        gathered = np.arange(top + 1)[:, None]
        bank = self._after_bank(seat, turns, strip, turns.score + gathered)
        bank[gathered < least] = -np.inf
        values = self._pass(seat, bank, self._after_farkle(turns, strip), to_go)
        hands = np.array(DiceSet.of(self._rules, seat).closed) - 1
        asked: Floats = values[np.minimum(np.arange(rows), top)[:, None], hands]
        return asked.transpose(2, 0, 1, 3)

    def _pass(
        self, seat: int, bank: Floats, farkle: Floats, to_go: Integers | None = None
    ) -> Floats:
        """[row, hand - 1, turn, half] from bank[row, turn, half] and farkle[turn, half]."""
        won, to_go = np.tile(WIN, len(farkle)), None if to_go is None else to_go.repeat(2)
        bank = bank.reshape(len(bank), -1)
        values = plain_values(self._sets[seat], bank, farkle.ravel(), won, to_go)
        return values.reshape(*values.shape[:2], -1, 2)

    def _least(self, score: Integers) -> Integers:
        grid = self._grid
        return np.where(grid.floor + score * grid.step > 0, grid.min_steps, grid.entry_steps)

    def _hand_over(self, turns: Turns, strip: Strip, score: Integers, farkles: Integers) -> Floats:
        seat, theirs = (turns.seat + 1) % self._grid.seats, turns.opponent - strip.first
        return other_side(strip.worths[seat, theirs, score, turns.opponent_farkles, farkles])

    def _after_farkle(self, turns: Turns, strip: Strip) -> Floats:
        farkles = (turns.farkles + 1) % self._grid.farkles
        score = np.maximum(turns.score - self._grid.penalty_steps * (farkles == 0), 0)
        return self._hand_over(turns, strip, score, farkles)

    def _after_bank(self, seat: int, turns: Turns, strip: Strip, score: Integers) -> Floats:
        goal, rule = self._grid.scores, self._rules.end.rule
        short = self._hand_over(turns, strip, np.minimum(score, goal - 1), 0 * turns.farkles)
        reached = WIN
        if rule == "final_turn" or (rule == "equal_turns" and seat == 0):
            # A chaser whose least bank is more than the gap wins by banking at all.
            gap, least = score - turns.opponent, self._least(turns.opponent)
            chaser = self._chase(1 - seat)[np.maximum(gap, least), (least > gap).astype(int)]
            reached = other_side(chaser)
        return np.where((score < goal)[..., None], short, reached)

    def _new_chase(self, seat: int) -> Floats:
        """A last turn's worth by [steps needed, whether just that many win outright, half]."""
        most = self._grid.scores + self.most_rows
        bank = np.tile(WIN, (most + self._margin + 2, 2, 1))
        bank[:most] = LOSS
        bank[most, 0] = LEVEL[self._rules.end.tie]
        return self._pass(seat, bank, np.tile(LOSS, (2, 1)))[most::-1, -1]


def plain_margin(rules: Rules, sets: PlainSets) -> int:
    """The steps past the goal that no hand lasts, however played, but with a tiny chance."""
    if rules.end.exact or (rules.end.rule == "first" and not rules.turn.must_roll_hot_dice):
        return 0
    rows = 64
    while True:
        bank = np.append(np.zeros(rows), 1.0)[:, None]
        lasts = plain_values(sets, bank, np.zeros(1)).max(axis=(1, 2))[::-1]
        if lasts[-1] < _CUTOFF:
            return int(np.argmax(lasts < _CUTOFF))
        rows *= 2


def other_side(worth: Floats) -> Floats:
    return -worth[..., ::-1]


def plain_sets(rules: Rules, seat: int | None = None) -> PlainSets:
    by_hand = [score_sets(rules, hand, seat) for hand in DiceSet.of(rules, seat).numbers]
    scoring = [[each for each in sets if each.options[0][0] != WON] for sets in by_hand]
    shares = np.array(
        [[sum(s.chance for s in sets) for sets in each] for each in (by_hand, scoring)]
    )
    sets = [each for sets in scoring for each in sets]
    options = [(points // rules.step, left - 1) for each in sets for points, left in each.options]
    return PlainSets(
        (1 - shares[0]).astype(float),
        (shares[0] - shares[1]).astype(float),
        np.cumsum([0, *map(len, scoring)]),
        np.array([each.chance for each in sets], float),
        np.cumsum([0, *(len(each.options) for each in sets)]),
        np.array(options, np.int64).reshape(-1, 2),
        rules.turn.must_roll_hot_dice,
    )
