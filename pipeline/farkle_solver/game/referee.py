"""One game, roll by roll: the referee keeps score, applies penalties and ends the game."""

import random
from dataclasses import dataclass, replace
from typing import Literal

from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, Hand, in_order
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import FACES, Faces
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep
from farkle_solver.game.starts import Starts, step
from farkle_solver.game.state import Action as Action
from farkle_solver.game.state import State, other_streaks
from farkle_solver.game.variant_tables import START, Recall

Reply = Literal["take", "fresh"]  # to an offer
_OFFERED = "turn", "dice", "hand", "open_set", "recall"  # what passes from a bank to its offer


@dataclass(frozen=True, slots=True)
class Move:
    """The dice to set aside from a roll, and what to do next."""

    keep: Keep
    action: Action


def roll_dice(rules: Rules, dice: int, generator: random.Random) -> Faces:
    return tuple(sorted(generator.choices(FACES, rules.weights, k=dice)))


def roll_hand(rules: Rules, seat: int, dice: int, hand: Hand, generator: random.Random) -> Faces:
    """With dice sets each die is thrown on its own, and the faces are `in_order`."""
    if not hand:
        return roll_dice(rules, dice, generator)
    faces = [generator.choices(*DiceSet.of(rules, seat).die(kind))[0] for kind in hand]
    return in_order(faces, hand)[0]


def after_keep(state: State, move: Move) -> State:
    keep = move.keep
    return replace(
        state,
        turn=state.turn + keep.points,
        dice=keep.dice_left,
        hand=keep.hand_left,
        open_set=keep.open_set,
        recall=keep.recall,
    )


class Referee:
    """Seat 0 moves first. Until `is_over`, answer each roll with `play` or `farkle`.

    A turn that has an `offer` may begin with `take`.
    """

    offer: State | None  # the state on taking it

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.scores, self.farkles = [0] * rules.players, [0] * rules.players  # by seat
        self.seat, self.is_over = 0, False
        self.open_set: Faces = ()
        self.recall = START
        self._is_won = self._is_lost = False  # by a keep or a roll, whatever the scores
        self._pick_up()

    @property
    def state(self) -> State:
        """The position as the player with the dice sees it."""
        seat, after = self.seat, flow.seats_after(self.rules, self.seat)
        others = tuple(self.scores[other] for other in after)
        counts = [self.farkles[other] for other in after]
        streaks = self.farkles[seat], other_streaks(Grid.of(self.rules), counts)
        scores = self.scores[seat], max(others)
        return State(
            *scores,
            self.turn,
            self.dice,
            *streaks,
            seat,
            others,
            self.hand,
            self.open_set,
            self.recall,
        )

    @property
    def winner(self) -> int | None:
        """The winning seat of a finished game, or None where a tie is split."""
        if self._is_won or self._is_lost:
            return flow.next_seat(self.rules, self.seat) if self._is_lost else self.seat
        shares = flow.final_shares(self.rules, self.state.score, *self.state.others)
        return (self.seat + shares.index(1)) % self.rules.players if 1 in shares else None

    def play(self, move: Move) -> None:
        """Set the dice aside, and bank if the move says so. The move must be legal.

        A bank that is forced, and yet not allowed, is a plain farkle.
        """
        self.turn += move.keep.points
        self.dice, self.hand = move.keep.dice_left, move.keep.hand_left
        self.open_set, self._is_won = move.keep.open_set, move.keep.wins
        self.recall, self.offer = move.keep.recall, None
        if self.recall.then == "bank" and not (self._is_won or self.state.may_bank(self.rules)):
            self.farkle()
        elif move.action == "bank" or self._is_won:
            self.recall = Recall(self.recall.memory)
            left = {name: getattr(self, name) for name in _OFFERED}
            self._end_turn(self.turn)
            state = self.state
            if not self.is_over and flow.is_offered(self.rules, state.score, *state.others):
                self.offer = replace(state, **left)

    def take(self) -> None:
        """Go on from the offer, in place of a fresh hand."""
        assert self.offer
        for name in _OFFERED:
            setattr(self, name, getattr(self.offer, name))
        self.offer = None

    def farkle(self, cause: int = 0) -> int:
        """End the turn with nothing. Returns the points that it cost the score, if any."""
        seat, before = self.seat, self.scores[self.seat]
        self._end_turn(0, cause)
        return before - self.scores[seat]

    def _end_turn(self, banked: int, cause: int = 0) -> None:
        seats = [self.seat, *flow.seats_after(self.rules, self.seat)]
        start = Starts(
            self.seat, *(tuple(a[s] for s in seats) for a in (self.scores, self.farkles))
        )
        after, is_over = step(self.rules, start, banked, cause)
        self._is_lost = flow.loses(self.rules, cause)
        if self._is_won:
            self.scores[self.seat], self.farkles[self.seat] = start.scores[0] + banked, 0
        elif not self._is_lost:
            self.scores[self.seat], self.farkles[self.seat] = after.scores[-1], after.farkles[-1]
        self.is_over = self._is_won or is_over
        if not self.is_over:
            self.seat = after.seat
        self._pick_up()

    def _pick_up(self) -> None:
        self.offer = None
        dice_set = DiceSet.of(self.rules, self.seat)
        self.turn, self.dice, self.hand = 0, self.rules.dice, dice_set.named(dice_set.full)
        self.open_set, self.recall = (), START
