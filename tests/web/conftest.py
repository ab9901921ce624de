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
def browser(client):
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def page_file(solved, tmp_path_factory):
    @functools.cache
    def write(rules):
        return fs.page(solved(rules), tmp_path_factory.mktemp("page") / "a page.html")

    return write


@pytest.fixture
def visit(browser, page_file):
    """`visit(rules, "#play")` opens a game's page from disk.

    The test then fails on any console message, script error, or request but for that file.
    """
    faults = []

    def watch(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            faults.append(f"request for {request.url[:200]}")

    with browser.new_page(viewport={"width": 390, "height": 780}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", watch)

        def open_page(rules, address=""):
            page.goto(page_file(rules).as_uri() + address)
            assert not faults
            return page

        yield open_page
    assert not faults
