"""The web page: its size, the time until it is ready, and the time that a tap takes."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from selenium.webdriver import Chrome

from benchmarks.browser import resize, started, touch
from benchmarks.dice import SIX
from benchmarks.harness import Figure, empty_home, time_farkle

if TYPE_CHECKING:
    from benchmarks.yardstick import Yardstick

_LOADS = 5
_ROLLS = ("653332", "111155", "123456", "115234", "555222")
_MEGABYTES = {("export", "basic"): 1, ("page", "basic"): 2, ("export", "facebook"): 8}
# Each game's options, and its lowest score, which has the longest turn.
_GAMES = {
    "facebook": ("--rules facebook", -2500),
    "six different dice": (SIX, 0),
}
# Six players, each as near the goal as can be, which makes the last round the most work.
_FULL_TABLE = "score=9950&others=9950,9950,9950,9950,9950"
_DOUBLE_TAP_SECONDS = 0.5  # the page drops a quicker second tap on one spot

# Each time runs until the frame that shows the result, with its chances, has been drawn.
_CLOCK = """
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const drawn = async () => {
  for (let isBusy = true; isBusy; await frame()) {
    isBusy = document.querySelector("[aria-busy=true]");
  }
  return performance.now();
};
window.ready = new Promise((done) => addEventListener("load", () => done(drawn())));
window.nextTap = () => new Promise((done) => addEventListener("pointerup", ({ timeStamp }) =>
  addEventListener("click", () => drawn().then((now) => done(now - timeStamp)),
    { once: true }), { capture: true, once: true }));
"""
_AIM = """
const [selector, across, down] = arguments;
const target = document.querySelector(selector);
target.scrollIntoView({ block: "nearest" });
const { x, y, width, height } = target.getBoundingClientRect();
window.tap = nextTap();
return [x + across * width, y + down * height];
"""


def run(yardstick: "Yardstick") -> Iterator[Figure]:
    with empty_home() as home, started("chromium") as browser:
        for (command, rules), limit in _MEGABYTES.items():
            size = _write(command, f"--rules {rules}", home / command).stat().st_size / 1e6
            yield Figure(f"{command} of {rules}", size, "MB", at_most=limit)
        assert isinstance(browser, Chrome)
        resize(browser, 390, 844)
        browser.execute_cdp_cmd(
            "Page.addScriptToEvaluateOnNewDocument", {"source": f"{{{_CLOCK}}}"}
        )
        for game, (options, lowest) in _GAMES.items():
            yield from time_page(browser, game, _write("page", options, home / "a.html"), lowest)
        table = _write("page", "--rules playmonster --players 6", home / "a.html")
        yield from time_last_round(browser, table)


def time_page(browser: Chrome, game: str, page: Path, lowest: int) -> Iterator[Figure]:
    """Each view is loaded with the game that its taps have left saved."""
    views = {"advise": _advise(browser, lowest), "explore": _explore(browser)}
    for view, taps in (views | {"play?seed=1&level=perfect": _play(browser)}).items():
        name = f"page, {game}, {view.partition('?')[0]}"
        browser.get("about:blank")
        browser.get(f"{page.as_uri()}#{view}")
        times = list(taps)
        seconds = [_reload(browser) for _ in range(_LOADS)]
        yield Figure(f"{name}: ready, median", statistics.median(seconds), "s", at_most=1)
        yield from _tap_figures(name, times)


def time_last_round(browser: Chrome, page: Path) -> Iterator[Figure]:
    """The first player banks the goal, and each of five chasers then rolls and banks."""
    name = "page, six players in a last round"
    browser.get("about:blank")
    browser.get(f"{page.as_uri()}#advise?{_FULL_TABLE}")
    yield Figure(f"{name}: ready", _reload(browser), "s", at_most=1)
    times = []
    for roll in ("523346", "123346", "153346", "113346", "333246", "123456"):
        times += [_tap(browser, f"[aria-label='Rolled a {face}']") for face in roll]
        times.append(_tap(browser, "#advice li button:last-of-type"))
    yield from _tap_figures(name, times)


def _tap_figures(name: str, times: list[float]) -> Iterator[Figure]:
    yield Figure(f"{name}: median of {len(times)} taps", statistics.median(times), "ms")
    yield Figure(f"{name}: slowest tap", max(times), "ms", at_most=100)


def _write(command: str, options: str, path: Path) -> Path:
    time_farkle(command, *options.split(), "--output", path)
    return path


def _reload(browser: Chrome) -> float:
    browser.refresh()
    return float(browser.execute_script("return ready")) / 1000


def _tap(browser: Chrome, selector: str, across: float = 0.5, down: float = 0.5) -> float:
    time.sleep(_DOUBLE_TAP_SECONDS)
    touch(browser, browser.execute_script(_AIM, selector, across, down))
    return float(browser.execute_script("return tap"))


def _advise(browser: Chrome, lowest: int) -> Iterator[float]:
    page = browser.current_url.partition("#")[0]
    for index, roll in enumerate(_ROLLS):
        # A new opponent makes it a new turn.
        browser.get(f"{page}#advise?score={lowest}&opponent={500 * index}")
        for face in roll:
            yield _tap(browser, f"[aria-label='Rolled a {face}']")
        yield _tap(browser, "#advice .primary")


def _explore(browser: Chrome) -> Iterator[float]:
    places = (0.02, 0.34, 0.66, 0.98)
    return (_tap(browser, "#map", across, down) for across in places for down in places)


def _play(browser: Chrome) -> Iterator[float]:
    def is_on(name: str) -> bool:
        return browser.find_element("id", name).get_attribute("aria-disabled") == "false"

    while not is_on("again"):
        if is_on("hint"):
            yield _tap(browser, "#hint")
        if name := next(filter(is_on, ("bank", "roll", "skip")), None):
            yield _tap(browser, f"#{name}")
        else:
            time.sleep(_DOUBLE_TAP_SECONDS)  # a farkle is on show
