"""No game is lost: to a reload, Back, a shared address, a slip of the finger or the storage."""

import json
from pathlib import Path

import pytest

from web_games import EQUAL, FACEBOOK, GREED, ZILCH, slow_past
from web_tab import ENTER, percent

# Each has an address, and the taps that lead on from it.
MOMENTS = {
    "their turn": (FACEBOOK, "#advise?score=100", ["Farkle", "Rolled a 2"]),
    "dice tapped": (FACEBOOK, "#advise?roll=111234", ["keep 1 1 1 and roll", "Rolled a 5"]),
    "last turn": (ZILCH, "#advise?score=500&turn=300&dice=2", ["Bank"]),
    "won": (FACEBOOK, "#advise?score=1200&turn=300&dice=2", ["Bank"]),
    "dice held": (FACEBOOK, "#play?seed=1&level=easy", ["Roll", "Die showing 5"]),
    "the computer's roll": (ZILCH, "#play?seed=1&roll=111234&held=0,1,2", ["Bank"]),
}


@pytest.mark.parametrize("moment", slow_past(1, MOMENTS))
def test_a_game_outlasts_a_reload_and_back_and_can_be_shared(visit, moment):
    rules, address, taps = MOMENTS[moment]
    page = visit(rules, address)
    page.tap(*taps[:-1])
    before = page.screen()
    page.tap(taps[-1])
    if moment == "the computer's roll":
        page.wait_out_the_pause()
    now, table = page.screen(), (page.texts(".player"), page.names("#tapped *, #table-dice *"))
    page.reload()
    assert page.screen() == now
    page.tap("Explore")
    page.reload()
    page.back()
    assert page.screen() == now
    page.tap("Undo")
    assert page.screen()[:2] == before[:2]

    page.forget()
    page = visit(rules, now[0])
    assert page.address == now[0] and not page.notice
    assert (page.texts(".player"), page.names("#tapped *, #table-dice *")) == table


@pytest.mark.slow
def test_back_to_an_earlier_address_does_not_rewind_the_game(visit):
    page = visit(FACEBOOK)
    page.tap("Play", "Advise", "Farkle")
    now = page.screen()
    page.back()
    page.back()
    assert page.screen() == now


@pytest.mark.slow
def test_a_shared_match_goes_on_with_the_same_dice(visit):
    page = visit(FACEBOOK, "#play?seed=1")
    page.tap("New game", "Start", "Roll")
    shared = page.address
    page.press("hr")
    next_roll = page.address
    page.forget()
    visit(FACEBOOK, shared).press("hr")
    assert page.address == next_roll != shared


def test_a_new_game_asks_first_and_can_be_undone_as_can_a_link(visit):
    page = visit(FACEBOOK)
    page.fill("Points banked", "400", ENTER)
    game = page.screen()
    page.tap("New game")
    assert "This ends the game" in page.text("dialog")
    page.tap("Start")
    assert page.fields == {"score": "0", "opponent": "0"}
    page.reload()
    page.tap("Undo")
    assert page.screen() == game
    assert "in this tab only" in visit(FACEBOOK, "#advise?score=1000").text("#apart")
    page.tap("Undo")
    assert page.screen() == game and not page.text("#notes")


def start_a_game(page):
    page.fill("Points banked", "400", ENTER)
    return page.screen()


@pytest.mark.slow
@pytest.mark.parametrize("is_shared", [False, True], ids=["another position", "by Share"])
def test_a_links_game_is_its_own_and_one_step_returns_to_yours(visit, is_shared):
    page = visit(FACEBOOK)
    game = start_a_game(page)
    page.tap("Share")
    link = page.run("return probe.named('input', 'Link').value")
    page.tap("Close")
    page.open_another(link if is_shared else link.partition("#")[0] + "#advise?score=1000")
    page.tap("Farkle", "Farkle")
    linked = page.screen()
    page.reload()
    assert page.screen() == linked
    page.switch()
    assert page.screen() == game
    page.reload()
    assert page.screen() == game
    page.switch()
    page.tap("Go to my saved game")
    assert page.address == game[0] and page.texts("#sheet td") == ["+400 400", ""]
    page.tap("Undo")
    assert page.screen() == linked
    page.tap("Save this", "Save")
    assert not page.text("#notes")
    page.open(link.partition("#")[0])
    assert page.address == linked[0]


@pytest.mark.slow
def test_a_tab_and_its_open_dialog_neither_follow_another_tab_nor_undo_its_moves(visit):
    page = visit(FACEBOOK)
    start_a_game(page)
    page.tap("You")
    page.open_another(page.driver.current_url.partition("#")[0])
    page.fill("Points banked", "700", ENTER)
    later = page.screen()
    page.switch()
    page.run("while (apart.hidden) await new Promise((done) => setTimeout(done, 5))")
    page.tap("Correct")
    page.reload()
    assert page.scores == ["400", "0"]
    page.switch()
    page.reload()
    assert page.screen() == later
    page.switch()
    page.tap("Go to my saved game")
    assert page.scores == ["400", "700"]


@pytest.mark.slow
def test_typed_points_last_as_long_as_their_turn(visit):
    page, typed = visit(FACEBOOK), "return probe.named('input', 'Points banked').value"
    page.fill("Points banked", "650")
    page.tap("Rolled a 1")
    page.reload()
    assert page.run(typed) == "650"
    page.tap("Farkle")
    assert page.run(typed) == ""


