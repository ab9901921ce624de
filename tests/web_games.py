"""Small games and seeded questions, for the tests of the export and the page."""

import random
from pathlib import Path

import pytest

import farkle_solver as fs
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.grid import Grid
from farkle_solver.game.odds import rolls_by_kind
from farkle_solver.game.variant_tables import spelt_memory

DOC = Path(__file__).parents[1] / "docs" / "export.md"
PRECISION = 1e-11  # as that page states it


def _game(preset, goal, **sections):
    settings = {
        f"{section}.{key}" if key else section: value
        for section, keys in sections.items()
        for key, value in (keys.items() if isinstance(keys, dict) else [("", keys)])
    }
    return fs.load_rules(preset, goal=goal, settings=settings)


FACEBOOK = _game("facebook", 1500, penalty={"floor": -500})
# Rare scores make a long race, with chances far below the rounding error of 1.
LONG_ODDS = _game(
    "basic", 5000, dice=2, weights=[1, 9, 0, 9, 0.5, 9], turn={"must_roll_hot_dice": True}
)
ZILCH = _game("zilch", 800, penalty={"floor": -200})
GREED = _game("greed", 1000, end={"tie": "chaser"})
EQUAL = _game(
    "basic",
    790,
    dice=4,
    turn={"entry": 300, "min_bank": 100, "must_roll_hot_dice": True},
    penalty={"points": 150, "farkles": 2, "floor": -200},
    end={"rule": "equal_turns", "tie": "split"},
)
HIGH_ENTRY = _game("basic", 400, dice=3, turn={"entry": 550}, end={"rule": "equal_turns"})

TAKE_ALL = _game("basic", 500, dice=4, turn={"must_take_all": True})

# These need format 2 of the export.
_KINDS = {
    "good": {"weights": [4, 1, 1, 1, 2, 1]},
    "bad": {"weights": [1, 3, 3, 3, 0, 3]},
    "wild": {"joker": 6},
}
OWN_DICE = _game(
    "kingdom-come",
    600,
    kinds=_KINDS,
    dice_sets=[["good", "wild", "bad", "fair"], ["fair", "fair", "good", "good"]],
    end={"rule": "final_turn"},
)
EXACT = _game(
    "basic", 600, dice=4, turn={"min_bank": 200, "must_roll_hot_dice": True}, end={"exact": True}
)
WINS = _game("basic", 800, dice=4, scoring={"wins": ["222"]}, end={"rule": "final_turn"})
JOINS = _game(
    "basic",
    1000,
    dice=5,
    scoring={"larger_sets": "add", "last_pair": 0},
    turn={"add_to_sets": True},
)
SEVERAL_SETS = _game(
    "basic",
    1500,
    dice=8,
    weights=[0, 2, 2, 1, 1, 0],
    scoring={"larger_sets": [500, 500, 800]},
    turn={"add_to_sets": True},
)
NEW_RULES = {
    "own dice": OWN_DICE,
    "exact": EXACT,
    "wins": WINS,
    "open sets and a last pair": JOINS,
    "a last pair of two dice": _game("basic", 400, dice=2, scoring={"last_pair": 0}),
    "eight dice": _game("facebook", 800, dice=8, penalty={"floor": -100}),
    "several open sets": SEVERAL_SETS,
    "one die": _game("pig", 30),
    "all at once": _game(
        "kingdom-come",
        500,
        kinds=_KINDS,
        dice_sets=[["good", "bad", "fair", "fair", "fair"]],
        scoring={"wins": ["333"], "last_pair": 50},
        turn={"add_to_sets": True, "must_take_all": True},
        end={"exact": True},
    ),
}

BY_ENDING = {
    "first": [FACEBOOK, LONG_ODDS],
    "final_turn": [ZILCH, GREED],
    "equal_turns": [EQUAL, HIGH_ENTRY],
}


def questions(rules, count):
    """States, each with a roll. Some lie just past the goal, some far past, some in last turns."""
    grid, rng = Grid.of(rules), random.Random(rules.identity)
    scores = range(grid.floor, grid.goal, grid.step)
    # A variant's banks are known only so far past the goal.
    found, farthest = [], 12 if rules.tables.moves_goal else 300
    for _ in range(count):
        dice_set = DiceSet.of(rules, seat := rng.randrange(grid.seats))
        may_roll = [n for n in dice_set.numbers if dice_set.recalls[n - 1].then != "bank"]
        number = rng.choice([*filter(dice_set.is_known, may_roll)])
        hand, open_set = dice_set.hands[number - 1], dice_set.open_sets[number - 1]
        score, opponent = rng.choice(scores), rng.choice(scores)
        past = grid.step * rng.randrange(rng.choice([4, 4, 12, farthest]))
        if rules.end.rule != "first" and seat == grid.seats - 1 and rng.random() < 0.25:
            opponent = grid.goal + past
        to_go = grid.goal - score
        state = {
            "score": score,
            "opponent": opponent,
            "turn": rng.choice([0, *rng.choices(range(0, to_go, grid.step), k=3), to_go + past]),
            "dice": len(hand),
            "farkles": rng.randrange(grid.farkles),
            "opponent_farkles": rng.randrange(grid.farkles),
            "seat": seat,
        }
        if rules.end.exact:
            state["turn"] %= to_go
        state |= {"hand": hand} if rules.dice_sets else {}
        state |= {"open_set": open_set} if open_set else {}
        if rules.variant:
            memory, then = dice_set.recalls[number - 1]
            state |= {"memory": rules.variant.memory(memory), "then": then}
        roll = [rng.choice(list(faces)) for faces in rolls_by_kind(dice_set, hand)]
        found.append((state, sum(roll, ())))
    return found


def numbered(rules, state):
    """With its memory as an export has it."""
    if "memory" not in state:
        return state
    return state | {"memory": rules.variant.memories.index(spelt_memory(state["memory"]))}


def carried(rules, play):
    """The number of a play's next memory, and what may be done then."""
    memory = numbered(rules, {"memory": play.memory})["memory"] if hasattr(play, "memory") else 0
    return [memory, getattr(play, "then", "choose")]


def close_to(chance):
    # Below 1e-290, floats themselves lose digits.
    return pytest.approx(chance, rel=PRECISION, abs=1e-290)


def slow_past(quick, cases):
    """A test's cases, of which only the first few are quick."""
    rows = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [
        pytest.param(*row, marks=[pytest.mark.slow] * (at >= quick)) for at, row in enumerate(rows)
    ]
