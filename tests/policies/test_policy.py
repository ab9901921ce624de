import random
from functools import partial

import pytest

import farkle_solver as fs
from farkle_solver.game.referee import Move, Referee, roll_dice
from farkle_solver.game.scoring import Keep, keeps

FORCED = fs.load_rules("facebook", settings={"turn.must_roll_hot_dice": True})


def digits(move):
    return "".join(map(str, move.keep.faces)), move.action


@pytest.mark.parametrize(
    ("name", "rules", "roll", "state", "expected"),
    [
        ("points", "zilch", "111144", {}, ("111144", "roll")),
        ("points", "zilch", "111144", {"turn": 500}, ("1111", "bank")),
        ("points", "basic", "152346", {}, ("1", "roll")),
        ("points", "basic", "152346", {"score": 9850}, ("15", "bank")),
        ("points", "playmonster", "152", {"turn": 300}, ("15", "roll")),
        ("points", "playmonster", "152", {"turn": 300, "score": 500}, ("15", "bank")),
        ("bank-at:350", "basic", "152", {"turn": 150}, ("15", "roll")),
        ("Bank-At:350", "basic", "152", {"turn": 200}, ("15", "bank")),
        ("bank-at:301", "basic", "152", {"turn": 150}, ("15", "roll")),
        ("bank-at:0", "facebook", "152", {"turn": 100}, ("15", "roll")),
        ("bank-at:1k", "facebook", "152", {"turn": 100, "score": 9950}, ("15", "roll")),
        ("bank-at:1k", "facebook", "152", {"turn": 150, "score": 9950}, ("15", "bank")),
        ("bank-at:300", FORCED, "15", {"turn": 500}, ("15", "roll")),
        ("bank-at:300", FORCED, "15", {"turn": 500, "score": 9400}, ("1", "bank")),
        ("bank-at:300", "greed", "12", {"turn": 2900, "opponent": 3000}, ("1", "roll")),
        ("bank-at:300", "greed", "12", {"turn": 2950, "opponent": 3000}, ("1", "bank")),
    ],
)
def test_named_policies(name, rules, roll, state, expected):
    assert digits(fs.Policy.of(name, rules).move(roll, **state)) == expected


def test_a_farkle_has_no_move():
    assert fs.Policy.of("points").move("2346") is None


def test_optimal_takes_the_first_advice(solved):
    solution = solved(fs.load_rules("basic", goal=1000))
    policy, generator = fs.Policy.of("optimal", solution), random.Random(0)
    for _ in range(100):
        roll, turn = roll_dice(solution.rules, generator.randint(1, 6), generator), 200
        best, move = solution.plays(roll, turn=turn)[0], policy.move(roll, turn=turn)
        assert (best.keep, best.action) == (
            (list(move.keep.faces), move.action) if move else ([], None)
        )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("best", "There is no policy 'best'. Give optimal"),
        ("bank-at", "as in bank-at:350"),
        ("bank-at:-50", "0 or more"),
        ("bank-at:lots", "cannot read 'lots'"),
        ("missing.py:play", "no file 'missing.py'"),
        ("no_such_module:play", "No module named.*FILE.py:FUNCTION"),
        ("json:play", "has no function 'play'"),
        (lambda keeps, points: 0, "cannot be given 'points'"),
        (lambda **state: 0, r"cannot be given '\*\*state'"),
        (lambda turn: 0, "must read roll or keeps"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(fs.InputError, match=message):
        fs.Policy.of(name)


@pytest.mark.parametrize(
    ("function", "roll", "message"),
    [
        (lambda keeps: (keeps[0], "bank"), "12", "banked 100 .*At least 300"),
        (lambda keeps: (keeps[0], "bank"), "111", "banked with hot dice"),
        (lambda roll: (roll, "roll"), "12", r"kept 12 \(on the roll 12\). The legal keeps are 1\."),
        (lambda keeps: keeps[0], "12", "returned Keep.*Return one of the keeps"),
        (lambda keeps: (keeps[0], "stop"), "12", "returned .*stop"),
        (lambda keeps: (None, "roll"), "12", "returned .*None"),
        (lambda keeps, turn: 1 / turn, "12", r"ZeroDivisionError.* at line \d+ .*turn 0"),
    ],
)
def test_illegal_moves(function, roll, message):
    with pytest.raises(fs.InputError, match=message):
        fs.Policy.of(function, FORCED).move(roll)


def test_a_function_from_a_file_gets_what_it_names(tmp_path):
    file = tmp_path / "my policy.py"
    file.write_text(
        "def play(roll, least, needed, dice, rules, spare=1):\n"
        "    assert (roll, least, needed, dice, rules.goal) == ((1, 2, 5), 300, 1050, 3, 3000)\n"
        "    return [5], 'roll'\n"
    )
    policy = fs.Policy.of(
        f"{file}:play", fs.load_rules("playmonster", goal=3000, settings={"turn.min_bank": 300})
    )
    assert digits(policy.move("521", score=2000, opponent=3000)) == ("5", "roll")


def bank(referee, points):
    referee.play(Move(Keep((1,), points, 5), "bank"))


def test_the_referee_applies_penalties_down_to_the_floor():
    referee = Referee(fs.load_rules("facebook", floor=-700))
    assert [referee.farkle() for _ in range(12)] == [0, 0, 0, 0, 500, 500, 0, 0, 0, 0, 200, 200]
    referee.farkle()
    referee.farkle()
    bank(referee, 300)
    assert (referee.scores, referee.farkles, referee.seat) == ([-400, -700], [0, 1], 1)


@pytest.mark.parametrize(
    ("rule", "tie", "turns", "winner"),
    [
        ("first", "leader", [500, 1000], 1),
        ("final_turn", "leader", [500, 1000, 500], 1),
        ("final_turn", "chaser", [500, 1000, 500], 0),
        ("final_turn", "split", [1000, 1000], None),
        ("equal_turns", "leader", [500, 1000], 1),
        ("equal_turns", "leader", [1000, 1050], 1),
        ("equal_turns", "leader", [1000, 0], 0),
    ],
)
def test_the_referee_ends_the_game(rule, tie, turns, winner):
    referee = Referee(
        fs.load_rules("basic", goal=1000, settings={"end.rule": rule, "end.tie": tie})
    )
    for points in turns:
        assert not referee.is_over
        bank(referee, points) if points else referee.farkle()
    assert (referee.is_over, referee.winner) == (True, winner)


@pytest.mark.parametrize("run", [partial(fs.match, "optimal", "points"), fs.sheet])
def test_a_solve_that_a_policy_needs_keeps_to_the_memory_limit(run, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    with pytest.raises(fs.InputError, match=r"needs about .* of memory"):
        run(fs.load_rules("basic", goal=500), memory_limit="50MB")
    assert not list(tmp_path.rglob("zarr.json"))


def test_a_subclass_of_policy_plays_as_it_chooses():
    class Timid(fs.Policy):
        def choose(self, state, roll):
            return Move(keeps(self.rules, roll)[0], "bank")

    rules = fs.load_rules("basic", goal=500)
    policy = Timid.of(Timid("timid", rules), rules)
    assert isinstance(policy, fs.Policy)
    assert (policy.name, digits(policy.move("152"))) == ("timid", ("15", "bank"))
