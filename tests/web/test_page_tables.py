"""Three to six players: the page's estimate against Python's, and what it shows of it."""

import random
from functools import cache

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.grid import Grid
from web_games import EQUAL, EXACT, FACEBOOK, GREED, HIGH_ENTRY, OWN_DICE, WINS, ZILCH
from web_tab import percent
from web_variants import varied

pytestmark = pytest.mark.slow

PRECISION = 1e-6  # as docs/page.md states it

ASK = """
const { solution } = await probe.load("main.js");
const { readAddress } = await probe.load("address.js");
return args[0].map((address) => {
  const position = readAddress(solution.game, "advise", address);
  const before = position.withHand(position.hand);
  const { chances, isEstimated } = solution.outlook(before);
  const plays = solution.plays(position.state, position.roll).map((play) => {
    const next = solution.game.afterKeep(position.state, play);
    const isEstimated = solution.isEstimated(next, play.action);
    return [play.dice.map((die) => die.face), play.best.win, isEstimated];
  });
  return { chances: chances.map((chance) => chance.win), isEstimated, plays };
})"""


def _basic(goal, **settings):
    return fs.load_rules(
        "basic", goal=goal, settings={"dice": 3, "end.rule": "final_turn"} | settings
    )


# Each is a game of two, or the name of one under a variant, and the sizes of its tables.
GAMES = {
    "a final turn": (_basic(600), [4]),
    "neither": (_basic(1000, **{"end.rule": "first"}), [3, 6]),
    "a penalty": (FACEBOOK, [3, 5]),
    "a final turn and a penalty": (ZILCH, [3, 6]),
    "equal turns": (EQUAL.with_settings({"end.tie": "leader"}), [3, 5]),
    "an entry past the goal": (HIGH_ENTRY, [4]),
    "an exact goal": (EXACT, [4]),
    "winning rolls": (WINS, [4]),
    "a variant's memory": ("three-rolls", [3]),
    "a variant's farkles": ("costly-full-hand", [4]),
    "a variant's banks": ("full hands only", [4]),
}


def random_state(rules, rng):
    """Half of those that can be are last turns, with the top score at any place."""
    grid, players = Grid.of(rules), rules.players
    score, *others = rng.choices(range(grid.floor, grid.goal, grid.step), k=players)
    seat = rng.randrange(players) if rules.end.rule == "equal_turns" else 0
    played = {"first": 0, "equal_turns": seat, "final_turn": players - 1}[rules.end.rule]
    if played and rng.random() < 0.5:
        for place in rng.choices(range(1, played + 1), k=rng.randint(1, 2)):
            others[-place] = grid.goal + grid.step * rng.randrange(6)
    most = grid.goal - score + 4 * grid.step * (not rules.end.exact)
    return {
        "score": score,
        "others": others,
        "turn": rng.randrange(0, most, grid.step),
        "dice": rules.dice if rules.variant else rng.randint(1, rules.dice),
        "farkles": rng.randrange(grid.farkles),
        "opponent_farkles": rng.choices(range(grid.farkles), k=players - 1),
        "seat": seat,
    }


def address_of(state):
    listed = {name: value if isinstance(value, list) else [value] for name, value in state.items()}
    return "&".join(f"{name}={','.join(map(str, value))}" for name, value in listed.items())


def near(chances):
    return pytest.approx(chances, abs=PRECISION)


