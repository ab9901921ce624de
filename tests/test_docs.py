"""Every command in the README and docs/ is run, and prints what its page shows.

Each page runs from top to bottom in a new folder, which has `configs`, `examples` and `scripts`
as a clone does. The pages share one folder of stores. To try one:

    pytest tests/test_docs.py -k studies

test_docs_text.py has the quick checks, of links and of the commands in running text.

How to write a page:

- An `sh` block runs command by command, with no input, and each must succeed. Files, variables and
  commands started with `&` last to the end of the page. Its `python` blocks share their names.
- A `text` block straight after one of those, with no words between, is its output. In a `console`
  block, each command follows `$ ` and has its output below it. An output that has a line
  beginning `Error:` is that of a command which must be refused.
- Every line shown must be a whole line of the real output, in the same order, but for its spacing
  and for one in the last decimal. Lines may be left out. `...` stands for any text, so write it
  for times and paths.
- A figure with three or more decimals in a comment must be in the output, rounded so. A comment
  of one word after `print(...)` is what that prints.
- A `python` or `toml` block whose first line is a file's name, such as `# ours.py`, is added to
  that file. `toml` and `json` must parse. Show a change to the source as a `diff` block.
- A `farkle` or `make` command in a sentence or a table must parse. A word in capitals there
  stands for any value.
- A command that cannot run as written has a row in one of the two tables below.
"""

import re
from contextlib import closing

import pytest

from faults.test_s3 import endpoint, s3  # noqa: F401
from manual.pages import PAGES, ROOT, blocks
from manual.reader import Reader, assert_shows

# `{port}` is a free port. No command may name another host than loopback or a cluster that is not
# local, and `s3://` is always moto, on loopback too.
STAND_INS = {
    r"dask scheduler": "dask scheduler --port {port}",
    r"127\.0\.0\.1:(8786|8000)": "127.0.0.1:{port}",
    r"http\.server 8000": "http.server {port}",
    r"farkle --install-completion": 'HOME="$PWD" farkle --install-completion',
}

# Not run here, since they change the environment that runs the tests.
ELSEWHERE = {
    r"make install|\. \.venv/bin/activate": ".ci/run",
    r"pip install": "tests/test_install.py::test_an_installed_copy_solves",
}

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Reader(page, STAND_INS, ELSEWHERE)) as reader:
        for block in blocks(page):
            reader.follow(block)


@pytest.mark.parametrize("place", sorted({*ELSEWHERE.values()}))
def test_what_runs_a_command_elsewhere_exists(place):
    path, _, test = place.partition("::")
    text = (ROOT / path).read_text()
    assert not test or f"def {test}(" in text


def test_the_terminal_game_goes_as_its_page_shows(farkle):
    page = ROOT / "docs/playing.md"
    (shown,) = (block.code for block in blocks(page) if "? > " in block.code)
    typed = "".join(re.findall(r"\? > (.*\n)", shown))
    seed = re.search(r"farkle play --seed (\d+)", page.read_text())[1]
    assert_shows(shown, farkle("play", "--seed", seed, input=typed).stdout)
