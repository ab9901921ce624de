"""The chances of games with dice sets, against references, `weights` and the plain solvers."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from against_plain import check_answers, check_starts, near, solve_in_chunks
from farkle_kernels.reference import plain_values
from farkle_kernels.turns.tables import turn_values
from farkle_solver.game.jokers import as_data
from farkle_solver.game.odds import rolls
from farkle_solver.game.state_checks import check_state
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.verify.plain_turns import plain_sets
from in_process import as_csv, as_json, run
from marking import slow_but
from plain_solver import without
from plain_table import PlainTable
from random_rules import random_dice_game, random_states

REFERENCES = json.loads((Path(__file__).parent.parent / "data/dice_sets.json").read_text("utf-8"))
PRESET, QUICK = "kingdom-come-2", (0, 1, 3, 4, 5, 6, 7)
MIXED = ["--rules", PRESET, "--goal", 1000, "--first", "weighted,misfortune", "--second", "tengri"]


@pytest.fixture
def mixed(solved):
    return solved(fs.load_rules(PRESET, goal=1000, dice_sets=["weighted,misfortune", "tengri"]))


@pytest.mark.parametrize("game", REFERENCES, ids=lambda game: " ".join(game["set"]["kinds"]))
def test_the_reference_values(game, solved):
    rules = fs.load_rules(game["rules"], settings=game["set"])
    for case in game["states"]:
        state = {key: value for key, value in case.items() if key != "win"}
        assert solved(rules).win(**state) == pytest.approx(case["win"], abs=1e-9)
    preset = fs.load_rules(PRESET, goal=rules.goal, dice_sets=game["set"]["dice_sets"])
    assert preset.identity == rules.identity


@pytest.mark.parametrize("seed", slow_but(range(32), QUICK))
def test_random_kinds(seed, tmp_path, client):
    rules, game = random_dice_game(seed)
    solution = solve_in_chunks(rules, game, seed, tmp_path / "s", client)
    states, rng = random_states(game, seed, 12), random.Random(seed)
    check_starts(solution, game)
    check_answers(solution, game, states)
    assert fs.verify(solution, client=client).problems == ()
    for state in states:
        hand, seat = sorted(state["hand"]), state["seat"]
        number = check_state(solution.rules, **state).hand_number(solution.rules)
        roll, _ = rng.choice(rolls(solution.rules, number, seat))
        expected = {}
        for part, points in game.own_keeps(list(zip(roll, hand, strict=True))).items():
            faces, kinds = zip(*part, strict=True)
            after = {"turn": state["turn"] + points, "hand": without(hand, kinds) or None}
            expected[*as_data(faces), *kinds] = game.win(**state | after)
        plays = solution.plays(roll, **state | {"hand": hand})
        assert {(*p.keep, *p.kinds): p.win for p in plays if p.keep} == near(expected)


def test_the_quick_seeds_have_jokers_zero_weights_every_ending_and_the_penalty():
    rules, games = zip(*map(random_dice_game, QUICK), strict=True)
    kinds = [r["kinds"].get(name, {}) for r in rules for kinds in r["dice_sets"] for name in kinds]
    assert any("joker" in kind for kind in kinds)
    assert any(0 in kind.get("weights", ()) for kind in kinds)
    apart = [game for game in games if len(game.dice_sets) == 2]
    assert {game.ending for game in apart} == {"first", "final_turn", "equal_turns"}
    assert any(game.penalty_steps for game in apart)


@pytest.mark.parametrize(
    ("preset", "settings"),
    [("kingdom-come", {}), ("zilch", {"penalty.floor": -500}), ("basic", {"players": 3})],
)
@pytest.mark.slow
def test_six_of_a_kind_are_as_weights(preset, settings, solved):
    weights, settings = [3, 1, 2, 0, 2, 1], settings | {"goal": 400}
    by_kind = settings | {"kinds.x.weights": weights, "dice_sets": [["x"] * 6]}
    own, same = (
        solved(fs.load_rules(preset, settings=s))
        for s in (by_kind, settings | {"weights": weights})
    )
    xr.testing.assert_allclose(
        xr.open_zarr(own.store), xr.open_zarr(same.store), rtol=1e-12, atol=0
    )
    assert own.win(turn=250, dice=3) == own.win(turn=250, hand="x*3") == same.win(turn=250, dice=3)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["first", "final_turn", "equal_turns"])
def test_one_set_for_three_players(ending, solved, client):
    rules = {
        "goal": 200,
        "players": 3,
        "kinds": {
            "a": {"weights": [1, 3, 0, 3, 1, 4], "joker": 2},
            "z": {"weights": [2, 1, 1, 1, 0, 3]},
        },
        "dice_sets": [["z", "a", "fair"]],
        "scoring": {"singles": {"1": 100, "5": 50}, "triples": [150] * 6},
        "end": {"rule": ending},
    }
    solution, game = solved(fs.Rules.from_dict(rules)), PlainTable(rules)
    np.testing.assert_allclose(xr.open_zarr(solution.store).start_chance, game.starts, atol=1e-9)
    state = {"score": 50, "others": [100, 0], "turn": 50}
    for hand in game.hands[0]:
        expected = game.chances(**state, hand=hand)
        assert solution.chances(**state, hand=hand) == pytest.approx(expected, abs=1e-9)
    assert fs.verify(solution, client=client).problems == ()
    played = fs.simulate(["optimal"] * 3, solution, games=40_000, seed=1)
    assert [seat.win for seat in played.seats] == pytest.approx(solution.chances(), abs=0.01)


@pytest.mark.parametrize("forced", [False, True])
def test_shortcuts_change_nothing_where_a_smaller_hand_is_better(forced):
    settings = {"turn.must_roll_hot_dice": forced, "kinds.dud.weights": [0, 1, 1, 1, 0, 1]}
    rules = fs.load_rules(PRESET, dice_sets=["weighted*3,dud*2,tengri"], settings=settings)
    rng = np.random.default_rng(0)
    bank = np.cumsum(rng.random((32, 200)) ** 2, axis=1) + 1
    bank[16:] *= rng.random((16, 200))
    farkle, bank[:, :3] = rng.random(32), -np.inf
    plain = plain_values(plain_sets(rules), bank.T, farkle).transpose(2, 0, 1)
    assert (plain[:16, :, :-1].max(axis=2) > plain[:16, :, -1]).any()
    np.testing.assert_allclose(turn_values(packed_sets(rules), bank, farkle), plain, rtol=1e-13)


def test_shortcuts_change_nothing_where_hot_dice_are_best():
    rules = fs.load_rules(PRESET, dice_sets=["odd*2,tengri,king"])
    sets, bank = packed_sets(rules), np.tile(np.sqrt(np.arange(100.0)), (32, 1))
    farkle = np.linspace(-3, 0, 32)
    plain = plain_values(plain_sets(rules), bank.T, farkle).transpose(2, 0, 1)
    assert sets.trusts_hot_dice
    assert (plain.max(axis=2) == plain[:, :, -1]).all()
    np.testing.assert_allclose(turn_values(sets, bank, farkle), plain, rtol=1e-13)


def test_advice_keeps_the_bad_die_and_rolls_the_good_one(mixed):
    state = {"hand": "weighted,misfortune,fair*3", "score": 200, "opponent": 900}
    advice = mixed.advise("11234", **state)
    singles = advice[advice.points == 100]
    assert singles.kinds.tolist() == [["misfortune"], ["weighted"]]
    assert singles.win.iloc[0] > singles.win.iloc[1] + 0.01
    shown = run("advise", 11234, *MIXED, *(f"--{k}={v}" for k, v in state.items())).stdout
    assert shown.splitlines()[1].split()[:5] == ["misfortune", "1", "100", "roll", "4"]
    assert shown.endswith("The best play leaves the hand fair*3,weighted\n")


def test_a_full_roll_follows_the_set_as_typed_and_not_as_stored(mixed):
    turned = [
        word.replace("weighted,misfortune", "misfortune,weighted") for word in map(str, MIXED)
    ]
    for store in ([], ["--store", mixed.store]):
        assert [play["kinds"] for play in as_json("advise", 122346, *turned, *store)] == [
            ["misfortune"]
        ]


def test_a_table_has_a_line_for_each_hand(mixed):
    rows, shown = as_csv("table", *MIXED), run("table", *MIXED).stdout.splitlines()
    assert len({row["hand"] for row in rows}) == 19 == len(shown) - 2
    for row in rows[::37]:
        value = mixed.value(turn=int(row["turn"]), hand=row["hand"].split())
        assert (float(row["win"]), row["action"]) == (value.win, value.action)
    banks = [row["turn"] for row in rows if (row["hand"], row["action"]) == ("fair fair", "bank")]
    (line,) = (line.split() for line in shown if line.startswith("fair*2 "))
    assert line[1:5] == [banks[0], "to", banks[-1], f"{mixed.win(hand='fair*2'):.6f}"]
    assert len(run("table", *MIXED, "--hand", "fair").stdout.splitlines()) == len(rows) // 19 + 2


def test_a_head_start_evens_out_the_dice(mixed):
    (row,) = as_json("fairness", *MIXED)
    wins = {points: mixed.win(opponent=points) for points in range(0, 1000, 50)}
    assert row["head_start"] == min(wins, key=lambda points: abs(wins[points] - 0.5)) > 0


def test_a_solve_starts_only_from_a_store_of_the_same_dice(mixed, tmp_path, client):
    rules = mixed.rules.with_settings({"goal": 600})
    started = fs.solve(rules, tmp_path / "s", client=client, start_from=mixed)
    assert started.win(seat=1) == near(mixed.win(score=400, opponent=400, seat=1))
    swapped = rules.with_settings({"dice_sets": rules.dice_sets[::-1]})
    with pytest.raises(fs.InputError, match="dice_sets is"):
        fs.solve(swapped, tmp_path / "t", client=client, start_from=mixed)


def test_dear_rows_do_not_shrink_the_chunks_below_a_vector():
    rules = fs.load_rules(PRESET, dice_sets=["weighted,lucky,odd,even,king", "pie,monk,ci,strip"])
    assert fs.plan(rules, workers=2).chunk_steps == 32


@pytest.mark.slow
def test_a_turn_with_many_hands_may_have_fewer_rows(solved):
    kinds = {name: {"weights": [1, 1, 1, 1, 1, 2 + n]} for n, name in enumerate("abcdef")}
    mixed = solved(
        fs.load_rules("basic", goal=100, settings={"kinds": kinds}, dice_sets=["a,b,c,d,e,f"])
    )
    for ask in (mixed.table, fs.expect(mixed.rules).table):
        with pytest.raises(fs.InputError, match=f"{3_000_000 // 63 * 50:,}"):
            ask(up_to=3_000_000)


def test_a_store_of_dice_sets_opens(mixed):
    assert fs.store_info(mixed.store).format_version == 2
    assert fs.open_solution(mixed.store).rules == mixed.rules
    assert set(xr.open_zarr(mixed.store)) == {"start_win", "start_lose"}
    assert as_json("value", "--store", mixed.store, "--seat", 1)["win"] == mixed.win(seat=1)


def test_verify_tells_the_seats_dice_apart(mixed, tmp_path, client):
    swapped = mixed.rules.with_settings({"dice_sets": mixed.rules.dice_sets[::-1]})
    store = Path(shutil.copytree(mixed.store, tmp_path / "s"))
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    root["attributes"] |= {"rules": swapped.to_dict(), "identity": swapped.identity}
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    assert fs.verify(mixed, client=client).ok
    assert "differs from the plain pass" in fs.verify(store, client=client).problems[0]
