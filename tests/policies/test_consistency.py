import functools
import itertools
import json
import random
import secrets
import threading
import time
import types

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.policies.exact.consistency import Consistency
from farkle_solver.policies.exact.tabulating import tabulate

RULES = fs.load_rules("basic", goal=500, settings={"dice": 3})


def policy_that_banks(when):
    return lambda keeps, turn: (keeps[0], "bank" if turn >= 300 or when(turn) else "roll")


def rarely(draw):
    return lambda turn: turn == 150 and draw() < 1e-12


def counting(when):
    calls = itertools.count()
    return lambda turn: when(next(calls))


def remembering_the_last_total():
    totals = [0]
    return lambda turn: totals.append(turn) or totals[-2] > turn > 0


@pytest.mark.parametrize(
    ("when", "fault"),
    [
        (lambda turn: random.random() < 0.5, "in two ways"),
        (lambda turn: secrets.randbelow(20) == 0, "in two ways"),
        (rarely(random.random), "draws random numbers"),
        (rarely(random.Random(1).random), "draws random numbers"),
        (rarely(np.random.random), "draws random numbers"),
        (rarely(np.random.default_rng(1).random), "draws random numbers"),
        (counting(lambda call: call == 3), "remembers earlier calls"),
        (counting(lambda call: call > 500), "remembers earlier calls"),
        (remembering_the_last_total(), "remembers earlier calls"),
    ],
)
def test_chance_and_memory_get_no_exact_match_but_can_be_simulated(when, fault, client):
    policy = policy_that_banks(when)
    with pytest.raises(fs.InputError, match=f"{fault}.*dice: simulate"):
        fs.match(policy, "bank-at:300", RULES, client=client)
    assert 0 < fs.simulate(policy, "bank-at:300", RULES, games=100, seed=1).moving_first.win < 1


@pytest.mark.parametrize(
    "when",
    [
        lambda turn: random.Random(turn).random() < 0,
        lambda turn: random.seed(turn) or random.random() < 0,
        functools.cache(lambda turn: random.random() < 0),
        counting(lambda call: False),
    ],
)
def test_a_function_that_always_answers_alike_may_draw_and_count(when):
    check_never_banks_early(when)


@pytest.mark.parametrize("pause", [1e-3, 1e-5])
def test_another_thread_may_draw(pause):
    done = threading.Event()

    def draw():
        while not done.wait(pause):
            random.random()

    threading.Thread(target=draw).start()
    try:
        check_never_banks_early(lambda turn: False)
    finally:
        done.set()


def check_never_banks_early(when):
    ends = tabulate(fs.Policy.of(policy_that_banks(when), RULES), range(1)).template.lists.chances
    assert np.flatnonzero(ends)[0] == 7


@pytest.mark.slow
def test_the_command_gives_the_simulation_alone(farkle, tmp_path):
    file = tmp_path / "coin.py"
    file.write_text(
        "import random\n"
        "def play(keeps):\n"
        "    return keeps[0], 'roll' if random.random() < 1e-12 else 'bank'\n"
    )
    arguments = ("match", f"{file}:play", "points", "--rules", "basic", "--goal", 500)
    assert "--simulate" in farkle(*arguments, status=2).stderr
    record = json.loads(farkle(*arguments, "--simulate", 100, "--format", "json").stdout)
    assert (record["win"], record["games_moving_first"]) == (None, 50)


def test_a_function_that_draws_nothing_is_not_made_to_wait_by_others_draws(monkeypatch):
    """A pause for each answer made a match many times as long beside a busy cluster."""
    pauses, watched = [], Consistency("steady", len)
    clock = types.SimpleNamespace(sleep=pauses.append, perf_counter=time.perf_counter)
    monkeypatch.setattr("farkle_solver.policies.exact.consistency.time", clock)
    answer = (lambda *_: (None, "bank"), 0, 6, (1,), (), None, "bank")
    random.random()
    watched.check_turn([answer] * 50)
    assert not pauses


def test_another_threads_draws_do_not_hide_a_functions_own():
    done, policy = threading.Event(), policy_that_banks(rarely(random.Random(1).random))

    def draw():
        while not done.wait(1e-5):
            random.random()

    threading.Thread(target=draw).start()
    try:
        with pytest.raises(fs.InputError, match="draws random numbers"):
            tabulate(fs.Policy.of(policy, RULES), range(1))
    finally:
        done.set()
