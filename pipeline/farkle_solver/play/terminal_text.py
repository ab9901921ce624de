"""What the terminal game shows: dice, chances, moves and the review."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from farkle_solver.game.describing import kept_dice
from farkle_solver.game.dice import DiceSet, Hand, spelt_faces, spelt_kinds
from farkle_solver.game.groups import Faces
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.referee import Move, Reply
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep
from farkle_solver.game.state import State
from farkle_solver.play.mistakes import Decision, OfferDecision
from farkle_solver.play.typed_moves import LETTERS
from farkle_solver.solution.questions import Offer, Play

WIDTH = 78
_WIDEST_LABEL = 13  # no word in the presets' kinds is longer
MOST_MISTAKES = 5

_HELP = """\
  15 r    keep a 1 and a 5, and roll the rest      hint   rank the moves
  15 b    keep them, and bank                      rules  show the rules
  b       keep the most points, and bank           help   show this again
  all r   keep all that scores, and roll           quit   end the game"""
_BY_LETTER = "  uw r    keep the dice u and w, where dice of several kinds show a face"

# Each face's three rows of pips.
_PIPS = {
    1: ("     ", "  o  ", "     "),
    2: ("o    ", "     ", "    o"),
    3: ("o    ", "  o  ", "    o"),
    4: ("o   o", "     ", "o   o"),
    5: ("o   o", "  o  ", "o   o"),
    6: ("o   o", "o   o", "o   o"),
    JOKER: (" \\ / ", "- o -", " / \\ "),
}


def help_for(rules: Rules) -> str:
    return f"{_HELP}\n{_BY_LETTER}" if rules.dice_sets else _HELP


def drawn(roll: Faces, hand: Hand = ()) -> str:
    """Under dice of a set stand their letters and their kinds."""
    dice = [
        ["┌───────┐", *(f"│ {row} │".replace("o", "●") for row in _PIPS[face]), f"└── {face} ──┘"]
        for face in roll
    ]
    for lines, letter, kind in zip(dice, LETTERS, hand, strict=False):
        lines += [letter, *textwrap.wrap(kind, _WIDEST_LABEL)]
    widths = [max(map(len, lines)) for lines in dice]
    return "\n".join(
        " ".join(f"{cell:^{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in zip_longest(*dice, fillvalue="")
    )


def percent(chance: float) -> str:
    """Only a certainty reads as 0% or 100%."""
    if 0 < chance < 0.0001:
        return "<0.01%"
    return ">99.99%" if 0.9999 < chance < 1 else f"{chance:.2%}"


def dice_count(dice: int) -> str:
    return "1 die" if dice == 1 else f"{dice} dice"


def keeps_offered(rules: Rules, options: Sequence[Keep]) -> str:
    """Where faces alone cannot name each keep, they have numbers."""
    notes = [DiceSet.of(rules, 0).recall_text(keep.recall) for keep in options]
    listed = [
        f"{spelt_faces(keep.faces) or 'none'}={keep.points}{f' ({note})' * bool(note)}"
        for keep, note in zip(options, notes, strict=True)
    ]
    faces = {keep.faces for keep in options}
    if len(options) > 1 and (() in faces or len({*listed}) > len(faces)):
        listed = [f"#{number} {each}" for number, each in enumerate(listed, start=1)]
    offered = f"You can keep {', '.join(dict.fromkeys(listed))}."
    return textwrap.fill(offered, WIDTH, subsequent_indent="  ")


def kept(keep: Keep) -> str:
    """With the dice that show the faces, unless those and the rest are all of one kind."""
    if len({*keep.kinds, *keep.hand_left}) < 2 or not keep.faces:
        return spelt_faces(keep.faces) or "none"
    return f"{spelt_faces(keep.faces)} ({kept_dice(keep.faces, keep.kinds)})"


def move_made(state: State, move: Move) -> str:
    keep = move.keep
    if keep.wins:
        return f"keep {kept(keep)} and win"
    then = (
        f"bank {state.turn + keep.points:,}"
        if move.action == "bank"
        else f"roll {dice_count(keep.dice_left)}"
    )
    return f"keep {kept(keep)} and {then}"


def hint(state: State, ranked: Sequence[tuple[Keep, Play]]) -> str:
    moves = [move_made(state, Move(keep, play.action or "roll")) for keep, play in ranked]
    width = max(map(len, moves))
    return "\n".join(
        f"  {move:<{width}}  {percent(play.win):>7}{'' if play.cost else '  best'}"
        for move, (_, play) in zip(moves, ranked, strict=True)
    )


def offered(state: State) -> str:
    """Such as "600 with 2 dice (fair,odd; 444 open)"."""
    known = [spelt_kinds(state.hand), f"{spelt_faces(state.open_set)} open" * bool(state.open_set)]
    details = f" ({'; '.join(filter(None, known))})" * any(known)
    return f"{state.turn:,} with {dice_count(state.dice)}{details}"


def reply_made(state: State, reply: Reply) -> str:
    return f"take {offered(state)}" if reply == "take" else "start fresh"


def offer_hint(offer: Offer) -> str:
    chances = {"take": offer.take, "fresh": offer.fresh}
    return "\n".join(
        f"  {reply:<5}  {percent(win):>7}{'  best' * (reply == offer.action)}"
        for reply, win in chances.items()
    )


def review(decisions: Sequence[Decision | OfferDecision]) -> str:
    mistakes = sorted((d for d in decisions if d.cost), key=lambda d: -d.cost)
    if not mistakes:
        return f"Choices made: {len(decisions)}. Mistakes: none."
    lines = [
        f"Choices made: {len(decisions)}. Mistakes: {len(mistakes)}. "
        "The costliest, by the win chance given up:"
    ]
    for mistake in mistakes[:MOST_MISTAKES]:
        state = mistake.state
        others = " and ".join(f"{score:,}" for score in state.others)
        met, played, best = _retold(mistake)
        lines += [
            f"{percent(mistake.cost):>7}  At {state.score:,} against {others}, {met}.",
            f"{'':>7}  Played: {played}. Best: {best}.",
        ]
    return "\n".join(lines)


def _retold(mistake: Decision | OfferDecision) -> tuple[str, str, str]:
    """What the player met, what they did, and what was best."""
    state = mistake.state
    if isinstance(mistake, OfferDecision):
        best = reply_made(state, "fresh" if mistake.reply == "take" else "take")
        return f"you were offered {offered(state)}", reply_made(state, mistake.reply), best
    met = f"with {state.turn:,} this turn, you rolled {spelt_faces(mistake.roll)}"
    return met, move_made(state, mistake.move), move_made(state, mistake.best)
