"""Random variants, under random keys, agree with a plain solver that calls their methods itself."""

import contextlib
import json
import random

import numpy as np
import pytest
import zarr

import farkle_solver as fs
from farkle_solver.game.combining import refusals
from farkle_solver.game.stalling import check_banks_often_enough
from marking import slow_but
from plain_solver import JOKER, TooSlow
from plain_variants import WIN, PlainVariant
from random_variants import DEEDS, KEYS, draw, draw_turn, named

BUDGET = 8e8  # of PlainVariant.work, so that a seed has one game on any machine
WITHIN = 1e-8

THREE, LAST, OFFERS = "three players", "a last turn", "piggybacking"
BARRED, GAINS = "barred past the goal", "other gains past the goal"
# Deeds and keys whose meeting is too rare, or too important, to be left to chance.
MEETINGS = [
    *((deed, "exact") for deed in ("must bank", "causes", "no points", GAINS)),
    *((deed, LAST) for deed in ("must roll", "wins", "loses", BARRED, GAINS)),
    *((deed, OFFERS) for deed in ("must bank", "no points", "causes", "barred")),
    *((deed, "a penalty") for deed in ("causes", "moved by any farkle", "falling banks")),
    *((deed, THREE) for deed in ("causes", "moved by any farkle", "falling banks", "twins")),
    *((deed, THREE, LAST) for deed in ("must roll", BARRED, GAINS)),
    *((deed, THREE, OFFERS) for deed in ("must bank", "causes")),
    (BARRED, OFFERS, LAST),
    (BARRED, THREE, OFFERS, LAST),
    ("causes", THREE, "a penalty"),
    ("causes", THREE, "exact"),
    ("causes", "last pair"),
]
CASES = [*((name,) for name in DEEDS | KEYS), *MEETINGS]
# Any seed will do, and its remainder picks its case. These take few sweeps, and so little time.
SEEDS = 4, 8, 12, 21, 24, 25, 27, 28, *range(29, 33), *range(34, 43), 46, 48, 51, 54, 55, 57


def near(expected):
    return pytest.approx(expected, abs=WITHIN, rel=0)


def loaded(stated, variant):
    """The Rules, or None if they make no game. That has tests of its own."""
    with contextlib.suppress(fs.InputError):
        rules = fs.load_rules(fs.Rules.from_dict(stated), variant=variant)
        check_banks_often_enough(rules)
        return None if refusals("solve", rules) else rules
    return None


def game_of(seed):
    """The first of the seed's draws that the plain solver can solve in time."""
    rng = random.Random(seed)
    while True:
        stated, variant = draw(rng, CASES[seed % len(CASES)])
        if rules := loaded(stated, variant):
            with contextlib.suppress(TooSlow):
                plain = PlainVariant(stated, variant, rules.step, BUDGET)
                return rules, plain, f"{variant} with the rules {json.dumps(stated)}"


def check_starts(solution, plain):
    stored = zarr.open_group(solution.store, mode="r")
    if plain.players == 2:
        found = np.stack([stored["start_win"][:], stored["start_lose"][:]], axis=-1)
    else:
        found = stored["start_chance"][:].reshape(-1, *plain.starts.shape[1:])
    np.testing.assert_allclose(*np.broadcast_arrays(found, plain.starts), atol=WITHIN, rtol=0)


def check_state(solution, plain, state, worths, place):
    best, roll, bank = (table[place] for table in worths[:3])
    value = solution.value(**state)
    assert (value.win, *solution.chances(**state)) == near((best[0], *best)), state
    if state["then"] == "bank" or best[0] > roll[0] + WITHIN:
        assert value.action == "bank", state
    elif best[0] > bank[0] + WITHIN:
        assert value.action == "roll", state


def check_advice(solution, plain, state, worths, place, rng):
    (row, hand), dice = place, plain.dice[state["seat"]]
    roll = [rng.choice(plain.keys._sides(kind))[0] for kind in dice.hands[hand].kinds]
    found = dice.outcome(dice.hands[hand], tuple(sorted(roll)))
    if found is WIN:
        best = 1.0
    elif isinstance(found, int):
        best = worths.farkles[found, 0]
    else:
        to_go = (plain.scores.stop - state["score"]) // plain.step if plain.keys.exact else np.inf
        legal = [(row + steps, left) for steps, left in found if row + steps <= to_go]
        wins = [worths.best[min(total, len(worths.best) - 1), left, 0] for total, left in legal]
        best = max(wins, default=worths.farkles[0, 0])
    faces = ["J" if face == JOKER else face for face, _ in roll]
    assert solution.plays(faces, **state)[0].win == near(best), (state, roll)


def check_turn(solution, plain, rng):
    start = draw_turn(plain, rng)
    worths, hands = plain.worths(**start), plain.dice[start["seat"]].hands
    to_go = (plain.scores.stop - start["score"]) // plain.step
    may_take = plain.keys.piggyback is True or (plain.keys.piggyback and start["score"] > 0)
    for _ in range(4):
        place = rng.randrange(to_go + 3 * (not plain.keys.exact)), rng.randrange(len(hands))
        state = start | named(hands[place[1]]) | {"turn": place[0] * plain.step}
        check_state(solution, plain, state, worths, place)
        if state["then"] != "bank":
            check_advice(solution, plain, state, worths, place, rng)
        follows_bank = state["turn"] and not start["opponent_farkles"][-1]
        *earlier, banker = start["others"]
        dropped_out = max(earlier, default=0) >= max(banker, plain.scores.stop)
        if may_take and follows_bank and not dropped_out and state["then"] == "choose":
            offer = solution.offer(**state)
            assert (offer.take, offer.fresh) == near((worths.roll[place][0], worths.roll[0, 0, 0]))


@pytest.mark.parametrize(
    "seed",
    slow_but(SEEDS, (29, 30)),
    ids=lambda seed: f"{seed:02} {', '.join(CASES[seed % len(CASES)])}",
)
def test_a_variant_agrees_with_the_plain_solver_and_is_verified(seed, client, tmp_path):
    """The chunks are so small that falls and rises cross them."""
    (rules, plain, text), rng = game_of(seed), random.Random(seed)
    chunks = 2 + seed % 2 * (plain.players == 2)
    options = {"full": plain.players == 2, "chunk_steps": -(-len(plain.scores) // chunks)}
    try:
        solution = fs.solve(rules, tmp_path / "s", client=client, **options)
        assert fs.verify(solution, client=client).problems == ()
        check_starts(solution, plain)
        for _ in range(5):
            check_turn(solution, plain, rng)
    except BaseException as error:
        error.add_note(text)
        raise


class Consolation(fs.Variant):
    """A farkle leaves a score of 100, and no bank passes the goal."""

    def after_bank(self, score, total):
        return min(score + total, self.rules.goal)

    def after_farkle(self, score, cause):
        return 100


@pytest.mark.slow
def test_a_game_in_which_both_wait_away_from_the_floor_is_refused(tmp_path, client):
    """The chaser is likely to draw level, and then wins. So any chances fit: nobody finishes."""
    kinds = {"a": {"weights": [4, 1, 0, 0, 0, 0]}, "z": {"weights": [2, 1, 0, 0, 0, 0]}}
    keys = {"goal": 200, "kinds": kinds, "dice_sets": [["a"], ["z"]]}
    keys |= {"scoring": {"singles": {"1": 100}}, "end": {"rule": "final_turn", "tie": "chaser"}}
    rules = fs.load_rules(fs.Rules.from_dict(keys), variant=Consolation())
    with pytest.raises(fs.RunError, match="rounding could hide an error"):
        fs.solve(rules, tmp_path / "s", client=client)
