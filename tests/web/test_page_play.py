"""Play: whole games against the computer."""

import re

import pytest

from farkle_solver.game.dice import DiceSet
from web_games import FACEBOOK, GREED, LONG_ODDS, OWN_DICE, TAKE_ALL
from web_tab import ENTER, percent

STATE = ("score", "opponent", "turn", "farkles", "opponent_farkles")


def play_a_game(page, solution, choose):
    """Make the play `choose(plays)` with every roll, and return those plays."""
    made = []
    while not page.names("#again"):
        if not page.names("#hint[aria-disabled=false]"):
            is_own_farkle = page.news.startswith("Farkle") and "mover" not in page.fields
            page.wait_out_the_pause() if is_own_farkle else page.press("rs")
            continue
        fields = page.fields
        plays = solution.plays(fields["roll"], **{f: int(fields.get(f, 0)) for f in STATE})
        if 1e-4 < plays[0].win < 1 - 1e-4:
            assert page.chance == percent(plays[0].win)
        made.append(play := choose(plays))
        page.press(*map(str, play.keep * (len(plays) > 1)), play.action[0])
    return made


@pytest.mark.slow
def test_a_whole_game_of_best_plays_has_no_mistakes(visit, solved):
    page = visit(GREED, "#play?seed=2&level=perfect")
    made = play_a_game(page, solved(GREED), lambda plays: plays[0])
    score, opponent = (int(page.fields[name]) for name in ("score", "opponent"))
    assert len(made) > 2 and max(score, opponent) >= GREED.goal
    assert ("You win" in page.news) == (page.chance == "100%") == (score > opponent)
    assert f"{max(score, opponent):,} to {min(score, opponent):,}" in page.news
    assert "No mistakes in" in page.text("#review-summary")
    end = page.screen()
    page.reload()
    assert page.screen() == end
    page.tap("Play again")
    assert page.scores == ["0", "0"] and page.fields["level"] == "perfect"
    assert page.fields["seed"] != "2" and page.text("#roll") == "Roll 5 dice"


@pytest.mark.slow
def test_a_whole_game_of_worst_keeps_is_reviewed(visit, solved):
    page = visit(FACEBOOK, "#play?seed=6&level=perfect")
    made = play_a_game(page, solved(FACEBOOK), lambda plays: plays[-1])
    costs = sorted((play.cost for play in made if play.cost), reverse=True)
    shown = [float(text[1:-1]) for text in page.texts("#mistakes .spread b")]
    assert len(costs) > 2 and len(page.texts("#chart .slip")) == len(costs)
    assert shown == pytest.approx([100 * cost for cost in costs], rel=0.05)
    scores = page.texts("#mistakes a")[0]
    for size in [(320, 568), (740, 340)]:
        page.resize(*size)
        page.run("probe.all('#mistakes a')[0].focus()")
        page.press(ENTER)
        assert page.text("#turn-heading") == f"Your turn at {scores}"
        state = {f: int(page.fields.get(f, 6 * (f == "dice"))) for f in (*STATE, "dice")}
        win = solved(FACEBOOK).win(**state)
        assert float(page.text("td:focus")) == pytest.approx(100 * win, abs=0.005)
        assert page.run("return ['#turn-heading', ':focus'].map(probe.isInView)") == [True, True]
        page.back()


def test_the_computer_moves_by_itself_and_its_turn_can_be_read_afterwards(visit):
    page = visit(FACEBOOK, "#play?seed=3&mover=1&level=hard")
    seen = []
    while page.names("#skip"):
        if keep := re.match("They keep ([1-6 ]+) and", page.news):
            seen.append(f"Rolled {' '.join(page.fields['roll'])}: kept {keep[1]} for")
        page.wait_out_the_pause()
    assert re.match("Hard player (banked|farkled)", page.text("#turn-log b"))
    assert seen and all(map(str.startswith, page.texts("#turn-log p"), seen))
    assert len(page.texts("#turn-log p")) >= len(seen)


@pytest.mark.slow
def test_taps_on_roll_do_not_run_through_a_farkle(visit):
    page = visit(FACEBOOK, "#play?seed=1&turn=450&dice=2&roll=23")
    point = page.aim("Roll")
    for news in (
        "Farkle: nothing scores. This turn\u2019s 450 is lost.",
        "You farkled and lost 450.",
    ):
        page.touch(point, after_ms=600)
        assert page.news.startswith(news)
        page.wait_out_the_pause()


@pytest.mark.slow
def test_undo_goes_back_over_the_computers_turn_to_your_choice(visit):
    page = visit(FACEBOOK, "#play?seed=1&roll=111234&held=0,1,2")
    choosing = page.screen()
    page.tap("Bank 1,000", "Skip ahead", "Undo")
    assert page.screen() == choosing


@pytest.mark.slow
def test_a_new_game_has_the_level_and_the_starter_that_were_chosen(visit):
    page = visit(FACEBOOK, "#play?seed=1")
    page.tap("New game")
    assert "Hard plays each turn for the most points." in page.text("dialog")
    page.choose("Opponent", "Hard")
    page.choose("Who starts", "Hard player")
    page.tap("Start")
    assert page.texts(".player .name") == ["You", "▶ Hard player"]
    assert page.fields["seed"] != "1" and page.names("#skip")


@pytest.mark.slow
def test_dice_that_make_no_keep_are_explained(visit):
    page = visit(TAKE_ALL, "#play?roll=1235&held=0")
    assert page.news == "These rules make you keep every die that scores: 1 5."
    page = visit(FACEBOOK, "#play?roll=123446&held=0,1")
    assert page.news == "Every die that you keep must score."
    page.tap("Die showing 2")
    assert page.news == "You keep 1 for 100. Banking takes 300 in one turn."
    assert page.texts("#actions button") == ["Hint", "Bank 100", "Roll 5 dice"]


@pytest.mark.slow
def test_a_seed_gives_the_dice_that_it_gave_in_the_release(visit):
    state, faces = 7, []
    for _ in range(12):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        faces.append(str(1 + (state >> 32) * 6 // 2**32))
    for thrown in (0, 6):
        page = visit(FACEBOOK, "#play?seed=7" + f"&thrown={thrown}" * bool(thrown))
        page.tap("Roll 6 dice")
        assert page.fields["roll"] == "".join(sorted(faces[thrown : thrown + 6]))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [LONG_ODDS, OWN_DICE], ids=["weights", "kinds"])
def test_the_dice_follow_their_weights(visit, rules):
    counts = visit(rules).run("""
      const { nextRoll } = await probe.load("seeded_dice.js");
      const { hands, full } = (await probe.load("main.js")).solution.game.diceSet(0);
      const counts = {};
      for (let at = 0; at < 3000; at++) {
        const roll = nextRoll({ seed: 1, thrown: 10 * at }, hands[full].dice);
        roll.forEach((face, place) => (counts[hands[full].dice[place].name] ??= []).push(face));
      }
      return counts""")
    for kind in (dice_set := DiceSet.of(rules, 0)).stated:
        die = dice_set.die(kind)
        for face, chance in zip(die.faces, die.chances, strict=True):
            expected = len(counts[kind]) * chance
            assert abs(counts[kind].count(face) - expected) <= 4 * expected**0.5
