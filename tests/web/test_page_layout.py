"""Every screen is legible and within reach, from a narrow phone to a desktop."""

import pytest

from web_games import FACEBOOK, LONG_ODDS, OWN_DICE, ZILCH, slow_past
from web_variants import varied

SIX = "others=0,50,900,-200,750&farkles=2&mover=4&name=" + "&name=".join(["Wwwwwwwwww" * 2] * 6)
SCREENS = [
    (FACEBOOK, "#advise?roll=111155", ""),
    (FACEBOOK, "#explore?score=1400&opponent=-500", ""),
    (ZILCH, f"#advise?{SIX}&roll=111155", ""),
    (ZILCH, f"#advise?{SIX}", "▶"),
    (ZILCH, f"#advise?{SIX}", "New game"),
    (OWN_DICE, "#advise?roll=111J", ""),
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
  if (isCut || left < 0 || right > innerWidth) faults.push(`cut off: ${element.textContent}`);
}
for (const control of probe.all("button, input, select")) {
  probe.aim(control);
  if (!probe.name(control)) faults.push(`no name: ${control.outerHTML}`);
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
def test_labels_stay_text(visit, solved):
    name = '</script><img src=x onerror="document.title=1"><!-- $& \\u003c from "./ é🎲'
    source = "<!--<script></style></title><b>bold</b>\u2028\n\n" + "long" * 80
    solved(FACEBOOK)  # the same game, so its store has other labels
    page = visit(FACEBOOK.with_settings({"name": name, "source": source}))
    page.tap("The rules of this game")
    assert page.text("h1").startswith(name) and page.driver.title.startswith(name)
    assert source in page.run("return probe.all('#description')[0].textContent")
    assert "Each 5: 50" in page.text("#description li")
    assert not page.texts("img, b")
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
