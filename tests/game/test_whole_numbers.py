"""A score may be any whole number: NumPy's, or a float such as 250.0."""

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.analysis.series import series_games
from farkle_solver.game.typed_input import read_points

KINDS = [np.int64, np.int16, float, np.float32]
TINY = fs.load_rules(goal=500, floor=-100, settings={"dice": 3, "turn.min_bank": 0})


@pytest.mark.parametrize("kind", KINDS)
def test_in_rules(kind):
    def games(n):
        settings = {"turn.entry": n(250), "scoring.triples": [n(300)] * 6}
        rules = fs.load_rules(TINY, goal=n(1000), floor=n(-250), settings=settings)
        floors = series_games(rules, np.array([n(-100), n(-200)])).rules
        goals = [series_games(rules, goals=each).rules for each in ([n(500), n(750)], n(500))]
        return [rules, *floors, *goals]

    assert games(kind) == games(int)


@pytest.mark.parametrize("kind", KINDS)
def test_in_questions(kind, solved):
    def answers(n):
        state = {"score": n(100), "opponent": n(250), "turn": n(50)}
        points = fs.expect(TINY, farkle_cost=n(100), score=n(100), turn=n(50))
        tables = points.table(up_to=n(250)), points.limited(2, up_to=n(250))
        return [
            solved(TINY).value(**state),
            solved(TINY).table_rows(up_to=n(250), **state),
            solved(TINY).plays("155", **state),
            fs.Policy.of("points", TINY).move("155", **state),
            [table.to_csv() for table in tables],
        ]

    assert answers(kind) == answers(int)


def test_as_typed():
    assert [read_points(text) for text in ("250.0", "-2,500.0", "1.000")] == [250, -2500, 1000]


@pytest.mark.parametrize("goal", [250.5, float("nan"), float("inf"), 1e300, np.True_])
def test_other_numbers_are_refused(goal):
    with pytest.raises(fs.InputError, match="goal"):
        fs.load_rules(goal=goal)
