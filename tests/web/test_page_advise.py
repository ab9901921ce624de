"""Advise, used as a player would: by tapping, typing and following addresses."""

import pytest

from web_games import (
    EQUAL,
    EXACT,
    FACEBOOK,
    GREED,
    JOINS,
    LONG_ODDS,
    OWN_DICE,
    SEVERAL_SETS,
    WINS,
    ZILCH,
    slow_past,
)
from web_tab import ENTER, percent


@pytest.mark.slow
def test_a_roll_is_ranked_and_the_turn_goes_on(visit, solved):
    page, solution = visit(FACEBOOK), solved(FACEBOOK)
    page.tap("▶ You")
    page.press("400")
    page.fill("Score (Opponent)", "1.000", ENTER)
    scores = {"score": 400, "opponent": 1000}
    page.roll("653332")
    rows = page.texts(".plays li")
    for row, play in zip(rows, solution.plays("653332", **scores), strict=True):
        assert row.startswith(f"Keep for {play.points} Roll {play.dice_left} dice")
        assert percent(play.win) in row
    assert "best" in rows[0]

    page.tap("keep 3 3 3 and roll 3 dice")
    assert page.chance == percent(solution.win(**scores, turn=300, dice=3))
    page.roll("124")
    page.tap("keep 1 and bank 400")
    assert page.chance == percent(solution.lose(score=1000, opponent=800))
    assert page.news.startswith("You banked 400. Opponent rolls.")

    page.fill("Points banked", "100", ENTER)
    assert "Banking takes 300 in one turn." in page.text("#advice")
    page.tap("Farkle")
    assert page.chance == percent(solution.win(score=800, opponent=1000, opponent_farkles=1))
    assert page.texts("#sheet td") == ["edited 400", "edited 1,000", "+400 800", "farkle 1,000"]


@pytest.mark.slow
def test_a_penalty_is_applied_and_undone(visit):
    page = visit(FACEBOOK, "#advise?score=-200&opponent=0&turn=100&dice=1&farkles=2&roll=3")
    before = page.screen()
    page.tap("End the turn")
    assert page.news.startswith("You farkled and lost 100, with a penalty of 300 for 3 in a row.")
    assert page.fields == {"score": "-500", "opponent": "0", "mover": "1"}
    page.tap("Undo")
    assert page.screen() == before


def test_the_opponents_turn_goes_on_after_a_correction_or_a_die(visit, solved):
    page = visit(FACEBOOK, "#advise?mover=1&dice=2&turn=300")
    page.roll("1")
    page.tap("You")
    page.press("75", ENTER)
    assert "use 50 or 100" in page.text("dialog .problem")
    page.fill("Score (You)", "500", ENTER)
    page.roll("4")
    (play,) = solved(FACEBOOK).plays("14", opponent=500, turn=300)
    assert page.chance == percent(play.lose)
    page.tap("keep 1 and bank 400")
    assert page.fields == {"score": "500", "opponent": "400"}


def test_any_die_can_be_changed(visit):
    page = visit(FACEBOOK, "#advise?roll=653332")
    page.tap("Die 2")
    assert page.fields["roll"] == "6-3332" and not page.texts(".plays li")
    page.roll("1")
    assert page.fields["roll"] == "613332" and page.texts(".plays li")


@pytest.mark.slow
def test_a_score_can_be_corrected_in_a_last_turn_and_after_it(visit):
    page = visit(ZILCH, "#advise?score=850&opponent=100&mover=1")
    page.tap("You")
    page.press("900", ENTER)
    assert "Opponent needs to bank 850 to win" in page.text(".target")
    page.tap("Farkle")
    assert page.news.endswith("You win, 900 to 100.")
    page.tap("★ You")
    page.press("750", ENTER)
    assert "You roll." in page.news


@pytest.mark.slow
def test_the_leader_is_told_that_a_last_turn_follows(visit):
    page = visit(ZILCH, "#advise?score=500&opponent=100&turn=250&dice=2&roll=12")
    assert "a last turn follows" in page.text(".plays")
    page.tap("keep 1 and bank 350")
    assert page.text(".target").startswith("Last turn. Opponent needs to bank 800 to win.")


@pytest.mark.parametrize(
    ("rules", "tie", "mark", "result"),
    slow_past(
        1,
        [
            (EQUAL, "shares the win", "ties", "and share the win"),
            (
                ZILCH,
                "the leader keeps a tie",
                "ties and loses",
                "Opponent wins, since a tie goes to",
            ),
            (GREED, "the chaser takes a tie", "wins", "You win, since a tie goes to the chaser"),
        ],
    ),
    ids=["split", "leader", "chaser"],
)
def test_a_chaser_sees_the_target_what_loses_and_what_a_tie_does(visit, rules, tie, mark, result):
    page = visit(rules, "#advise?score=400&opponent=1000&turn=450&dice=3&roll=13")
    target = page.text(".target")
    assert "Last turn. You need to bank" in target and tie in target
    page.roll("2")
    assert page.text(".target") == target
    assert page.texts(".plays li:first-child em")[-1] == "loses"
    page.tap("Die 2", "Rolled a 5")
    (tying,) = (name for name in page.names(".plays button") if "bank 600" in name)
    assert tying.endswith(f", {mark}")
    page.tap("keep 1 5 and bank 600")
    assert "tie at 1,000" in page.news and result in page.news


