"""The estimate in commands, in the terminal and as a policy, and larger tables with house rules."""

import math
import re

import pytest

import farkle_solver as fs
from farkle_solver.policies.named.functions import as_function
from in_process import as_csv, as_json, run

PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -100}
HOUSE = PENALTY | {"turn.piggyback": True}
LAST = {"end.rule": "final_turn"}
KINDS = {"kinds.ones.weights": [3, 1, 1, 1, 1, 1], "kinds.twos.weights": [1, 3, 1, 1, 1, 1]}
OWN_DICE = KINDS | {"dice_sets": [[kind] * 3 for kind in ("ones", "fair", "twos")]}


def game(players, settings, goal=400):
    return fs.load_rules("basic", goal=goal, players=players, settings={"dice": 3} | settings)


def options(players, settings, goal=400):
    sets = (f"--set={key}={str(value).lower()}" for key, value in settings.items())
    return "--rules=basic", f"--goal={goal}", f"--players={players}", "--set=dice=3", *sets


def gap(played, chances):
    """The largest, in standard errors."""
    return max(
        abs(seat.win - chance) / math.sqrt(chance * (1 - chance) / seat.games)
        for seat, chance in zip(played.seats, chances, strict=True)
    )


def test_each_question_takes_the_option_and_marks_its_answer(client):
    table = fs.estimate(game(4, HOUSE), client=client)
    state = {"others": [100, 0, 200], "opponent_farkles": [1, 1, 0], "turn": 200, "dice": 2}
    words = [*options(4, HOUSE), "--others=100,0,200", "--opponent-farkles=1,1,0"]
    words += ["--turn=200", "--dice=2", "--estimate"]
    assert as_json("value", *words)["chances"] == list(table.chances(**state))
    assert as_json("offer", *words)["take"] == table.offer(**state).take
    assert as_json("advise", "15", *words)[0]["win"] == table.plays("15", **state)[0].win
    for command in ["value"], ["table"], ["advise", "15"], ["advise", "23"], ["offer"]:
        assert as_csv(*command, *words)[0]["estimated"] == "true"
        assert run(*command, *words).stdout.endswith("\nEstimated from the game of two.\n")


def test_an_exact_answer_is_not_called_an_estimate(solved):
    solved(game(2, LAST))
    words = "value", *options(5, LAST), "--others=0,0,0,400", "--estimate"
    assert as_json(*words)["estimated"] is False
    assert "Estimated" not in run(*words).stdout
    assert "estimated" not in as_json("value", *options(2, LAST))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("value --opponent-farkles 1", "must have 3 counts"),
        ("value --opponent-farkles 0,x,0", "as in 0,2"),
        ("value --opponent-farkles 0,2,0", "from 0 to 1"),
        ("value --store some.zarr", "no --store"),
        ("play --store some.zarr", "no --store"),
    ],
)
def test_a_slip_is_refused(words, message):
    assert message in run(*words.split(), *options(4, HOUSE), "--estimate", status=2).stderr


def test_a_table_that_is_too_large_is_refused_and_offered_the_estimate():
    assert "add --estimate" in run("value", "--rules=basic", "--players=8", status=2).stderr
    with pytest.raises(fs.InputError, match=r"of memory.*ask estimate\(rules\)"):
        fs.plan(game(3, {}), memory_limit="10MB")
    for players in (2, 3):
        with pytest.raises(fs.InputError, match=r"banked scores(?!.*estimate)"):
            fs.plan(game(players, {}, goal=10_000_000))


def test_the_terminal_game_hints_and_reviews_by_the_estimate(solved, farkle):
    solved(game(2, HOUSE))
    words = "play", *options(6, HOUSE), "--estimate", "--seed=1"
    shown = farkle(*words, input="hint\nf\nb\n" * 100).stdout
    assert "estimate (seat 5)" in shown and "estimated from the game of two" in shown
    assert "best" in shown and re.search(r"(wins\.|You win!) .*\nChoices made", shown)


@pytest.mark.slow
def test_a_solved_table_with_a_penalty_and_offers_is_simulated_and_played(solved):
    solution = solved(game(3, HOUSE, goal=250))
    played = fs.simulate(["optimal"] * 3, solution, games=100_000, seed=1)
    assert gap(played, solution.chances()) < 4
    words = "play", *["optimal"] * 3, "--store", solution.store
    shown = "".join(run(*words, "--seed", seed).stdout for seed in range(12))
    assert "They take" in shown and "penalty takes" in shown
    for board, reply in re.findall(r"turn ─+\n(.*\n.*\n.*)\n(.*)", shown):
        rows = board.splitlines()
        mover = next(seat for seat, row in enumerate(rows) if row.startswith(">"))
        seen = [re.search(r"\) +(\S+) +[<>]?(\S+)%(?:.*: (\d))?", row).groups("0") for row in rows]
        scores, chances, farkles = zip(*seen[mover:], *seen[:mover], strict=True)
        (score, *others), (own, *counts) = map(int, scores), map(int, farkles)
        state = {"score": score, "others": others, "farkles": own, "opponent_farkles": counts}
        assert sum(map(float, chances)) == pytest.approx(100, abs=0.03)
        if taken := re.search(r"take (\d+) with (\d)", reply):
            win = solution.offer(turn=int(taken[1]), dice=int(taken[2]), **state).take
            assert float(chances[0]) == pytest.approx(100 * win, abs=0.01)
        else:
            expected = [100 * each for each in solution.chances(**state)]
            assert list(map(float, chances)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["estimate", "against-leader"])
@pytest.mark.parametrize("settings", [LAST, pytest.param(LAST | OWN_DICE, marks=pytest.mark.slow)])
def test_a_policys_last_turns_are_the_best_at_a_table_of_three(client, name, settings):
    table = fs.estimate(rules := game(3, settings), client=client)
    policy, actions = fs.Policy.of(name, rules, client=client), set()
    for seat in range(3):
        for turn in range(250, 700, 50):
            state = {"others": [350, 400], "turn": turn, "seat": seat}
            move, best = policy.move("155", **state), table.plays("155", **state)[0]
            assert move.action == best.action
            actions.add(move.action)
    assert actions == {"roll", "bank"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["estimate", "against-leader"])
@pytest.mark.parametrize(
    ("players", "goal", "settings"),
    [
        (5, 150, LAST),
        (3, 150, LAST | {"turn.piggyback": True}),
        (3, 200, PENALTY),
        (3, 250, OWN_DICE | {"end.rule": "equal_turns"}),
    ],
)
def test_a_policy_is_the_same_in_a_match_and_with_dice(client, name, players, goal, settings):
    rules, seated = game(players, settings, goal), [name] * players
    chances = fs.match(seated, rules, client=client).chances
    assert gap(fs.simulate(seated, rules, games=100_000, seed=1), chances) < 4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["estimate", "against-leader"])
def test_a_policy_plays_the_same_roll_by_roll_as_in_bulk(client, name):
    policy = fs.Policy.of(name, rules := game(5, LAST, 150), client=client)
    bulk = fs.simulate([policy] * 5, rules, games=30_000, seed=1)
    asked = fs.simulate([as_function(policy)] * 5, rules, games=600, seed=1)
    assert gap(asked, [seat.win for seat in bulk.seats]) < 4
