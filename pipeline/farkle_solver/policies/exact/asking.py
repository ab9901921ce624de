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
from farkle_solver.game.dice import DiceSet, at_seat
from farkle_solver.game.groups import Faces
from farkle_solver.game.odds import rolls
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.referee import Action
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, cause_of, keeps, within_reach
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

# A move's source and target, as in `Lists`, the chance of getting there, and that of the roll.
Step = tuple[int, int, float, float]
# Its faces, its keeps, its chance and, if it has no keeps, the cause of its farkle.
Roll = tuple[Faces, tuple[Keep, ...], float, int]


class Asking:
    """For the turns of some seats with the same dice."""

    def __init__(self, policy: FunctionPolicy, seat: int) -> None:
        rules = self._rules = at_seat(policy.rules, seat)
        self._policy, self._dice_set, self._calls = policy, DiceSet.of(rules), 0
        self._seat, self._consistency = seat, Consistency(policy.name, policy.function)
        # What decides whether a move is legal is always here.
        wanted = {*policy.reads, "least", *["needed"] * flow.is_exact(rules)}
        wanted |= {"score"} if policy.banks_by_score else set()
        self._fields = [name for name in TURN_FIELDS if name in wanted]
        self._rolls = _distinct_rolls(rules, "roll" in policy.reads)
        self._top = rows_followed(policy.rules)  # banking any higher total is the same to all
        # [hand] its turn within a row, which is before any that its keeps for no points lead to
        self._ranks = np.argsort(TurnModel.of(rules).order[::-1]).tolist()

    def keys(self, starts: Starts) -> Integers:
        """[turn, number] all that the function can tell of each."""
        return self._policy.keys(starts, self._fields, "others" in self._policy.reads)

    def check_infosets(self, count: int) -> None:
        self._check_calls(count * len(self._rolls[self._dice_set.full]))

    def play(self, keys: Integers, offered: Integers) -> Play:
        """For the infosets with these keys, each with the highest total that it may be offered."""
        infosets, model = range(len(keys)), TurnModel.of(self._rules)
        if not traits(self._rules).bank_depends_on_hand:
            found = {infoset: self._ends(turn) for infoset, turn in self._shuffled(keys)}
            ends, causes = zip(*(found[infoset] for infoset in infosets), strict=True)
            return Play(ENDS, NO_TURNS, lists=listed_ends(ends)._replace(causes=np.array(causes)))
        possible = model.reachable(int(offered.max()) + 1)
        if not model.may_roll.all():  # a forced bank's taker goes on where no fresh turn can
            possible[:] = model.may_roll
        takes, moves = possible & (np.arange(len(possible))[:, None] > 0), {}
        takes = takes & (np.arange(len(possible))[:, None] <= offered[:, None, None])
        for infoset, turn in self._shuffled(keys):
            offers = [(row, hand + 1) for row, hand in np.argwhere(takes[infoset]).tolist()]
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
        """Each move in the order of play, from a fresh hand and from the rows and hands `taken`."""
        rules, policy, step, ranks = self._rules, self._policy, self._rules.step, self._ranks
        ask, answers = policy.asker(self._seat, *turn), list[Answer]()
        full, number = self._dice_set.full, lru_cache(maxsize=None)(self._dice_set.number)
        rolling = {(row, ranks[hand - 1], hand): 1.0 for row, hand in [(0, full), *taken]}
        waiting, rows = sorted(rolling), set()
        while waiting:
            row, _, hand = state = heapq.heappop(waiting)
            if (here := rolling.pop(state)) < _NEGLIGIBLE:
                continue
            rows.add(row)
            total, source = row * step, (row * full + hand - 1) * 2
            if len(rows) > self._top + _MOST_TOTALS_PAST_GOAL and can_roll_for_ever(rules):
                raise policy.endless(total)
            self._calls += len(self._rolls[hand])
            self._check_calls(self._calls)
            to_go = turn[0].get("needed", WON) - total
            for roll, found, chance, cause in self._rolls[hand]:
                if not (legal := within_reach(rules, found, to_go)):
                    if cause:
                        yield source, -cause, here, chance
                    continue
                keep, action = ask(total, hand, roll, legal)
                answers.append((ask, total, hand, roll, legal, keep, action))
                left = number(keep.dice_left, keep.hand_left, keep.open_set, keep.recall)
                after = row + keep.points // step
                target = (after * full + left - 1) * 2
                if action == "roll":
                    yield source, target, here, chance
                    if (state := (after, ranks[left - 1], left)) not in rolling:
                        heapq.heappush(waiting, state)
                    rolling[state] = rolling.get(state, 0.0) + here * chance
                elif keep.wins:
                    yield source, WIN_PLACE, here, chance
                elif keep.recall.then != "bank" or not policy.bar(turn[0], after * step, keep):
                    yield source, target + 1, here, chance
        self._consistency.check_turn(answers)

    def _ends(self, turn: Turn) -> tuple[Floats, Floats]:
        """The chances of banking each row, and of each farkle but the plain one."""
        banked: dict[int, float] = defaultdict(float, {0: 0.0})
        causes = np.zeros(self._rules.tables.causes)
        for _, target, here, chance in self._walk(turn):
            if target < 0:
                causes[-target] += here * chance
            elif target % 2:
                banked[target] += here * chance
        rows = [min(place // (2 * self._dice_set.full), self._top) for place in banked]
        return np.bincount(rows, [*banked.values()]).astype(np.float64), causes[1:]

    def _replies(self, turn: Turn, offers: list[tuple[int, int]]) -> list[bool]:
        ask = partial(_as_move, self._policy.offer_asker(self._seat, *turn))
        asked = [(row * self._rules.step, hand, (), ()) for row, hand in offers]
        answers: list[Answer] = [(ask, *each, *ask(*each)) for each in asked]
        self._consistency.check_turn(answers)
        return [answer[-1] == "roll" for answer in answers]

    def _moves(self, turn: Turn, taken: list[tuple[int, int]]) -> tuple[NDArray[np.int32], Floats]:
        """[move, source and target] and [move] its chance.

        A state that a pair for no points leads back to is walked again, and counts again.
        """
        chances: dict[tuple[int, int], float] = defaultdict(float)
        at_first: dict[int, float] = {}
        for source, target, here, chance in self._walk(turn, taken):
            share = here / at_first.setdefault(source, here)
            if target != source:
                chances[source, target] += share * chance
        return np.array([*chances], np.int32).reshape(-1, 2), np.array([*chances.values()])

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


def _as_move(ask: AskOffer, total: int, hand: int, *_: object) -> tuple[Keep, Action]:
    return _AS_MOVE[ask(total, hand)]


@lru_cache(maxsize=8)
def _distinct_rolls(rules: Rules, by_faces: bool) -> dict[int, list[Roll]]:
    """By hand, all but the plain farkles. One may stand for all that match."""
    result, dice_set = {}, DiceSet.of(rules)
    for hand, (memory, then) in zip(dice_set.numbers, dice_set.recalls, strict=True):
        alike, (_, kinds, open_set) = defaultdict(list), dice_set.parts(hand)
        for roll, chance in rolls(rules, hand) if then != "bank" else ():
            legal = keeps(rules, roll, kinds, None, open_set, memory)
            if (cause := 0 if legal else cause_of(rules, roll, open_set, memory)) or legal:
                alike[cause or (roll if by_faces else legal)].append((roll, legal, chance, cause))
        result[hand] = [
            (*same[0][:2], float(sum(each[2] for each in same)), same[0][3])
            for same in alike.values()
        ]
    return result
