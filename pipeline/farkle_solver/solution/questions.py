"""Questions about states: one state's value, a turn's table, and advice on a roll."""

import math
from dataclasses import dataclass, fields, make_dataclass
from functools import cache, lru_cache, partial
from typing import Any, TypeVar, cast

from farkle_kernels.turns.tables import OFFERS, VALUES
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.jokers import as_data
from farkle_solver.game.referee import Action, Reply
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, hand_after
from farkle_solver.game.starts import Starts
from farkle_solver.game.state import State, carried
from farkle_solver.game.turn_model import reachable
from farkle_solver.game.typed_input import as_int
from farkle_solver.game.winning import WON
from farkle_solver.solver.limits import MOST_CHASED_ROWS, most_rows
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.solved.tables import TurnTable, turn_table
from farkle_solver.solver.turns.endings import best_cutoff, rows_past_goal
from farkle_solver.solver.turns.ties import best_first, lead, ranks, tied

# How far a table goes on, unless told, for a leader who may roll past the goal.
_ROWS_SHOWN_PAST_GOAL = 100
_WON: tuple[float, Action] = -0.0, "bank"


class Answer:
    """`estimated` says whether its chances are not exact. Only an estimate's have it as a field."""

    __slots__ = ()
    estimated = False


Kind = TypeVar("Kind", bound=Answer)


@dataclass(frozen=True, slots=True)
class Value(Shown, Answer):
    """`win` and `lose` are each precise, however close to 0.

    `regret` is what another play of the rest of the turn would add to `win`. It is 0 except in a
    ring with no stable play.
    """

    win: float
    lose: float
    action: Action
    regret: float = 0.0


@dataclass(frozen=True, slots=True)
class Offer(Shown, Answer):
    """The chances of winning on taking an offer and on starting fresh, which wins a tie."""

    take: float
    fresh: float
    action: Reply


@dataclass(frozen=True, slots=True)
class TableRow(Answer):
    """With dice sets it also has the `hand` about to be rolled, and then whatever is `carried`."""

    turn: int
    dice: int
    win: float
    lose: float
    action: Action
    reachable: bool
    rank: int | None


@dataclass(frozen=True, slots=True)
class Play(Shown, Answer):
    """A keep with its better action. `cost` is the chance of winning lost against the best.

    With dice sets it also has the `kinds` of the dice kept and the `hand_left`, and then whatever
    that hand has `carried`.
    """

    keep: list[Any]  # faces, with "J" for a joker
    points: int
    dice_left: int | None
    action: Action | None
    win: float
    lose: float
    cost: float


def extended(answer: Kind, **more: object) -> Kind:
    """The same record with some more fields, which tables show as further columns."""
    if not more:
        return answer
    given = {field.name: getattr(answer, field.name) for field in fields(cast(Any, answer))}
    kind = next(each for each in (Value, Offer, TableRow, Play) if isinstance(answer, each))
    return cast(Kind, _made(kind, given | more))


def _made(kind: type, values: dict[str, object]) -> Any:
    return _with_fields(kind, tuple(values)[len(fields(kind)) :])(**values)


@cache
def _with_fields(kind: type, names: tuple[str, ...]) -> type:
    def reduce(answer: Any) -> tuple[object, ...]:
        return _made, (kind, {field.name: getattr(answer, field.name) for field in fields(answer)})

    namespace = {"__reduce__": reduce, "__doc__": kind.__doc__}
    return make_dataclass(
        kind.__name__, names, bases=(kind,), namespace=namespace, frozen=True, slots=True
    )


