import numpy as np
import pytest

from farkle_solver.errors import InputError
from farkle_solver.game.typed_input import read_points, read_roll, read_setting


@pytest.mark.parametrize(
    "typed",
    [
        *("653332", " 6 5 3 3 3 2\n", "6,5,3, 332", "[6, 5, 3, 3, 3, 2]", "(6)(5)(3332)"),
        *("6-5-3-3-3-2", "6\u20135\u20143\u22123\u00a032"),
        [6, 5, 3, 3, 3, 2],
        np.array([6, 5, 3, 3, 3, 2]),
    ],
)
def test_rolls(typed):
    assert read_roll(typed) == (6, 5, 3, 3, 3, 2)


@pytest.mark.parametrize("typed", ["", "[]", "127", "10", "3x5", "1.5", [1, 0], [True], [1.5], 15])
def test_bad_rolls(typed):
    with pytest.raises(InputError):
        read_roll(typed)


@pytest.mark.parametrize(
    ("points", "forms"),
    [
        (1000, ["1000", "1,000", "1.000", "1 000", "1k", "1 K", "+1000", "1'000", "1_000"]),
        (1000, ["1\u00a0000", "1\u2009000", "1\u202f000", " 1000 "]),
        (1500, ["1.5k", "1,5k", "1.50k"]),
        (50, ["0.05k", ".05k", "0.050k"]),
        (-10_000, ["-10,000", "\u221210 000", "\u201310k", "- 10000"]),
        (1_000_000, ["1,000,000", "1.000.000", "1000k"]),
    ],
)
def test_points(points, forms):
    assert [read_points(form) for form in forms] == [points] * len(forms)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *((typed, "three digits") for typed in ("1.5", "10,00", "1,000.000", "0.500", "1000,000")),
        *((typed, "write it like") for typed in ("", "k", "ten", "--5", "1e3", "nan")),
        ("1,500k", "1500 or 1500000"),
        ("1.2345k", "whole"),
        ("9" * 5000, "too long"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_points(typed, cause):
    with pytest.raises(InputError, match=cause):
        read_points(typed)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("goal=1.000", 1000),
        ("penalty.floor = -10,000", -10_000),
        ("end.rule=final_turn", "final_turn"),
        ('end.rule="final_turn"', "final_turn"),
        ("turn.must_take_all=true", True),
        ("weights=[2, 0.5]", [2, 0.5]),
        ("scoring.singles={1=100}", {"1": 100}),
        ("name=10,000", "10,000"),
        ("name=5000", "5000"),
        ("source=a=b", "a=b"),
    ],
)
def test_settings(typed, value):
    assert read_setting(typed) == (typed.split("=")[0].strip(), value)
