"""A move as a player types it, and the reason when it is not allowed."""

import re
from collections import Counter

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Action, Move, after_keep
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep, keeps
from farkle_solver.game.state import State
from farkle_solver.game.typed_input import read_roll

_TYPED = re.compile(
    r"(?:keep|k)?\s*(?P<dice>all|a|[^a-z]*)[\s,]*(?:and\s+)?(?P<action>roll|r|bank|b)?"
)


def spelt(faces: Faces) -> str:
    return "".join(map(str, faces))


def may_bank(rules: Rules, state: State, keep: Keep) -> bool:
    return after_keep(state, Move(keep, "bank")).may_bank(rules)


def read_move(rules: Rules, state: State, roll: Faces, line: str, kept: Keep | None) -> Move | Keep:
    """The move that a line completes, or its keep if roll or bank is still to be chosen.

    `kept` is the keep chosen so far. Anything unclear or illegal raises `InputError`.
    """
    typed = _TYPED.fullmatch(line)
    if not typed:
        raise InputError("that is not a move. Type dice such as 15, then r or b, or type help")
    action: Action | None = None
    if typed["action"]:
        action = "bank" if typed["action"].startswith("b") else "roll"
    options = keeps(rules, roll)
    if typed["dice"] in ("a", "all"):
        kept = max(options, key=lambda keep: len(keep.faces))
    elif typed["dice"].strip():
        kept = _keep(rules, roll, typed["dice"])
    elif kept is None and action == "bank":
        kept = next((keep for keep in options if may_bank(rules, state, keep)), options[0])
    elif kept is None:
        raise InputError(f"say which dice to keep, such as {spelt(options[0].faces)}")
    if may_bank(rules, state, kept):
        return Move(kept, action) if action else kept
    if action == "bank":
        raise InputError(_why_no_bank(rules, state, kept))
    return Move(kept, "roll")


def _keep(rules: Rules, roll: Faces, typed: str) -> Keep:
    faces, options = tuple(sorted(read_roll(typed))), keeps(rules, roll)
    for keep in options:
        if keep.faces == faces:
            return keep
    if Counter(faces) - Counter(roll):
        raise InputError(f"the roll {spelt(roll)} does not hold {spelt(faces)}")
    if rules.turn.must_take_all:
        raise InputError(f"these rules make you keep all that scores: {spelt(options[0].faces)}")
    raise InputError(f"{spelt(faces)} cannot be kept: every die that you keep must score")


def _why_no_bank(rules: Rules, state: State, keep: Keep) -> str:
    if flow.must_roll(rules, keep.dice_left):
        return "hot dice must be rolled under these rules"
    least = flow.least_bank(rules, state.score)
    return f"banking takes {least:,}, and this turn would have {state.turn + keep.points:,}"
