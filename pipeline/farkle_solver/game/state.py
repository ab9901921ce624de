"""One position in a game, and what may be done in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, Hand, spelt_faces
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, cause_of, keeps, within_reach
from farkle_solver.game.variant_tables import START, Recall

Action = Literal["roll", "bank"]


@dataclass(frozen=True, slots=True)
class State:
    """The position as the player with the dice sees it. Scores are in points.

    `others` are the other players' scores, in playing order from the next one. `opponent` is the
    highest of them, and in a game of two it may be given alone. With dice sets, `hand` has the
    kinds about to be rolled, in the order of a roll's faces. `open_set` has the faces of the sets
    that they may join. With a penalty and three or more players, `opponent_farkles` has each other
    player's count, in the order of `others`. Under a variant, `recall` is that of the last keep.
    """

    score: int
    opponent: int
    turn: int
    dice: int
    farkles: int
    opponent_farkles: Any
    seat: int
    others: tuple[int, ...] = ()
    hand: Hand = ()
    open_set: Faces = ()
    recall: Recall = START

    def __post_init__(self) -> None:
        if len(self.others) < 2:
            object.__setattr__(self, "others", (self.opponent,))

    @property
    def streaks(self) -> tuple[int, ...]:
        """Every player's farkles in a row, from the one with the dice."""
        others = self.opponent_farkles
        return self.farkles, *(others if type(others) is tuple else [others] * len(self.others))

    @property
    def lowest_score(self) -> int:
        return min(self.score, *self.others)

    def is_last_turn(self, rules: Rules) -> bool:
        """Whether the opponent has banked the goal, so that this player is a chaser."""
        return bool(flow.is_last_turn(rules, self.opponent))

    def hand_number(self, rules: Rules) -> int:
        return DiceSet.of(rules, self.seat).number(self.dice, self.hand, self.open_set, self.recall)

    def keeps(self, rules: Rules, roll: Iterable[int]) -> tuple[Keep, ...]:
        found = keeps(rules, roll, self.hand, self.seat, self.open_set, self.recall.memory)
        return within_reach(rules, found, self.to_go(rules))

    def cause(self, rules: Rules, roll: Iterable[int]) -> int:
        """That of a roll with no keeps."""
        return cause_of(rules, roll, self.open_set, self.recall.memory)

    def to_go(self, rules: Rules) -> int:
        """The points that are missing to the goal, with this turn's counted."""
        return rules.steps(rules.goal) * rules.step - self.score - self.turn

    def may_bank(self, rules: Rules) -> bool:
        is_forced = flow.must_roll(rules, self.dice) or self.recall.then == "roll"
        return not is_forced and bool(flow.may_bank(rules, self.score, self.turn))

    def actions(self, rules: Rules) -> tuple[Action, ...]:
        """The legal ones. A player who must bank does so in name, even if that is a farkle."""
        if self.recall.then == "bank":
            return ("bank",)
        return ("roll", "bank") if self.may_bank(rules) else ("roll",)


def carried(rules: Rules, open_set: Faces, recall: Recall) -> dict[str, Any]:
    """The fields for what a hand carries besides its dice, where the rules have such things."""
    found: dict[str, Any] = {"open_set": spelt_faces(open_set)} if rules.turn.add_to_sets else {}
    if rules.variant and rules.tables.has_recalls:
        found |= {"memory": rules.variant.memory(recall.memory), "then": recall.then}
    return found


def other_streaks(grid: Grid, counts: Sequence[int]) -> int | tuple[int, ...]:
    """Each other player's farkles in a row, as a state's `opponent_farkles`."""
    return tuple(counts) if len(counts) > 1 and grid.penalty_steps else counts[0]
