"""The numbers that the page's own scripts compute, against the Python API."""

import pytest

import farkle_solver as fs
from farkle_solver.game.jokers import as_data
from farkle_solver.game.odds import rolls
from random_house_rules import playable_house_rules
from random_rules import random_rules
from web_games import (
    BY_ENDING,
    EQUAL,
    FACEBOOK,
    LONG_ODDS,
    NEW_RULES,
    carried,
    close_to,
    numbered,
    questions,
    slow_past,
)
from web_variants import VARIANTS, varied

ASK = """
const { solution, opponents } = await probe.load("main.js");
const { game } = solution;
return args[0].map(([asked, roll]) => {
  const diceSet = game.diceSet(asked.seat);
  const hand = diceSet.find(asked.hand ?? Array(asked.dice).fill(""), { open_set: [], ...asked });
  const state = { ...asked, hand };
  const plain = ({ dice, points, next }) => [
    dice.map((die) => die.face), dice.map((die) => die.kind.name), points,
    [diceSet.hands[next].memory, diceSet.hands[next].then],
  ];
  const plays = solution.plays(state, roll);
  const choices = plays.length ? args[1].map((level) => opponents.choose(level, state, roll)) : [];
  return {
    value: solution.value(state),
    wins: diceSet.wins(hand, roll),
    plays: plays.map((play) => [...plain(play), play.action, play.best]),
    farkle: solution.after(game.farkle(state, diceSet.cause(hand, roll))),
    choices: choices.map(({ keep, action }) => [...plain(keep), action]),
  };
})"""
LEVELS = {"easy": "easy", "medium": "medium", "hard": "hard", "perfect": "optimal"}


def ask(page, rules, asked, levels=()):
    return page.run(ASK, [(numbered(rules, state), roll) for state, roll in asked], list(levels))


def both(chance):
    return {"win": close_to(chance.win), "lose": close_to(chance.lose)}


def check_page(page, solution, asked):
    for (state, roll), answer in zip(asked, ask(page, solution.rules, asked), strict=True):
        value, plays = solution.value(**state), solution.plays(roll, **state)
        assert answer["value"]["best"] == both(value), state
        assert answer["value"]["action"] == value.action, state
        if answer["wins"]:
            assert [(play.win, play.lose) for play in plays] == [(1, 0)], (state, roll)
        elif not plays[0].action:
            assert (answer["plays"], answer["farkle"]) == ([], both(plays[0])), state
        else:
            ranked = [[as_data(faces), *rest] for faces, *rest in answer["plays"]]
            assert ranked == [
                [
                    *(p.keep, getattr(p, "kinds", [""] * len(p.keep)), p.points),
                    *(carried(solution.rules, p), p.action, both(p)),
                ]
                for p in plays
            ], (state, roll)


def check_opponents(page, solution, asked):
    policies = [fs.Policy.of(name, solution) for name in LEVELS.values()]
    for (state, roll), answer in zip(asked, ask(page, solution.rules, asked, LEVELS), strict=True):
        moves = [] if answer["wins"] else [policy.move(roll, **state) for policy in policies]
        assert answer["choices"] == [
            [[*k.faces], [*k.kinds] or [""] * len(k.faces), k.points, [*k.recall], action]
            for k, action in ((move.keep, move.action) for move in moves if move)
        ], (state, roll)


@pytest.mark.parametrize("ending", slow_past(1, BY_ENDING))
def test_states_and_their_plays_agree(visit, solved, ending):
    for rules in BY_ENDING[ending]:
        assert rules.end.rule == ending
        page = visit(rules)
        check_page(page, solved(rules), questions(rules, 250))
        check_opponents(page, solved(rules), questions(rules, 30))


@pytest.mark.parametrize("name", slow_past(2, NEW_RULES))
def test_states_and_their_plays_agree_under_each_new_rule(visit, solved, name):
    page, solution = visit(NEW_RULES[name]), solved(NEW_RULES[name])
    check_page(page, solution, questions(solution.rules, 150))
    check_opponents(page, solution, questions(solution.rules, 40))


@pytest.mark.parametrize("name", slow_past(1, VARIANTS))
def test_states_and_their_plays_agree_under_a_variant(visit, solved, name):
    rules = varied(name)
    check_page(visit(rules), solved(rules), questions(rules, 100))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["thorny", "thorny, a last turn", "thorny, exact", "three-rolls"])
def test_the_opponents_agree_under_a_variant(visit, solved, name):
    rules = varied(name)
    check_opponents(visit(rules), solved(rules), questions(rules, 40))


@pytest.mark.slow
def test_tiny_chances_keep_their_digits_at_both_ends(visit, solved):
    far = LONG_ODDS.goal - 50
    start = dict(questions(LONG_ODDS, 1)[0][0], score=0, opponent=0, turn=0, dice=2)
    behind, ahead = start | {"opponent": far}, start | {"turn": far, "dice": 1}
    solution = solved(LONG_ODDS)
    assert 0 < solution.win(**behind) < 1e-16
    assert 0 < solution.lose(**ahead) < 1e-16
    check_page(visit(LONG_ODDS), solution, [(behind, (1, 5)), (ahead, (2,))])


@pytest.mark.slow
@pytest.mark.parametrize("rules", [FACEBOOK, EQUAL], ids=["facebook", "equal_turns"])
def test_the_worse_action_has_its_true_chance_too(visit, solved, rules):
    """The API gives only the better action's chance, so the other is built from its definition."""
    solution, asked = solved(rules), questions(rules, 60)
    asked = [(state | {"dice": min(state["dice"], 2)}, roll[:2]) for state, roll in asked]
    banked = 0
    for (state, _), answer in zip(asked, ask(visit(rules), rules, asked), strict=True):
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
    page.tap("Explore", "Play", "Roll")
    assert page.chance


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_random_house_rules_agree(visit, solved, seed):
    rules = fs.Rules.from_dict(next(playable_house_rules(seed)))
    page = visit(rules)
    check_page(page, solved(rules), questions(rules, 80))
    check_opponents(page, solved(rules), questions(rules, 20))
    page.tap("Explore", "Play", "Roll")
    assert page.chance


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["basic", "facebook", "playmonster"])
def test_full_size_games_agree(visit, solved, preset):
    rules = fs.load_rules(preset, floor=-2500 if preset == "facebook" else None)
    check_page(visit(rules), solved(rules), questions(rules, 1000))
