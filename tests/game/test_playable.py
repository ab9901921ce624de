import pytest

from farkle_solver.errors import InputError
from farkle_solver.game.loading import load_rules
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.rules import Rules
from plain_solver import PlainGame, TooSlow

FORCED = {"turn.must_roll_hot_dice": True}
TRIPLES_OF_FOUR = {"dice": 4, "scoring.singles": {}}  # one die is always left, and never scores
ONES_AND_FIVES = {"weights": [1, 0, 0, 0, 1, 0]}


def basic(settings):
    return load_rules("basic", settings=settings)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"scoring": {}}, "nothing scores"),
        ({"scoring": {}, "penalty.points": 500}, "nothing scores"),
        ({"dice": 2, "scoring.singles": {}}, "no roll"),
        ({"dice": 2, "weights": [0, 1, 1, 1, 0, 1]}, "no roll"),
        (TRIPLES_OF_FOUR | {"turn.min_bank": 1001}, "at most 1000 points, but turn.min_bank"),
        (TRIPLES_OF_FOUR | {"turn.entry": 1100}, "at most 1000 points, but turn.entry"),
        ({"dice": 5, "scoring": {"combos": {"11": 100}}, "turn.entry": 300}, "at most 200"),
        (FORCED | {"dice": 3, "scoring.singles": {}}, "every keep gives hot dice"),
        (FORCED | {"scoring": {"nothing": 500}}, "every keep gives hot dice"),
        (FORCED | ONES_AND_FIVES | {"turn.must_take_all": True}, "every keep gives hot dice"),
    ],
)
def test_rules_where_nobody_banks_are_refused(settings, reason):
    with pytest.raises(InputError, match=f"no turn can ever be banked: .*{reason}"):
        basic(settings)


@pytest.mark.parametrize(
    "settings",
    [
        TRIPLES_OF_FOUR | {"turn.min_bank": 1000},
        TRIPLES_OF_FOUR | {"turn.min_bank": 5000, "scoring.nothing": 100},
        {"dice": 2, "turn.min_bank": 5000},
        FORCED | {"dice": 2, "turn.entry": 5000},
    ],
)
def test_banking_may_be_hard(settings):
    assert isinstance(basic(settings), Rules)


@pytest.mark.parametrize(
    ("settings", "endless"),
    [
        ({}, False),
        (ONES_AND_FIVES, True),
        ({"scoring": {"nothing": 500}}, True),
        ({"scoring.nothing": 500}, False),
        # Six dice of three faces always score, but a lone triple leaves three that may not.
        ({"weights": [0, 1, 1, 1, 0, 0], "scoring.three_pairs": 750}, False),
        # A pair always comes up among three dice of two faces, and the odd die can farkle.
        ({"dice": 3, **ONES_AND_FIVES, "scoring": {"combos": {"11": 50, "55": 50}}}, False),
        # Keeping three of four sixes strands a die, but keeping pairs never does.
        (
            {"dice": 4, "weights": [0] * 5 + [1], "scoring": {"combos": {"66": 50, "666": 500}}},
            True,
        ),
    ],
)
def test_rolling_for_ever(settings, endless):
    assert can_roll_for_ever(basic(settings)) is endless


@pytest.mark.parametrize(
    "past_the_goal", [FORCED, {"end.rule": "final_turn"}, {"end.rule": "equal_turns"}]
)
def test_endless_turns_are_refused_where_the_goal_does_not_end_them(past_the_goal):
    with pytest.raises(InputError, match="roll for ever"):
        basic(ONES_AND_FIVES | past_the_goal)


def capped(ones, rule="final_turn", tie="chaser"):
    """Two or more 1s among three dice score once, with a chance of one half at a weight of 1."""
    game = {"goal": 2, "dice": 3, "weights": [ones, 1, 0, 0, 0, 0]}
    return game | {"scoring": {"combos": {"11": 1}}, "end": {"rule": rule, "tie": tie}}


def test_rules_under_which_nobody_would_finish_are_refused():
    with pytest.raises(TooSlow):  # its sweeps swing for ever between two values
        PlainGame(capped(2), budget=2e8)
    with pytest.raises(InputError, match=r"never to finish.* at most 1 points.* 74%"):
        Rules.from_dict(capped(2))


@pytest.mark.parametrize(
    "rules",
    [capped(0.9), capped(2, tie="split"), capped(2, tie="leader"), capped(2, "equal_turns")],
)
def test_a_cap_on_turn_totals_is_allowed_where_the_game_has_one_value(rules):
    assert 0 < PlainGame(Rules.from_dict(rules).to_dict(), budget=2e8).win() < 1


def test_the_highest_total_may_take_several_rolls():
    """Of five dice, four 1s at once (112/243), or else two or three (120/243) and then two of
    the three dice left (20/27)."""
    with pytest.raises(InputError, match=r"at most 2 points.* 83%"):
        Rules.from_dict(capped(2) | {"dice": 5})
