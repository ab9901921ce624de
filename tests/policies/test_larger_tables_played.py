"""Courses, and functions that read everyone's farkles, at a table with a penalty or offers."""

import numpy as np
import pytest

import farkle_solver as fs
from marking import slow_but
from plain_table import Habit, PlainTable

PENALTY = {"penalty": {"points": 2, "farkles": 2, "floor": -1}}
OFFERS = {"turn": {"piggyback": True}}
THREE = {
    "goal": 3,
    "dice": 2,
    "players": 3,
    "weights": [1, 1, 0, 0, 1, 0],
    "scoring": {"singles": {"1": 1, "5": 2}},
}
WINS = {
    "weights": [1, 8, 0, 0, 1, 0],
    "scoring": THREE["scoring"] | {"wins": ["55"]},
    "end": {"rule": "final_turn"},
}
GAMES = {
    "penalty": THREE | PENALTY,
    "offers": THREE | OFFERS | {"goal": 5},
    "both": THREE | PENALTY | {"turn": {"piggyback": "on_board"}},
    "four players": THREE | OFFERS | {"goal": 4, "players": 4},
}
LAST_ROUNDS = {
    "penalty": THREE | WINS | {"goal": 2, "penalty": {"points": 1, "farkles": 2, "floor": 0}},
    "offers": THREE | WINS | OFFERS,
}


def weight(*labels):
    """A number for each turn start, so that one sum tests all the visits."""
    return np.cos(sum(axis * (place + 2) ** 0.5 for place, axis in enumerate(labels)))


def check_course(found, stated, plain_table, policies):
    def tally(seat, is_last, scores, farkles):
        counts = farkles.T if "penalty" in stated else ()
        return np.column_stack([~is_last, is_last, ~is_last * weight(seat, *scores.T, *counts)])

    *chances, turns, last_turns, weighed = plain_table(stated, policies, tally=tally).worths().best
    by_start = weight(*(found.visits[axis] for axis in found.visits.dims))
    sums = found.turns, found.last_turns, found.visits.sum(), (found.visits * by_start).sum()
    assert [*map(float, sums)] == pytest.approx(
        [turns + last_turns, last_turns, turns, weighed], abs=1e-8
    )
    return chances


@pytest.mark.slow
@pytest.mark.parametrize("name", LAST_ROUNDS)
def test_the_course_of_the_best_play_where_a_roll_may_end_the_last_round(solved, client, name):
    stated = LAST_ROUNDS[name]
    found = fs.course(["optimal"] * 3, solved(fs.Rules.from_dict(stated)), client=client)
    check_course(found, stated, PlainTable, [PlainTable(stated)] * 3)


def wanted(farkles, others):
    return 2 - farkles + 2 * others[0] - others[-1]


def watchful(keeps, turn, dice, farkles, opponent_farkles, needed, offered):
    if offered:
        return "take" if turn * dice > 1 else "fresh"
    keep = max(keeps, key=lambda keep: keep.points)
    is_enough = turn + keep.points >= min(wanted(farkles, np.ravel(opponent_farkles)), needed)
    return keep, "bank" if is_enough else "roll"


class WatchfulTable(PlainTable):
    """Everyone plays as `watchful` does."""

    def _given(self, turns, rows):
        farkles, *others = self._parts(turns)[3].T
        total = wanted(farkles, others)
        habit = Habit(True, lambda *own: np.minimum(total, own[-1]), lambda t, dice: t * dice > 1)
        self._policies = [habit] * self.players
        return super()._given(turns, rows)


@pytest.mark.parametrize("name", slow_but(GAMES, ["penalty", "offers"]))
def test_the_games_of_a_function_that_reads_everyones_farkles(client, name):
    rules = fs.Rules.from_dict(GAMES[name])
    seated = [watchful] * rules.players
    course = fs.course(seated, rules, client=client)
    chances = check_course(course, GAMES[name], WatchfulTable, seated)
    assert fs.match(seated, rules, client=client).chances == pytest.approx(chances, abs=1e-8)
    turns = fs.simulate(seated, rules, games=1000, seed=1, each_game=True).rows.turns
    assert abs(turns.mean() - course.turns) < 4 * turns.sem()


def test_the_farkles_come_in_the_order_of_the_others():
    seen = []

    def spy(keeps, others, opponent_farkles):
        seen.append((others, opponent_farkles))
        return keeps[0], "bank"

    fs.Policy.of(spy, fs.Rules.from_dict(THREE | PENALTY)).move(
        "12", others=[2, 1], opponent_farkles=[0, 1]
    )
    fs.Policy.of(spy, fs.Rules.from_dict(THREE)).move("12", others=[2, 1])
    assert seen == [((2, 1), (0, 1)), ((2, 1), 0)]


def test_a_function_that_reads_them_is_refused_a_last_round(client):
    rules = fs.Rules.from_dict(THREE | PENALTY | {"end": {"rule": "final_turn"}})
    with pytest.raises(fs.InputError, match=r"leave out opponent_farkles\. Or play games"):
        fs.match([watchful, "easy", "easy"], rules, client=client)
