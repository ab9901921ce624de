"""The strategy as data, the plots, `compare` and `study`, with three or more players."""

import itertools

import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure

import farkle_solver as fs
from farkle_solver.analysis import comparison
from farkle_solver.game import flow
from farkle_solver.solution import lazy
from marking import slow_but
from plain_table import PlainTable

PENALTY = {"points": 2, "farkles": 2, "floor": -1}
STATED = {
    "goal": 4,
    "dice": 2,
    "players": 3,
    "weights": [1, 2, 0, 0, 1, 0],
    "scoring": {"singles": {"1": 1, "5": 2}},
    "penalty": PENALTY,
}
OFTEN_BANKED = STATED | {"weights": [1, 6, 0, 0, 1, 0], "turn": {"piggyback": True}}
GAMES = {
    "penalty": STATED,
    "equal turns": STATED | {"goal": 2, "end": {"rule": "equal_turns"}},
    "piggyback": OFTEN_BANKED | {"penalty": {}},
    "four players": STATED | {"goal": 3, "players": 4, "penalty": PENALTY | {"floor": 0}},
}
GREED = fs.load_rules("greed", goal=1000, players=3)
# Each has turn starts with no stable play.
UNSTABLE = {
    "no penalty": fs.Rules.from_dict(
        STATED
        | {"goal": 3, "weights": [1, 1, 0, 0, 1, 0], "scoring": {"singles": {"1": 1, "5": 1}}}
        | {"end": {"rule": "final_turn"}, "penalty": {}}
    ),
    "penalty": GREED.with_settings({"penalty": {"points": 50, "farkles": 1, "floor": 0}}),
    "piggyback": GREED.with_settings({"goal": 700, "turn.piggyback": True}),
}
SMALL = {"dice": 4, "turn.min_bank": 100, "penalty.points": 200, "penalty.farkles": 1}
COMPARED = {
    "some turns rank otherwise": {"players": 3, "goal": 500},
    "counts of farkles": {"players": 3, "goal": 200, "penalty.farkles": 2},
    "piggyback": {"players": 3, "goal": 200, "turn.piggyback": True},
    "four players": {"players": 4, "goal": 200},
}


def keywords(start):
    """A state's, from the labels of a turn start."""
    others = [name for name in start if name[-1].isdigit()]
    return {
        "seat": start["seat"],
        "score": start["score"],
        "others": [start[name] for name in others],
        "farkles": start.get("farkles", 0),
        "opponent_farkles": [start.get(f"{name}_farkles", 0) for name in others],
    }


def starts_where(flags):
    chosen = flags.to_series().loc[lambda series: series].index
    return [dict(zip(chosen.names, map(int, labels), strict=True)) for labels in chosen]


def check_turn(solution, game, start):
    """The dataset against `table`."""
    turn, rules = game.sel(start).compute(), solution.rules
    table = solution.table(up_to=rules.goal - rules.floor, **keywords(start))
    expected = table.set_index(["turn", "dice"]).to_xarray().sel(turn=turn.turn)
    np.testing.assert_allclose(turn.win, expected.win, rtol=1e-12)
    np.testing.assert_array_equal(turn.action, expected.action == "bank")
    np.testing.assert_array_equal(turn.reachable, expected.reachable)
    last = flow.goal_row(rules, start["score"], 0) * rules.step
    lowest = table.query(f"action == 'bank' and turn <= {last}").groupby("dice")["turn"].min()
    np.testing.assert_array_equal(turn.bank_at, lowest.reindex(turn.dice))