@pytest.mark.slow
def test_the_opponent_may_start(visit, solved):
    page = visit(EQUAL)
    page.tap("New game")
    page.choose("Who starts", "Opponent")
    page.tap("Start")
    assert page.chance == percent(solved(EQUAL).lose())
    page.tap("Farkle")
    page.fill("Points banked", "800", ENTER)
    assert page.news.endswith("You win, 800 to 0.")


@pytest.mark.slow
def test_three_named_players_play_a_last_round(visit):
    page = visit(GREED)
    page.tap("New game")
    page.choose("Players", "3")
    page.fill("Player 2", "Left")
    page.fill("Player 3", "Right")
    page.choose("Who starts", "Left")
    page.tap("Start")
    page.fill("Points banked", "500", ENTER)
    page.fill("Points banked", "900", ENTER)
    assert page.scores == ["0", "500", "900"] and page.text(".headline").endswith("(estimate)")

    page.follow("#advise?others=500,900&mover=1&name=&name=Left&name=Right")
    page.fill("Points banked", "600", ENTER)
    assert "Right needs to bank 200 to lead" in page.text(".target")
    page.fill("Points banked", "300", ENTER)
    assert "You need to bank 1,200 to win" in page.text(".target")
    page.tap("Farkle")
    assert page.news.endswith("Right wins, 1,200 to 1,100.")
    assert page.texts("#sheet th") == ["You 0%", "Left 0%", "Right 100%"]
    assert page.texts("#sheet td") == ["", "+600 1,100", "+300 1,200", "farkle 0", "", ""]


def test_names_stay_text_in_the_page_and_in_the_address(visit):
    names = ["<img src=x>&turn=50", "#%2C,\"'+ é🎲</td>"]
    page = visit(FACEBOOK)
    page.tap("New game")
    page.run("args.forEach((name, at) => { probe.all('input')[at].value = name })", *names)
    page.tap("Start", "Farkle")
    address = page.address
    page.forget()
    headings = [text.rpartition(" ")[0] for text in page.texts("#sheet th")]
    for shown in (headings, visit(FACEBOOK, address).texts(".player .name")):
        assert [text.removeprefix("▶ ") for text in shown] == names
    assert "turn" not in page.fields and not page.texts("img")


def test_each_die_shows_its_kind_and_the_best_are_marked(visit, solved):
    page = visit(OWN_DICE)
    kinds = sorted(OWN_DICE.dice_sets[0])
    assert page.texts("#tapped small") == kinds
    assert "Rolled a J" in page.names("#keypad [aria-disabled=true]")
    page.roll("114J")
    best = solved(OWN_DICE).plays("114J", hand=kinds)[0]
    assert sorted(page.texts("#tapped .advised small")) == sorted(best.kinds)
    page.tap("keep 1 (bad) and roll 3 dice")
    assert page.texts("#tapped small") == ["fair", "good", "wild"]
    assert page.fields["hand"] == "fair,good,wild"
    assert page.chance == percent(solved(OWN_DICE).win(turn=100, hand="fair,good,wild"))


@pytest.mark.slow
def test_an_exact_goal_is_landed_on_and_never_passed(visit):
    page = visit(EXACT, "#advise?score=550&dice=2&roll=13")
    assert page.news == "Farkle: every keep would pass the goal."
    assert page.text(".target") == "You need exactly 50 more."
    page.follow("#advise?score=550&dice=2&roll=15")
    assert page.names(".plays button") == ["keep 5 and bank 50, 100%, ★ best, wins"]
    page.tap("keep 5")
    assert page.news.endswith("You win, 600 to 0.")


@pytest.mark.slow
def test_a_winning_roll_ends_the_game_until_it_is_corrected(visit):
    page = visit(WINS, "#advise?opponent=900&roll=222")
    page.roll("4")
    assert (page.news, page.chance) == ("You win at once, by rolling 2 2 2 4.", "100%")
    page.tap("Die 1")
    assert "Last turn" in page.text(".target")


@pytest.mark.slow
def test_an_open_set_stays_open_and_is_in_the_address(visit):
    page = visit(JOINS, "#advise?roll=44423")
    page.tap("keep 4 4 4 and roll 2 dice")
    assert "4 4 4" in page.news
    page = visit(JOINS, f"{page.address}&roll=46")
    assert page.texts(".keep") == ["Keep for 400"]


@pytest.mark.slow
def test_one_keep_opens_two_sets(visit):
    page = visit(SEVERAL_SETS, "#advise?roll=22233344")
    page.tap("keep 2 2 2 3 3 3 and roll 2 dice")
    assert "The sets 2 2 2 and 3 3 3 are open." in page.news
    page = visit(SEVERAL_SETS, f"{page.address}&roll=23")
    assert "Keep for 500" in page.texts(".keep")


