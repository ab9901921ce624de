"""Small games under variants, for the tests of the export and the page."""

from dataclasses import replace
from functools import cache

import farkle_solver as fs


class Thorny(fs.Variant):
    """Has <b>every</b> sort of rule, </script><img src=x onerror="alert(1)"> too.

    Four 2s lose, and three 3s cost 200.
    """

    memory = "fresh"

    def options(self, roll, memory, usual):
        if roll.count(2) >= 4:
            return [fs.Option((), 0, then="lose")]
        if roll.count(3) >= 3:
            return fs.Farkle("three <i>3s</i>")
        if not usual and memory == "fresh" and 6 in roll:
            return [fs.Option((), 0, "spent", "roll")]
        if not usual:
            return fs.Farkle("4s" if roll.count(4) == len(roll) else "farkle")
        lone = [option for option in usual if option.keep == (1,)]
        return [
            *usual,
            *(replace(option, points=200, memory="spent", then="bank") for option in lone),
            *(replace(option, points=150, memory="a, b", then="roll") for option in lone),
        ]

    def after_bank(self, score, total):
        if score + total in (250, 650, 750):
            return None
        return score + {100: -50, 300: 450}.get(total, total)

    def after_farkle(self, score, cause):
        if cause == "4s":
            return min(score + 50, self.rules.goal - 50)
        return score - {"three <i>3s</i>": 200, "farkle": 50 * (score >= 400)}[cause]


class FullHandsOnly(fs.Variant):
    """Every keep is followed by the full hand, so that no other is ever rolled."""

    def options(self, roll, memory, usual):
        assert len(roll) == self.rules.dice
        return [replace(option, keep=roll) for option in usual[:1]]

    def after_bank(self, score, total):
        return score + 2 * total


_PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -100}
_OWN_DICE = {
    "kinds": {"good": {"weights": [3, 1, 1, 1, 2, 1]}, "wild": {"joker": 4}},
    "dice_sets": [["good", "wild", "fair"], ["fair", "fair", "good"]],
}
_LAST_TURN = {"end.rule": "final_turn", "end.tie": "split"}
_GAMES = {
    "thorny": (Thorny, 600, {"turn.min_bank": 100, "turn.entry": 250}),
    "thorny, a last turn": (Thorny, 500, {"dice": 3, **_LAST_TURN}),
    "thorny, exact": (Thorny, 600, {"end.exact": True, "turn.must_roll_hot_dice": True}),
    "thorny, a penalty": (Thorny, 500, {"dice": 3, **_PENALTY}),
    "thorny, dice sets": (Thorny, 500, _OWN_DICE),
    "thorny, open sets": (
        Thorny,
        500,
        {"turn.add_to_sets": True, "scoring.larger_sets": "add", "scoring.wins": ["5555"]},
    ),
    "full hands only": (FullHandsOnly, 800, {"dice": 2, "end.rule": "equal_turns"}),
    "three-rolls": ("three-rolls", 600, {"turn.min_bank": 200}),
    "last-die": ("last-die", 600, {"dice": 3, **_LAST_TURN}),
    "confirm-sets": ("confirm-sets", 600, {}),
    "four-twos": ("four-twos", 600, {}),
    "full-hand-sets": ("full-hand-sets", 600, {}),
    "last-thousand": ("last-thousand", 1300, {"dice": 3, **_LAST_TURN}),
    "costly-full-hand": ("costly-full-hand", 600, {}),
    "two-dice-pig": ("two-dice-pig", 20, {"dice": 2}),
}
VARIANTS = tuple(_GAMES)


@cache
def varied(name):
    """Only when a test asks, since a variant takes time to answer."""
    variant, goal, settings = _GAMES[name]
    preset = "pig" if name == "two-dice-pig" else "basic"
    dice = {} if "dice_sets" in settings else {"dice": 4}
    return fs.load_rules(preset, goal=goal, settings=dice | settings, variant=variant)
