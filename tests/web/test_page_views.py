"""The three views, used as a player would: by tapping, typing and following addresses."""

import re

import pytest
from playwright.sync_api import expect

from web_games import EQUAL, FACEBOOK, GREED, LONG_ODDS


def percent(win):
    return f"{100 * win:.2f}%"


def press(page, name):
    page.get_by_role("button", name=name).click()


def tap(page, roll):
    for face in roll:
        press(page, f"Rolled a {face}")


def field(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true")


def expect_chance(page, win):
    expect(page.locator(".headline:visible strong")).to_have_text(percent(win))


def test_advise_ranks_a_roll_and_carries_the_turn_on(visit, solved):
    page, solution = visit(FACEBOOK), solved(FACEBOOK)
    field(page, "Your score").fill("400")
    field(page, "Opponent").fill("1.000")
    scores = {"score": 400, "opponent": 1000}
    tap(page, "653332")
    rows = page.get_by_role("list", name="Plays").get_by_role("listitem")
    for row, play in zip(rows.all(), solution.plays("653332", **scores), strict=True):
        name = f"keep {' '.join(map(str, play.keep))} and {play.action}"
        expect(row.get_by_role("button", name=name)).to_contain_text(percent(play.win))
    expect(rows.first).to_contain_text("best")

    press(page, "keep 3 3 3 and roll 3")
    expect_chance(page, solution.win(**scores, turn=300, dice=3))
    tap(page, "124")
    press(page, "keep 1 and bank 400")
    expect(field(page, "Your score")).to_have_value("800")
    expect_chance(page, solution.lose(score=1000, opponent=800))

    field(page, "Points banked").fill("100")
    press(page, "Add")
    expect(page.locator("#advice")).to_contain_text("use 300 to")
    press(page, "Farkle")
    expect_chance(page, solution.win(score=800, opponent=1000, opponent_farkles=1))
    page.reload()
    expect_chance(page, solution.win(score=800, opponent=1000, opponent_farkles=1))


def test_advise_applies_a_penalty_and_undoes_it(visit):
    page = visit(FACEBOOK, "#advise?score=-200&opponent=0&turn=100&dice=1&farkles=2")
    tap(page, "3")
    press(page, "End the turn")
    expect(page.locator("#advise-news")).to_contain_text("penalty of 300")
    expect(field(page, "Your score")).to_have_value("-500")
    expect(field(page, "Your farkles")).to_have_value("0")
    press(page, "Undo")
    expect(field(page, "Your score")).to_have_value("-200")
    expect(page.locator("#advise-news")).to_contain_text("Farkle")


@pytest.mark.parametrize(
    ("seat", "banked", "verdict"),
    [(0, 300, "You win"), (0, 350, "A tie"), (0, 400, "You lose"), (1, None, "You win")],
)
def test_advise_follows_a_game_to_its_end(visit, seat, banked, verdict):
    page = visit(EQUAL, f"#advise?score=700&opponent=500&turn=50&dice=2&seat={seat}")
    tap(page, "12")
    press(page, "keep 1 and bank 150")
    if banked:
        expect(page.locator("#advise-news")).to_contain_text("last turn")
        field(page, "Points banked").fill(str(banked))
        press(page, "Add")
    expect(page.locator("#advise-news")).to_contain_text(verdict)
    expect(page.get_by_role("button", name="Rolled a 1")).to_be_disabled()


def test_a_bad_score_shows_what_to_change_and_no_chance(visit, solved):
    page = visit(FACEBOOK)
    for typed, advice in [("75", "use 50 or 100"), ("1500", "to 1,450"), ("1.5", "whole number")]:
        field(page, "Your score").fill(typed)
        expect(page.locator("#advise-form")).to_contain_text(advice)
        expect(page.locator("#advise-chance")).not_to_contain_text("%")
    field(page, "Your score").fill("-50")
    expect_chance(page, solved(FACEBOOK).win(score=-50))


def test_long_odds_are_spelt_out_and_dead_faces_left_out(visit, solved):
    page = visit(LONG_ODDS, "#advise?score=0&opponent=4950")
    games = 1 / solved(LONG_ODDS).win(opponent=4950)
    expect(page.locator("#advise-chance")).to_have_text(f"<0.01% to win (1 win in {games:.1e})")
    expect(page.locator("#keypad button")).to_have_count(5)


@pytest.mark.parametrize(
    ("rules", "state"),
    [
        (FACEBOOK, {"score": -100, "opponent": 300, "farkles": 2, "opponent_farkles": 1}),
        (EQUAL, {"score": 0, "opponent": 900, "seat": 1}),
        (GREED, {"score": 400, "opponent": 950}),
    ],
)
def test_explore_shows_the_table_of_the_turn_in_the_address(visit, solved, rules, state):
    page = visit(rules, "#explore?" + "&".join(f"{name}={n}" for name, n in state.items()))
    if rules is not EQUAL:
        press(page, "Show higher totals")
    cells = page.locator("td").all_text_contents()
    rows = solved(rules).table_rows(up_to=(len(cells) // rules.dice - 1) * 50, **state)
    assert len(cells) > 70
    for cell, row in zip(cells, rows, strict=True):
        number, marks = re.fullmatch(r"[<>]?([\d.]+)(.*)", cell).groups()
        assert float(number) == pytest.approx(100 * row.win, abs=0.01 if cell[0] in "<>" else 0.005)
        assert marks == "B" * (row.action == "bank") + "*" * (not row.reachable)


def test_a_point_on_the_map_has_its_colour_and_goes_into_the_address(visit, solved):
    page = visit(FACEBOOK, "#explore")
    cell = page.locator("#map").bounding_box()["width"] / 40
    page.locator("#map").click(position={"x": 30.5 * cell, "y": (40 - 12.5) * cell})
    expect(page).to_have_url(re.compile(r"#explore\?score=1000&opponent=100$"))
    expect_chance(page, solved(FACEBOOK).win(score=1000, opponent=100))
    pixel = "(c, [x, y]) => [...c.getContext('2d').getImageData(x, y, 1, 1).data]"
    red, _, blue, _ = page.locator("canvas").evaluate(pixel, [30, 27])
    assert blue > red
    expect(page.locator("#map")).to_contain_text("50%")


def test_a_bad_address_is_ignored_with_a_note(visit, solved):
    for address, note in {
        "#explore?score=75": "use 50 or 100",
        "#explore?score=800": "to 750",
        "#explore?opponent=800&seat=0": "Only the second player",
        "#explore?opponent=1e99": "whole number",
        "#explore?scroe=100": "“scroe” is not one of",
        "#advise?dice=5": "use 1 to 4",
        "#advise?turn=%E0%A4%A": "whole number",
        "#advise?turn=5000000000": "use 0 to",
        "#play?seed=x": "whole number",
        "#constructor": "The views are",
    }.items():
        page = visit(EQUAL, address)
        expect(page.get_by_role("alert")).to_contain_text(note)
        expect_chance(page, solved(EQUAL).win())


def test_everything_works_by_keyboard(visit, solved):
    page, solution = visit(FACEBOOK), solved(FACEBOOK)
    keys = page.keyboard
    for _ in range(4):  # the three views, then the score
        keys.press("Tab")
    keys.type("500")
    for _ in range(6):
        keys.press("Tab")
    keys.type("6533")
    keys.press("Backspace")
    keys.type("124")
    best = solution.plays("653124", score=500)[0]
    expect(page.locator(":focus")).to_contain_text("best")
    keys.press("Enter")
    assert best.action == "bank"
    expect(field(page, "Your score")).to_have_value(str(500 + best.points))

    page.get_by_role("link", name="Explore").press("Enter")
    page.locator("#map").wait_for()
    for key in ("Tab", "Tab", "ArrowRight", "Shift+ArrowUp", "ArrowDown"):
        keys.press(key)
    expect(page).to_have_url(re.compile(r"score=50&opponent=450$"))

    visit(FACEBOOK, "#play?seed=1").locator("#roll").wait_for()
    keys.press("r")
    face = page.get_by_role("button", name=re.compile("Die showing [15]")).first
    before = face.get_attribute("aria-pressed")
    keys.press(face.get_attribute("aria-label")[-1])
    expect(face).not_to_have_attribute("aria-pressed", before)
    face.press("Space")
    expect(face).to_have_attribute("aria-pressed", before)


LOOK = """() => {
  const text = (id) => document.getElementById(id).textContent;
  const number = (id, after) =>
    Number(text(id).replaceAll(",", "").replace("\N{MINUS SIGN}", "-")
      .match(`(-?[0-9]+)${after}`)?.[1] ?? 0);
  const dice = [...document.querySelectorAll("#table-dice button:enabled")];
  return {
    state: {
      score: number("you-score", ""),
      opponent: number("them-score", ""),
      turn: number("you-detail", " this turn"),
      farkles: number("you-detail", " farkle"),
      opponent_farkles: number("them-detail", " farkle"),
    },
    roll: dice.map((die) => Number(die.ariaLabel.at(-1))),
    held: dice.map((die) => die.ariaPressed === "true"),
    chance: text("play-chance"),
    news: text("play-news"),
  };
}"""


def play_a_game(page, solution, choose):
    """Click through a game, making the play `choose(plays)`. Return the end, and those plays."""
    made = []
    while not re.search("You win|You lose|A tie", (seen := page.evaluate(LOOK))["news"]):
        if not seen["roll"]:
            page.locator("#roll").click()
            continue
        plays = solution.plays(seen["roll"], **seen["state"])
        if 1e-4 < plays[0].win < 1 - 1e-4:
            assert seen["chance"].startswith(percent(plays[0].win))
        made.append(play := choose(plays))
        for place, face in enumerate(seen["roll"]):
            wanted = seen["roll"][: place + 1].count(face) <= play.keep.count(face)
            if wanted != seen["held"][place]:
                page.locator("#table-dice button").nth(place).click()
        page.locator(f"#{play.action}").click()
    return seen, made


def test_a_whole_game_of_best_plays_has_no_mistakes(visit, solved):
    page = visit(GREED, "#play?seed=2")
    end, made = play_a_game(page, solved(GREED), lambda plays: plays[0])
    score, opponent = end["state"]["score"], end["state"]["opponent"]
    assert len(made) > 2 and max(score, opponent) >= GREED.goal
    assert ("You win" in end["news"]) == end["chance"].startswith("100%") == (score > opponent)
    expect(page.locator("#review-summary")).to_contain_text("No mistakes in")


def test_a_whole_game_of_worst_keeps_is_reviewed(visit, solved):
    page = visit(FACEBOOK, "#play?seed=6")
    end, made = play_a_game(page, solved(FACEBOOK), lambda plays: plays[-1])
    assert ("You win" in end["news"]) == (end["state"]["score"] >= FACEBOOK.goal)
    costs = sorted((play.cost for play in made if play.cost), reverse=True)
    shown = page.locator("#mistakes .spread b").all_text_contents()
    assert len(costs) > 2
    assert [-float(text[1:-1]) for text in shown] == [
        pytest.approx(-100 * cost, rel=0.05) for cost in costs
    ]
    expect(page.locator("#chart .slip")).to_have_count(len(costs))
    page.locator("#mistakes a").first.click()
    expect(page.get_by_role("table")).to_be_visible()


def test_the_opponent_moves_by_itself(visit):
    page = visit(FACEBOOK, "#play")
    press(page, "Move second")
    expect(page.locator("#roll")).to_have_text("Skip ahead")
    page.clock.run_for(60_000)
    expect(page.locator("#play-news")).to_contain_text(re.compile("They (banked|farkled)"))
    expect(page.locator("#roll")).not_to_have_text("Skip ahead")


def test_the_dice_follow_their_weights(visit):
    counts = visit(LONG_ODDS).evaluate("""async () => {
      const [{ Match }, { solution }] = [await import("web/match.js"), await import("web/main.js")];
      const [match, counts] = [new Match(solution, true, 1), [0, 0, 0, 0, 0, 0]];
      for (let i = 0; i < 10000; i++) {
        match.throwDice();
        for (const face of match.roll) counts[face - 1]++;
      }
      return counts;
    }""")
    for count, weight in zip(counts, LONG_ODDS.weights, strict=True):
        expected = 20_000 * weight / sum(LONG_ODDS.weights)
        assert abs(count - expected) <= 4 * expected**0.5


def test_labels_stay_text(visit, solved):
    name = '</script><img src=x onerror="document.title=1"><!-- $& \\u003c from "./ é🎲'
    source = "<!--<script></style></title><b>bold</b>\u2028\n\n" + "long" * 80
    solved(FACEBOOK)  # the same game, so its store has other labels
    page = visit(FACEBOOK.with_settings({"name": name, "source": source}))
    page.get_by_text("The rules of this game").click()
    assert page.locator("h1").text_content().startswith(name)
    assert page.title().startswith(name)
    assert source in page.locator("#description").text_content()
    expect(page.get_by_role("listitem").filter(has_text="Each 5: 50")).to_be_visible()
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("width", [320, 1200])
def test_every_view_fits_and_names_its_controls(visit, width):
    for view, keys in [("advise", "111155"), ("explore", ""), ("play?seed=1", "r")]:
        page = visit(FACEBOOK, f"#{view}")
        page.set_viewport_size({"width": width, "height": 640})
        page.locator(f"#{view.partition('?')[0]}-view").wait_for()
        page.keyboard.type(keys)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("#turn-table").evaluate("e => e.scrollWidth == e.clientWidth")
        tree = page.locator("body").aria_snapshot()
        assert re.search('- (button|spinbutton) "', tree)
        assert not re.search('- (button|link|spinbutton|combobox|img|application)(?! ")', tree)