@pytest.mark.slow
def test_long_odds_are_spelt_out_and_dead_faces_left_out(visit, solved):
    page = visit(LONG_ODDS, "#advise?score=0&opponent=4950")
    games = 1 / solved(LONG_ODDS).win(opponent=4950)
    assert page.text("#advise-chance") == f"<0.01% to win (1 win in {games:.1e})"
    assert len(page.names("#keypad button")) == 5


@pytest.mark.slow
def test_a_turn_can_be_played_by_keyboard(visit, solved):
    page = visit(FACEBOOK, "#advise?score=500")
    page.press("6533\ue003124")  # with a Backspace
    best = solved(FACEBOOK).plays("653124", score=500)[0]
    assert best.action == "bank" and "best" in page.text(":focus")
    page.press(ENTER)
    assert page.fields["score"] == str(500 + best.points)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "address", "handed"),
    [
        (FACEBOOK, "turn=300&dice=3&roll=15-", {"turn": "300", "dice": "3", "roll": "15-"}),
        (OWN_DICE, "turn=100&hand=good,wild&roll=1J", {"turn": "100", "dice": "2", "roll": "1-"}),
    ],
    ids=["the same dice", "other dice"],
)
def test_a_turn_that_was_given_to_the_wrong_player_goes_to_the_right_one(
    visit, rules, address, handed
):
    page = visit(rules, f"#advise?{address}")
    page.tap("Opponent")
    page.choose("Whose turn", "Opponent")
    page.tap("Correct")
    assert page.fields.items() >= (handed | {"mover": "1"}).items()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "address"),
    [
        (ZILCH, "score=750&opponent=100"),
        (ZILCH, "score=750&others=100,0"),
        (EQUAL, "score=750&opponent=100"),
        (EQUAL, "score=750&others=100,0&seat=2&mover=2"),
    ],
)
def test_a_score_that_had_the_goal_before_the_others_last_turns_ends_the_game(
    visit, rules, address
):
    page = visit(rules, f"#advise?{address}")
    page.tap(page.names(".player")[0])
    page.press("850", ENTER)
    assert page.news == "You win, 850 to 100."
    page.tap("Play again", "Start")
    assert set(page.scores) == {"0"}


@pytest.mark.slow
def test_a_score_in_the_sheet_opens_its_correction(visit):
    page = visit(FACEBOOK, "#advise?mover=1")
    page.fill("Points banked", "400", ENTER)
    page.tap("+400")
    page.press("450", ENTER)
    assert page.scores == ["0", "450"]


@pytest.mark.slow
def test_a_starter_who_leaves_the_table_is_not_replaced_silently(visit):
    page = visit(FACEBOOK, "#advise?others=0,0,0")
    page.tap("New game")
    page.fill("Your name", "You")
    page.choose("Who starts", "Player 4")
    page.choose("Players", "3")
    page.tap("Start")
    assert "Choose who starts" in page.text("dialog .problem")
    page.choose("Who starts", "You")
    page.tap("Start")
    assert page.scores == ["0"] * 3 and page.news.startswith("You roll.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "address", "reason"),
    [
        (GREED, "advise?roll=12346", "Getting on the board takes 300"),
        (GREED, "play?roll=12346&held=0", "Getting on the board takes 300 in one turn."),
        (GREED, "advise?turn=100&dice=4", "Getting on the board takes 300 in one turn."),
        (FACEBOOK, "advise?roll=123446", "A bank takes 300"),
        (EXACT, "advise?turn=300&dice=1&roll=1", "Hot dice must roll"),
        (EXACT, "advise?score=500&dice=2&roll=15", "Keeping 1 5 for 150 would pass the goal."),
        (EXACT, "play?score=500&dice=2&roll=15&held=0,1", "pass the goal: you need exactly 100."),
        (JOINS, "advise?turn=400&dice=2&open_set=444&roll=46", "The 4 joins the set 4 4 4."),
        (JOINS, "play?turn=400&dice=2&open_set=444&roll=44&held=0,1", "The 4 4 join the set"),
        (OWN_DICE, "advise?roll=442J", "The joker stands for a 4."),
        (OWN_DICE, "play?roll=332J&held=0,1,3", "The joker stands for a 3."),
        (FACEBOOK, "advise?farkles=2", "One more farkle costs 500."),
        (FACEBOOK, "advise?farkles=2&dice=1&roll=2", "That is 3 in a row, which costs 500."),
        (FACEBOOK, "play?farkles=2&dice=1&roll=2", "That is 3 in a row, which costs 500."),
    ],
)
def test_a_rule_that_bites_says_why(visit, rules, address, reason):
    assert reason in visit(rules, f"#{address}").text("section")


@pytest.mark.slow
def test_typed_points_that_a_rule_refuses_name_the_rule(visit):
    for rules, typed, reason in [(GREED, "250", "on the board"), (EXACT, "650", "pass the goal")]:
        page = visit(rules)
        page.fill("Points banked", typed, ENTER)
        assert reason in page.text("#advice .problem") and page.scores == ["0", "0"]
