"""The numbers that the page's own scripts compute, against the Python API."""

import json

import pytest

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from random_rules import random_rules
from web_games import BY_ENDING, EQUAL, FACEBOOK, LONG_ODDS, close_to, questions

ASK = """async (text) => {
  const { solution } = await import("web/main.js");
  return JSON.stringify(JSON.parse(text).map(([state, roll]) => ({
    value: solution.value(state),
    plays: solution.plays(state, roll),
    farkle: solution.after(solution.game.farkle(state)),
  })));
}"""


def ask(page, asked):
    # As text, which crosses to the browser many times faster than objects do.
    return json.loads(page.evaluate(ASK, json.dumps(asked)))


def both(chance):
    return {"win": close_to(chance.win), "lose": close_to(chance.lose)}


def check_page(page, solution, asked):
    for (state, roll), answer in zip(asked, ask(page, asked), strict=True):
        value, plays = solution.value(**state), solution.plays(roll, **state)
        assert answer["value"]["best"] == both(value), state
        assert answer["value"]["action"] == value.action, state
        if not plays[0].keep:
            assert (answer["plays"], answer["farkle"]) == ([], both(plays[0])), state
            continue
        ranked = [(play["keep"], play["action"], play["best"]) for play in answer["plays"]]
        assert ranked == [(play.keep, play.action, both(play)) for play in plays], (state, roll)


@pytest.mark.parametrize("ending", BY_ENDING)
def test_a_thousand_states_and_their_plays_agree(visit, solved, ending):
    for rules in BY_ENDING[ending]:
        assert rules.end.rule == ending
        check_page(visit(rules), solved(rules), questions(rules, 500))


def test_tiny_chances_keep_their_digits_at_both_ends(visit, solved):
    far = LONG_ODDS.goal - 50
    start = dict(questions(LONG_ODDS, 1)[0][0], score=0, opponent=0, turn=0, dice=2)
    behind, ahead = start | {"opponent": far}, start | {"turn": far, "dice": 1}
    solution = solved(LONG_ODDS)
    assert 0 < solution.win(**behind) < 1e-16
    assert 0 < solution.lose(**ahead) < 1e-16
    check_page(visit(LONG_ODDS), solution, [(behind, (1, 5)), (ahead, (2,))])


@pytest.mark.parametrize("rules", [FACEBOOK, EQUAL], ids=["facebook", "equal_turns"])
def test_the_worse_action_has_its_true_chance_too(visit, solved, rules):
    """The API gives only the better action's chance, so the other is built from its definition."""
    solution, asked = solved(rules), questions(rules, 60)
    asked = [(state | {"dice": min(state["dice"], 2)}, roll) for state, roll in asked]
    banked = 0
    for (state, _), answer in zip(asked, ask(visit(rules), asked), strict=True):
        rolled = sum(
            float(chance) * solution.plays(roll, **state)[0].win
            for roll, chance in rolls(rules, state["dice"])
        )
        assert answer["value"]["roll"]["win"] == close_to(rolled), state
        total = state["score"] + state["turn"]
        if answer["value"]["bank"] and max(total, state["opponent"]) < rules.goal:
            theirs = {"score": state["opponent"], "opponent": total, "seat": 1 - state["seat"]}
            lose = solution.lose(**theirs, farkles=state["opponent_farkles"])
            assert answer["value"]["bank"]["win"] == pytest.approx(lose, rel=10 * solution.tol)
            banked += 1
    assert banked > 5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_random_rules_agree(visit, solved, seed):
    rules = fs.Rules.from_dict(random_rules(seed))
    page = visit(rules)
    check_page(page, solved(rules), questions(rules, 200))
    for view in ("Explore", "Play"):
        page.get_by_role("link", name=view).click()
        page.get_by_role("region", name=view).wait_for()


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["basic", "facebook", "playmonster"])
def test_full_size_games_agree(visit, solved, preset):
    rules = fs.load_rules(preset)
    check_page(visit(rules), solved(rules), questions(rules, 1000))
