"""Kinds, dice sets and jokers in rules, hands and rolls."""

import random
import tomllib
from fractions import Fraction

import pytest

import farkle_solver as fs
from farkle_solver.game.dice import DiceSet, seats_with_a_set
from farkle_solver.game.jokers import as_data
from farkle_solver.game.odds import farkle_chance, rolls, score_sets
from farkle_solver.game.state_checks import check_roll, check_state
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.typed_input import read_kinds, read_roll
from in_process import as_csv, as_json, run
from marking import slow_but
from random_rules import random_dice_game

PRESET = "kingdom-come-2"
SIX = "weighted,lucky,odd,even,king,strip"


def own(*sets, **options):
    return fs.load_rules(PRESET, dice_sets=sets, **options)


def kept(rules, roll, hand=None):
    faces = read_roll(roll)
    found = check_roll(rules, faces, hand=hand).keeps(rules, faces)
    return {"".join(map(str, as_data(keep.faces))): keep.points for keep in found}


@pytest.mark.parametrize(
    ("roll", "keeps"),
    [
        ("J", {}),
        ("JJ", {}),
        ("JJJ", {}),
        ("J1", {"1": 100}),
        ("JJ4", {"4JJ": 400}),
        ("J22", {"22J": 200}),
        ("J234", {}),
        ("J11", {"11J": 1000, "11": 200, "1": 100}),
        ("JJJ6", {"6JJJ": 1200, "6JJ": 600}),
        ("J23466", {"23466J": None, "2346J": 750, "66J": 600}),
        ("J23456", {"23456J": 1500, "23456": 750, "5": 50}),
    ],
)
def test_a_joker_joins_a_group_of_three_with_a_plain_die(roll, keeps):
    hand = ["tengri" if face == "J" else "fair" for face in roll]
    found = kept(own("tengri*3", goal=500) if len(roll) < 6 else own("tengri"), roll, hand)
    if len(roll) == 6:
        found = {faces: found.get(faces) for faces in keeps}
    assert found == keeps


def test_a_keep_says_which_die_it_takes():
    rows = as_json("score", "151", "--rules", PRESET, "--first", "odd*2", "--hand", "odd,odd,fair")
    singles = [(row["kinds"], row["hand_left"]) for row in rows if row["keep"] == [1]]
    assert sorted(singles) == [(["fair"], ["odd", "odd"]), (["odd"], ["fair", "odd"])]
    assert rows[0]["hand_left"] == ["fair"] * 4 + ["odd"] * 2
    (row,) = as_csv(
        "score", "4J4", "--rules", PRESET, "--first", "tengri", "--hand", "fair,tengri,fair"
    )
    assert (row["keep"], row["kinds"]) == ("4 4 J", "fair fair tengri")


@pytest.mark.parametrize(
    ("kinds", "hands", "options"), [("fair", 6, 173), ("odd*2", 14, 482), (SIX, 63, 3360)]
)
def test_the_size_of_a_graph(kinds, hands, options):
    model = TurnModel.of(own(kinds))
    moves = {(h, *o) for h in model.hands for found in model.sets(h) for o in model.options(found)}
    assert (len(model.hands), len(moves)) == (hands, options)


