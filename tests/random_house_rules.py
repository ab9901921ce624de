"""Seeded small games in which the old keys mix with the house rules and 1 to 8 dice."""

import contextlib
import functools
import random

import farkle_solver as fs
from farkle_solver.game.combining import check_command
from farkle_solver.game.stalling import check_banks_often_enough
from plain_solver import PlainGame, PlainRules, TooSlow
from random_rules import (
    BUDGET,
    _draw_rules,
    _is_worth_trying,
    is_allowed,
    random_states,
    with_random_dice,
)


@functools.lru_cache(maxsize=32)
def random_house_game(seed):
    """Rules for two players, and their PlainGame."""
    for rules in playable_house_rules(seed):
        if all(_is_worth_trying(PlainRules(each)) for each in _by_seat(rules)):
            with contextlib.suppress(TooSlow):
                return rules, PlainGame(rules, budget=BUDGET)
    raise AssertionError


def playable_house_rules(seed, **changes):
    """Endless draws that the product takes. Its refusals have tests of their own."""
    rng = random.Random(seed)
    while True:
        rules = draw_house_rules(rng) | changes
        with contextlib.suppress(fs.InputError):
            loaded = fs.Rules.from_dict(rules)
            check_command("solve", loaded)
            if all(map(is_allowed, _by_seat(rules))) and loaded.step == PlainRules(rules).step:
                check_banks_often_enough(loaded)
                yield rules


def draw_house_rules(rng):
    rules = {"turn": {}, "end": {}} | _draw_rules(rng)
    scoring, step = (
        rules["scoring"],
        rng.choice([*rules["scoring"].get("singles", {}).values(), 50]),
    )
    if rng.random() < 0.25:
        rules = with_random_dice(rules, rng)
    elif rng.random() < 0.25:
        # Three faces are enough for every shape but the straight, and keep the rolls few.
        rules |= {"dice": rng.choice([1, 7, 8]), "weights": rng.sample([0, 0, 0, 1, 2, 3], 6)}
    dice = len(rules["dice_sets"][0]) if "dice_sets" in rules else rules.get("dice", 6)
    if rng.random() < 0.4:
        sizes = rng.choices(range(min(dice, 2), min(dice, 4) + 1), k=2)
        scoring["wins"] = ["".join(rng.choices("123456", k=size)) for size in sizes]
    if rng.random() < 0.4:
        scoring["last_pair"] = step * rng.choice([0, 0, 0, 1, 4])
    if 3 < dice <= 6 and rng.random() < 0.5:
        rules["turn"]["add_to_sets"] = True
        scoring["larger_sets"] = rng.choice(["add", "double", [step * 4, step * 3, step * 7]])
    if rng.random() < 0.4:
        rules["end"] = {"exact": True}
    return rules


def random_house_states(game, seed, count):
    """As `random_states`, with open sets, and short of an exact goal."""
    rng, states = random.Random(seed), random_states(game, seed, count)
    for state in states:
        if game.exact:
            state["turn"] %= game.goal_steps * game.step - state["score"]
        kept = game.dice - (state.get("dice") or len(state["hand"]))
        if game.add_to_sets and kept >= 3:
            state["open_set"] = rng.choice("123456") * rng.randint(3, kept)
    return states


def _by_seat(rules):
    return [rules | {"dice_sets": [kinds]} for kinds in rules.get("dice_sets", ())] or [rules]
