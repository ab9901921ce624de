"""What an export says of a turn: the kinds of dice, the hands, the rolls, and how it may end."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from farkle_solver.game import flow, open_sets
from farkle_solver.game.dice import DiceSet, dice_sets, seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import answer, legal_handfuls, wins
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.variant_tables import BARRED, START, Recall, Roll
from farkle_solver.game.winning import WON

Json = dict[str, Any]

# Only a variant gives these keys other values. They are left out where it does not.
_USUAL = {**START._asdict(), "cause": 0, "causes": [], "known": True}


def exported_turns(rules: Rules) -> Json:
    return {
        "kinds": _kinds(rules),
        "models": [_model(rules, seat) for seat in seats_with_a_set(rules)],
        **_rolls(rules),
    }


def exported_variant(rules: Rules) -> Json:
    """The further keys of version 3."""
    assert rules.variant
    grid, tables = Grid.of(rules), rules.tables
    first = (grid.floor - tables.lowest) // grid.step  # the floor's place in the tables
    changes = tables.shifts[:, first:] * grid.step if tables.farkles else np.empty((1, 0))
    return {
        "memories": rules.variant.memories,
        "orders": [TurnModel.of(rules, seat).order.tolist() for seat in seats_with_a_set(rules)],
        "causes": [
            {"name": name, "loses": flow.loses(rules, cause), "changes": changes[cause].tolist()}
            for cause, name in enumerate(rules.variant.causes)
        ],
        "reach": rules.goal + rules.variant.reach if tables.moves_goal else None,
        "banks": [
            [
                None if extra == BARRED else extra * grid.step
                for extra in tables.extras[score, : 1 + runs[-1][0]].tolist()
            ]
            for score, runs in enumerate(tables.banks[first:], start=first)
        ],
    }


def _stated(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if (key, value) not in _USUAL.items()}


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
        _stated(
            dice=dice_set.hands[hand],
            open_set=dice_set.open_sets[hand],
            **recall._asdict(),
            known=dice_set.is_known(hand + 1),
            **_hand(model, hand, rules.step),
        )
        for hand, recall in enumerate(dice_set.recalls)
    ]
    return {"full": model.full, "hands": hands}


def _hand(model: TurnModel, hand: int, step: int) -> Json:
    """Few options are distinct, so each is given once, and the sets refer to it."""
    numbers: dict[tuple[int, int], int] = {}
    sets, won = [], 0.0
    for score_set in model.sets(hand):
        options, chance = model.options(score_set), float(model.chances[score_set])
        if options[0][0] >= WON:
            won += chance
        else:
            sets.append([chance, *(numbers.setdefault(each, len(numbers)) for each in options)])
    return {
        "may_bank": bool(model.may_bank[hand]),
        "farkle": float(model.causes[hand, 0]),
        "causes": model.causes[hand, 1:].tolist(),
        "wins": won,
        "options": [(steps * step, next_hand) for steps, next_hand in numbers],
        "sets": sets,
    }


def _rolls(rules: Rules) -> Json:
    """By faces alone, since six different dice have 117,648 rolls."""
    numbers: dict[tuple[Faces, int, Faces, Recall], int] = {}
    rolls, live = [], DiceSet.of(rules, 0).live
    for open_set, memory, roll in _every_roll(rules):
        found = answer(rules, roll, open_set, memory)
        cause, choices = (found, ()) if isinstance(found, int) else (0, found)
        keeps = []
        for faces, points, recall in () if wins(found) else choices:
            opened = live(open_sets.after_keep(open_set, faces), len(roll) - len(faces))
            keeps.append(numbers.setdefault((faces, points, opened, recall), len(numbers)))
        outcome = {"keeps": keeps, "wins": wins(found), "cause": cause}
        rolls.append(_stated(roll=roll, open_set=open_set, memory=memory, **outcome))
    return {
        "keeps": [
            _stated(keep=faces, points=points, open_set=opened, **recall._asdict())
            for faces, points, opened, recall in numbers
        ],
        "rolls": rolls,
    }


def _every_roll(rules: Rules) -> Iterable[Roll]:
    opened = dict.fromkeys(faces for each in dice_sets(rules) for faces in each.open_sets)
    usual = ((faces, 0, roll) for faces in opened for roll in legal_handfuls(rules, faces))
    return rules.tables.answers or usual
