import pytest

import farkle_solver as fs

NO_FARKLES = fs.load_rules("basic", goal=1000, settings={"weights": [1, 0, 0, 0, 1, 0]})


@pytest.mark.parametrize(
    ("name", "rules", "roll", "state", "expected"),
    [
        ("easy", "basic", "152346", {}, ("15", "bank")),
        ("easy", "facebook", "152", {"turn": 100}, ("15", "roll")),
        # Two dice gain 50 on average and farkle 4 times in 9, so they break even at 112.5.
        ("medium", "basic", "523", {"turn": 50}, ("5", "roll")),
        ("medium", "basic", "523", {"turn": 100}, ("5", "bank")),
        ("medium", "basic", "152346", {}, ("15", "roll")),
        ("medium", "basic", "152346", {"score": 9850}, ("15", "bank")),
        ("medium", NO_FARKLES, "15", {"turn": 800}, ("15", "roll")),
        ("hard", "basic", "152346", {}, ("1", "roll")),
    ],
)
def test_each_plays_as_its_sentence_says(name, rules, roll, state, expected):
    policy = fs.Policy.of(name, rules)
    move = policy.move(roll, **state)
    assert (policy.name, "".join(map(str, move.keep.faces)), move.action) == (name, *expected)


def test_the_grades_are_in_order(solved, client):
    solution = solved(fs.load_rules("basic", goal=1000))
    wins = [
        fs.match(name, "optimal", solution, client=client).win
        for name in ("easy", "medium", "hard")
    ]
    assert wins[0] + 0.01 < wins[1] < wins[2] - 0.01 < 0.49
