import itertools
from decimal import Decimal

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.analysis.bounding import Enclosure, Handicap
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.game.state_checks import check_state
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.sweeps import tasks
from farkle_solver.solver.sweeps.buffers import Buffer
from in_process import as_json
from random_rules import random_game, random_rules, random_states

SMALL = fs.load_rules("facebook", goal=1000, floor=-1000)


def ends_at_the_goal(data):
    return "end" not in data or data["end"].get("rule", "first") == "first"


def drawn(count):
    """Random rules that end at the goal."""
    found = ((seed, random_rules(seed)) for seed in itertools.count())
    return itertools.islice(((seed, data) for seed, data in found if ends_at_the_goal(data)), count)


@pytest.mark.slow
def test_a_much_deeper_floor_lies_between_in_random_games(client):
    count, narrow = 60, 0
    for seed, data in drawn(count):
        rules = fs.Rules.from_dict(data)
        deep = rules.with_settings(
            {"penalty.floor": rules.floor - min(8 * rules.penalty.points, 40 * rules.step)}
        )
        enclosure = Enclosure(rules, 1e-6, Executor(client, ClusterChoice(client)))
        closer = Enclosure(deep, 1e-10, Executor(client, ClusterChoice(client)))
        solution = fs.solve(deep, client=client, tol=1e-12)
        for fields in random_states(random_game(seed), seed, 30):
            state = check_state(rules, **fields)
            wide, close = enclosure.bounds(state), closer.bounds(state)
            assert wide.lower <= solution.win(**fields) <= wide.upper, (seed, fields)
            assert close.lower <= solution.win(**fields) <= close.upper, (seed, fields)
            narrow += close.upper - close.lower < 1e-6
    assert narrow > 15 * count


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"penalty.points": 0},
        pytest.param({"turn.entry": 600}, marks=pytest.mark.slow),
        pytest.param({"turn.must_roll_hot_dice": True}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_every_sweep_bounds_every_turn_start_more_closely(client, settings):
    rules = SMALL.with_settings({"penalty.floor": -500} | settings)
    deep = fs.solve(rules.with_settings({"penalty.floor": -3000}), client=client, tol=1e-13)
    above = slice(rules.floor, None)
    true = deep.to_xarray()["start_win"].sel(seat=0, score=above, opponent=above).to_numpy()
    problem, layout = Handicap(rules), Layout(Grid.of(rules), len(true))
    values, last = tasks.guessed_values(problem, layout, (0, 0)), (0.0, 1.0)
    sweep = tasks.Sweep(layout, Buffer("", WorkerCheck()), predicts=False, is_whole=False)
    for _ in range(12):
        values = tasks.sweep_pair(problem, sweep, (0, 0), [values], []).values
        lower, upper = values.chunks[0, 0] + np.signbit(values.chunks[0, 0])
        for low, high in itertools.pairwise([last[0], lower, true, upper, last[1]]):
            assert np.all(low <= high + 1e-12)
        last = lower, upper
    assert (upper - lower)[-1, -1, 0, 0] < 1e-6


def test_the_worked_example(client):
    found = fs.bounds(SMALL.with_settings({"goal": 2000}), client=client)
    assert (found.lower, found.upper) == pytest.approx((0.576090154, 0.576090235), abs=6e-10)
    assert found.lower < 0.576090195 < found.upper


@pytest.mark.parametrize(
    ("floor", "state", "used"),
    [
        (None, {"opponent": -1500, "turn": 400, "dice": 2, "farkles": 2}, -2500),
        (-500, {"score": -1000}, -1500),
        (-500, {"score": -500}, -500),
    ],
)
@pytest.mark.slow
def test_the_floor_is_deep_enough_for_the_question(client, solved, floor, state, used):
    found = fs.bounds(SMALL, floor=floor, client=client, **state)
    assert found.floor == used
    deep = solved(SMALL.with_settings({"penalty.floor": -4500}))
    assert found.lower < deep.win(**state) < found.upper


def test_with_no_penalty_the_bounds_close_on_the_solution(client, solved):
    rules = fs.load_rules("basic", goal=1000)
    found = fs.bounds(rules, client=client)
    assert found.floor is None
    assert found.lower < solved(rules).win() < found.upper < found.lower + 1e-9


@pytest.mark.slow
def test_the_command_rounds_its_text_outward(farkle):
    options = "bounds", "--goal", 500, "--floor", -500, "--turn", 100, "--dice", 5
    found = as_json(*options)
    done = farkle(*options)
    lower, upper = (Decimal(line.split()[1]) for line in done.stdout.splitlines()[:2])
    assert 0 <= Decimal(found["lower"]) - lower < 1e-12
    assert 0 <= upper - Decimal(found["upper"]) < 1e-12
    assert "A floor below -500" in done.stderr


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        ("zilch", {}, "more points never hurt"),
        (SMALL.with_settings({"end.rule": "equal_turns"}), {}, "more points never hurt"),
        ("playmonster", {}, "more points never hurt.*use settings"),
        (SMALL, {"score": -75}, "off the score step"),
        (SMALL, {"opponent": 1000}, "the game is over"),
        (SMALL, {"score": -10_000_000}, "the limit is"),
        (SMALL, {"tol": 0}, "tolerance"),
    ],
)
def test_refusals(rules, options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.bounds(rules, **options)


@pytest.mark.slow
def test_the_opening_of_facebook_farkle(client):
    found = fs.bounds("facebook", client=client)
    assert found.lower < 0.534870261795 < found.upper < found.lower + 1e-9
