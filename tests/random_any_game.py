"""Seeded tiny games in which every key may meet every other, with states and policies for them."""

import contextlib
from collections import Counter

import numpy as np

import farkle_solver as fs
from farkle_solver.game.stalling import check_banks_often_enough
from plain_solver import PlainRules
from plain_table import Habit, seated_dice
from random_house_rules import _by_seat
from random_rules import _draw_scoring, _draw_turn, _put_floor_on_the_step, _some, is_allowed

# How often each is drawn where it is not asked for.
FEATURES = {
    "three or more players": 0.35,
    "one dice set": 0.2,
    "a dice set for each seat": 0.2,
    "piggybacking": 0.25,
    "add_to_sets": 0.2,
    "more than six dice": 0.06,
    "exact": 0.2,
    "wins": 0.2,
    "last_pair": 0.2,
    "a last turn": 0.5,
    "a penalty": 0.35,
}
# By players: the most steps to the goal, and that a turn may gain where it can pass the goal.
MOST_STEPS, LONGEST_TURN = {2: 6, 3: 4, 4: 3}, {2: 90, 3: 45, 4: 24}


def features_of(rules):
    """Those of FEATURES that some Rules have."""
    has = (
        *(rules.players > 2, len(rules.dice_sets) == 1, len(rules.dice_sets) > 1),
        *(rules.turn.piggyback, rules.turn.add_to_sets, rules.dice > 6, rules.end.exact),
        *(rules.scoring.wins, rules.scoring.last_pair is not None, rules.end.rule != "first"),
        rules.penalty.points,
    )
    return {name for name, is_in in zip(FEATURES, has, strict=True) if is_in}


def draw_rules(rng, wanted):
    """A dict shaped like a rule file, with the `wanted` features and perhaps others."""
    has = {name for name, chance in FEATURES.items() if rng.random() < chance} | set(wanted)
    players = rng.choice([3, 3, 4]) if "three or more players" in has else 2
    dice = rng.choice([4, 4, 5] if "add_to_sets" in has else [1, 2, 2, 3, 3, 3, 4, 6])
    dice = rng.choice([7, 7, 8]) if "more than six dice" in has else dice
    step, steps = rng.choice([50, 50, 100, 7, 1]), rng.randint(2, MOST_STEPS[players])
    scoring, turn = _draw_scoring(rng, step, max(dice, 2)), _draw_turn(rng, step, steps)
    end = _some(rng, 0.8 if players == 2 else 0.2, tie=rng.choice(["leader", "chaser", "split"]))
    if "add_to_sets" in has:  # a game long enough for a triple and then some
        steps, turn["add_to_sets"] = steps + 2 * (players == 2), True
        scoring["triples"] = [step * rng.choice([1, 1, 2]) for _ in range(6)]
        scoring["larger_sets"] = rng.choice(["add", "double", [step * 3, step * 2, step * 5]])
    if "wins" in has:
        scoring["wins"] = ["".join(rng.choices("123456", k=min(dice, 3))) for _ in range(2)]
    if "last_pair" in has:
        scoring["last_pair"] = step * rng.choice([0, 0, 1, 3])
    if "piggybacking" in has:
        turn["piggyback"] = rng.choice([True, True, "on_board"])
    if "a last turn" in has:
        end["rule"] = rng.choice(["final_turn", "equal_turns"])
    if "exact" in has:
        end["exact"] = True
    penalty = {"points": step * rng.randint(1, 3), "farkles": rng.choice([1, 2, 2, 3])}
    rules = {
        "goal": step * steps,
        "players": players,
        "scoring": scoring,
        "turn": turn,
        "end": end,
        "penalty": penalty | {"floor": -step * rng.randint(0, 2)} if "a penalty" in has else {},
        "kinds": {name: _draw_kind(rng, dice) for name in "az"},
    }
    _put_floor_on_the_step(rules)
    sets = players if "a dice set for each seat" in has else int("one dice set" in has)
    if not sets:
        return rules | {"dice": dice, "weights": _draw_kind(rng, dice)["weights"]}
    names = ["a", "z", "fair"] if dice < 4 else ["a"] * 5 + ["z"]
    return rules | {"dice_sets": [rng.choices(names, k=dice) for _ in range(sets)]}


def _draw_kind(rng, dice):
    """Many dice show few faces, which keeps their rolls few and makes sets common."""
    faces = (
        [0, 0, 0, 1, 2, 3] if dice > 3 else [rng.choice([0, 1, 1, 2, 5]) for _ in range(5)] + [1]
    )
    return {"weights": rng.sample(faces, 6), **_some(rng, 0.2, joker=rng.randint(1, 6))}


def loaded(rules):
    """The Rules, or None if they make no game. That has tests of its own."""
    with contextlib.suppress(fs.InputError):
        return fs.Rules.from_dict(rules)
    return None


