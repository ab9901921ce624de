"""The public plots draw the numbers that the tables hold."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import farkle_solver as fs
from farkle_solver import plots
from farkle_solver.analysis.drawing import name_figure

SMALL = fs.load_rules("facebook", goal=1000)


@pytest.fixture
def ax():
    """The caller's own Axes. No other figure may be opened."""
    plt.close("all")
    yield Figure().add_subplot()
    assert not plt.get_fignums()


@pytest.fixture(scope="module")
def floors(client):
    return fs.study(fs.load_rules("facebook", goal=500), floors=[0, -500], client=client)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({"name": "わが家のルール 家規"}, "House rules"),
        ({"name": "Наши правила"}, "Наши правила"),
        ({"name": "$\\oops$ \x1b[2J"}, "$\\oops$ \\x1b[2J"),
        ({"turn.entry": 500}, "Facebook Farkle (turn.entry=500)"),
    ],
)
def test_any_name_is_drawn_without_a_warning(settings, shown):
    figure = Figure((7, 1))
    name_figure(figure, fs.load_rules(goal=1000, settings=settings), ["goal"])
    figure.savefig(io.BytesIO(), format="png", dpi=20)
    assert figure.get_suptitle() == shown


def test_a_turn_is_hatched_where_the_article_banks(solved, ax):
    solution = solved(SMALL)
    ranges = solution.bank_ranges(opponent=500)
    assert (ranges[3], ranges[2]) == ("700 to 750", "never")  # the article's Table 4
    assert plots.turn(solution, opponent=500, ax=ax) is ax
    assert ax.collections[0].get_array()[14, 2] == solution.win(opponent=500, turn=700, dice=3)
    spans = {(bar.get_center()[0], bar.get_y(), bar.get_height()) for bar in ax.patches}
    assert (3, 675, 100) in spans


@pytest.mark.parametrize("dice", [2, 3])
def test_a_map_of_banking_is_the_datasets(solved, ax, dice):
    solution = solved(fs.load_rules("basic", goal=1000))
    assert plots.banking(solution, dice, ax=ax) is ax
    bank_at = solution.to_xarray().bank_at.sel(dice=dice).squeeze()
    short_of_goal = bank_at.where(bank_at + bank_at.score < 1000).T
    np.testing.assert_array_equal(ax.collections[0].get_array().filled(np.nan), short_of_goal)


@pytest.mark.parametrize("name", ["wins", "residuals", "deviation", "falloff"])
def test_a_plot_of_a_study_draws_its_table(floors, ax, name):
    assert getattr(plots, name)(floors, ax=ax) is ax
    drawn = {value for line in ax.lines for value in line.get_xydata().ravel()}
    largest = floors.deviation["max_relative_deviation"].max()
    first = {"wins": floors.games["win"][1], "residuals": floors.residuals["residual"][0]}
    assert first.get(name, largest) in drawn


def test_what_a_plot_cannot_show_is_refused(floors, solved, ax):
    with pytest.raises(fs.InputError, match="no ranking"):
        plots.ranking(floors)
    with pytest.raises(fs.InputError, match="from 0 to 1"):
        plots.ranking(floors, 10_000)
    with pytest.raises(fs.InputError, match="dice"):
        plots.banking(floors.solutions[0], 0)
    own_dice = solved(fs.load_rules("kingdom-come-2", goal=300, dice_sets=["odd"]))
    with pytest.raises(fs.InputError, match="number of dice"):
        plots.turn(own_dice)
    assert len(own_dice.bank_ranges()) == 11