@pytest.mark.parametrize("name", GAMES)
def test_random_tables_agree_with_the_estimate(visit, name):
    (pair, sizes), rng = GAMES[name], random.Random(name)
    pair = varied(pair) if isinstance(pair, str) else pair
    page = visit(pair)
    for players in sizes:
        table = fs.estimate(rules := pair.with_settings({"players": players}))
        states = [random_state(rules, rng) for _ in range(12)]
        rolls = ["".join(rng.choices("112355", k=state["dice"])) for state in states]
        asked = [address_of(s | {"roll": roll}) for s, roll in zip(states, rolls, strict=True)]
        for state, roll, answer in zip(states, rolls, page.run(ASK, asked), strict=True):
            assert answer["chances"] == near(table.chances(**state)), state
            assert answer["isEstimated"] == table.value(**state).estimated, state
            if answer["plays"]:
                plays = table.plays(roll, **state)
                by_keep = sorted(plays, key=lambda play: play.keep)
                expected = [[play.keep, near(play.win), play.estimated] for play in by_keep]
                assert sorted(answer["plays"]) == expected, (state, roll)
                assert answer["plays"][0][1] == near(plays[0].win)


def test_dice_of_several_kinds_agree_too(visit):
    pair = OWN_DICE.with_settings({"dice_sets": [list(OWN_DICE.dice_sets[0])]})
    state = {"score": 300, "others": [550, 0, 650], "turn": 200, "hand": "good,wild"}
    (answer,) = visit(pair).run(ASK, [address_of(state)])
    assert answer["chances"] == near(
        fs.estimate(pair.with_settings({"players": 4})).chances(**state)
    )


@pytest.mark.parametrize("tie", ["chaser", "split"])
def test_other_ties_among_chasers_agree_with_a_plain_recursion(visit, tie):
    """Python has no estimate for these. One die scores 100 on three faces, and else farkles."""
    scoring = {"singles": dict.fromkeys("123", 100)}
    end = {"rule": "final_turn", "tie": tie}
    rules = fs.Rules.from_dict({"goal": 500, "dice": 1, "scoring": scoring, "end": end})
    scores = (300, 400, 200, 400, 500)

    @cache
    def shares(player, top, holders, total=0):
        if player == len(scores) - 1:
            return np.isin(range(len(scores)), holders) / len(holders)
        own = scores[player] + total
        level = (player,) if own > top or tie == "chaser" else (*holders, player)
        farkled = shares(player + 1, top, holders)
        banked = shares(player + 1, own, level) if own >= top else farkled
        if own > 4000:
            return banked
        rolled = (farkled + shares(player, top, holders, total + 100)) / 2
        return banked if total and banked[player] >= rolled[player] else rolled

    (answer,) = visit(rules).run(ASK, [address_of({"score": scores[0], "others": [*scores[1:]]})])
    assert answer["chances"] == near(shares(0, scores[-1], (len(scores) - 1,)))


def test_hot_dice_are_not_banked_with_two_chasers_to_come(visit):
    rules = fs.load_rules("playmonster", players=4)
    page = visit(rules)
    assert page.scores == ["0"] * 4
    opening = fs.estimate(rules).chances()
    assert page.texts("#sheet th small") == [f"≈{percent(chance)}" for chance in opening]
    assert page.text(".headline") == f"≈{percent(opening[0])} to win (estimate)"
    page.roll("123456")
    assert all("≈" in name for name in page.names(".plays button"))
    page.follow("#advise?score=8650&others=9950,9950,10100&roll=123456")
    roll, bank, *_ = page.names(".plays button")
    assert roll.endswith("roll 6 dice, 35.66%, ★ best") and "bank 1,500, 2.31%" in bank
    assert "≈" not in page.text("#advise-view")


def test_taps_are_taken_while_a_last_round_is_worked_out(visit):
    page = visit(pair := GREED.with_settings({"end.tie": "leader"}))
    at_once = page.run("""performance.now = () => (probe.now += 1);
      (await probe.load("main.js")).views.advise.open("others=900,950,800", "link");
      probe.named("button", "Rolled a 5").click();
      probe.named("input", "Points banked").focus();
      return [probe.all(".headline")[0].textContent, location.hash.endsWith("roll=5----")]""")
    assert at_once == ["Working it out…", True]
    win = fs.estimate(pair.with_settings({"players": 4})).win(others=[900, 950, 800])
    assert page.chance == f"≈{percent(win)}" and page.names("input:focus")
