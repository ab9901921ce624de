"""The web page: its size, the time until it is ready, and the time that a tap takes."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from playwright.sync_api import Browser, Locator, Page

from benchmarks.browser import chromium
from benchmarks.harness import Figure, empty_home, time_farkle

if TYPE_CHECKING:
    from benchmarks.yardstick import Yardstick

_LOADS = 5
_ROLLS = ("653332", "111155", "123456", "115234", "555222")
_MEGABYTES = {("export", "basic"): 1, ("page", "basic"): 2, ("export", "facebook"): 8}

# Each time runs until the frame that shows the result has been drawn.
_CLOCK = """
const drawn = () => new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
window.ready = new Promise((done) => addEventListener("load", () => done(drawn())));
let pressed;
addEventListener("pointerdown", (event) => { pressed = event.timeStamp; }, true);
addEventListener("click", () => { window.tap = drawn().then((now) => now - pressed); }, true);
"""


def run(yardstick: "Yardstick") -> Iterator[Figure]:
    with empty_home() as home, chromium() as browser:
        for (command, rules), limit in _MEGABYTES.items():
            size = _write(command, rules, home).stat().st_size / 1e6
            yield Figure(f"{command} of {rules}", size, "MB", at_most=limit)
        address = _write("page", "facebook", home).as_uri()
        for view, taps in (("advise", _advise), ("explore", _explore), ("play?seed=1", _play)):
            name = f"facebook page, {view.partition('?')[0]}"
            seconds = [_load(browser, f"{address}#{view}") for _ in range(_LOADS)]
            yield Figure(f"{name}: ready, median", statistics.median(seconds), "s", at_most=2)
            with _open(browser, f"{address}#{view}") as page:
                times = list(taps(page))
            yield Figure(f"{name}: median of {len(times)} taps", statistics.median(times), "ms")
            yield Figure(f"{name}: slowest tap", max(times), "ms", at_most=100)


def _write(command: str, rules: str, folder: Path) -> Path:
    path = folder / f"{rules}.{'html' if command == 'page' else 'json'}"
    time_farkle(command, "--rules", rules, "--output", path)
    return path


def _open(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.add_init_script(_CLOCK)
    page.goto(address)
    page.wait_for_selector("#unready", state="detached")
    return page


def _load(browser: Browser, address: str) -> float:
    with _open(browser, address) as page:
        return float(page.evaluate("ready")) / 1000


def _tap(target: Locator, x: int = 10, y: int = 10) -> float:
    target.click(position={"x": x, "y": y})
    return float(target.page.evaluate("tap"))


def _advise(page: Page) -> Iterator[float]:
    for index, roll in enumerate(_ROLLS):
        # The lowest score has the longest turn, and a new opponent makes it a new turn.
        page.goto(f"{page.url.partition('#')[0]}#advise?score=-2500&opponent={500 * index}")
        for face in roll:
            yield _tap(page.get_by_label(f"Rolled a {face}"))
        yield _tap(page.locator("#advice .primary"))


def _explore(page: Page) -> Iterator[float]:
    for x in range(5, 250, 60):
        for y in range(5, 250, 60):
            yield _tap(page.locator("#map"), x, y)


def _play(page: Page) -> Iterator[float]:
    hint, roll, bank = (page.locator(name) for name in ("#hint", "#roll", "#bank"))
    while roll.is_enabled() or hint.is_enabled():
        if hint.is_enabled():
            yield _tap(hint)
        yield _tap(bank if bank.is_enabled() else roll)
