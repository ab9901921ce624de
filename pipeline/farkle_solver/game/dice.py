"""The dice with which a seat plays, and the hands that can be left of them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, groupby
from typing import NamedTuple, cast

from farkle_solver.errors import InputError
from farkle_solver.game import open_sets
from farkle_solver.game.dotted_keys import apply_settings
from farkle_solver.game.groups import FACES, Faces
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import FAIR, Kind, Model, StatedRules, lowest_terms
from farkle_solver.game.variant_tables import START, Node, Recall
from farkle_solver.spelling import option

# Kinds, one for each die. States and keeps leave theirs empty where the rules have no dice sets.
Hand = tuple[str, ...]


WITH = " with "  # between a hand's dice and its open set, in its name
_NAMELESS = ""  # the one kind of such rules


class Die(NamedTuple):
    """A kind without its name."""

    faces: Faces  # of the six sides
    weights: tuple[int, ...]  # in lowest terms

    @staticmethod
    def of(kind: Kind) -> "Die":
        weights = lowest_terms(kind.weights)
        return Die(
            tuple(JOKER if f == kind.joker and weights[f - 1] else f for f in FACES), weights
        )

    @property
    def chances(self) -> list[float]:
        return [weight / sum(self.weights) for weight in self.weights]

    @property
    def sides(self) -> dict[int, int]:
        """The weight of each face that can come up."""
        return {face: weight for face, weight in zip(*self, strict=True) if weight}


@dataclass(frozen=True)
class DiceSet:
    """Its hands are numbered from 1 by size. Within a size, those that carry nothing come last.

    So where the dice are alike, with no open sets and no variant, hand n has n dice.
    """

    stated: Hand  # in the order of the rules
    dice: tuple[Die, ...]  # in that order too
    growing: frozenset[tuple[Faces, int]]  # the single sets that matter, with the dice left
    nodes: tuple[Node, ...] = ()  # a variant's
    memories: tuple[str, ...] = ()  # their names

    @staticmethod
    def of(rules: StatedRules, seat: int | None = None) -> "DiceSet":
        """The seat may be left out only where all seats have one set."""
        sets = dice_sets(rules)
        assert seat is not None or len(sets) == 1
        return sets[(seat or 0) % len(sets)]

    @cached_property
    def hands(self) -> tuple[Hand, ...]:
        """Each one's kinds, sorted. The last is the full one, which starts a turn."""
        return tuple(kinds for kinds, _, _ in self._numbers)

    @cached_property
    def open_sets(self) -> tuple[Faces, ...]:
        """Each hand's."""
        return tuple(open_set for _, open_set, _ in self._numbers)

    @cached_property
    def recalls(self) -> tuple[Recall, ...]:
        """Each hand's."""
        return tuple(recall for _, _, recall in self._numbers)

    @property
    def closed(self) -> list[int]:
        """The numbers of the hands with no open set, and the recall of a turn's start."""
        return [number for hand, number in self._numbers.items() if hand[1:] == ((), START)]

    @property
    def numbers(self) -> range:
        return range(1, self.full + 1)

    @property
    def full(self) -> int:
        return len(self.hands)

    @property
    def is_mixed(self) -> bool:
        return len(set(self.stated)) > 1

    def die(self, kind: str) -> Die:
        return self.dice[self.stated.index(kind)]

    def number(self, dice: int, hand: Hand, open_set: Faces = (), recall: Recall = START) -> int:
        """Of a state's or a keep's hand, in any order."""
        return self.after(hand or self.alike(dice), open_set, recall)

    def after(self, left: Iterable[str], open_set: Faces = (), recall: Recall = START) -> int:
        """The number of the hand that follows a keep which leaves these dice, or 0 if none does."""
        kinds = tuple(sorted(left)) or self.hands[-1]
        number = self._numbers.get((kinds, open_set, recall))
        return number or self._numbers.get((kinds, self.live(open_set, len(kinds)), recall), 0)

    def is_known(self, number: int) -> bool:
        """If not, no turn has this hand, and a variant has no answers for it."""
        node = len(self.hands[number - 1]), self.open_sets[number - 1], self.recalls[number - 1]
        return not self.nodes or node in self.nodes

    def handed(self, number: int) -> int:
        """The hand that a bank of this one offers: the same, but free to roll."""
        recall = Recall(self.recalls[number - 1].memory)
        return self.after(self.hands[number - 1], self.open_sets[number - 1], recall) or number

    def live(self, open_set: Faces, dice: int) -> Faces:
        """Those of the sets that so many dice can grow. Hands have no others."""
        sets = open_sets.each_set(open_set) if open_set else ()
        return sum((alike for alike in sets if (alike, dice) in self.growing), ())

    def named(self, number: int) -> Hand:
        """A hand as states and keeps give it."""
        return tuple(filter(None, self.hands[number - 1]))

    def parts(self, number: int) -> tuple[int, Hand, Faces]:
        """A hand's `dice`, `hand` and `open_set`, as states give them."""
        return len(self.hands[number - 1]), self.named(number), self.open_sets[number - 1]

    def name(self, number: int) -> int | str:
        """A hand as results key it: by its kinds or else its size, and as in `2 with 444`."""
        dice = spelt_kinds(self.named(number)) or len(self.hands[number - 1])
        open_set = self.open_sets[number - 1]
        name = f"{dice}{WITH}{spelt_faces(open_set)}" if open_set else dice
        notes = self.recall_text(self.recalls[number - 1])
        return f"{name}, {notes}" if notes else name

    def recall_text(self, recall: Recall) -> str:
        """As in `memory 2, must roll`. It is empty for that of a turn's start."""
        notes = [f"memory {self.memories[recall.memory]}"] if recall.memory else []
        return ", ".join([*notes, *[f"must {recall.then}"] * (recall.then != "choose")])

    def alike(self, dice: int) -> Hand:
        """The hand of so many dice, where that says which they are."""
        if self.is_mixed and dice != len(self.stated):
            raise InputError(
                f"these dice differ, so say which {dice} of {spelt_kinds(self.stated)} are rolled: "
                f"give the hand, as in {option('hand', spelt_kinds(self.stated[:dice]))}"
            )
        return self.stated[:dice]

    def check_hand(self, hand: Hand) -> None:
        held = Counter(self.stated)
        for kind, count in Counter(hand).items():
            if count > held[kind]:
                raise InputError(
                    f"the hand has {count} {kind}, but this seat's dice are "
                    f"{spelt_kinds(self.stated)}: change the hand, or the seat"
                )

    def check_faces(self, roll: Sequence[int], hand: Hand) -> None:
        for place, (face, kind) in enumerate(zip(roll, hand, strict=True), start=1):
            if face not in (die := self.die(kind)).sides:
                fault = f"cannot show {face!r}: {_why_not(die, face)}"
                if kind == _NAMELESS:
                    raise InputError(f"a die {fault}")
                order = f". Type the faces in the order {','.join(hand)}" * (len({*hand}) > 1)
                raise InputError(f"die {place} is {kind}, which {fault}{order}")

    @cached_property
    def _numbers(self) -> Mapping[tuple[Hand, Faces, Recall], int]:
        sizes = range(1, len(self.stated) + 1)
        plain = [Node(size, faces) for size in sizes for faces in [*self._open_beside(size), ()]]
        nodes = [*(node for node in self.nodes if node.recall != START), *plain]
        hands = dict.fromkeys(
            (kinds, open_set, recall)
            for size, open_set, recall in sorted(nodes, key=lambda node: node.dice)
            for kinds in combinations(sorted(self.stated), size)
        )
        return {hand: number for number, hand in enumerate(hands, start=1)}

    def _open_beside(self, dice: int) -> list[Faces]:
        sets = (alike for alike, left in self.growing if left == dice)
        return open_sets.together(sets, len(self.stated) - dice)


