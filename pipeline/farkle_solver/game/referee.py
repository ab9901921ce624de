"""One game, roll by roll: the referee keeps score, applies penalties and ends the game."""

import random
from dataclasses import dataclass, replace
from typing import Literal

from farkle_solver.game.groups import FACES, Faces
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep
from farkle_solver.game.state import State

Action = Literal["roll", "bank"]


@dataclass(frozen=True, slots=True)
class Move:
    """The dice to set aside from a roll, and what to do next."""

    keep: Keep
    action: Action


def roll_dice(rules: Rules, dice: int, generator: random.Random) -> Faces:
    return tuple(sorted(generator.choices(FACES, rules.weights, k=dice)))


def after_keep(state: State, move: Move) -> State:
    return replace(state, turn=state.turn + move.keep.points, dice=move.keep.dice_left)


class Referee:
    """Seat 0 moves first. Until `is_over`, answer each roll with `play` or `farkle`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.scores, self.farkles = [0, 0], [0, 0]  # by seat
        self.seat, self.turn, self.dice = 0, 0, rules.dice
        self.is_over = False

    @property
    def state(self) -> State:
        """The position as the player with the dice sees it."""
        own, other = self.seat, 1 - self.seat
        scores, farkles = self.scores, self.farkles
        return State(
            scores[own], scores[other], self.turn, self.dice, farkles[own], farkles[other], own
        )

    @property
    def winner(self) -> int | None:
        """The winning seat of a finished game, or None where a tie is split."""
        if self.scores[0] != self.scores[1]:
            return int(self.scores[1] > self.scores[0])
        # The chaser played last, and still has the seat.
        return {"leader": 1 - self.seat, "chaser": self.seat, "split": None}[self.rules.end.tie]

    def play(self, move: Move) -> None:
        """Set the dice aside, and bank if the move says so. The move must be legal."""
        self.turn, self.dice = self.turn + move.keep.points, move.keep.dice_left
        if move.action == "bank":
            self.scores[self.seat] += self.turn
            self.farkles[self.seat] = 0
            self._pass_dice()

    def farkle(self) -> int:
        """End the turn with nothing. Returns the points that a penalty took, if any."""
        seat, penalty, before = self.seat, self.rules.penalty, self.scores[self.seat]
        if penalty.points:
            self.farkles[seat] = (self.farkles[seat] + 1) % penalty.farkles
            if not self.farkles[seat]:
                self.scores[seat] = max(before - penalty.points, self.rules.floor)
        self._pass_dice()
        return before - self.scores[seat]

    def _pass_dice(self) -> None:
        goal, rule = self.rules.goal, self.rules.end.rule
        is_chased = rule == "final_turn" or (rule == "equal_turns" and self.seat == 0)
        was_last = self.scores[1 - self.seat] >= goal
        self.is_over = was_last or (self.scores[self.seat] >= goal and not is_chased)
        self.turn, self.dice = 0, self.rules.dice
        if not self.is_over:
            self.seat = 1 - self.seat
