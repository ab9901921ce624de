"""Every kind of game gets the same study, whose numbers are those of the other commands."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import farkle_solver as fs
from in_process import run
from marking import slow_but

PENALTY = {"penalty.points": 200, "penalty.farkles": 2}
OFFERS, OPEN_SETS = {"turn.piggyback": True}, {"turn.add_to_sets": True}

# A preset, its changes, and the columns that its ranking adds.
GAMES = {
    "own dice": ("kingdom-come-2", {"dice_sets": ["pie", "odd*2"]}, ["seat", "hand"]),
    "shared dice": ("kingdom-come-2", {"dice_sets": ["odd"]}, ["hand"]),
    "open sets": ("kingdom-come", {"settings": OPEN_SETS}, ["open_set"]),
    "offers": ("basic", {"settings": OFFERS}, []),
    "winning rolls": ("basic", {"settings": {"scoring.wins": ["2222"]}}, []),
    "three": ("basic", {"players": 3}, []),
    "three with own dice": (
        "kingdom-come-2",
        {"players": 3, "dice_sets": ["odd", "fair", "odd"]},
        ["seat", "hand"],
    ),
    "offers of open sets": ("kingdom-come", {"settings": OFFERS | OPEN_SETS}, ["open_set"]),
}


def game(name, goal=600):
    preset, changes, _ = GAMES[name]
    return fs.load_rules(preset, goal=goal, **changes)


@pytest.mark.parametrize("name", slow_but(GAMES, ["own dice"]))
def test_each_ranked_state_is_that_of_value_and_expect(name, client):
    found, details = fs.study(game(name), goals=[500, 600], client=client), GAMES[name][2]
    assert list(found.ranking.loc[:, "shift":])[1:] == details
    solution, table = found.solutions[1], found.ranking.query("goal == 600")
    for row in table.sample(8, random_state=1).to_dict("records"):
        state = {key: row[key] for key in ["turn", "dice", *details]}
        value = solution.value(**state)
        assert (row["win"], row["win_action"]) == (value.win, value.action)
        assert row["expected"] == pytest.approx(fs.expect(game(name), **state).expected, rel=1e-12)

    seats = table.groupby(table.get("seat", 0 * table["turn"]))
    assert len(seats) == (solution.rules.players if "seat" in details else 1)
    pairs = 0
    for seat, rows in seats:
        assert len(rows) == solution.table(seat=seat, up_to=450)["reachable"].sum()
        ranks = rows[["win_rank", "points_rank"]].to_numpy()
        pairs += sum(np.ptp(np.sign(a - b)) > 0 for a, b in itertools.combinations(ranks, 2))
    assert found.games[["states_ranked", "pairs_differing"]].values[1].tolist() == [
        len(table),
        pairs,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["own dice", "open sets", "offers"])
def test_floors_are_compared_as_by_compare(name, client, tmp_path):
    rules = game(name, 300).with_settings(PENALTY)
    found = fs.study(rules, floors=[0, -400], output=tmp_path, client=client)
    direct = fs.compare(*found.solutions, client=client)
    assert direct["max_relative_deviation"].max() > 0.01
    pd.testing.assert_frame_equal(found.deviation.iloc[:, 2:], direct)
    assert len(list(tmp_path.glob("floors_*"))) == 12


def test_the_plot_names_each_seats_hands(client):
    found = fs.study(game("own dice"), goals=[500, 600], client=client)
    ax = fs.plots.ranking(found, seat=1, ax=Figure().add_subplot())
    assert ax.get_title() == "to win, seat 1, goal 600"
    hands = [label.get_text() for label in ax.get_xticklabels()]
    drawn = {(50 * t.get_position()[1], hands[t.get_position()[0]], t.get_text()) for t in ax.texts}
    rows = found.ranking.query("goal == 600 and seat == 1").astype({"win_rank": str})
    assert drawn == set(rows[["turn", "hand", "win_rank"]].itertuples(index=False))
    with pytest.raises(fs.InputError, match=r"seats \[0, 1\], not 2"):
        fs.plots.ranking(found, seat=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "heading"),
    [
        (("--rules", "basic", "--players", 3), "to win, by dice"),
        (("--rules", "kingdom-come", "--set", "turn.add_to_sets=true"), "with 444"),
        (("--rules", "kingdom-come-2", "--dice-set", "odd*2"), "odd*2"),
    ],
)
def test_the_command_prints_every_state_and_writes_every_file(options, heading, tmp_path):
    text = run("study", *options, "--goals", 500, "--output", tmp_path).stdout
    grids = text.partition("1 is the worst state")[0].splitlines()
    lines = [line.split("|")[0].split() for line in grids if line[:6].strip().isdigit()]
    cells = [cell for line in lines for cell in line[1:]]
    ranks = pd.read_csv(tmp_path / "goals_ranking.csv")["win_rank"]
    assert sorted(int(cell.strip("b*")) for cell in cells) == sorted(ranks)
    assert heading in text and len(list(tmp_path.glob("goals_*"))) == 12
