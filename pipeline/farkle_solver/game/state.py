"""One position in a game, and the check that a caller's numbers describe one."""

from dataclasses import dataclass
from typing import TypedDict, Unpack

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps
from farkle_solver.game.typed_input import as_int


@dataclass(frozen=True, slots=True)
class State:
    """The position as the player with the dice sees it. Scores are in points."""

    score: int
    opponent: int
    turn: int
    dice: int
    farkles: int
    opponent_farkles: int
    seat: int

    def is_last_turn(self, rules: Rules) -> bool:
        """Whether the opponent has banked the goal, so that this player is the chaser."""
        return bool(flow.is_last_turn(rules, self.opponent))

    def may_bank(self, rules: Rules) -> bool:
        is_enough = self.turn >= flow.least_bank(rules, self.score)
        return is_enough and not flow.must_roll(rules, self.dice)


class StateFields(TypedDict, total=False):
    """The keywords of `check_state`."""

    score: int
    opponent: int
    turn: int
    dice: int | None
    farkles: int
    opponent_farkles: int
    seat: int | None


def check_state(
    rules: Rules,
    *,
    score: int = 0,
    opponent: int = 0,
    turn: int = 0,
    dice: int | None = None,
    farkles: int = 0,
    opponent_farkles: int = 0,
    seat: int | None = None,
) -> State:
    """The state with these numbers, or an `InputError` that says which one to change.

    By default the hand is full, and the seat is 0 unless only seat 1 can be in this state.
    """
    grid = Grid.of(rules)
    score = _points("score", score, grid.floor, grid.step)
    if score >= grid.goal:
        raise InputError(
            f"score {score} has reached the goal of {rules.goal}, so this player has no more "
            f"turns: give a score of at most {grid.goal - grid.step}"
        )
    opponent = _points("opponent", opponent, grid.floor, grid.step)
    if seat is None:
        seat = 1 if opponent >= grid.goal and grid.seats == 2 else 0
    seat = _count("seat", seat, 0, 1)
    if opponent >= grid.goal:
        _check_last_turn(rules, opponent, seat)
    return State(
        score,
        opponent,
        _points("turn", turn, 0, grid.step),
        grid.dice if dice is None else _count("dice", dice, 1, grid.dice),
        _streak("farkles", farkles, grid),
        _streak("opponent_farkles", opponent_farkles, grid),
        seat,
    )


def check_roll(rules: Rules, roll: tuple[int, ...], **fields: Unpack[StateFields]) -> State:
    """The state in which this roll was made. `dice` may be left out, but not contradict it."""
    keeps(rules, roll)
    if fields.get("dice") not in (None, len(roll)):
        raise InputError(
            f"dice is {fields['dice']}, but the roll has {len(roll)}: leave dice out, or give "
            "the whole roll"
        )
    fields["dice"] = len(roll)
    return check_state(rules, **fields)


def _check_last_turn(rules: Rules, opponent: int, seat: int) -> None:
    grid = Grid.of(rules)
    over = f"opponent {opponent} has reached the goal of {rules.goal}"
    lower = f"give an opponent of at most {grid.goal - grid.step}"
    if not flow.has_last_turn(rules):
        raise InputError(f"{over}, so the game is over: {lower}")
    if not flow.is_chased(rules, flow.next_seat(seat)):
        raise InputError(
            f"{over}, and under equal_turns only seat 1 has a last turn: use seat 1, or {lower}"
        )


def _points(name: str, value: object, lowest: int, step: int) -> int:
    points = _whole(name, value)
    if points < lowest:
        raise InputError(
            f"{name} {points} is below the lowest that these rules allow: give {lowest} or more"
        )
    if points % step:
        below = points // step * step
        raise InputError(
            f"{name} {points} is off the score step of {step}: use {below} or {below + step}"
        )
    return points


def _streak(name: str, value: object, grid: Grid) -> int:
    if not grid.penalty_steps and _whole(name, value):
        raise InputError(f"{name} must be 0, not {value}: with no penalty, farkles are not counted")
    return _count(name, value, 0, grid.farkles - 1)


def _count(name: str, value: object, lowest: int, highest: int) -> int:
    count = _whole(name, value)
    if not lowest <= count <= highest:
        raise InputError(f"{name} must be from {lowest} to {highest} in this game, not {count}")
    return count


def _whole(name: str, value: object) -> int:
    if type(value) is int:
        return value
    if type(whole := as_int(value)) is int:
        return whole
    raise InputError(f"{name} must be a whole number, not {value!r}")
