"""The chances of three and more players, against references and a plain solver."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.game.stalling import LEAST_BANK_CHANCE, bank_chance
from marking import slow_but
from plain_solver import PlainRules
from plain_table import PlainTable, seated_dice
from random_rules import _draw_rules, is_allowed
from thrown_turns import banked_points

REFERENCES = json.loads((Path(__file__).parent.parent / "data/players.json").read_text("utf-8"))
ENDINGS = ("first", "final_turn", "equal_turns")
MOST_STEPS = {3: 7, 4: 4, 5: 3}
LONGEST_TURN = {3: 100, 4: 48, 5: 24}
SHORT = 9


def assert_near(found, expected, is_stable=True):
    """Another choice in a ring with no stable play moves the chances a little."""
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 if is_stable else 1e-4)


@pytest.mark.parametrize("game", REFERENCES, ids=lambda game: f"{game['rules']} {game['set']}")
def test_the_reference_values(game, solved):
    solution = solved(fs.load_rules(game["rules"], settings=game["set"]))
    assert solution.unstable == game["unstable"]
    assert (0 < solution.regret < 1e-4) if game["unstable"] else solution.regret == 0
    assert solution.chances() == pytest.approx(game["states"][0]["chances"], abs=1e-6)
    for case in game["states"]:
        state = {key: case[key] for key in ("score", "others", "seat")}
        assert_near(solution.chances(**state), case["chances"], not game["unstable"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "goal", "opening"),
    [
        ("basic", 4000, (0.3932641, 0.3282543, 0.2784816)),
        ("playmonster", 1500, (0.397714, 0.326592, 0.275694)),
    ],
)
def test_the_larger_references(preset, goal, opening, solved, client):
    solution = solved(fs.load_rules(preset, goal=goal, players=3))
    assert solution.chances() == pytest.approx(opening, abs=1.5e-6)
    assert fs.verify(solution, client=client).problems == ()


def random_table(seed):
    """The seed picks the players and the ending in turn, and the rest at random."""
    rng, players, ending = random.Random(seed), 3 + seed % 3, ENDINGS[seed // 3 % 3]
    # The plain solver's last round is slow, so the first seeds give it short turns of few dice.
    most_dice, most_steps = (3, 16) if seed < SHORT else (6, LONGEST_TURN[players])
    while True:
        rules = _draw_rules(rng) | {"players": players, "end": {"rule": ending}}
        rules.pop("penalty", None)
        if (ending != "first" and rules.get("dice", 6) > most_dice) or not is_allowed(rules):
            continue
        plain = PlainRules(rules)
        rules["goal"] = plain.step * rng.randint(2, MOST_STEPS[players])
        ends_at_goal = ending == "first" and not plain.must_roll_hot_dice
        is_short = plain.entry_steps < 8 and (
            ends_at_goal or seated_dice(plain)[0].longest_turn(most_steps)
        )
        if is_short and bank_chance(fs.Rules.from_dict(rules)) >= LEAST_BANK_CHANCE:
            return rules


def random_state(plain, rng):
    others = [rng.randrange(plain.goal_steps) for _ in range(plain.players - 1)]
    seat = rng.randrange(plain.players)
    earliest = plain.players - 1 - seat if plain.ending == "equal_turns" else 0
    if plain.ending != "first" and earliest < len(others) and rng.random() < 0.5:
        for place in rng.choices(range(earliest, len(others)), k=2):
            others[place] = plain.goal_steps + rng.randrange(3)
    return {
        "score": plain.step * rng.randrange(plain.goal_steps),
        "others": [plain.step * other for other in others],
        "turn": plain.step * rng.randrange(plain.goal_steps + 6),
        "dice": rng.randint(1, plain.dice),
        "seat": seat,
    }


@pytest.mark.parametrize("seed", slow_but(range(36), (0, 1, 3)))
def test_a_plain_solver_agrees(seed, client, tmp_path):
    rules, rng = random_table(seed), random.Random(seed)
    store, chunk_steps = tmp_path / "game.zarr", rng.choice([2, 3, None])
    solution = fs.solve(fs.Rules.from_dict(rules), store, client=client, chunk_steps=chunk_steps)
    stored = xr.open_zarr(store).start_chance.values
    plain = PlainTable(rules, unsettled=stored)
    assert solution.unstable <= plain.unstable <= 2 * plain.players
    assert_near(stored, plain.starts)
    for state in (random_state(plain, rng) for _ in range(6)):
        chances, _, _, banks = plain.worths(**state)
        assert_near(solution.chances(**state), chances)
        if banks:
            assert solution.value(**state).action == "bank"
    assert fs.verify(store, client=client).problems == ()


def test_tiny_chances_keep_their_digits(solved):
    rules = {"goal": 2000, "dice": 2, "players": 3, "scoring": {"singles": {"1": 100, "5": 100}}}
    rules["weights"] = [1, 30, 30, 30, 1, 30]
    found = solved(fs.Rules.from_dict(rules)).to_xarray().start_chance.values
    assert 0 < found.min() < 1e-8
    np.testing.assert_allclose(found, PlainTable(rules).starts, rtol=1e-9)


def test_two_players_have_chances_too(solved):
    solution = solved(fs.load_rules("basic", goal=1000))
    value = solution.value(score=200, opponent=700, turn=100, dice=5)
    assert solution.chances(score=200, others=[700], turn=100, dice=5) == (value.win, value.lose)
    assert (solution.regret, solution.unstable) == (0, 0)


@pytest.mark.parametrize("others", [(450, 650), (0, 900), (750, 800)])
def test_thrown_turns_bank_what_the_chances_promise(others, solved):
    """A turn's chance is the mean of the chances that its banks lead to."""
    solution, games = solved(fs.load_rules("playmonster", goal=700, players=3)), 40_000
    banked = banked_points(solution, games, 100, others)
    totals, counts = np.unique(banked, return_counts=True)
    if others[0] >= 700:
        worths = (100 + totals > max(others)) * 1.0
    else:
        after = [[others[1], 100 + total] for total in totals.tolist()]
        worths = np.array([solution.chances(score=others[0], others=o)[2] for o in after])
    assert worths @ counts / games == pytest.approx(
        solution.win(score=100, others=others), abs=4 * 0.5 / games**0.5
    )


def test_a_question_far_past_the_goal_is_refused(solved):
    solution = solved(fs.load_rules("playmonster", goal=700, players=3))
    for ask in (lambda: solution.win(turn=900_000), lambda: solution.table_rows(up_to=900_000)):
        with pytest.raises(fs.InputError, match="2 last turns to come"):
            ask()