class Questions:
    """Answers from the tables of turns, made up to a given row. The last few are kept."""

    def __init__(self, solved: Solved) -> None:
        self._rules, self._step = solved.rules, solved.rules.step
        self._tables = lru_cache(maxsize=256)(partial(turn_table, solved))

    def turn(self, state: State, total: int | None = None) -> TurnTable:
        """The table of the state's turn, right up to this total, or else to the state's own."""
        return self._tables(Starts.of(state), top_row(self._rules, state, total))

    def offer(self, state: State) -> Offer:
        """`state` is that of taking it."""
        table, row, hand = self._offered(state)
        places = [row, 0], [hand, -1]
        (take, fresh), seen = table.offers[places], table.offer_guide[places].tolist()
        action: Reply = "take" if lead(*seen) > 0 and not tied(*seen) else "fresh"
        return Offer(_chances(float(take))[0], _chances(float(fresh))[0], action)

    def chances_on_taking(self, state: State) -> tuple[float, ...]:
        """`chances`, for the state of an `offer`."""
        table, row, hand = self._offered(state)
        return _chances(table.offers.item(row, hand))[0], *table.others(OFFERS)[row, hand].tolist()

    def value(self, state: State) -> Value:
        table, hand = self.turn(state), state.hand_number(self._rules)
        (signed, action), regret = self._cell(table, state.turn, hand), 0.0
        if table.best is not table.signed:
            best, own = (
                a[self._place(table, state.turn, hand)] for a in (table.best, table.signed)
            )
            regret = 0.0 if tied(best, own) else float(lead(best, own))
        return Value(*_chances(signed), action, regret)

    def chances(self, state: State) -> tuple[float, ...]:
        table, own = self.turn(state), self.value(state)
        place = self._place(table, state.turn, state.hand_number(self._rules))
        return own.win, *table.others(VALUES)[place].tolist()

    def table(self, state: State, up_to: int | None = None) -> list[TableRow]:
        """The turn's states, by total and then by falling dice, ranked among those shown."""
        shown = last_row_shown(self._rules, state.score, state.others, state.seat)
        last = max(shown * self._step, state.turn) if up_to is None else up_to
        last = check_last_total(self._rules, last)
        if flow.is_exact(self._rules):
            last = min(last, state.turn + state.to_go(self._rules))
        table = self.turn(state, last)
        reached = reachable(self._rules, last, state.seat)
        dice_set = DiceSet.of(self._rules, state.seat)
        hands = [hand for hand in reversed(dice_set.numbers) if dice_set.is_known(hand)]
        cells = {
            (turn, hand): self._cell(table, turn, hand)
            for turn in range(0, last + 1, self._step)
            for hand in hands
        }
        ranked = [place for place in cells if place in reached]
        rank = dict(zip(ranked, ranks([cells[p][0] for p in ranked]), strict=True))
        return [
            self._row(dice_set, *place, *_chances(signed), action, place in rank, rank.get(place))
            for place, (signed, action) in cells.items()
        ]

    def plays(self, state: State, roll: tuple[int, ...]) -> list[Play]:
        """Every keep of a roll: the solution's own, and then the rest from the best down.

        `state.turn` is the total before the roll.
        """
        if plays := [play for _, play in self.keeps(state, roll)]:
            return plays
        farkle = self.turn(state).farkles[state.cause(self._rules, roll)]
        return [self._play(Keep((), 0, 0), None, *_chances(farkle), 0.0)]

    def keeps(self, state: State, roll: tuple[int, ...]) -> list[tuple[Keep, Play]]:
        """`plays`, each beside its keep. A farkle has none."""
        if not (options := state.keeps(self._rules, roll)):
            return []
        table = self.turn(state, state.turn + options[0].points)
        dice_set = DiceSet.of(self._rules, state.seat)
        cells = [
            _WON
            if keep.wins
            else self._cell(table, state.turn + keep.points, hand_after(dice_set, keep))
            for keep in options
        ]
        signed, actions = zip(*cells, strict=True)
        best, *_ = order = best_first(rank := ranks(signed), actions)
        costs = [
            0.0 if level == rank[best] else lead(signed[best], own)
            for level, own in zip(rank, signed, strict=True)
        ]
        if table.guide is not table.signed and len(order) > 1:
            after = ((state.turn + keep.points, hand_after(dice_set, keep)) for keep in options)
            guide = [table.guide[self._place(table, *each)] for each in after]
            made = best_first(ranks(guide), actions)[0]
            order.sort(key=lambda i: i != made)
        return [
            (options[i], self._play(options[i], cells[i][1], *_chances(cells[i][0]), costs[i]))
            for i in order
        ]

    def _offered(self, state: State) -> tuple[TurnTable, int, int]:
        """The table of a turn that is made this offer, and the offer's row and column there."""
        row = min(state.turn // self._step, top_row(self._rules, state))
        top = max(top_row(self._rules, state), row + 1 + rows_past_goal(self._rules))
        return self._tables(Starts.of(state), top), row, state.hand_number(self._rules) - 1

    def _play(self, keep: Keep, *outcome: Any) -> Play:
        play = Play(as_data(keep.faces), keep.points, keep.dice_left or None, *outcome)
        if self._rules.dice_sets:
            play = extended(play, kinds=list(keep.kinds), hand_left=list(keep.hand_left))
        return extended(play, **carried(self._rules, keep.open_set, keep.recall))

    def _row(self, dice_set: DiceSet, turn: int, hand: int, *outcome: Any) -> TableRow:
        dice, kinds, open_set = dice_set.parts(hand)
        more = carried(self._rules, open_set, dice_set.recalls[hand - 1])
        return extended(
            TableRow(turn, dice, *outcome), **({"hand": [*kinds]} if kinds else {}), **more
        )

    def _cell(self, table: TurnTable, turn: int, hand: int) -> tuple[float, Action]:
        place = self._place(table, turn, hand)
        return table.signed.item(place), "bank" if table.banks.item(place) else "roll"

    def _place(self, table: TurnTable, turn: int, hand: int) -> tuple[int, int]:
        return min(turn // self._step, len(table.signed) - 1), hand - 1


def top_row(rules: Rules, state: State, total: int | None = None) -> int:
    """Where a table must end to be right up to this total, or else to the state's own."""
    top = flow.goal_row(rules, state.score, state.opponent)
    total = state.turn if total is None else total
    if goes_on := flow.goes_past_goal(rules, state.seat, *state.others):
        # Rounded up, so that the states of one turn mostly share one table.
        top += -(-max(total // rules.step - top, 0) // 64) * 64
    if top > (most := most_rows(rules)):
        raise InputError(
            f"This turn has {top:,} steps of {rules.step} to cover; the limit is {most:,}. "
            "Give a lower turn total or opponent."
        )
    known = rules.goal + rules.variant.reach if rules.variant and rules.tables.moves_goal else WON
    if max(state.score + total, state.opponent) > known:
        raise InputError(
            f"The variant's banks are known for a score and a turn total that add up to {known:,} "
            "at most. Give a lower turn total or opponent."
        )
    # With several chasers to come, the work grows with the square of the top score.
    most = rules.goal + MOST_CHASED_ROWS * rules.step
    chasers = flow.chasers_to_come(rules, state.seat, state.others)
    if chasers > 1 and state.score + top * rules.step > most + flow.least_bank(rules, 0):
        raise InputError(
            f"With {chasers} last turns to come, a score and its turn total may add up to about "
            f"{most:,} at most. Give a lower turn total or lower scores."
        )
    return top + (
        rows_past_goal(rules, best_cutoff(rules)) if goes_on or flow.is_exact(rules) else 0
    )


def last_row_shown(rules: Rules, score: int, others: tuple[int, ...], seat: int) -> int:
    """Where a turn's table ends, unless told."""
    row = flow.goal_row(rules, score, max(others))
    if flow.is_last_turn(rules, max(others)) and not flow.chasers_to_come(rules, seat, others):
        return row
    if flow.is_chased(rules, seat):
        return row + _ROWS_SHOWN_PAST_GOAL
    return row if flow.goes_past_goal(rules, seat) else row - 1


def check_last_total(rules: Rules, total: object) -> int:
    most = most_rows(rules) * rules.step
    if type(whole := as_int(total)) is not int or not 0 <= whole <= most:
        raise InputError(f"A table ends at a whole turn total from 0 to {most:,}, not {total!r}.")
    return whole


def _chances(signed: float) -> tuple[float, float]:
    """The chances of winning and of losing."""
    return (1 + signed, -signed) if math.copysign(1, signed) < 0 else (signed, 1 - signed)
