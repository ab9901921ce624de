"""A solved game as one JSON file. docs/export.md defines the format."""

import base64
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from farkle_solver.errors import InputError
from farkle_solver.files import FileName, check_output, write_output
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.variant_tables import NO_TABLES
from farkle_solver.play.exported_turns import exported_turns, exported_variant
from farkle_solver.solver.limits import turn_starts
from farkle_solver.version import __version__

if TYPE_CHECKING:
    from farkle_kernels.simd import Floats
    from farkle_solver.solution.solution import Solution

FORMAT = "farkle-solver export"
# Raise them for any change but a key that may be ignored: readers in other programs check them.
VERSION, VARIANT_VERSION = 2, 3
MOST_TURN_STARTS = 25_000_000  # 267 MB, where JavaScript's strings end at 537 MB

_MARK = f'{{"format":"{FORMAT}"'


def export(solution: "Solution", output: FileName, *, force: bool = False) -> Path:
    """Write the rules, every roll's keeps and the turn-start chances as one JSON file.

    Args:
        solution: The solved game.
        output: The file's path.
        force: Whether to replace a file that is not an earlier export.

    Returns:
        The absolute path.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.export(solution, "basic.json").name
        'basic.json'
    """
    from farkle_solver.solution.solution import as_stored

    check_export(as_stored(solution).rules, output, force=force)
    return write_output(output, export_text(solution) + "\n", _MARK, force=force)


def check_export(rules: Rules, output: FileName, *, force: bool = False) -> None:
    """Refuse what `export` would refuse, with no need for a solution."""
    check_command("export", rules)
    check_turn_starts(rules, MOST_TURN_STARTS, "an export")
    check_output(output, _MARK, force=force)


def check_turn_starts(rules: Rules, limit: int, what: str) -> None:
    if (count := turn_starts(Grid.of(rules))) > limit:
        raise InputError(
            f"This game has {count:,} turn starts; the limit for {what} is {limit:,}. "
            "Lower the goal, raise the floor, or use scoring values with a larger common step."
        )


def export_text(solution: "Solution") -> str:
    """A file cannot solve a deeper floor, so it holds the game with its store's floor."""
    from farkle_solver.solution.solution import as_stored

    solution = as_stored(solution)
    rules = solution.rules
    document = {
        "format": FORMAT,
        "version": VERSION if rules.tables is NO_TABLES else VARIANT_VERSION,
        "solver": __version__,
        "tolerance": solution.tol,
        "rules": rules.to_dict(),
        "game": _game(rules),
        **exported_turns(rules),
        **({} if rules.tables is NO_TABLES else exported_variant(rules)),
        "starts": _starts(solution),
    }
    return json.dumps(document, separators=(",", ":"))


def _game(rules: Rules) -> dict[str, Any]:
    """The rules in force, with every default and rounding already applied."""
    from farkle_solver.solver.turns import endings

    grid = Grid.of(rules)
    return {
        "step": grid.step,
        "floor": grid.floor,
        "goal": grid.goal,
        "dice": grid.dice,
        "min_bank": grid.min_steps * grid.step,
        "entry": grid.entry_steps * grid.step,
        "must_roll_hot_dice": flow.must_roll(rules, rules.dice),
        "must_take_all": rules.turn.must_take_all,
        "exact": flow.is_exact(rules),
        "penalty": flow.penalty(rules),
        "farkles": grid.farkles,
        "seats": grid.seats,
        "chased": [flow.is_chased(rules, seat) for seat in range(grid.seats)],
        "tie": flow.tie_share(rules),
        "look_ahead": 0 if flow.is_exact(rules) else endings.rows_past_goal(rules) * grid.step,
    }


def _starts(solution: "Solution") -> str:
    from farkle_solver.solution.solution import solved_of

    scores = range(Grid.of(solution.rules).scores)
    return floats_text(solved_of(solution).signed(scores, scores))


def floats_text(floats: "Floats") -> str:
    """Bytes and not JSON numbers: half the size for every digit, and -0 survives any parser."""
    return base64.b64encode(floats.astype("<f8", copy=False).tobytes()).decode()
