"""The state that a caller's numbers describe, or a message that says which one to change."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypedDict, Unpack, get_args

from farkle_solver.errors import InputError
from farkle_solver.game import flow, open_sets
from farkle_solver.game.dice import DiceSet, Hand, spelt_faces
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import FACES, Faces
from farkle_solver.game.keys import MOST_POINTS
from farkle_solver.game.names import known_kinds
from farkle_solver.game.playable import arrivals
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import check_roll_size
from farkle_solver.game.state import State, other_streaks
from farkle_solver.game.typed_input import as_int, read_kinds, read_roll
from farkle_solver.game.variant_tables import START, Node, Recall, Then
from farkle_solver.notes import log
from farkle_solver.spelling import option, setting


class StateFields(TypedDict, total=False):
    """The keywords of `check_state`."""

    score: int
    opponent: int
    others: Sequence[int] | None
    turn: int
    dice: int | None
    hand: str | Sequence[str] | None
    open_set: str | Sequence[int] | None
    memory: Hashable
    then: Then | None
    farkles: int
    opponent_farkles: int | Sequence[int]
    seat: int | None


def check_state(
    rules: Rules,
    *,
    score: int = 0,
    opponent: int = 0,
    others: Sequence[int] | None = None,
    turn: int = 0,
    dice: int | None = None,
    hand: str | Sequence[str] | None = None,
    open_set: str | Sequence[int] | None = None,
    memory: Hashable = ...,
    then: Then | None = None,
    farkles: int = 0,
    opponent_farkles: int | Sequence[int] = 0,
    seat: int | None = None,
) -> State:
    """The state with these numbers, or an `InputError` that says which one to change.

    By default the hand has every die that is not in the open set, and the seat is the earliest that
    can be in this state.
    """
    grid = Grid.of(rules)
    lowest = -MOST_POINTS if rules.has_no_floor else grid.floor
    score = _points("score", score, lowest, grid.step)
    if score >= grid.goal:
        raise InputError(
            f"score {score} has reached the goal of {rules.goal}, so this player has no more "
            f"turns: give a score of at most {grid.goal - grid.step}"
        )
    opponent = _points("opponent", opponent, lowest, grid.step)
    is_pair = others is None and grid.players == 2
    others = (opponent,) if is_pair else _others(others, opponent, lowest, grid)
    opponent = max(others)
    earliest = _earliest_seat(rules, others) if opponent >= grid.goal else 0
    seat = earliest if seat is None else _count("seat", seat, 0, grid.players - 1)
    if seat < earliest:
        raise InputError(_too_early(rules, opponent, earliest))
    turn, opened = _points("turn", turn, 0, grid.step), _open_set(rules, open_set)
    if flow.is_exact(rules) and score + turn > grid.goal:
        raise InputError(
            f"score {score} and turn {turn} pass the goal of {grid.goal}, which no keep may do "
            f"under end.exact: give a turn of at most {grid.goal - score}"
        )
    if opened and dice is None and hand is None:
        dice = rules.dice - len(opened)
    dice, kinds = _hand(rules, seat, dice, hand)
    if dice + len(opened) > rules.dice:
        raise InputError(
            f"the open set {spelt_faces(opened)} leaves at most {rules.dice - len(opened)} dice to "
            f"roll, not {dice}. Hot dice close the set: leave it out then"
        )
    state = State(
        score,
        opponent,
        turn,
        dice,
        _streak("farkles", farkles, grid),
        _given_streaks(opponent_farkles, grid),
        seat,
        others,
        kinds,
        opened,
        _recall(rules, dice, opened, memory, then),
    )
    if memory is ... and rules.variant and len(rules.variant.memories) > 1:
        _note_if_unreached(rules, seat, state.hand_number(rules))
    return state


@lru_cache(maxsize=64)
def _note_if_unreached(rules: Rules, seat: int, hand: int) -> None:
    """Once for each hand, since a command checks its state several times."""
    if hand != DiceSet.of(rules, seat).full and hand not in arrivals(rules, seat):
        log.warning(
            "No turn has these dice with the memory that it starts with, which is the default. "
            "Say what it remembers with %s.",
            option("memory"),
        )


def _recall(rules: Rules, dice: int, opened: Faces, memory: object, then: object) -> Recall:
    """Unless it is given, the player may choose what to do next if any keep leaves that so."""
    if rules.variant is None:
        if memory not in (..., None) or then not in (None, "choose"):
            raise InputError(
                f"these rules have no variant, so leave out {option('memory')} and {option('then')}"
            )
        return START
    wanted = 0 if memory is ... else rules.variant.number_of(memory)
    node = Node(dice, DiceSet.of(rules, 0).live(opened, dice))
    found = [each.recall for each in rules.tables.nodes or [node] if each[:2] == node[:2]]
    for recall in sorted(found, key=lambda each: get_args(Then).index(each.then)):
        if recall.memory == wanted and then in (None, recall.then):
            return recall
    known = (f"memory {rules.variant.memories[m]}, then {t}" for m, t in found[:12])
    raise InputError(
        f"no turn of {rules.variant.name} has {dice} {'die' if dice == 1 else 'dice'} to roll "
        + (
            f"with this {option('memory')} and {option('then')}. It can have: {'; '.join(known)}"
            if found
            else "at all: change the dice"
        )
    )


def check_roll(rules: Rules, roll: tuple[int, ...], **fields: Unpack[StateFields]) -> State:
    """The state in which this roll was made. `dice` may be left out, but not contradict it."""
    check_roll_size(rules, roll)
    if fields.get("dice") not in (None, len(roll)):
        raise InputError(
            f"dice is {fields['dice']}, but the roll has {len(roll)}: leave dice out, or give "
            "the whole roll"
        )
    if not rules.dice_sets or fields.get("hand") is None:
        fields["dice"] = len(roll)
    state = check_state(rules, **fields)
    if state.dice != len(roll):
        raise InputError(
            f"the hand has {state.dice} dice, but the roll has {len(roll)}: give one kind for each "
            "face, in the same order"
        )
    if flow.is_exact(rules) and not state.to_go(rules):
        raise InputError(
            f"score {state.score} and turn {state.turn} have landed on the goal, so the game is "
            "won: give the turn total before the roll"
        )
    if state.recall.then == "bank":
        raise InputError(
            f"with this {option('memory')} the turn has ended, and there is no roll to make: give "
            "the memory from before the roll"
        )
    state.keeps(rules, roll)
    return state


def _open_set(rules: Rules, given: str | int | Sequence[int] | None) -> Faces:
    if given is None or (isinstance(given, str | list | tuple) and not given):
        return ()
    if not rules.turn.add_to_sets:
        raise InputError(
            "these rules have no open sets: leave it out, or give "
            f"{setting('turn.add_to_sets', True)}"
        )
    faces = tuple(sorted(read_roll(str(given) if isinstance(given, int) else given)))
    if faces[-1] not in FACES or min(map(faces.count, {*faces})) < open_sets.SMALLEST:
        raise InputError(
            "an open set is three or more alike, such as 444, or 222444 for two sets, not "
            f"{spelt_faces(faces)}"
        )
    if len(faces) >= rules.dice:
        raise InputError(
            f"{spelt_faces(faces)} leaves none of the {rules.dice} dice, and hot dice close a set: "
            "leave it out"
        )
    return faces


def check_offer(rules: Rules, **fields: Unpack[StateFields]) -> State:
    """The state of a player who takes an offer: `turn` points, and the hand that the bank left.

    That hand is given as in any state, with its kinds and its open set.
    """
    if not flow.has_offers(rules):
        raise InputError(
            "these rules have no offers: give rules with piggybacking, as with "
            f"{setting('turn.piggyback', True)}"
        )
    # Apart, since an offer may pass an exact goal.
    turn = _points("turn", fields.pop("turn", 0), 0, rules.step)
    state = replace(check_state(rules, **fields), turn=turn)
    state = replace(state, recall=Recall(state.recall.memory))
    if not state.hand_number(rules):
        raise InputError(f"no bank leaves these dice with this {option('memory')}: change one")
    if not state.turn:
        raise InputError("an offer needs its total: give turn, the points that were just banked")
    if state.streaks[-1]:
        whose = "the last of " * (len(state.others) > 1)
        raise InputError(
            f"an offer follows the opponent's bank, so {whose}{option('opponent_farkles')} "
            "must be 0"
        )
    if not flow.may_take(rules, state.score):
        raise InputError(
            f'under turn.piggyback = "on_board" a player whose score is {state.score} must start '
            "fresh: give a score above 0"
        )
    if not flow.is_offered(rules, state.score, *state.others):
        raise InputError(
            "a chaser who does not pass the top score leaves no offer: the banker's score, last in "
            "others, must be the highest"
        )
    return state


def _hand(
    rules: Rules, seat: int, dice: int | None, hand: str | Sequence[str] | None
) -> tuple[int, Hand]:
    count = rules.dice if dice is None else _count("dice", dice, 1, rules.dice)
    if not rules.dice_sets:
        if hand is None or (isinstance(hand, tuple) and not hand):
            return count, ()
        raise InputError("these rules have no dice sets: give the sets, or dice in place of hand")
    if hand is None:
        return count, DiceSet.of(rules, seat).alike(count)
    kinds = known_kinds(rules, read_kinds(hand))
    DiceSet.of(rules, seat).check_hand(kinds)
    if dice is not None and count != len(kinds):
        raise InputError(f"dice is {count}, but the hand has {len(kinds)}: leave dice out")
    return len(kinds), kinds


def _others(given: object, opponent: int, lowest: int, grid: Grid) -> tuple[int, ...]:
    """`opponent` may stand beside them only as what it is in a `State`, or at its default."""
    count = grid.players - 1
    if isinstance(given, str | bytes | Set | Mapping) or not isinstance(given, Iterable | None):
        raise InputError(f"others must be a list of scores, such as [3000, 4500], not {given!r}")
    scores = [0] * count if given is None else list(given)
    if len(scores) != count:
        raise InputError(
            f"others must have {count} {'score' if count == 1 else 'scores'} in a game of "
            f"{grid.players} players, not {len(scores)}: give each other player's, from the next "
            f"one on, or change {option('players')}"
        )
    others = tuple(_points("a score in others", score, lowest, grid.step) for score in scores)
    if opponent not in (0, max(others)):
        raise InputError(
            f"with {grid.players} players, give others in place of opponent: every other score, "
            "in playing order from the next player"
            if given is None
            else "opponent and others are both given, and differ: give only others"
        )
    return others


def _earliest_seat(rules: Rules, others: tuple[int, ...]) -> int:
    """That can have a last turn against these scores."""
    grid = Grid.of(rules)
    if not flow.has_last_turn(rules):
        raise InputError(f"{_at_goal(rules, max(others))}, so the game is over: {_lower(grid)}")
    first = next(place for place, other in enumerate(others) if other >= grid.goal)
    return len(others) - first if flow.ends_with_the_round(rules) else 0


def _too_early(rules: Rules, opponent: int, earliest: int) -> str:
    seats = f"seat {earliest}{' or later' * (earliest < rules.players - 1)}"
    return (
        f"{_at_goal(rules, opponent)}, and under equal_turns only {seats} has a last turn: "
        f"use {seats}, or {_lower(Grid.of(rules))}"
    )


def _at_goal(rules: Rules, opponent: int) -> str:
    return f"opponent {opponent} has reached the goal of {rules.goal}"


def _lower(grid: Grid) -> str:
    scores = "an opponent" if grid.players == 2 else "others"
    return f"give {scores} of at most {grid.goal - grid.step}"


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


def _given_streaks(given: Any, grid: Grid) -> int | tuple[int, ...]:
    """A lone number will do for one opponent, or to say that none has farkled."""
    name, count = option("opponent_farkles"), grid.players - 1
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Set | Mapping)
    counts = [_streak(name, each, grid) for each in (given if is_list else [given])]
    counts *= count if counts == [0] and not (is_list and grid.penalty_steps) else 1
    if len(counts) != count:
        raise InputError(
            f"{name} must have {count} {'count' if count == 1 else 'counts'} in a game of "
            f"{grid.players} players, not {len(counts)}: give each other player's, in the order of "
            "others"
        )
    return other_streaks(grid, counts)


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
