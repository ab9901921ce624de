"""What an export says of a turn: the kinds of dice, the turn models, the keeps and the rolls."""

from typing import Any

from farkle_solver.game import open_sets
from farkle_solver.game.dice import DiceSet, dice_sets, seats_with_a_set
from farkle_solver.game.groups import Faces
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import legal_handfuls
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.winning import WON, shown_win

Json = dict[str, Any]


def exported_turns(rules: Rules) -> Json:
    return {
        "kinds": _kinds(rules),
        "models": [_model(rules, seat) for seat in seats_with_a_set(rules)],
        **_rolls(rules),
    }


def _kinds(rules: Rules) -> list[Json]:
    dice = {kind: each.die(kind) for each in dice_sets(rules) for kind in each.stated}
    return [
        {
            "name": kind,
            "faces": list(die.sides),
            "chances": [chance for chance in die.chances if chance],
        }
        for kind, die in sorted(dice.items())
    ]


def _model(rules: Rules, seat: int) -> Json:
    model, dice_set = TurnModel.of(rules, seat), DiceSet.of(rules, seat)
    hands = [
        {"dice": kinds, "open_set": open_set, **_hand(model, hand, rules.step)}
        for hand, (kinds, open_set) in enumerate(
            zip(dice_set.hands, dice_set.open_sets, strict=True)
        )
    ]
    return {"full": model.full, "hands": hands}


def _hand(model: TurnModel, hand: int, step: int) -> Json:
    """Few options are distinct, so each is given once, and the sets refer to it."""
    numbers: dict[tuple[int, int], int] = {}
    sets, wins = [], 0.0
    for score_set in model.sets(hand):
        options, chance = model.options(score_set), float(model.chances[score_set])
        if options[0][0] >= WON:
            wins += chance
        else:
            sets.append([chance, *(numbers.setdefault(each, len(numbers)) for each in options)])
    return {
        "may_bank": bool(model.may_bank[hand]),
        "farkle": float(model.farkle[hand]),
        "wins": wins,
        "options": [(steps * step, next_hand) for steps, next_hand in numbers],
        "sets": sets,
    }


def _rolls(rules: Rules) -> Json:
    """By faces alone, since six different dice have 117,648 rolls."""
    numbers: dict[tuple[Faces, int, Faces], int] = {}
    rolls, live = [], DiceSet.of(rules, 0).live
    for open_set in dict.fromkeys(faces for each in dice_sets(rules) for faces in each.open_sets):
        for roll, handfuls in legal_handfuls(rules, open_set).items():
            wins = bool(shown_win(rules, roll))
            found = [
                (faces, points, live(open_sets.after_keep(open_set, faces), len(roll) - len(faces)))
                for faces, points in ({} if wins else handfuls).items()
            ]
            keeps = [numbers.setdefault(keep, len(numbers)) for keep in found]
            rolls.append({"roll": roll, "open_set": open_set, "keeps": keeps, "wins": wins})
    fields = "keep", "points", "open_set"
    return {"keeps": [dict(zip(fields, keep, strict=True)) for keep in numbers], "rolls": rolls}
