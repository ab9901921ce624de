"""The yardstick: how long the method of Busche (2016) takes on this machine.

That method is value iteration over every state, in place, on one core, with unique score sets:

    W(t, n) = max(bank(t), F[n] * farkle + sum over score sets of chance * max over options W)

Here it is compiled and tuned as a scalar loop can be. A whole run would take 3.4 GB and many
minutes, so `measure` times a sample of the turns and scales it. Scores count steps from the floor.
"""

import time
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from farkle_solver.game.loading import load_rules
from farkle_solver.game.odds import farkle_chance, score_sets
from farkle_solver.game.rules import Rules

# Facebook Farkle at floor -2500, from the article's section "Performance".
ARTICLE_STATES = 423_765_000
ARTICLE_PASSES = 62

STEP = 50
DICE = 6
STREAK = 3
SAMPLE_TURNS = 25_000  # 19 million states: 150 MB, so that the sample does not fit in a cache
SAMPLES = 5

Floats = NDArray[np.float64]
Indices = NDArray[np.uint32]
Turns = NDArray[np.int64]  # rows of (score, opponent, farkles, opponent_farkles)


@dataclass(frozen=True)
class Yardstick:
    updates_per_second: float

    @property
    def seconds(self) -> float:
        """The time for the article's game."""
        return self.seconds_for(ARTICLE_STATES)

    def seconds_for(self, states: int) -> float:
        """The time for a game of this many states, granting it no more passes than the article."""
        return ARTICLE_PASSES * states / self.updates_per_second


class Game(NamedTuple):
    """Facebook Farkle with any goal and floor, flattened for the loop."""

    goal: int
    min_bank: int
    penalty: int
    farkle_chances: Floats  # by dice - 1
    hand_ends: Indices  # by dice - 1: where its score sets end
    chances: Floats  # by score set
    set_ends: Indices  # by score set: where its options end
    offsets: Indices  # by option: the cell that it leads to, from the first cell of this row


def flatten(rules: Rules) -> Game:
    hands = [
        # Sets of one length run together, so that the CPU predicts where each one's loop ends.
        sorted(score_sets(rules, dice), key=lambda score_set: len(score_set.options))
        for dice in range(1, DICE + 1)
    ]
    sets = [score_set for hand in hands for score_set in hand]
    # The loop takes options in pairs, which is a third faster, so an odd set repeats its first.
    paired = [each.options + each.options[: len(each.options) % 2] for each in sets]
    options = [option for set_options in paired for option in set_options]
    return Game(
        goal=(rules.goal - rules.floor) // STEP,
        min_bank=rules.turn.min_bank // STEP,
        penalty=rules.penalty.points // STEP,
        farkle_chances=np.array([float(farkle_chance(rules, n)) for n in range(1, DICE + 1)]),
        hand_ends=np.cumsum([len(hand) for hand in hands], dtype=np.uint32),
        chances=np.array([float(score_set.chance) for score_set in sets]),
        set_ends=np.cumsum([len(set_options) for set_options in paired], dtype=np.uint32),
        offsets=np.array([points // STEP * DICE + left - 1 for points, left in options], np.uint32),
    )


def all_turns(game: Game) -> Turns:
    """Every turn, nearest the goal first."""
    turns = np.indices((game.goal, game.goal, STREAK, STREAK), dtype=np.int64).reshape(4, -1).T
    return np.ascontiguousarray(turns[::-1])


def states_in(game: Game, turns: Turns) -> NDArray[np.int64]:
    """How many states each turn has before it is won."""
    return DICE * np.maximum(game.min_bank, game.goal - turns[:, 0])


def first_guess(game: Game, turns: Turns) -> tuple[Floats, Floats]:
    """The states of these turns, end to end, and the turn starts of the whole game."""
    states = np.full(states_in(game, turns).sum(), 0.5)
    return states, np.full((game.goal, game.goal, STREAK, STREAK), 0.5)


@njit(fastmath=True, error_model="numpy")  # type: ignore[untyped-decorator]
def update(game: Game, turns: Turns, states: Floats, starts: Floats) -> float:
    """Update every state of these turns in place, and return the largest relative change.

    Two copies spare the loop work: `starts` keeps the turn starts close together, and `cells`
    holds the turn in hand with won states after it, so that no option needs a range check.
    """
    goal, min_bank, penalty, farkle_chances, hand_ends, chances, set_ends, offsets = game
    reach = int(offsets.max())
    cells = np.empty(DICE * max(goal, min_bank) + reach)
    first, change, one, two = 0, 0.0, uint64(1), uint64(2)
    for index in range(len(turns)):
        score, opponent, farkles, opponent_farkles = turns[index]
        rows = max(min_bank, goal - score)
        cells[DICE * rows : DICE * rows + reach] = 1.0
        left = max(0, score - penalty) if farkles == STREAK - 1 else score
        farkle = 1.0 - starts[opponent, left, opponent_farkles, (farkles + 1) % STREAK]
        for turn in range(rows - 1, -1, -1):
            bank = 0.0
            if turn >= min_bank:
                bank = 1.0 - starts[opponent, score + turn, opponent_farkles, 0]
            # Unsigned indices, or Numba tests each for counting from the end.
            row, score_set, option = uint64(DICE * turn), uint64(0), uint64(0)
            above = cells[row:]
            for hand in range(uint64(DICE)):
                win = farkle_chances[hand] * farkle
                while score_set < hand_ends[hand]:
                    best = max(above[offsets[option]], above[offsets[option + one]])
                    option += two
                    while option < set_ends[score_set]:
                        best = max(best, max(above[offsets[option]], above[offsets[option + one]]))
                        option += two
                    win += chances[score_set] * best
                    score_set += one
                win = max(win, bank)
                state = uint64(first) + row + hand
                change = max(change, abs(win - states[state]) / win)
                states[state] = above[hand] = win
        starts[score, opponent, farkles, opponent_farkles] = cells[DICE - 1]
        first += DICE * rows
    return change


@cache
def measure() -> Yardstick:
    """Time the loop on turns drawn evenly from the article's game, and keep the best sample."""
    game = flatten(load_rules("facebook"))
    turns = all_turns(game)
    turns = turns[np.linspace(0, len(turns) - 1, SAMPLE_TURNS).astype(int)]
    states, starts = first_guess(game, turns)
    update(game, turns[:1], states, starts)  # compiles
    seconds = []
    for _ in range(SAMPLES):
        # CPU time, so that a busy machine cannot make the yardstick look slow.
        began = time.thread_time()
        update(game, turns, states, starts)
        seconds.append(time.thread_time() - began)
    return Yardstick(updates_per_second=len(states) / min(seconds))
