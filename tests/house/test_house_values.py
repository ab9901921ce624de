"""The chances under the house rules, against references, the plain solvers and played games."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from against_plain import check_answers, check_starts, check_win_array, near, solve_in_chunks
from farkle_kernels.reference import plain_values
from farkle_kernels.score_sets import UNPRUNED
from farkle_kernels.turns.tables import turn_values
from farkle_solver.game.jokers import as_data
from farkle_solver.game.odds import rolls
from farkle_solver.game.state_checks import check_state
from farkle_solver.solver.turns.endings import rows_past_goal
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.verify.plain_turns import plain_sets
from marking import slow_but
from plain_table import PlainTable
from random_house_rules import random_house_game, random_house_states

REFERENCES = json.loads((Path(__file__).parents[1] / "data/house_rules.json").read_text("utf-8"))
QUICK = (4, 9, 11, 13)
SMALL = {
    "goal": 250,
    "dice": 4,
    "weights": [1, 2, 2, 0, 1, 0],
    "scoring": {
        "singles": {"1": 100, "5": 50},
        "triples": [150, 50, 100, 0, 150, 0],
        "larger_sets": "add",
    },
}


def seeds(count, quick=QUICK):
    return pytest.mark.parametrize("seed", slow_but(range(count), quick))


@pytest.mark.parametrize("game", REFERENCES, ids=lambda game: " ".join(game["set"]))
def test_the_reference_values(game, solved):
    solution = solved(fs.load_rules(game["rules"], settings=game["set"]))
    for case in game["states"]:
        state = {key: value for key, value in case.items() if key != "win"}
        assert solution.win(**state) == pytest.approx(case["win"], abs=1e-9)


def test_pig_has_its_published_value(solved):
    """Neller and Presser (2004) give 0.5306. The other digits are from a plain solver."""
    assert solved(fs.load_rules("pig")).opening == pytest.approx(0.530592725, abs=1e-9)


@seeds(60)
def test_random_mixes_of_old_and_new_keys(seed, tmp_path, client):
    rules, game = random_house_game(seed)
    solution = solve_in_chunks(rules, game, seed, tmp_path / "s", client)
    states, rng = random_house_states(game, seed, 12), random.Random(seed)
    check_starts(solution, game)
    check_answers(solution, game, states)
    if solution.full:
        check_win_array(solution, game, [state for state in states if "open_set" not in state])
    assert fs.verify(solution, client=client).problems == ()
    for state in states:
        number = check_state(solution.rules, **state).hand_number(solution.rules)
        roll, _ = rng.choice(rolls(solution.rules, number, state["seat"]))
        state |= {"hand": sorted(state["hand"])} if game.dice_sets else {}
        plays = solution.plays(roll, **state)
        if game.shows_win(roll):
            assert [(play.win, play.lose, play.action) for play in plays] == [(1, 0, "bank")]
        else:
            found = {(*p.keep, *getattr(p, "kinds", ())): p.win for p in plays if p.keep}
            assert found == near(plain_plays(game, state, roll))


def plain_plays(game, state, roll):
    hand, open_set = state.get("hand", [""] * len(roll)), tuple(map(int, state.get("open_set", "")))
    to_go, plays = game.goal_steps * game.step - state["score"] - state["turn"], {}
    for part, points in game.own_keeps(list(zip(roll, hand, strict=True)), open_set).items():
        faces, kinds = zip(*part, strict=True)
        left, opened = game.after_keep(hand, open_set, part) or (None, ())
        after = {"hand": left} if game.dice_sets else {"dice": left and len(left)}
        after |= {"turn": state["turn"] + points, "open_set": opened}
        if points <= to_go or not game.exact:
            plays[*as_data(faces), *filter(None, kinds)] = game.win(**state | after)
    return plays


def test_the_quick_seeds_have_every_rule():
    games = [random_house_game(seed)[1] for seed in QUICK]
    assert any(game.exact for game in games)
    assert any(game.wins and game.ending != "first" for game in games)
    assert any(game.last_pair == 0 for game in games)
    assert any(game.add_to_sets for game in games)
    assert any(game.penalty_steps for game in games)


@seeds(24, quick=QUICK[1:2])
def test_played_games_agree_with_the_solved_chances_and_with_exact_matches(seed, solved, client):
    solution = solved(fs.Rules.from_dict(random_house_game(seed)[0]))
    itself = fs.match("optimal", "optimal", solution, client=client)
    assert itself.win_moving_first == pytest.approx(solution.opening, abs=1e-8)
    by_name = fs.match("bank-at:0", "optimal", solution, client=client)
    by_hand = fs.match(richest_and_bank, "optimal", solution, client=client)
    assert by_name.win_moving_first < solution.opening + 1e-8
    for policy, exact, games in [
        ("optimal", itself, 40_000),
        ("bank-at:0", by_name, 40_000),
        (richest_and_bank, by_hand, 1000),
    ]:
        played = fs.simulate(policy, "optimal", solution, games=games, seed=seed)
        within = 4 * (0.5 / games) ** 0.5
        assert played.moving_first.win == pytest.approx(exact.win_moving_first, abs=within)
        assert played.moving_second.win == pytest.approx(exact.win_moving_second, abs=within)


def richest_and_bank(keeps, turn, least, rules):
    def may_bank(keep):
        is_forced = rules.turn.must_roll_hot_dice and keep.dice_left == rules.dice
        return turn + keep.points >= least and not is_forced

    keep = next(filter(may_bank, keeps), keeps[0])
    return keep, "bank" if may_bank(keep) else "roll"


EXACT, WINS = {"end.exact": True}, {"scoring.wins": ["1122", "555"]}
FORCED = {"turn.must_roll_hot_dice": True, "turn.min_bank": 100}
IN_A_TURN = {"scoring.last_pair": 0, "turn.add_to_sets": True}
TWO_DICE = {"dice": 2, "scoring.last_pair": 0, "weights": [1, 3, 3, 3, 1, 3]}
MIXED = {
    "weights": [1] * 6,
    "kinds": {"odd": {"weights": [1, 3, 1, 0, 1, 0]}},
    "dice_sets": [["odd", "odd", "odd", "fair"]],
}
TABLES = {
    "all at once": EXACT | WINS | FORCED | IN_A_TURN,
    "exact": EXACT | {"goal": 500},
    "two dice": TWO_DICE,
    "two dice that must be rolled": TWO_DICE | FORCED | EXACT,
    "wins": WINS | FORCED | IN_A_TURN,
    "wins in equal turns": WINS | {"end.rule": "equal_turns", "goal": 100, "dice": 3},
    "wins in final turns": WINS | {"end.rule": "final_turn", "goal": 100, "dice": 3},
    "one die": {"dice": 1, "end.rule": "final_turn", "goal": 150},
    "seven dice": EXACT | {"dice": 7, "weights": [1, 4, 4, 0, 1, 0], "scoring.last_pair": 50},
    "a dice set": EXACT | WINS | IN_A_TURN | MIXED,
}


@pytest.mark.parametrize("name", slow_but(TABLES, ["all at once"]))
def test_three_players(name, solved, client):
    rules = fs.Rules.from_dict(SMALL).with_settings(TABLES[name] | {"players": 3})
    solution = solved(rules)
    stored = xr.open_zarr(solution.store).start_chance.values
    game = PlainTable(rules.to_dict() | {"penalty": {}}, unsettled=stored)
    np.testing.assert_allclose(stored, game.starts, atol=1e-9)
    state = {"score": 0, "others": [50, 0], "turn": 50}
    for dice in range(1, rules.dice + 1):
        hand = {"hand": rules.dice_sets[0][:dice]} if rules.dice_sets else {"dice": dice}
        expected = game.chances(**state, **hand)
        assert solution.chances(**state, **hand) == pytest.approx(expected, abs=1e-9)
    assert fs.verify(solution, client=client).problems == ()
    played = fs.simulate(["optimal"] * 3, solution, games=40_000, seed=1)
    assert [seat.win for seat in played.seats] == pytest.approx(solution.chances(), abs=0.01)


@pytest.mark.parametrize("frame", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [
        {"scoring.last_pair": 0},
        {"scoring.last_pair": 0, "weights": [1, 9, 9, 1, 1, 1], "scoring.triples": [0] * 6},
        {"scoring.last_pair": 500, "turn.add_to_sets": True},
        WINS,
        EXACT | FORCED,
        EXACT | WINS | IN_A_TURN,
    ],
)
def test_shortcuts_change_nothing(settings, frame):
    rules, rng = (
        fs.load_rules("kingdom-come", goal=15_000, settings=settings),
        np.random.default_rng(0),
    )
    sets = packed_sets(rules)
    bank = np.cumsum(rng.random((37, 300)) ** 4, axis=1) + 20 * rng.random((37, 1))
    bank = bank / bank[:, -1:] - frame
    farkle, bank[:, :3] = bank[:, 0] - 0.1 * (bank[:, 0] + frame), -np.inf
    goals = rng.integers(5, 300 - rows_past_goal(rules), 37) if rules.end.exact else None
    plain = plain_values(plain_sets(rules), bank.T, farkle, 1 - frame, goals).transpose(2, 0, 1)
    fast = turn_values(sets, bank, farkle, goals=goals, won=1 - frame)
    np.testing.assert_allclose(fast[:, :-1], plain[:, :-1], rtol=1e-12)


def test_rounding_between_hands_that_never_farkle_does_not_stop_the_pruning():
    """Nine and ten dice tie next to the goal. The unpruned sets are spoilt, to show their use."""
    sets = packed_sets(fs.load_rules("basic", settings={"dice": 10}))
    first, end = sets.spans[UNPRUNED, 0, 0], sets.spans[UNPRUNED, -1, 1]
    chances = sets.chances.copy()
    chances[sets.groups[first, 0] : sets.groups[end - 1, 2]] = 0
    bank = np.linspace(0.2, 0.4, 40)[None] * np.linspace(1, 2, 64)[:, None]
    pruned = turn_values(sets._replace(chances=chances), bank, bank[:, 0])
    assert (pruned[..., -2] > pruned[..., -1]).any()
    np.testing.assert_array_equal(pruned, turn_values(sets, bank, bank[:, 0]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [EXACT, EXACT | WINS, {"scoring.wins": ["1111"]}, IN_A_TURN, {"dice": 10, "goal": 3000}],
    ids=" ".join,
)
def test_what_a_sweep_leaves_out_is_still_safe_in_a_long_game(settings, solved, client):
    """Four dice farkle so often that a turn's table can end before the goal."""
    game = {"dice": 4, "goal": 12_000, "turn.min_bank": 0}
    penalty = {"penalty.farkles": 2, "penalty.points": 50, "penalty.floor": -50}
    solution = solved(fs.load_rules("facebook", settings=game | penalty | settings))
    assert fs.verify(solution, client=client).problems == ()


@pytest.mark.parametrize("settings", [EXACT, WINS, *({k: v} for k, v in IN_A_TURN.items())])
def test_verify_sees_each_rule(settings, solved, client, tmp_path):
    plain = fs.Rules.from_dict(SMALL)
    rules, store = plain.with_settings(settings), tmp_path / "s"
    shutil.copytree(solved(plain).store, store)
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    root["attributes"] |= {"rules": rules.to_dict(), "identity": rules.identity}
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    assert "differs from the plain pass" in fs.verify(store, client=client).problems[0]
