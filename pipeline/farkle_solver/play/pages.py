"""A solved game as one web page: the files in web/, with the export inside them."""

import base64
import json
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from farkle_solver.errors import InputError
from farkle_solver.files import FileName, check_output, write_output
from farkle_solver.game.combining import check_command
from farkle_solver.game.describing import describe, title
from farkle_solver.game.dice import dice_sets, seats_with_a_set, spelt_kinds
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.play.exporting import check_turn_starts, export_text
from farkle_solver.play.levels import levels
from farkle_solver.spelling import either

if TYPE_CHECKING:
    from farkle_solver.solution.solution import Solution

MOST_TURN_STARTS = 4_000_000  # 43 MB, which a phone holds several times over while it loads
MOST_OPTIONS = 300_000  # in a seat's turn model: each row of a turn visits them all

_MARK = '<meta name="generator" content="farkle-solver page"'
_SLOT = "<!-- pages.py puts the styles, the game and the scripts here. -->"
_WEB = files("farkle_solver.play") / "web"


def page(solution: "Solution", output: FileName, *, force: bool = False) -> Path:
    """Write an HTML file that advises, explores and plays with no network.

    Args:
        solution: The solved game.
        output: The file's path.
        force: Whether to replace a file that is not an earlier page.

    Returns:
        The absolute path.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.page(solution, "basic.html").name
        'basic.html'
    """
    from farkle_solver.solution.solution import as_stored

    rules = as_stored(solution).rules
    check_page(rules, output, force=force)
    parts = [
        *(f"<style>\n{source}</style>" for source in _sources(".css").values()),
        _json_script('type="application/json" id="words"', json.dumps(_words(rules))),
        _json_script('type="application/json" id="export"', export_text(solution)),
        _json_script('type="application/json" id="levels"', json.dumps(levels(rules))),
        _json_script('type="importmap"', json.dumps({"imports": _modules()})),
        '<script type="module">import "web/main.js";</script>',
    ]
    before, after = _sources(".html")["page.html"].split(_SLOT)
    return write_output(output, before + "\n".join(parts) + after, _MARK, force=force)


def check_page(rules: Rules, output: FileName, *, force: bool = False) -> None:
    """Refuse what `page` would refuse, with no need for a solution."""
    check_command("page", rules)
    check_turn_starts(rules, MOST_TURN_STARTS, "a page")
    check_output(output, _MARK, force=force)
    options = max(len(TurnModel.of(rules, seat).steps) for seat in seats_with_a_set(rules))
    if options > MOST_OPTIONS:
        advise = either(command="farkle advise", python="Solution.advise")
        raise InputError(
            f"The rolls of these dice offer {options:,} options, and a page answers in time only "
            f"up to {MOST_OPTIONS:,}. Use fewer dice or fewer kinds, or ask `{advise}`."
        )


def _words(rules: Rules) -> dict[str, object]:
    """The rules as `farkle rules` says them. Each section is its heading and then its lines."""
    # Labels may hold line ends, so they go apart from the text that is split on those.
    _, *paragraphs = describe(rules.with_settings({"name": "", "source": ""})).split("\n\n")
    sections = [paragraph.split("\n  ") for paragraph in paragraphs]
    # A saved game names its dice and memories, which the identity does not.
    names = [spelt_kinds(each.stated) for each in dice_sets(rules)]
    saved_as = " ".join([rules.identity, *names, *dice_sets(rules)[0].memories[1:]])
    return {"id": saved_as, "title": title(rules), "source": rules.source, "sections": sections}


def _sources(suffix: str) -> dict[str, str]:
    names = sorted(entry.name for entry in _WEB.iterdir() if entry.name.endswith(suffix))
    return {name: (_WEB / name).read_text(encoding="utf-8") for name in names}


def _modules() -> dict[str, str]:
    """Each script as a data URL. Nothing can be relative to one, so imports go by the map."""
    return {
        f"web/{name}": "data:text/javascript;base64,"
        + base64.b64encode(source.replace('from "./', 'from "web/').encode()).decode()
        for name, source in _sources(".js").items()
    }


def _json_script(attributes: str, text: str) -> str:
    # With no "<" in it, no label can end the element or open a comment.
    escaped = text.replace("<", "\\u003c")
    return f"<script {attributes}>{escaped}</script>"
