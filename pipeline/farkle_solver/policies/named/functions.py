"""A user's own function as a policy. Its parameters' names say what it reads."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from farkle_kernels.simd import Integers
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.describing import label
from farkle_solver.game.dice import DiceSet, Hand, dice_sets, spelt_faces
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Action, Move, Reply
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep
from farkle_solver.game.starts import Starts
from farkle_solver.game.state import State
from farkle_solver.game.typed_input import read_roll
from farkle_solver.game.variant_tables import Recall
from farkle_solver.policies.named.borrowed import borrowed
from farkle_solver.policies.named.optimal import BestPlay, Optimal
from farkle_solver.policies.named.thresholds import ThresholdPolicy
from farkle_solver.policies.policy import OWN, Policy, PolicyName, maker
from farkle_solver.user_code import failure, named

# What stays the same for a whole turn, and what does not.
TURN_FIELDS = "score", "opponent", "farkles", "opponent_farkles", "seat", "least", "needed"
_HAND_FIELDS = "dice", "hand", "open_set", "memory", "recall"
_FIELDS = "roll", "keeps", "turn", *_HAND_FIELDS, *TURN_FIELDS, "others", "rules", "offered"

_RETURN = 'Return one of the keeps and "roll" or "bank", as in: return keeps[0], "bank"'
_REPLY = 'When offered is true, return "take" or "fresh".'


# Both take a total and a hand's number.
Ask = Callable[[int, int, Faces, tuple[Keep, ...]], tuple[Keep, Action]]
AskOffer = Callable[[int, int], bool]  # whether it takes them
Turn = tuple[dict[str, Any], tuple[int, ...]]  # what an asker takes, after the seat


@maker(OWN)
def _own_policy(rules: Rules, policy: PolicyName) -> Policy:
    if isinstance(policy, str):
        return FunctionPolicy(policy, rules, named(policy, "policy", "function"))
    if not isinstance(policy, Policy):
        return FunctionPolicy(getattr(policy, "__name__", "function"), rules, policy)
    if policy.rules.identity != rules.identity:
        if isinstance(policy, Optimal):
            own = label(policy.rules, besides=("goal", "players"))
            return borrowed(f"optimal:{own}", rules, policy.solution)
        raise InputError(f"{policy!r} was made for other rules. Make it for this game.")
    if isinstance(policy, BestPlay | ThresholdPolicy | FunctionPolicy):
        return policy
    return FunctionPolicy(policy.name, rules, as_function(policy))


def as_function(policy: Policy) -> Callable[..., Move | Reply]:
    """Any policy as a function that reads the whole state."""

    def play(
        roll: Faces,
        score: int,
        others: tuple[int, ...],
        turn: int,
        farkles: int,
        opponent_farkles: int | tuple[int, ...],
        seat: int,
        hand: Hand,
        open_set: Faces,
        recall: Recall,
        dice: int,
        offered: bool,
    ) -> Move | Reply:
        streaks = farkles, opponent_farkles
        state = State(
            score, max(others), turn, dice, *streaks, seat, others, hand, open_set, recall
        )
        if offered:
            return "take" if policy.takes(state) else "fresh"
        return policy.choose(state, roll)

    return play


class FunctionPolicy(Policy):
    def __init__(self, name: str, rules: Rules, function: Callable[..., Any]) -> None:
        super().__init__(name, rules)
        self.function, self._parameters = function, _reads(name, function)
        # What its moves depend on. With two players, `others` holds just the opponent.
        others = "opponent" if rules.players == 2 else "others"
        self.reads = {others if read == "others" else read for read in self._parameters}
        self.reads_seat = "seat" in self.reads
        # How many counts `opponent_farkles` has. Several come as a tuple, as in a `State`.
        self.other_counts = rules.players - 1 if Grid.of(rules).penalty_steps else 1
        self._hands = [self._read_of_hands(each) for each in dice_sets(rules)] * rules.players
        self.banks_by_score = len(flow.gains(rules)) > 0  # whether `bar` needs the score

    def choose(self, state: State, roll: Faces) -> Move:
        ask = self.asker(state.seat, *next(self.turns(Starts.of(state).listed())))
        legal = state.keeps(self.rules, roll)
        return Move(*ask(state.turn, state.hand_number(self.rules), roll, legal))

    def takes(self, state: State) -> bool:
        (turn,) = self.turns(Starts.of(state).listed())
        return self.offer_asker(state.seat, *turn)(state.turn, state.hand_number(self.rules))

    def bar(self, fields: Mapping[str, int], total: int, keep: Keep) -> tuple[str, str] | None:
        """Why it may not bank after a keep that leaves this total, if so, and what to do instead.

        A forced bank that is not allowed is a farkle.
        """
        if total < (least := fields["least"]):
            remedy = f"At least {least} is needed here: read `least`, and roll on below it."
            return f"banked {total}", remedy
        if flow.must_roll(self.rules, keep.dice_left):
            remedy = "Under these rules, roll on when dice_left is the full hand."
            return "banked with hot dice", remedy
        if keep.recall.then == "roll":
            return "banked where it must roll", 'Roll on when the keep\'s recall.then is "roll".'
        if self.banks_by_score and not flow.may_bank(self.rules, fields["score"], total):
            remedy = "The variant bars that bank: read `score`, and roll on there."
            return f"banked {total} at a score of {fields['score']}", remedy
        return None

    def endless(self, turn: int) -> InputError:
        return InputError(
            f"The policy {self.name} rolls on for ever: these rules let it avoid every farkle, and "
            f"it had not banked at a total of {turn:,}. Let it bank."
        )

    def keys(self, starts: Starts, names: Sequence[str], with_others: bool) -> Integers:
        """[turn, number] some of the `TURN_FIELDS` of some turns, and then any others' scores."""
        score, opponent, (own, *counts) = starts.score, starts.opponent, starts.farkles
        limits = flow.least_bank(self.rules, score), flow.needed(self.rules, score, opponent)
        others = np.transpose(counts[: self.other_counts])
        values = score, opponent, own, others, starts.seat, *limits
        fields = dict(zip(TURN_FIELDS, values, strict=True))
        return np.column_stack(
            [*(fields[name] for name in names), *starts.scores[1:] * with_others]
        )

    def turn_of(self, key: list[int], names: Sequence[str]) -> Turn:
        """The arguments of `asker`, from one of the `keys`."""
        numbers, fields = iter(key), dict[str, Any]()
        for name in names:
            is_tuple = name == "opponent_farkles" and self.other_counts > 1
            fields[name] = tuple(islice(numbers, self.other_counts)) if is_tuple else next(numbers)
        return fields, tuple(numbers)

    def turns(self, starts: Starts) -> Iterator[Turn]:
        keys = self.keys(starts, TURN_FIELDS, with_others=True)
        return (self.turn_of(key, TURN_FIELDS) for key in keys.tolist())

    def asker(self, seat: int, fields: Mapping[str, int], others: tuple[int, ...] = ()) -> Ask:
        """Asks for moves in one turn. A keep that ends it is banked, whatever the function says.

        `fields` holds what `bar` needs, and whichever of the `TURN_FIELDS` the function reads.
        With two players, `others` may be left out.
        """
        reads, function, given = self._parameters, self.function, self._given(fields, others)
        varying = [(i, name) for i, name in enumerate(_FIELDS[:3]) if name in reads]
        hands = self._hands[seat]

        def ask(turn: int, hand: int, roll: Faces, legal: tuple[Keep, ...]) -> tuple[Keep, Action]:
            if legal[0].wins and len(legal) == 1:
                return legal[0], "bank"
            values = roll, legal, turn
            for index, name in varying:
                given[name] = values[index]
            given.update(hands[hand - 1])
            try:
                answer = function(**given)
            except (Exception, SystemExit) as error:
                raise self._refusal(self._raised(error), given, roll) from error
            try:
                keep, action = _understood(answer, legal)
                if keep.wins or keep.recall.then == "bank":
                    return keep, "bank"
                if action == "bank" and (bar := self.bar(fields, turn + keep.points, keep)):
                    raise _IllegalError(*bar)
            except _IllegalError as fault:
                raise self._refusal(fault.args[0], given, roll, fault.args[1]) from None
            return keep, action

        return ask

    def offer_asker(
        self, seat: int, fields: Mapping[str, int], others: tuple[int, ...] = ()
    ) -> AskOffer:
        """`asker`, for the offers that a turn may start from. Only `offered` lets it hear them."""
        given = self._given(fields, others)

        def ask(turn: int, hand: int) -> bool:
            if "offered" not in given:
                return False
            values = {"roll": (), "keeps": (), "turn": turn, "offered": True}
            given.update({k: v for k, v in values.items() if k in self._parameters})
            given.update(self._hands[seat][hand - 1])
            try:
                reply = self.function(**given)
            except (Exception, SystemExit) as error:
                raise self._refusal(self._raised(error), given, (), _REPLY) from error
            if not (isinstance(reply, str) and reply in ("take", "fresh")):
                raise self._refusal(f"returned {reply!r:.200}", given, (), _REPLY)
            return reply == "take"

        return ask

    def _read_of_hands(self, dice_set: DiceSet) -> list[dict[str, Any]]:
        """[hand] those of its arguments that the hand decides."""
        variant, found = self.rules.variant, []
        for number, recall in zip(dice_set.numbers, dice_set.recalls, strict=True):
            values = *dice_set.parts(number), variant and variant.memory(recall.memory), recall
            pairs = zip(_HAND_FIELDS, values, strict=True)
            found.append({name: value for name, value in pairs if name in self._parameters})
        return found

    def _given(self, fields: Mapping[str, int], others: tuple[int, ...]) -> dict[str, Any]:
        """Those of its arguments that hold for a whole turn."""
        known: dict[str, Any] = {**fields, "rules": self.rules, "offered": False}
        if "others" in self._parameters:
            known["others"] = others or (fields["opponent"],)
        return {name: value for name, value in known.items() if name in self._parameters}

    def _raised(self, error: BaseException) -> str:
        source = getattr(getattr(self.function, "__code__", None), "co_filename", "")
        return f"raised {failure(error, source)}"

    def _refusal(
        self, fault: str, given: Mapping[str, Any], roll: Faces, remedy: str = ""
    ) -> InputError:
        shown = {
            name: v
            for name, v in given.items()
            if type(v) is int
            or name in ("others", "opponent_farkles", "hand", "open_set", "memory")
        }
        read = "".join(f", {name} {value}" for name, value in shown.items())
        where = f"on the roll {spelt_faces(roll)}{read}" if roll else f"on an offer{read}"
        return InputError(f"The policy {self.name} {fault} ({where}). {remedy}".rstrip())


