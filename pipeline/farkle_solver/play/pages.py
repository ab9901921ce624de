"""A solved game as one web page: the files in web/, with the export inside them."""

import base64
import json
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from farkle_solver.errors import InputError
from farkle_solver.files import FileName, check_output, write_output
from farkle_solver.game.combining import check_command
from farkle_solver.game.dice import dice_sets, seats_with_a_set, spelt_kinds
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.play.exporting import check_turn_starts, export_text
from farkle_solver.play.levels import levels
from farkle_solver.play.page_rules import joker_faces, player_title, sections
from farkle_solver.spelling import either

if TYPE_CHECKING:
    from farkle_solver.solution.answers import Answers

MOST_TURN_STARTS = 4_000_000  # 43 MB, which a phone holds several times over while it loads
MOST_PLAYERS = 6  # that a phone's screen has room for
MOST_OPTIONS = 300_000  # in a seat's turn model: each row of a turn visits them all

_MARK = '<meta name="generator" content="farkle-solver page"'
_SLOT = "<!-- pages.py puts the styles, the game and the scripts here. -->"
_WEB = files("farkle_solver.play") / "web"


def page(solution: "Answers", output: FileName, *, force: bool = False) -> Path:
    """Write an HTML file that advises, explores and plays with no network.

    Any page seats up to six, and advises three or more by the estimate. So it holds the game of
    two, which is solved if need be, and the rules' `players` say how many it seats at first.

    Args:
        solution: The solved game, or an `estimate`.
        output: The file's path.
        force: Whether to replace a file that is not an earlier page.

    Returns:
        The absolute path.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.page(solution, "basic.html").name
        'basic.html'
    """
    from farkle_solver.solution.solution import Solution, as_stored
    from farkle_solver.solution.solving import solution_of

    check_page(solution.rules, output, force=force)
    players = solution.rules.players
    if players > 2 or not isinstance(solution, Solution):
        solution = solution_of(_pair(solution.rules))
    rules = as_stored(solution).rules
    parts = [
        *(f"<style>\n{source}</style>" for source in _sources(".css").values()),
        _json_script('type="application/json" id="facts"', json.dumps(_facts(rules, players))),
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
    if rules.players > MOST_PLAYERS:
        ask = either(command="`farkle advise --estimate`", python="`estimate`")
        raise InputError(f"A page seats up to {MOST_PLAYERS} players. For more, ask {ask}.")
    check_turn_starts(_pair(rules), MOST_TURN_STARTS, "a page")
    check_output(output, _MARK, force=force)
    options = max(len(TurnModel.of(rules, seat).steps) for seat in seats_with_a_set(rules))
    if options > MOST_OPTIONS:
        advise = either(command="farkle advise", python="Solution.advise")
        raise InputError(
            f"The rolls of these dice offer {options:,} options, and a page answers in time only "
            f"up to {MOST_OPTIONS:,}. Use fewer dice or fewer kinds, or ask `{advise}`."
        )


def _pair(rules: Rules) -> Rules:
    """The game of two from which a page has its chances."""
    if rules.players == 2:
        return rules
    from farkle_solver.solver.solved.estimated import pair_rules

    return pair_rules(rules, 0, 1)


def _facts(rules: Rules, players: int) -> dict[str, object]:
    """What the page needs besides the export of these rules for two."""
    # A saved game names its dice and memories, which the identity does not.
    names = [spelt_kinds(each.stated) for each in dice_sets(rules)]
    table = [f"for {players}"] * (players > 2)
    return {
        "id": " ".join([rules.identity, *names, *dice_sets(rules)[0].memories[1:], *table]),
        "title": player_title(rules),
        "source": rules.source,
        "sections": sections(rules),
        "players": players,
        "jokers": joker_faces(rules),
    }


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