@pytest.mark.parametrize("name", slow_but(GAMES, ["penalty"]))
def test_the_dataset_is_the_plain_solvers(solved, monkeypatch, name):
    monkeypatch.setattr(lazy, "_CHUNK_BYTES", 3_000 if name == "piggyback" else 30_000)
    monkeypatch.setattr(lazy, "_PIECE_BYTES", 5_000)
    solution, plain = solved(fs.Rules.from_dict(GAMES[name])), PlainTable(GAMES[name])
    game = solution.to_xarray()
    assert len(game.win.chunks[1]) > 1
    assert all({"long_name", "units"} <= set(each.attrs) for each in game.variables.values())
    wins, starts = game.win.transpose("seat", "turn", "dice", ...).values, game.start_regret
    for seat, found in enumerate(wins):
        np.testing.assert_allclose(found, plain.every_win(seat, len(found)), atol=1e-8)
    every = starts_where(starts >= 0)
    for start in every[:: len(every) // 4 + 1]:
        check_turn(solution, game, start)


@pytest.mark.parametrize("name", slow_but(UNSTABLE, ["no penalty"]))
def test_the_dataset_has_the_play_that_is_kept(solved, name):
    solution = solved(UNSTABLE[name])
    game = solution.to_xarray()
    held = starts_where(game.start_regret > 0)
    assert held
    for start in held[:10]:
        check_turn(solution, game, start)


@pytest.mark.slow
def test_a_dataset_with_offers_is_saved_whole(solved, tmp_path):
    game = solved(fs.Rules.from_dict(STATED | {"goal": 2, "turn": {"piggyback": True}})).to_xarray()
    assert game.offered.long_name == "each player's chance of winning on an offer"
    assert game.other_2_before.units == "points"
    assert game.other_1_farkles.units == "1"
    game.to_netcdf(tmp_path / "game.nc")
    assert xr.load_dataset(tmp_path / "game.nc").equals(game.compute())


def test_a_map_holds_the_other_scores_and_the_counts_fixed(solved):
    solution = solved(fs.Rules.from_dict(STATED))
    state = {"farkles": 1, "opponent_farkles": [0, 1]}
    ax = fs.plots.banking(solution, 1, others=[3, None], ax=Figure().add_subplot(), **state)
    from_0 = {"score": slice(0, None), "other_2": slice(0, None)}
    bank_at = solution.to_xarray().bank_at.sel(
        seat=0, dice=1, other_1=3, farkles=1, other_1_farkles=0, other_2_farkles=1, **from_0
    )
    expected = bank_at.where(bank_at + bank_at.score < 4).T
    np.testing.assert_array_equal(ax.collections[0].get_array().filled(np.nan), expected)
    assert ax.get_ylabel() == "y, where the others have 3 and y"
    assert fs.plots.banking(solution, 1, ax=Figure().add_subplot()).get_title() == "1 die to roll"
    ax = fs.plots.turn(solution, others=[3, 1], ax=Figure().add_subplot(), **state)
    assert ax.collections[0].get_array()[1, 0] == solution.win(
        others=[3, 1], turn=1, dice=1, **state
    )
    for others, fault in [([1, 2], "None for a score"), ([None], "2 scores"), ([None, -2], "-1")]:
        with pytest.raises(fs.InputError, match=fault):
            fs.plots.banking(solution, 1, others=others)


def differences(shallow, deep, start):
    """A turn's largest deviation, and whether the two put some states in opposite orders."""
    rows = [each.table_rows(**keywords(start)) for each in (shallow, deep)]
    a, b = (np.array([row.win for row in each]) for each in rows)
    gaps = [np.subtract.outer(*[win[[row.reachable for row in rows[0]]]] * 2) for win in (a, b)]
    return np.max(2 * abs(a - b) / (a + b)), np.any((gaps[0] > 1e-9) & (gaps[1] < -1e-9))


@pytest.mark.slow
@pytest.mark.parametrize("name", COMPARED)
def test_compare_is_a_look_at_every_turn(solved, client, monkeypatch, name):
    monkeypatch.setattr(comparison, "_TASK_STEPS", 5)
    monkeypatch.setattr(comparison, "_BLOCK_CELLS", 1500)
    rules = fs.load_rules("facebook", floor=0, settings=SMALL | COMPARED[name])
    shallow, deep = solved(rules), solved(rules.with_settings({"penalty.floor": -200}))
    found = fs.compare(shallow, deep, visits=True, client=client)
    visits = fs.course(["optimal"] * rules.players, shallow, client=client).visits
    expected = np.zeros((len(found), 4))
    every = starts_where(visits.isel(seat=[0]) >= 0)
    for start, met in zip(every, visits.sum("seat").values.ravel(), strict=True):
        state, (deviation, differs) = keywords(start), differences(shallow, deep, start)
        rows = found.min_score.values <= min(state["score"], *state["others"])
        rows &= found.max_farkles.values >= max(state["farkles"], *state["opponent_farkles"])
        expected[rows, 0] = np.maximum(expected[rows, 0], deviation)
        expected[rows, 1:] += differs, met, met * deviation
    assert expected[:, 1].any() == (name == "some turns rank otherwise")
    found["weighed"] = found.visits * found.mean_relative_deviation
    columns = ["max_relative_deviation", "turns_differing", "visits", "weighed"]
    np.testing.assert_allclose(found[columns], expected, rtol=1e-8, atol=1e-14)


@pytest.mark.slow
@pytest.mark.parametrize(
    "series",
    [
        {"penalty.floor": [-1, -2]},
        {"goal": [2, 3]},
        {"players": [2, 3], "penalty.points": [0, 2]},
    ],
    ids=str,
)
def test_a_study_has_the_plain_solvers_chances(client, tmp_path, series):
    found = fs.study(fs.Rules.from_dict(STATED), vary=series, output=tmp_path, client=client)
    expected = []
    for values in itertools.product(*series.values()):
        stated = STATED | {"penalty": {**PENALTY}}
        for key, value in zip(series, values, strict=True):
            table, _, last = key.rpartition(".")
            (stated[table] if table else stated)[last] = value
        expected.append(PlainTable(stated).win())
    assert found.games["win"].tolist() == pytest.approx(expected, abs=1e-8)
    assert found.chances["chance_0"].tolist() == pytest.approx(expected, abs=1e-8)


@pytest.mark.slow
def test_the_floor_that_is_chosen_for_three_is_deep_enough(solved):
    scoring = {"singles": {"1": 500, "5": 250}, "triples": [2500, 500, 750, 1000, 1250, 1500]}
    stated = {"goal": 2000, "players": 3, "scoring": scoring, "turn": {"min_bank": 1250}}
    rules = fs.Rules.from_dict(stated | {"penalty": {"points": 500, "farkles": 2}})
    from_0 = dict.fromkeys(["score", "other_1", "other_2"], slice(0, None))
    chosen, deeper, shallower = (
        solved(game).to_xarray().start_chance.sel(from_0).values
        for game in (rules, *(rules.with_settings({"penalty.floor": f}) for f in (-4000, -1000)))
    )
    assert rules.floor == -2500
    assert np.abs(chosen - deeper).max() < 5e-7 < np.abs(shallower - deeper).max()
