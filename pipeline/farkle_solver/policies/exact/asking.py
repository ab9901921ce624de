"""A function's turns as lists, by calling it for each roll in each state that its play reaches."""

import heapq
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.plays import ENDS, MOVES, WIN_PLACE, Lists, Play
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.errors import NoExactResultError
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, Hand, at_seat
from farkle_solver.game.groups import Faces
from farkle_solver.game.odds import rolls
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.referee import Action
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, keeps, within_reach
from farkle_solver.game.starts import Starts
from farkle_solver.game.traits import traits
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.winning import WON
from farkle_solver.policies.exact.consistency import Answer, Consistency
from farkle_solver.policies.named.functions import TURN_FIELDS, AskOffer, FunctionPolicy, Turn
from farkle_solver.policies.named.thresholds import rows_followed
from farkle_solver.solver.turns.ways import NO_TURNS, listed_ends

MOST_CALLS = 50_000_000
_NEGLIGIBLE = 1e-14  # a state that a function reaches less often than this counts as a farkle
_CALLS_TO_JUDGE = 300_000  # after this many, the rest are estimated
_MOST_TOTALS_PAST_GOAL = 5_000
# A reply to an offer in the form of a move, so that `Consistency` can ask for it again.
_AS_MOVE: dict[bool, tuple[Keep, Action]] = {
    True: (Keep((), 0, 0), "roll"),
    False: (Keep((), 0, 0), "bank"),
}

# A total and a hand, the move for a roll there and the hand after it, the chance of getting there,
# and that of the roll.
Step = tuple[int, int, Keep, Action, int, float, float]


