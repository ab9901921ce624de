"""Every screen is legible and within reach, from a narrow phone to a desktop."""

import pytest

import farkle_solver as fs
from web_games import FACEBOOK, LONG_ODDS, OWN_DICE, ZILCH, slow_past
from web_variants import varied

SIX = "others=0,50,900,-200,750&farkles=2&mover=4&name=" + "&name=".join(["Wwwwwwwwww" * 2] * 6)
LONG_KINDS = fs.load_rules(
    "kingdom-come-2",
    goal=500,
    settings={"dice_sets": [["mathematician", "weighted", "heavenly-kingdom"], ["fair"] * 3]},
)
SCREENS = [
    (FACEBOOK, "#advise?roll=111155", ""),
    (FACEBOOK, "#explore?score=1400&opponent=-500", ""),
    (ZILCH, f"#advise?{SIX}&roll=111155", ""),
    (ZILCH, f"#advise?{SIX}", "▶"),
    (ZILCH, f"#advise?{SIX}", "New game"),
    (OWN_DICE, "#advise?roll=111J", ""),
    (LONG_KINDS, "#advise?roll=111", ""),
    (LONG_KINDS, "#advise", "▶"),
    (LONG_KINDS, "#play?roll=111", ""),
    (LONG_KINDS, "#explore?hand=mathematician,weighted", ""),
    (FACEBOOK, "#advise", "Rules"),
    (FACEBOOK, "#advise", "Share"),
    (FACEBOOK, "#play", "New game"),
    (LONG_ODDS, "#advise?opponent=4950&roll=15", ""),
    (LONG_ODDS, "#explore?opponent=4950", ""),
    (ZILCH, "#play?opponent=1500&roll=111155&held=0,1,2", ""),
    ("thorny", "#advise?score=400&roll=1154", ""),
    ("thorny", "#advise?score=400", ""),
    ("thorny", "#explore", ""),
    ("thorny", "#play?roll=1234&held=0", ""),
]

FAULTS = """
const faults = [];
const hasText = (e) => [...e.childNodes].some((node) => node.data?.trim());
for (const element of probe.all("main *, form *").filter(hasText)) {
  const { fontSize } = getComputedStyle(element);
  const { left, right } = element.getBoundingClientRect();
  const isCut = element.scrollWidth > element.clientWidth + 1 && element.clientWidth > 0;
  if (parseFloat(fontSize) < 12) faults.push(`${fontSize}: ${element.textContent}`);
  const isOff = !element.closest("#sheet, #turn-table") && (left < 0 || right > innerWidth);
  if (isCut || isOff) faults.push(`cut off: ${element.textContent}`);
  for (const node of element.childNodes) {
    for (const { 0: word, index } of node.data?.matchAll(/[a-z]+/gi) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const tops = [...range.getClientRects()].filter((box) => box.width).map((box) => box.top);
      if (new Set(tops).size > 1) faults.push(`broken: ${word}`);
    }
  }
}
for (const control of probe.all("button, input, select")) {
  probe.aim(control);
  if (!probe.name(control)) faults.push(`no name: ${control.outerHTML}`);
  const isOff = control.getAttribute("aria-disabled") === "true";
  if (isOff && control.tabIndex >= 0) faults.push(`a dead Tab stop: ${probe.name(control)}`);
  if (control.offsetHeight < 40) faults.push(`too small: ${probe.name(control)}`);
}
const { scrollWidth, clientWidth } = document.documentElement;
return scrollWidth > clientWidth ? [...faults, "the page scrolls sideways"] : faults;
"""


@pytest.mark.parametrize(
    ("rules", "address", "dialog"), slow_past(2, SCREENS), ids=range(len(SCREENS))
)
def test_a_screen_fits(visit, rules, address, dialog):
    page = visit(varied(rules) if isinstance(rules, str) else rules, address)
    assert not page.notice
    page.tap(*[dialog] * bool(dialog))
    for size in [(320, 568), (568, 320), (844, 390), (1200, 800)]:
        page.resize(*size)
        assert page.run(FAULTS) == [], size


def test_the_plays_and_the_dice_share_a_small_screen(visit):
    page = visit(FACEBOOK, "#advise?roll=111155")
    for size in [(320, 568), (568, 360)]:
        page.resize(*size)
        page.reload()  # WebKitGTK can miss a media query when its window changes both ways at once
        assert page.run("""const [plays, dock] = ["#advice", "#dock"].map((id) =>
            probe.all(id)[0].getBoundingClientRect());
          const isApart = plays.bottom <= dock.top || plays.left >= dock.right;
          return isApart && Math.max(plays.bottom, dock.bottom) <= innerHeight"""), size


@pytest.mark.slow
@pytest.mark.parametrize("size", [(390, 720), (320, 568), (740, 340)], ids=str)
@pytest.mark.parametrize(
    ("view", "controls"),
    [
        ("advise?opponent=", ["#keypad", ".turn-end button", "#advise-undo"]),
        ("advise?others=0,0,0,0,", ["#keypad", ".turn-end button", "#advise-undo"]),
        ("play?seed=1&opponent=", ["#roll", "#bank", "#play-undo"]),
    ],
    ids=["two", "six", "play"],
)
def test_notes_and_banners_move_no_button(visit, size, view, controls):
    page = visit(ZILCH, f"#{view}0")
    page.resize(*size)
    places = """scrollTo(0, 0); return args[0].map((each) => {
      const { x, y, height } = document.querySelector(each).getBoundingClientRect();
      return [x, y, height, probe.isInView(each)];
    })"""
    plain = page.run(places, controls)
    assert all(is_in_view for *_, is_in_view in plain)
    page.tap("Roll")
    for address in (f"#{view}900&farkles=2&turn=100&dice=2", f"#{view}0&misspelt=1"):
        page.follow(address)
        assert page.text(".target") and page.text("#apart")
        assert page.run(places, controls) == plain
    assert page.notice


@pytest.mark.slow
def test_a_newcomer_is_told_the_views_the_goal_and_the_level(visit):
    page = visit(FACEBOOK, from_disk=True)
    page.resize(320, 568)
    assert page.run("return ['#goal', '#rules', '#welcome'].every(probe.isInView)")
    assert page.text("#goal") == "Goal: 1,500 points"
    assert "Advise is for real dice" in page.text("#welcome")
    page.tap("Share")
    assert "another device needs that file" in page.text("dialog")
    page.tap("Copy link")
    assert "Copied." in page.text("dialog")
    page.tap("Close", "Play")
    assert "The easy player banks as soon as it may" in page.news


@pytest.mark.slow
def test_labels_stay_text(visit, solved):
    name = '</script><img src=x onerror="document.title=1"><!-- $& \\u003c from "./ é🎲'
    source = "<!--<script></style></title><b>bold</b>\u2028\n\n" + "long" * 80
    solved(FACEBOOK)  # the same game, so its store has other labels
    page = visit(FACEBOOK.with_settings({"name": name, "source": source}))
    page.tap("Rules")
    assert page.text("h1").startswith(name) and page.driver.title.startswith(name)
    assert source in page.run("return probe.all('#description')[0].textContent")
    assert "Each 5: 50" in page.text("#description li")
    assert not page.texts("img, header b, dialog b")
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