@pytest.mark.parametrize("seed", slow_but(range(8), (0, 1, 4, 5)))
def test_arrays_fractions_and_the_plain_solver_count_alike(seed):
    data, game = random_dice_game(seed)
    rules, rng = fs.Rules.from_dict(data), random.Random(seed)
    for seat in seats_with_a_set(rules):
        model, hands = TurnModel.of(rules, seat), DiceSet.of(rules, seat).hands
        for number, hand in enumerate(hands, start=1):
            plain = game.sets_by_seat[seat][game.hands[seat].index(hand) + 1]
            assert farkle_chance(rules, number, seat) == plain.get((), 0)
            expected = {
                frozenset((steps, game.hands[seat][to - 1]) for steps, to in options): chance
                for options, chance in plain.items()
                if options
            }
            assert expected == {
                frozenset((p // rules.step, hands[to - 1]) for p, to in found.options): found.chance
                for found in score_sets(rules, number, seat)
            }
            counted = model.counted[number - 1]
            assert expected == {
                frozenset((steps, hands[to]) for steps, to in model.options(found)): Fraction(
                    ways, counted.total
                )
                for found, ways in zip(model.sets(number - 1), counted.ways, strict=True)
            }
            roll, _ = rng.choice(rolls(rules, number, seat))
            keeps = check_state(rules, hand=hand, seat=seat).keeps(rules, roll)
            found = {tuple(zip(k.faces, k.kinds, strict=True)): k.points for k in keeps}
            assert found == game.own_keeps(list(zip(roll, hand, strict=True)))


def test_the_identity_is_that_of_the_dice_whatever_their_names_and_order():
    assert fs.load_rules(PRESET).identity == fs.load_rules("kingdom-come").identity
    assert len({own(*s).identity for s in (["ci,odd"], ["odd,fer"], ["lu,odd", "odd,ci"])}) == 1
    others = [["ci,odd"], ["ci,odd", "fair"], ["fair", "ci,odd"], ["devils-head"], ["fair"], ["ci"]]
    assert len({own(*sets).identity for sets in others}) == len(others)


def test_a_set_gives_the_number_of_dice():
    four = fs.load_rules(PRESET, settings={"dice_sets": [["odd"] * 4]})
    assert (four.dice, four.with_settings({"dice_sets": [["odd"] * 6]}).dice) == (4, 6)
    assert own("odd", settings={"dice": 3}).dice_sets == (("odd", "fair", "fair"),)


def test_rules_with_dice_sets_read_back():
    rules, options = own("tengri,odd*2", "pie"), ["--first", "tengri,odd*2", "--second", "pie"]
    assert fs.Rules.from_dict(rules.to_dict()) == rules
    assert (
        fs.Rules.from_dict(tomllib.loads(run("rules", PRESET, *options, "--toml").stdout)) == rules
    )
    words = run("rules", PRESET, *options).stdout
    assert words.startswith("Kingdom Come: Deliverance II (tengri,odd*2,fair*3 against pie,fair*5)")
    assert "tengri: faces 1 to 6 weigh 2, 1, 1, 1, 1 and 1, and its 1 is a joker." in words
    assert as_json("rules", PRESET, *options)["farkle_odds"]["pie"] == pytest.approx(7 / 13)


@pytest.mark.parametrize(
    "typed", ["odd*2,fair", " odd * 2 ; fair, ", "[odd, odd, fair]", ["odd*2", "fair"]]
)
def test_kinds_as_people_type_them(typed):
    assert read_kinds(typed) == ("odd", "odd", "fair")


def test_kinds_with_only_spaces_between_them_are_told_of_commas():
    with pytest.raises(fs.InputError, match="as in odd,lucky"):
        own("odd lucky")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kinds.x.weights": [1, 2]}, "kinds.x.weights cannot take .* six finite numbers"),
        ({"kinds.x.weights": [0] * 6}, "not all 0"),
        ({"kinds.x.joker": 7}, "kinds.x.joker cannot take 7: it must be a face"),
        ({"kinds.x.wieghts": [1] * 6}, "a kind has only weights and joker"),
        ({"kinds.x": [1] * 6}, "a table from names to their weights"),
        ({"kinds.a,b.joker": 1}, "'a,b' cannot name a kind"),
        ({"kinds.fair.joker": 1}, "fair is always the fair die"),
        ({"dice_sets": ["odd", "odd"]}, "double brackets"),
        ({"dice_sets": [["odd"] * 3, ["odd"] * 4]}, "all sets as many, not 3 and 4"),
        ({"dice_sets": [["odd"] * 11]}, "1 to 10 dice"),
        ({"dice_sets": [["odd", 3]]}, "dice_sets cannot take 3"),
        ({"dice_sets": [["odd"] * 6] * 3}, "3 sets for 2 players"),
        ({"dice_sets": [["odd"] * 6], "dice": 5}, "dice is 5, but a dice set has 6"),
        ({"dice_sets": [["odd"] * 6], "weights": [2, 1, 1, 1, 1, 1]}, "beside weights"),
        ({"dice_sets": [["wieghted", "odd"]]}, "did you mean weighted"),
        ({"dice_sets": [["odd"] * 6, ["pie"] * 6], "players": 3}, "2 sets for 3 players"),
        (
            {"dice_sets": [["fair"] * 2, ["x"] * 2], "kinds.x.weights": [0, 1, 1, 0, 0, 0]},
            r"no turn can ever be banked with x\*2: .* Change \[scoring\] or the dice set$",
        ),
        (
            {
                "dice_sets": [["fair"] * 2, ["x"] * 2],
                "kinds.x.weights": [1, 0, 0, 0, 1, 0],
                "end.rule": "final_turn",
            },
            "roll for ever",
        ),
    ],
)
def test_bad_kinds_and_sets(settings, message):
    with pytest.raises(fs.InputError, match=message):
        fs.load_rules(PRESET, settings=settings)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score 1 --first Devil's_Hed", "did you mean devils-head?"),
        ("score 1 --first antiochus", "did you mean saint-antiochus?"),
        ("score 1 --first saint", "did you mean saint-antiochus?"),
        ("score 1 --first Trinit_die", "did you mean trinity?"),
        ("score 1 --first odd*7", "6 dice under these rules, and 7 are named"),
        ("score 1 --first odd*0", "a count from 1 to 99"),
        ("score 1 --first ,", "no dice are named"),
        ("score 1 --first odd --dice-set odd", "--dice-set is for every seat"),
        ("score 1 --first odd --rules basic", "use the rules kingdom-come-2"),
        ("score 1 --hand fair", "these rules have no dice sets"),
        ("score J", "a die cannot show J: it has no joker"),
        ("score 15 --first odd", "say which 2 of odd,fair*5 are rolled"),
        (
            "score 15 --first odd --hand odd*2",
            "the hand has 2 odd, but this seat's dice are odd,fair*5",
        ),
        ("score 1 --first odd --hand odd --seat 1", "this seat's dice are fair*6"),
        ("score 15 --first odd --hand odd,fiar", "did you mean fair?"),
        ("score 15 --first odd --hand odd", "the hand has 1 dice, but the roll has 2"),
        ("score 511111 --first pie", "die 1 is pie, which cannot show 5: its weight is 0"),
        ("score 2J1111 --first tengri", "die 2 is fair, which cannot show J: it has no joker"),
        ("score 111111 --first tengri", "that side is its joker, typed as J"),
        ("score 711111 --first tengri", "a die cannot show 7"),
        ("value --first odd --hand odd --dice 2", "dice is 2, but the hand has 1"),
        ("value --first odd --dice 2", "say which 2"),
        ("advise 511111 --first pie", "cannot show 5"),
        ("expect --first pie --advise 511111", "cannot show 5"),
        ("dice --own od", "did you mean odd?"),
        ("dice --own odd --against odd*7", "7 are named"),
        ("dice --own odd --top 0", "top must be a whole number"),
        ("dice --own odd --first odd", "give only --own and --against"),
    ],
)
def test_bad_dice_hands_and_rolls_are_refused_before_any_work(
    words, message, tmp_path, monkeypatch
):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    command, *rest = words.split()
    assert message in run(command, "--rules", PRESET, *rest, status=2).stderr
    assert not list(tmp_path.iterdir())
