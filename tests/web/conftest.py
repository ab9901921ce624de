import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest

import farkle_solver as fs
from benchmarks.browser import PROGRAMS, lacking, started
from web_tab import Tab

PATIENCE_SECONDS = 120
PROBE = Path(__file__).with_name("probe.js").read_text(encoding="utf-8")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every test runs in Chromium. The quick ones also run in the other browsers, as slow tests."""
    for item in [each for each in items if "tab" in getattr(each, "fixturenames", ())]:
        if item.callspec.params["tab"] == "chromium":
            continue
        if item.get_closest_marker("slow"):
            items.remove(item)
        item.add_marker("slow")


@pytest.fixture(scope="session", params=PROGRAMS)
def tab(request):
    if problem := lacking(request.param):
        is_due = os.environ.get("CI") and request.param == "chromium"
        (pytest.fail if is_due else pytest.skip)(problem)
    with started(request.param) as driver:
        driver.set_script_timeout(PATIENCE_SECONDS)
        yield Tab(driver)


@pytest.fixture(scope="session")
def page_text(solved, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "page.html"

    @functools.cache
    def text(rules, labels):
        solved(rules.with_settings({"players": 2}))
        return fs.page(fs.estimate(rules) if rules.players > 2 else solved(rules), path).read_text(
            encoding="utf-8"
        )

    return lambda rules: text(rules, (rules.name, rules.source))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """`served(path)` is a file's URL. On a busy machine, Chromium may lose what a file: saves."""
    folder = tmp_path_factory.getbasetemp()
    handler = functools.partial(QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/"
        yield lambda path: root + quote(str(path.relative_to(folder)))
        server.shutdown()


@pytest.fixture
def visit(tab, page_text, served, tmp_path):
    """`visit(rules, "#play")` opens a game's page, on a phone with nothing saved.

    The test then fails on any script error, or any request that the page's policy has to block.
    """

    def open_page(rules, address="", from_disk=False):
        path = tmp_path / f"a page {rules.identity[:8]}.html"
        probed = f"<script>{{{PROBE}}}</script><title>"
        path.write_text(page_text(rules).replace("<title>", probed, 1), encoding="utf-8")
        return tab.open((path.as_uri() if from_disk else served(path)) + address)

    tab.resize(390, 780)
    yield open_page
    tab.close_others()
    tab.run("")