class _IllegalError(Exception):
    """What a function did, and what it should do."""


def _reads(name: str, function: Callable[..., Any]) -> frozenset[str]:
    offer = f"Name each thing that it reads as a parameter, from: {', '.join(_FIELDS)}."
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise InputError(f"The policy {name} does not show its parameters. {offer}") from None
    for parameter in parameters:
        by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if not by_name or (parameter.name not in _FIELDS and parameter.default is parameter.empty):
            raise InputError(f"The policy {name} cannot be given '{parameter}'. {offer}")
    reads = frozenset(parameter.name for parameter in parameters) & frozenset(_FIELDS)
    if not reads & {"roll", "keeps"}:
        raise InputError(f"The policy {name} must read roll or keeps. {offer}")
    return reads


def _understood(answer: Any, legal: tuple[Keep, ...]) -> tuple[Keep, Action]:
    if isinstance(answer, Move):
        answer = answer.keep, answer.action
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2 and isinstance(answer[1], str)
    if not is_pair or answer[1] not in ("roll", "bank"):
        raise _IllegalError(f"returned {answer!r:.200}", _RETURN)
    keep, action = answer
    for found in legal:
        if found is keep:
            return found, action
    faces = keep.faces if isinstance(keep, Keep) else _faces(keep, answer)
    alike = [found for found in legal if found.faces == faces]
    if isinstance(keep, Keep) and keep in alike:
        return keep, action
    if len(alike) == 1:
        return alike[0], action
    kept = f"kept {spelt_faces(faces) or 'no dice'}"
    if alike:
        why = "dice of several kinds show" if alike[0].kinds else "several keeps have"
        raise _IllegalError(f"{kept}, which {why}", _RETURN)
    choices = ", ".join(dict.fromkeys(spelt_faces(found.faces) or "no dice" for found in legal))
    raise _IllegalError(kept, f"The legal keeps are {choices}.")


def _faces(typed: Any, answer: object) -> Faces:
    if isinstance(typed, str | tuple | list) and not typed:
        return ()
    try:
        return tuple(sorted(read_roll(typed)))
    except InputError:
        raise _IllegalError(f"returned {answer!r:.200}", _RETURN) from None
