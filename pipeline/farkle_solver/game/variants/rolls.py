"""Asking a variant about every roll of every hand that a turn can reach."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from typing import Any, get_args

from farkle_solver.game.dice import dice_sets
from farkle_solver.game.groups import Faces
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import MOST_POINTS, StatedRules
from farkle_solver.game.odds import sorted_rolls
from farkle_solver.game.scoring import answer, open_after
from farkle_solver.game.typed_input import as_int
from farkle_solver.game.variant_tables import START, Answer, Choice, Node, Recall, Roll, Then
from farkle_solver.game.variants.calls import Call, Caller, SlipError
from farkle_solver.game.variants.classes import Farkle, Option

MOST_NODES = 400  # hands, with those that differ only in the kinds of their dice as one
_ORDER = attrgetter("keep", "points", "then")
LOSES = object()  # the cause of a roll whose every option loses


class Rolls:
    """`rules` are the plain ones. Memories and causes are numbered as they are met."""

    def __init__(self, caller: Caller, rules: StatedRules) -> None:
        self._caller, self._rules, self._dice_set = caller, rules, dice_sets(rules)[0]
        self.memories: dict[Hashable, int] = {caller.variant.memory: 0}
        self.causes: dict[Hashable, int] = {"farkle": 0}
        self.nodes: dict[Node, None] = {}
        self.answers: dict[Roll, Answer] = {}
        self._calls: dict[Roll, tuple[Call, object]] = {}
        self._of_size = cache(self._sorted_rolls)
        self._usual = cache(lambda open_set, faces: _tidied(answer(rules, faces, open_set)))

    def ask(self) -> None:
        """A question may also name dice that no turn has with its first memory.

        So those are asked about too, though a variant need not be ready for them.
        """
        self._explore([Node(self._rules.dice)])
        held: list[dict[Any, Any]] = [
            self.memories,
            self.causes,
            self.nodes,
            self.answers,
            self._calls,
        ]
        sizes = [*map(len, held)]
        try:
            hands = zip(self._dice_set.hands, self._dice_set.open_sets, strict=True)
            self._explore(dict.fromkeys(Node(len(kinds), open_set) for kinds, open_set in hands))
        except SlipError:
            for found, size in zip(held, sizes, strict=True):
                while len(found) > size:
                    found.popitem()
        for call, first in reversed(self._calls.values()):
            if (again := self._caller(call.method, *call.arguments)) != first:
                raise self._caller.changed(call, first, again)

    def first_call(self) -> Call:
        """About a roll that starts a turn."""
        self._asked(((), 0, self._of_size(self._rules.dice)[0]))
        return self._caller.last

    @cached_property
    def is_usual(self) -> bool:
        """Once it has been asked: whether every answer is that of the keys."""
        return all(
            found == self._usual(open_set, roll)
            for (open_set, _, roll), found in self.answers.items()
        )

    def _explore(self, firsts: Iterable[Node]) -> None:
        """Depth first, so that a memory which grows without end is soon seen to."""
        waiting = [(node, self._rolls_of(node)) for node in firsts if node not in self.nodes]
        self.nodes |= dict.fromkeys(node for node, _ in waiting)
        free: dict[Node, dict[Node, Roll]] = {}  # where each leads for no points
        while waiting:
            node, rolls = waiting[-1]
            if (roll := next(rolls, None)) is None:
                waiting.pop()
                continue
            if roll not in self.answers:
                self.answers[roll] = self._asked(roll)
            found = self.answers[roll]
            for choice in () if isinstance(found, int) else found:
                after = self._after(roll, choice)
                if not (choice.points or self._is_rolled_again(node, roll)):
                    free.setdefault(node, {})[after] = roll
                for each in (after, *self._offered(after)):
                    if each not in self.nodes:
                        self._add(each, roll)
                        waiting.append((each, self._rolls_of(each)))
        try:
            TopologicalSorter(free).prepare()
        except CycleError as error:
            last, first = error.args[1][:2]
            raise self._caller.slip(
                "gave an option for no points that can come round again and again. Let the memory "
                "count such tries, and allow only so many",
                self._calls[free[first][last]][0],
            ) from None

    def _rolls_of(self, node: Node) -> Iterator[Roll]:
        for faces in self._of_size(node.dice) if node.recall.then != "bank" else ():
            yield node.open_set, node.recall.memory, faces

    def _after(self, roll: Roll, choice: Choice) -> Node:
        """Where points alone count, a win is banked."""
        (open_set, _, faces), (memory, then) = roll, choice.recall
        left = len(faces) - len(choice.keep) or self._rules.dice
        opened = self._dice_set.live(open_after(self._rules, open_set, choice.keep), left)
        return Node(left, opened, Recall(memory, "bank" if then == "win" else then))

    def _offered(self, node: Node) -> list[Node]:
        is_offered = self._rules.turn.piggyback and node.recall.then == "bank"
        return [node._replace(recall=Recall(node.recall.memory))] if is_offered else []

    def _is_rolled_again(self, node: Node, roll: Roll) -> bool:
        """The keys' own last pair for no points, where that is the full hand."""
        usual = self._usual(roll[0], roll[2])
        is_start = node == Node(self._rules.dice)
        return is_start and self.answers[roll] == usual == (Choice(roll[2], 0, START),)

    def _add(self, node: Node, roll: Roll) -> None:
        self.nodes[node] = None
        if len(self.nodes) > MOST_NODES:
            raise self._caller.slip(
                f"led to the memory {[*self.memories][node.recall.memory]!r:.80}, and so to more "
                f"than {MOST_NODES} hands, which is the limit. Remember only what a later roll "
                "needs, and cap any count",
                self._calls[roll][0],
            )

    def _asked(self, roll: Roll) -> Answer:
        (open_set, number, faces), caller = roll, self._caller
        memory, plain = [*self.memories][number], self._usual(open_set, faces)
        usual = (
            [] if isinstance(plain, int) else [Option(k, p, memory, r.then) for k, p, r in plain]
        )
        found = caller("options", faces, memory, usual)
        self._calls[roll] = caller.last, found
        if isinstance(found, Farkle):
            return self._number(self.causes, found.cause, "cause")
        if not (isinstance(found, list) and all(isinstance(each, Option) for each in found)):
            raise caller.slip(f"returned {found!r:.200}. Return a list of Options, or a Farkle")
        # In one order, so that the memories' numbers do not depend on that of the list.
        checked = sorted((self._checked(faces, each) for each in found), key=_ORDER)
        choices = tuple(
            Choice(
                o.keep, o.points, Recall(self._number(self.memories, o.memory, "memory"), o.then)
            )
            for o in checked
            if o.then != "lose"
        )
        if self._rules.end.exact and 0 < len(choices) < len(checked):
            raise caller.slip(
                'gave then="lose" beside other options. Under end.exact it is unclear whether it '
                "must be taken when those pass the goal. Let such a roll have only one or the other"
            )
        if choices:
            return _tidied(choices)
        return self._number(self.causes, LOSES, "cause") if checked else 0

    def _checked(self, roll: Faces, option: Option) -> Option:
        """With plain numbers, and its keep sorted."""
        keep, points, slip = option.keep, as_int(option.points), self._caller.slip
        is_faces = isinstance(keep, tuple | list) and all(
            type(as_int(f)) is int or f is JOKER for f in keep
        )
        if not is_faces:
            raise slip(f"gave the keep {keep!r:.80}. Give a tuple of faces, such as (1, 5) or (5,)")
        if any(keep.count(face) > roll.count(face) for face in keep):
            raise slip(f"gave the keep {tuple(keep)}, which is not in the roll")
        if type(points) is not int or not 0 <= points <= MOST_POINTS:
            raise slip(f"gave an option {points!r:.80} points. Give a whole number, 0 or more")
        if option.then not in get_args(Then):
            raise slip(f"gave then={option.then!r:.80}. Give one of {', '.join(get_args(Then))}")
        faces = tuple(roll[roll.index(face)] for face in sorted(keep))
        return Option(faces, points, option.memory, option.then)

    def _number(self, known: dict[Hashable, int], value: Hashable, what: str) -> int:
        try:
            return known.setdefault(value, len(known))
        except TypeError:
            raise self._caller.slip(
                f"gave the {what} {value!r:.80}, which cannot be hashed. Use a tuple in place of a "
                "list, and a frozenset in place of a set"
            ) from None

    def _sorted_rolls(self, dice: int) -> list[Faces]:
        """All that so many of any seat's dice can show."""
        hands = {
            tuple(map(each.die, kinds))
            for each in dice_sets(self._rules)
            for kinds in each.hands
            if len(kinds) == dice
        }
        return sorted({roll for hand in hands for roll in sorted_rolls(hand)})


def _tidied(found: Answer) -> Answer:
    """Each choice once, from the richest down. A player who can win does."""
    if isinstance(found, int):
        return found
    choices = sorted(set(found), key=lambda each: (-each.points, each.keep, each.recall))
    return tuple([each for each in choices if each.recall.then == "win"][:1] or choices)
