import functools
import os

import pytest
from playwright.sync_api import expect

import farkle_solver as fs
from benchmarks.browser import NO_BROWSER, chromium, find_chromium

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


# For a module only, since Playwright keeps an event loop running in this thread meanwhile.
@pytest.fixture(scope="module")
def tab(client):
    """One tab for a module's tests. Its clock stands still, so no test races the opponent."""
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        yield page


@pytest.fixture
def visit(tab, solved, tmp_path):
    """`visit(rules, "#play")` opens a game's page from disk.

    The test then fails on any console message, script error, or request but for that file.
    """
    faults = []

    def watch(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            faults.append(f"request for {request.url[:200]}")

    @functools.cache
    def written(rules):
        return fs.page(solved(rules), tmp_path / f"a page {rules.identity[:8]}.html")

    def open_page(rules, address=""):
        tab.goto(written(rules).as_uri() + address)
        assert not faults
        return tab

    watchers = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error.stack),
        "request": watch,
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    tab.set_viewport_size({"width": 390, "height": 780})
    yield open_page
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert not faults
