"""Explore: the map, the fields and a turn's table."""

import pytest
from selenium.webdriver import Keys

from benchmarks.browser import touch
from web_games import EQUAL, FACEBOOK, GREED, JOINS, OWN_DICE
from web_tab import ENTER, percent
from web_variants import varied

CELLS = """return probe.all("td").map((cell) => [cell.textContent, cell.className])"""
MAP = (
    """const { x, y, width } = probe.all("#map")[0].getBoundingClientRect(); return [x, y, width]"""
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "state"),
    [
        (FACEBOOK, {"score": -100, "opponent": 300, "farkles": 2, "opponent_farkles": 1}),
        (EQUAL, {"score": 0, "opponent": 900, "seat": 1}),
        (GREED, {"score": 400, "opponent": 950}),
    ],
)
def test_the_table_is_of_the_turn_in_the_address(visit, solved, rules, state):
    page = visit(rules, "#explore?" + "&".join(f"{name}={n}" for name, n in state.items()))
    if rules is not EQUAL:
        page.tap("Show higher totals")
    cells = page.run(CELLS)
    rows = solved(rules).table_rows(up_to=(len(cells) // rules.dice - 1) * 50, **state)
    assert len(cells) > 70
    for (text, marks), row in zip(cells, rows, strict=True):
        shown = float(text.lstrip("<>"))
        assert shown == pytest.approx(100 * row.win, abs=0.01 if text[0] in "<>" else 0.005)
        assert marks == row.action + " unreachable" * (not row.reachable)


@pytest.mark.slow
def test_many_hands_are_shown_in_groups_and_the_address_says_which(visit, solved):
    page = visit(OWN_DICE, "#explore?opponent=200")
    page.choose("Hands", "1 die to roll")
    page.fill("Opponent", "300", ENTER)
    page.reload()
    kinds = ("wild", "good", "fair", "bad")
    assert page.texts("thead th") == ["Total", *(f"1 die {kind}" for kind in kinds)]
    win = solved(OWN_DICE).win(opponent=300, turn=50, hand="fair")
    assert page.run(CELLS)[6][0] == percent(win)[:-1]


@pytest.mark.slow
@pytest.mark.parametrize("rules", [JOINS, "thorny"], ids=["open sets", "a variant"])
def test_every_group_of_hands_outlasts_a_reload(visit, rules):
    page = visit(varied(rules) if isinstance(rules, str) else rules, "#explore")
    groups = page.run("return [...probe.named('select', 'Hands').options].map(probe.name)")
    assert groups[0] == "Just the dice" and len(groups) > 2
    for group in groups[-3:]:
        page.choose("Hands", group)
        table = page.text("#turn-table")
        page.reload()
        assert page.text("#turn-table") == table and not page.notice


@pytest.mark.slow
def test_a_number_that_is_too_high_leaves_the_last_valid_position(visit):
    page = visit(FACEBOOK, "#explore?score=600")
    page.fill("Your score", "10000", ENTER)
    assert "use \N{MINUS SIGN}500 to 1,450" in page.text("#explore-problem")
    assert page.text("#turn-heading") == "Your turn at 600 against 0"
    assert page.fields["score"] == "600"


@pytest.mark.slow
def test_a_point_on_the_map_has_its_colour_and_goes_into_the_address(visit, solved):
    page = visit(FACEBOOK, "#explore")
    x, y, width = page.run(MAP)
    page.touch((x + width * 30.5 / 40, y + width * (1 - 12.5 / 40)))
    assert page.address == "#explore?score=1000&opponent=100"
    assert page.chance == percent(solved(FACEBOOK).win(score=1000, opponent=100))
    pixel = "return [...probe.all('canvas')[0].getContext('2d').getImageData(30, 27, 1, 1).data]"
    red, _, blue, _ = page.run(pixel)
    assert blue > red and "50%" in page.text("#map")
    page.run("probe.all('#map')[0].focus()")
    page.press(Keys.RIGHT, Keys.DOWN)
    assert page.address == "#explore?score=1050&opponent=50"


def test_a_slow_turn_follows_its_chance_and_a_later_point_replaces_it(visit, solved):
    page = visit(FACEBOOK, "#explore")
    at_once = page.run("""performance.now = () => (probe.now += 5);
      const { explore } = (await probe.load("main.js")).views;
      const text = (selector) => probe.all(selector)[0].textContent;
      for (const score of [-500, 1000]) explore.open(`score=${score}`);
      const shown = [text(".headline strong"), text("#turn-heading")];
      while (text("#turn-heading") === shown[1]) await new Promise((done) => setTimeout(done));
      return shown""")
    chance = percent(solved(FACEBOOK).win(score=1000))
    assert at_once == [chance, "Your turn at 0 against 0"]
    assert page.text("#turn-heading") == "Your turn at 1,000 against 0"
    assert page.run(CELLS)[0][0] == chance[:-1]


def test_the_map_lets_the_page_scroll_and_the_headings_stay(visit):
    page = visit(FACEBOOK, "#explore")
    page.resize(320, 480)
    assert page.run("return getComputedStyle(probe.all('#map')[0]).touchAction") == "manipulation"
    if page.driver.name == "chrome":  # the one driver whose finger scrolls
        x, y, width = page.run(MAP)
        touch(page.driver, *((x + width / 2, y + width * down) for down in (0.9, 0.7, 0.2)))
        page.run("while (!scrollY) await new Promise(requestAnimationFrame)")
        assert page.address == "#explore?score=0&opponent=0"
    assert page.run("""probe.all("tbody tr").at(-1).scrollIntoView();
        return ["thead", "tbody tr:last-child"].every(probe.isInView)""")


def test_half_a_number_is_no_mistake_and_enter_accepts_a_whole_one(visit, solved):
    page = visit(FACEBOOK, "#explore")
    page.fill("Your score", "12")
    assert not page.text("#explore-problem") and page.texts("td")
    page.press("5", ENTER)
    assert "use 100 or 150" in page.text("#explore-problem")
    page.press("0")
    assert not page.text("#explore-problem")
    page.press(ENTER)
    assert page.chance == percent(solved(FACEBOOK).win(score=1250))
    assert not page.names("input:focus")