@pytest.mark.slow
def test_games_that_the_release_saved_still_open_as_it_showed_them(visit):
    released = json.loads((Path(__file__).parents[1] / "data" / "page_saved.json").read_text())
    page = visit(GREED, "#explore")
    page.run("Object.assign(localStorage, args[0])", released["storage"])
    for view, (address, selector, texts) in released["shown"].items():
        page.tap(view)
        assert (page.address, page.texts(selector), page.notice) == (address, texts, "")
    for address, _, _ in released["shown"].values():
        page.forget()
        assert visit(GREED, address).address == address and not page.notice


@pytest.mark.parametrize(
    ("address", "name"),
    slow_past(
        1,
        [
            ("#advise?dice=1&roll=3", "End the turn"),
            ("#advise", "Farkle"),
            ("#advise?dice=1&turn=300&roll=1", "keep 1 and bank"),
            ("#advise", "New game"),
            ("#play?seed=1&roll=111234&held=0,1,2", "Roll"),
        ],
    ),
)
def test_a_double_tap_is_one_action(visit, address, name):
    page = visit(FACEBOOK, address)
    page.touch(point := page.aim(name))
    once = page.screen(), page.text("dialog")
    page.touch(point)
    assert (page.screen(), page.text("dialog")) == once


@pytest.mark.slow
@pytest.mark.parametrize("view", ["advise", "play"])
def test_undo_may_be_tapped_again_and_again(visit, view):
    page = visit(FACEBOOK, f"#{view}?roll=111234")
    start = page.address
    page.tap(*(["Die 1", "Die 2", "Die 3", "Die 4"] if view == "advise" else ["Die showing"] * 4))
    point = page.aim("Undo")
    for _ in range(4):
        assert not page.names("[id$=undo][aria-disabled=true]")
        page.touch(point, after_ms=300)
    assert page.address == start and page.names("[id$=undo][aria-disabled=true]")


@pytest.mark.slow
def test_a_face_may_be_tapped_twice_quickly(visit):
    page = visit(FACEBOOK)
    page.touch(point := page.aim("Rolled a 5"))
    page.touch(point)
    assert page.fields["roll"] == "55----"


def test_blocked_storage_gives_a_note_and_a_reload_keeps_the_position(visit):
    page = visit(FACEBOOK, "?blocked#advise")
    assert "does not let the page save" in page.notice
    page.tap("Farkle", "Rolled a 4")
    address = page.address
    page.reload()
    assert page.address == address and "roll=4" in address


@pytest.mark.slow
def test_a_damaged_saved_game_gives_a_note_and_keeps_the_position(visit):
    page = visit(FACEBOOK)
    page.fill("Points banked", "400", ENTER)
    address = page.address
    for moves in [
        "[",
        "null",
        '[["tap", 1]]',
        '[["begin", "score=75"]]',
        '[["begin", ""], ["tap", 9]]',
        '[["begin", ""], ["constructor"]]',
        '[["begin", "roll=123446"], ["keep", [0], "bank"]]',
    ]:
        key = "Object.keys(localStorage).find((key) => key.startsWith('farkle advise'))"
        page.run(f"localStorage[{key}] = args[0]", f'{{"version": 1, "moves": {moves}}}')
        page.reload()
        assert "saved game is damaged" in page.notice and page.address == address
    page.reload()
    assert not page.notice


def test_released_addresses_still_open(visit, solved):
    page, solution = visit(EQUAL), solved(EQUAL)
    for view, state in [
        ("explore", {"score": 600, "opponent": 700, "farkles": 1, "opponent_farkles": 1}),
        ("explore", {"opponent": 900}),
        ("advise", {"score": 600, "opponent": 700, "turn": 100, "dice": 3, "seat": 1}),
        ("advise", {"score": -100, "opponent": 850, "turn": 700, "farkles": 1}),
    ]:
        page.follow(f"#{view}?" + "&".join(f"{name}={n}" for name, n in state.items()))
        assert page.chance == percent(solution.win(**state)) and "ignored" not in page.notice


@pytest.mark.slow
def test_a_bad_address_is_ignored_with_a_note_that_then_clears(visit, solved):
    page = visit(EQUAL)
    for address, note in {
        "#explore?score=75": "use 50 or 100",
        "#explore?score=800": "the goal is 800",
        "#explore?opponent=800&seat=0": "only the second player",
        "#explore?opponent=1e99": "whole number",
        "#explore?scroe=100": "“scroe” is not one of",
        "#play?seed=x": "whole number",
        "#play?level=best": "easy, medium, hard, perfect",
        "#play?roll=12": "every die",
        "#advise?dice=5": "use 1 to 4",
        "#advise?turn=%E0%A4%A": "whole number",
        "#advise?turn=5000000000": "use 0 to",
        "#advise?roll=17": "cannot show",
        "#advise?hand=odd": "No such hand",
        "#advise?others=0,0,0,0,0,0": "up to 6 players",
        f"#advise?name={'x' * 21}": "up to 20 letters",
        "#constructor": "The views are",
    }.items():
        page.follow(address)
        assert note in page.notice and page.chance == percent(solved(EQUAL).win())
    page.tap("Rolled a 1")
    assert not page.notice
