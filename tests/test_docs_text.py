"""The manual's links lead somewhere, and the commands in its sentences and tables parse.

test_docs.py says how to write a page, and runs its blocks.
"""

import json
import re
import tomllib
from urllib.parse import unquote

import pytest

from manual.pages import PAGES, ROOT, anchors, blocks, links, mentioned_commands
from manual.reader import assert_parses, assert_shows


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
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


@pytest.mark.parametrize("command", ["farkle slove", "farkle value --trun 3", "make solve GAOL=1"])
def test_a_misspelt_command_is_noticed(command):
    with pytest.raises(AssertionError):
        assert_parses(command)