class Asking:
    """For the turns of some seats with the same dice."""

    def __init__(self, policy: FunctionPolicy, seat: int) -> None:
        rules = self._rules = at_seat(policy.rules, seat)
        self._policy, self._dice_set, self._calls = policy, DiceSet.of(rules), 0
        self._consistency = Consistency(policy.name, policy.function)
        # What decides whether a move is legal is always here.
        wanted = {*policy.reads, "least", *["needed"] * flow.is_exact(rules)}
        self._fields = [name for name in TURN_FIELDS if name in wanted]
        self._rolls = _distinct_rolls(rules, "roll" in policy.reads)
        self._top = rows_followed(policy.rules)  # banking any higher total is the same to all

    def keys(self, starts: Starts) -> Integers:
        """[turn, number] all that the function can tell of each."""
        return self._policy.keys(starts, self._fields, "others" in self._policy.reads)

    def check_infosets(self, count: int) -> None:
        self._check_calls(count * len(self._rolls[self._dice_set.full]))

    def play(self, keys: Integers, offered: Integers) -> Play:
        """For the infosets with these keys, each with the highest total that it may be offered."""
        infosets, step = range(len(keys)), self._rules.step
        if not traits(self._rules).bank_depends_on_hand:
            ends = {infoset: self._ends(turn) for infoset, turn in self._shuffled(keys)}
            return Play(ENDS, NO_TURNS, lists=listed_ends([ends[infoset] for infoset in infosets]))
        possible = TurnModel.of(self._rules).reachable(int(offered.max()) + 1)
        takes, moves = possible & (np.arange(len(possible))[:, None] > 0), {}
        takes = takes & (np.arange(len(possible))[:, None] <= offered[:, None, None])
        for infoset, turn in self._shuffled(keys):
            offers = [(row * step, hand + 1) for row, hand in np.argwhere(takes[infoset]).tolist()]
            takes[infoset][takes[infoset].copy()] = replies = self._replies(turn, offers)
            moves[infoset] = self._moves(turn, list(compress(offers, replies)))
        places = np.concatenate([moves[infoset][0] for infoset in infosets])
        chances = np.concatenate([moves[infoset][1] for infoset in infosets])
        firsts = np.cumsum([0, *(len(moves[infoset][1]) for infoset in infosets)])
        rows = max(int(places.max(initial=0)) // (2 * self._dice_set.full) + 1, len(possible))
        sources, targets = places.T.copy()
        return Play(MOVES, NO_TURNS, lists=Lists(firsts, chances, sources, targets, takes, rows))

    def _shuffled(self, keys: Integers) -> Iterator[tuple[int, Turn]]:
        """Each infoset, in such an order that the first few are a fair sample of the cost."""
        began, order = time.monotonic(), np.random.default_rng(0).permutation(len(keys))
        for count, infoset in enumerate(order.tolist(), start=1):
            yield infoset, self._policy.turn_of(keys[infoset].tolist(), self._fields)
            done = count / len(keys)
            if self._calls > _CALLS_TO_JUDGE:
                self._check_calls(self._calls / done)
            report(Progress(f"asking {self._policy.name}", done, time.monotonic() - began))
        self._consistency.check_sample()

    def _walk(self, turn: Turn, taken: Sequence[tuple[int, int]] = ()) -> Iterator[Step]:
        """Each answer, in the order of play, from a fresh hand and from each offer `taken`."""
        rules, ask = self._rules, self._policy.asker(*turn)
        answers: list[Answer] = []
        full, number = self._dice_set.full, lru_cache(maxsize=None)(self._dice_set.number)
        rolling = dict.fromkeys([(0, full), *taken], 1.0)
        waiting, totals = sorted(rolling), set()
        while waiting:
            total, hand = state = heapq.heappop(waiting)
            if (here := rolling.pop(state)) < _NEGLIGIBLE:
                continue
            totals.add(total)
            if len(totals) > self._top + _MOST_TOTALS_PAST_GOAL and can_roll_for_ever(rules):
                raise self._policy.endless(total)
            self._calls += len(self._rolls[hand])
            self._check_calls(self._calls)
            _, dice, open_set = self._dice_set.parts(hand)
            to_go = turn[0].get("needed", WON) - total
            for roll, found, chance in self._rolls[hand]:
                if not (legal := within_reach(rules, found, to_go)):
                    continue
                keep, action = ask(total, dice, roll, legal, open_set)
                answers.append((ask, total, dice, roll, legal, open_set, keep, action))
                left = number(keep.dice_left, keep.hand_left, keep.open_set)
                yield total, hand, keep, action, left, here, chance
                if action == "roll":
                    if (state := (total + keep.points, left)) not in rolling:
                        heapq.heappush(waiting, state)
                    rolling[state] = rolling.get(state, 0.0) + here * chance
        self._consistency.check_turn(answers)

    def _ends(self, turn: Turn) -> Floats:
        banked: dict[int, float] = defaultdict(float, {0: 0.0})
        for total, _, keep, action, _, here, chance in self._walk(turn):
            if action == "bank":
                banked[0 if keep.wins else total + keep.points] += here * chance
        rows = [min(total // self._rules.step, self._top) for total in banked]
        return np.bincount(rows, [*banked.values()]).astype(np.float64)

    def _replies(self, turn: Turn, offers: list[tuple[int, int]]) -> list[bool]:
        ask, answers = self._policy.offer_asker(*turn), list[Answer]()
        for total, hand in offers:
            dice, named, open_set = self._dice_set.parts(hand)
            move = _AS_MOVE[ask(total, dice, named, open_set)]
            answers.append((partial(_as_move, ask, dice), total, named, (), (), open_set, *move))
        self._consistency.check_turn(answers)
        return [answer[-1] == "roll" for answer in answers]

    def _moves(self, turn: Turn, taken: list[tuple[int, int]]) -> tuple[NDArray[np.int32], Floats]:
        """[move, source and target] and [move] its chance.

        A state that a pair for no points leads back to is walked again, and counts again.
        """
        chances: dict[tuple[int, int], float] = {}
        at_first: dict[int, float] = {}
        for total, hand, keep, action, left, here, chance in self._walk(turn, taken):
            source = self._place(total, hand)
            target = self._place(total + keep.points, left) + (action == "bank")
            move = source, WIN_PLACE if keep.wins else target
            share = here / at_first.setdefault(source, here)
            if move != (source, source):
                chances[move] = chances.get(move, 0.0) + share * chance
        return np.array([*chances], np.int32).reshape(-1, 2), np.array([*chances.values()])

    def _place(self, total: int, hand: int) -> int:
        return (total // self._rules.step * self._dice_set.full + hand - 1) * 2

    def _check_calls(self, calls: float) -> None:
        if calls > MOST_CALLS:
            read = ", ".join(
                name for name in (*TURN_FIELDS, "others") if name in self._policy.reads
            )
            raise NoExactResultError(
                f"An exact match would call {self._policy.name} more than {MOST_CALLS:,} times, "
                f"which is the limit. Let it read less (it reads {read or 'only the turn'}), or "
                "lower the goal."
            )


def _as_move(
    ask: AskOffer, dice: int, total: int, hand: Hand, roll: Faces, legal: object, open_set: Faces
) -> tuple[Keep, Action]:
    return _AS_MOVE[ask(total, dice, hand, open_set)]


@lru_cache(maxsize=8)
def _distinct_rolls(
    rules: Rules, by_faces: bool
) -> dict[int, list[tuple[Faces, tuple[Keep, ...], float]]]:
    """By hand, the scoring rolls with their keeps and chances. One may stand for all that match."""
    result, dice_set = {}, DiceSet.of(rules)
    for hand in dice_set.numbers:
        alike = defaultdict(list)
        for roll, chance in rolls(rules, hand):
            if legal := keeps(
                rules, roll, dice_set.named(hand), None, dice_set.open_sets[hand - 1]
            ):
                alike[roll if by_faces else legal].append((roll, legal, chance))
        result[hand] = [(*same[0][:2], float(sum(c for *_, c in same))) for same in alike.values()]
    return result