@lru_cache(maxsize=64)
def dice_sets(rules: StatedRules) -> tuple[DiceSet, ...]:
    """One for all seats or, if any two differ, one for each."""
    memories = rules.variant.memories if rules.variant else ()
    shared = frozenset(open_sets.that_can_grow(rules)), rules.tables.nodes, memories
    if not rules.dice_sets:
        die = Die(FACES, rules.whole_weights)
        return (DiceSet((_NAMELESS,) * rules.dice, (die,) * rules.dice, *shared),)
    if len(rules.dice_sets) not in (1, rules.players):
        raise InputError(
            f"dice_sets has {len(rules.dice_sets)} sets for {rules.players} players: give one for "
            "all seats, or one for each"
        )
    dice = kinds_of(rules)
    sets = rules.dice_sets if len({*rules.dice_sets}) > 1 else rules.dice_sets[:1]
    return tuple(DiceSet(kinds, tuple(dice[kind] for kind in kinds), *shared) for kinds in sets)


def at_seat(rules: Model, seat: int) -> Model:
    """The rules with this seat's dice for everyone. They serve for questions about one turn."""
    return rules if len(dice_sets(rules)) == 1 else cast(Model, _with_one_set(rules, seat))


@lru_cache(maxsize=32, typed=True)
def _with_one_set(rules: StatedRules, seat: int) -> StatedRules:
    changes = {"dice_sets": [rules.dice_sets[seat]], "penalty.floor": rules.floor}
    return rules.model_validate(apply_settings(rules.to_dict(), changes))


def kinds_of(rules: StatedRules) -> dict[str, Die]:
    return {name: Die.of(kind) for name, kind in {FAIR: Kind(), **rules.kinds}.items()}


def seats_with_a_set(rules: StatedRules) -> range:
    """Every seat or, where they share a set, the first."""
    return range(len(dice_sets(rules)))


def distinct_dice(rules: StatedRules) -> list[list[Die]]:
    """Each seat's dice, whatever their names and order, or one list if those are the same."""
    dice = [sorted(each.dice) for each in dice_sets(rules)]
    return dice if any(each != dice[0] for each in dice) else dice[:1]


def hand_order(rules: StatedRules) -> list[tuple[Die, list[int]]]:
    """Each kind's die and its count in each set, by name. Rules that agree number hands alike."""
    sets, dice = dice_sets(rules) if rules.dice_sets else (), kinds_of(rules)
    names = sorted({name for each in sets for name in each.stated})
    return [(dice[name], [each.stated.count(name) for each in sets]) for name in names]


def in_order(roll: Sequence[int], hand: Hand) -> tuple[Faces, Hand]:
    """A roll and its hand as policies are given them: sorted by kind, and then by face."""
    dice = sorted(zip(hand or [_NAMELESS] * len(roll), roll, strict=True))
    return tuple(face for _, face in dice), tuple(sorted(hand))


def spelt_faces(faces: Faces) -> str:
    return "".join(map(str, faces))


def spelt_kinds(kinds: Iterable[str]) -> str:
    """As they are typed, such as `odd*2,fair`. Only neighbours are counted, so the order stays."""
    return ",".join(
        kind if (count := len(list(run))) == 1 else f"{kind}*{count}"
        for kind, run in groupby(kinds)
    )


def _why_not(die: Die, face: int) -> str:
    if face is JOKER:
        return "it has no joker"
    if face not in FACES:
        return "faces run from 1 to 6"
    if die.faces[face - 1] == JOKER:
        return "that side is its joker, typed as J"
    return "its weight is 0 under these rules"
