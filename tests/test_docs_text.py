"""The manual's links lead somewhere, and the commands in its sentences and tables parse.

test_docs.py says how to write a page, and runs its blocks.
"""

import json
import re
import tomllib
from urllib.parse import unquote

import pytest

from manual.pages import NOTEBOOKS, PAGES, ROOT, anchors, blocks, links, mentioned_commands
from manual.reader import assert_comments_hold, assert_parses, assert_shows


@pytest.mark.parametrize("page", PAGES + NOTEBOOKS, ids=lambda page: page.stem)
def test_the_commands_and_data_of_a_page_parse(page):
    for command in mentioned_commands(page):
        assert_parses(command)
    for block in blocks(page):
        assert block.language in {"sh", "python", "toml", "json", "text", "diff"}, block
        {"toml": tomllib.loads, "json": json.loads}.get(block.language, str)(block.code)


def test_every_link_leads_to_a_file_and_a_heading():
    def leads_somewhere(path, anchor):
        return path.exists() and (not anchor or unquote(anchor) in anchors(path))

    found = list(links())
    assert {link.source.suffix for link in found} >= {".md", ".ipynb", ".py", ".js"}
    assert not [str(link) for link in found if not leads_somewhere(link.path, link.anchor)]


def test_every_page_and_picture_is_linked_to():
    linked = {link.path for link in links() if link.source in PAGES and link.source != link.path}
    assert not {path for path in (ROOT / "docs").rglob("*") if path.is_file()} - linked


@pytest.mark.parametrize(
    "shown", ["win 0.534872", "win 0.53", "lose 0.534870", "turns 12\nwin 0.534870", "turns 13"]
)
def test_a_wrong_output_is_noticed(shown):
    printed = "win    0.534870\nin 3 s\nturns  12"
    assert_shows("win 0.534871\n...\nin ... s\nturns 12", printed)
    with pytest.raises(AssertionError, match=re.escape(shown.split("\n")[-1])):
        assert_shows(shown, printed)


@pytest.mark.parametrize("comment", ["0.5347", "bank"])
def test_a_wrong_comment_is_noticed(comment):
    printed = "0.534870262\nroll\n"
    assert_comments_hold("print(win)  # 0.5349\nprint(action)  # roll", printed)
    with pytest.raises(AssertionError, match=comment):
        assert_comments_hold(f"print(found)  # {comment}", printed)


@pytest.mark.parametrize(
    "command",
    ["farkle slove", "farkle value --trun 3", "farkle value --format xml", "make solve GAOL=1"],
)
def test_a_misspelt_command_is_noticed(command):
    with pytest.raises(AssertionError):
        assert_parses(command)