def is_quick(rules):
    """Whether rules that have a meaning make a game whose turns are short, and often banked."""
    game = loaded(rules)
    if not game:
        return False
    plain = PlainRules(rules)
    if not all(any(map(any, by_hand.values())) for by_hand in plain.sets_by_seat):  # no roll scores
        return False
    ends_at_goal = plain.exact or (plain.ending == "first" and not plain.must_roll_hot_dice)
    longest = (dice.longest_turn(LONGEST_TURN[plain.players]) for dice in seated_dice(plain))
    if game.step != plain.step or len(plain.scores) > 10 or not (ends_at_goal or all(longest)):
        return False
    with contextlib.suppress(fs.InputError):
        check_banks_often_enough(game)
        return all(map(is_allowed, _by_seat(rules)))
    return False


def draw_state(plain, rng, *, is_stored=False):
    """Keywords for a state. Unless `is_stored`, it may be a last turn, or have open sets."""
    seat = rng.randrange(plain.players)
    score, *others = rng.choices(plain.scores, k=plain.players)
    earliest = len(others) - seat if plain.ending == "equal_turns" else 0
    if plain.ending != "first" and earliest < len(others) and not is_stored and rng.random() < 0.3:
        for place in rng.choices(range(earliest, len(others)), k=2):
            others[place] = plain.step * (plain.goal_steps + rng.randrange(3))
    to_go = plain.goal_steps - score // plain.step
    turn = plain.step * rng.randrange(to_go + 3 * (not plain.exact and not is_stored))
    state = {"seat": seat, "score": score, "turn": turn, "dice": rng.randint(1, plain.dice)}
    if plain.players == 2:
        counts = [rng.randrange(plain.streak) for _ in range(2)]
        state |= {"opponent": others[0], "farkles": counts[0], "opponent_farkles": counts[1]}
    else:
        farkles, *counts = (rng.randrange(plain.streak) for _ in range(plain.players))
        state |= {"others": others, "farkles": farkles, "opponent_farkles": counts}
    if plain.hands:
        hands = plain.open_hands[seat % len(plain.hands)]
        is_open = plain.add_to_sets and not is_stored and rng.random() < 0.6
        kinds, open_set = rng.choice([hand for hand in hands if bool(hand[1]) == is_open])
        state |= {"dice": len(kinds)} | ({"hand": kinds} if plain.dice_sets else {})
        state |= {"open_set": "".join(map(str, open_set))} if open_set else {}
    return state


def draw_roll(plain, state, rng):
    """A (face, kind) pair for each die of the state's hand."""
    if not plain.dice_sets:
        return [(face, "") for face in rng.choices(range(1, 7), plain.weights, k=state["dice"])]
    return [rng.choice(plain._sides(kind))[0] for kind in state["hand"]]


def has_twin_keeps(plain):
    """Whether two keeps of a roll differ only in their open sets, which no Habit looks at."""
    return any(
        max(Counter((steps, hands[left - 1][0]) for steps, left in options).values(), default=0) > 1
        for hands, by_hand in zip(plain.open_hands, plain.sets_by_seat, strict=False)
        for sets in by_hand.values()
        for options in sets
    )


def draw_policy(plain, rng):
    """One way to play, as the product takes it and as a Habit."""
    at, lean = plain.step * rng.randint(1, 3), rng.choice([0, 1])
    goal = plain.goal_steps * plain.step
    is_usual = not (plain.dice_sets or plain.piggyback or plain.must_roll_hot_dice)
    is_named = is_usual and rng.random() < 0.4

    def wanted(score, opponent, farkles, seat, needed):
        mood = lean * (opponent > score) - farkles + seat % 2
        usual = np.minimum(at + plain.step * mood * (not is_named), needed)
        return np.where(opponent < goal, usual, needed)

    habit = Habit(is_named or rng.random() < 0.7, wanted, lambda turn, dice: turn * dice > at)
    return f"bank-at:{at}" if is_named else _as_function(habit), habit


def _as_function(habit):
    def policy(keeps, turn, dice, score, opponent, farkles, seat, least, needed, offered, rules):
        if offered:
            return "take" if habit.takes(turn, dice) else "fresh"
        pick = max if habit.is_greedy else min
        keeps = [keep for keep in keeps if keep.wins] or keeps
        keep = pick(keeps, key=lambda keep: (keep.points, keep.dice_left, sorted(keep.hand_left)))
        must_roll = rules.turn.must_roll_hot_dice and keep.dice_left == rules.dice
        wanted = max(least, habit.wanted(score, opponent, farkles, seat, needed))
        is_enough = turn + keep.points >= wanted and not must_roll
        return keep, "bank" if keep.wins or is_enough else "roll"

    return policy
