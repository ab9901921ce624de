"""A move as a player types it, and the reason when it is not allowed."""

import re
from collections import Counter
from collections.abc import Mapping

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import spelt_faces
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Action, Move, after_keep
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, keeps
from farkle_solver.game.state import State
from farkle_solver.game.typed_input import read_roll

LETTERS = "uvwxyzfgmc"  # of the dice of a hand; no move has them, and no command only them

_TYPED = re.compile(
    r"(?:keep|k)?\s*(?P<dice>all|a|[^abdehikln-t]*)[\s,]*(?:and\s+)?(?P<action>roll|r|bank|b)?"
)


def actions(rules: Rules, state: State, keep: Keep) -> tuple[Action, ...]:
    """Those that are legal after a keep."""
    return ("bank",) if keep.wins else after_keep(state, Move(keep, "bank")).actions(rules)


def read_move(rules: Rules, state: State, roll: Faces, line: str, kept: Keep | None) -> Move | Keep:
    """The move that a line completes, or its keep if roll or bank is still to be chosen.

    `kept` is the keep chosen so far. Anything unclear or illegal raises `InputError`.
    """
    typed = _TYPED.fullmatch(line)
    if not typed or (not state.hand and re.search(f"[j{LETTERS}]", line)):
        raise InputError("that is not a move. Type dice such as 15, then r or b, or type help")
    action: Action | None = None
    if typed["action"]:
        action = "bank" if typed["action"].startswith("b") else "roll"
    options = state.keeps(rules, roll)
    if typed["dice"] in ("a", "all"):
        most = max(options, key=lambda keep: len(keep.faces))
        kept = _keep(rules, state, roll, spelt_faces(most.faces)) if most.faces else most
    elif numbered := re.fullmatch(r"#\s*([0-9]{1,4})[\s,]*", typed["dice"]):
        if not 1 <= int(numbered[1]) <= len(options):
            raise InputError(f"the keeps run from #1 to #{len(options)}")
        kept = options[int(numbered[1]) - 1]
    elif typed["dice"].strip():
        kept = _keep(rules, state, roll, typed["dice"])
    elif kept is None and action == "bank":
        banked = (
            k for k in options if k.wins or after_keep(state, Move(k, "bank")).may_bank(rules)
        )
        kept = next(banked, options[0])
    elif kept is None:
        raise InputError(f"say which dice to keep, such as {spelt_faces(options[0].faces) or '#1'}")
    legal = actions(rules, state, kept)
    if kept.wins:
        return Move(kept, "bank")
    if action is None:
        return Move(kept, legal[0]) if len(legal) == 1 else kept
    if action not in legal:
        raise InputError(_why_not(rules, state, kept))
    return Move(kept, action)


def _keep(rules: Rules, state: State, roll: Faces, typed: str) -> Keep:
    options = state.keeps(rules, roll)
    by_letter = dict(zip(LETTERS, zip(roll, state.hand, strict=False), strict=False))
    if letters := re.findall(f"[{LETTERS}]", typed) if state.hand else []:
        if re.search("[0-9j]", typed) or Counter(letters) - Counter(by_letter.keys()):
            raise InputError(f"name dice by their faces, or each by one of {''.join(by_letter)}")
        faces, kinds = zip(*sorted(by_letter[letter] for letter in letters), strict=True)
    else:
        faces, kinds = tuple(sorted(read_roll(typed))), ()
    found = [keep for keep in options if keep.faces == faces and kinds in ((), keep.kinds)]
    if len({(keep.points, keep.recall) for keep in found}) > 1:
        numbers = " or ".join(f"#{options.index(keep) + 1}" for keep in found[:4])
        raise InputError(f"{spelt_faces(faces)} can be kept in several ways. Type {numbers}")
    if len(found) > 1:
        choices = " or ".join(_lettered(keep, by_letter) for keep in found[:4])
        raise InputError(
            f"dice of several kinds show {spelt_faces(faces)}. Say which, as in {choices}"
        )
    if found:
        return found[0]
    if Counter(faces) - Counter(roll):
        raise InputError(f"the roll {spelt_faces(roll)} does not hold {spelt_faces(faces)}")
    every = keeps(rules, roll, state.hand, state.seat, state.open_set, state.recall.memory)
    if faces in (keep.faces for keep in every):
        raise InputError(
            f"{spelt_faces(faces)} would pass the goal, which is {state.to_go(rules):,} away"
        )
    if rules.tables.rolls:
        raise InputError(f"under these rules, {spelt_faces(faces)} cannot be kept from this roll")
    if rules.turn.must_take_all:
        raise InputError(
            f"these rules make you keep all that scores: {spelt_faces(options[0].faces)}"
        )
    raise InputError(f"{spelt_faces(faces)} cannot be kept: every die that you keep must score")


def _lettered(keep: Keep, by_letter: Mapping[str, tuple[int, str]]) -> str:
    wanted, letters = Counter(zip(keep.faces, keep.kinds, strict=True)), ""
    for letter, die in by_letter.items():
        letters += letter * (wanted[die] > 0)
        wanted[die] -= 1
    return letters


def _why_not(rules: Rules, state: State, keep: Keep) -> str:
    """Of the one action that is not legal after a keep."""
    if keep.recall.then != "choose":
        return f"after that keep you must {keep.recall.then} under these rules"
    if flow.must_roll(rules, keep.dice_left):
        return "hot dice must be rolled under these rules"
    least, total = flow.least_bank(rules, state.score), state.turn + keep.points
    if total >= least:
        return f"these rules bar banking {total:,} at a score of {state.score:,}"
    return f"banking takes {least:,}, and this turn would have {total:,}"
