"""The commands `verify` and `fairness`."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import FormatOption, RuleOptions
from farkle_solver.cli.output import Format
from farkle_solver.cli.progress import long_work
from farkle_solver.cli.solutions import GameOptions, store_for
from farkle_solver.cli.solve_commands import EQUILIBRIUM, stability_text
from farkle_solver.errors import RunError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from farkle_solver.game.rules import Rules
    from farkle_solver.solution.solution import Solution
    from farkle_solver.verify.verifying import Verification

_PROBLEMS_SHOWN = 20
_PRESET_FOR_ENDINGS = "playmonster"

log = logging.getLogger("farkle_solver")


def verify(
    game: GameOptions,
    sample: Annotated[
        bool,
        typer.Option("--sample/--all", help="Recompute only some turns of each chunk, or all."),
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check a store's chunks, and recompute every turn."""
    from farkle_solver.store.location import Location
    from farkle_solver.verify import verifying

    path = store_for(game.rules, game.store)
    if game.store is None and Location.of(path).is_empty():
        game.solution()
    with long_work():
        found = verifying.verify(path, sample=sample, **dataclasses.asdict(game.cluster))
    output.print_record(dataclasses.asdict(found), format, lambda: _verification_text(found))
    if not found.ok:
        raise RunError(f"{found.store} fails verification. {found.problems[0]}")


def _verification_text(found: "Verification") -> str:
    lines = {"store": found.store}
    if found.chunks_checked:
        lines["chunks"] = f"{found.chunks_checked:,} read, which is all of them"
    if found.residual is not None:
        lines["recomputed"] = (
            f"a sample: {found.turns_checked:,} of {found.turns:,} turns"
            if found.sampled
            else f"all {found.turns:,} turns"
        )
        lines["residual"] = f"{found.residual:.1e}, where {found.residual_allowed:.1e} is allowed"
    if found.win_gap is not None:
        lines["win array"] = f"within {found.win_gap:.1e} of the plain pass"
    if found.regret is not None and found.unstable is not None:
        lines["regret"] = stability_text(found.regret, found.unstable)
    lines["result"] = ("sampled" if found.sampled else "ok") if found.ok else "FAILED"
    problems = list(found.problems[:_PROBLEMS_SHOWN])
    if more := len(found.problems) - len(problems):
        problems.append(f"... and {more:,} more, which --format json lists.")
    return "\n".join([output.labelled(lines), *problems])


def fairness(
    game: GameOptions,
    endings: Annotated[
        bool,
        typer.Option(
            "--endings",
            help=f"Show all three endings of the given rules, or else of {_PRESET_FOR_ENDINGS}.",
        ),
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show each seat's chance and, for two players, the fairest head start.

    With no rules given it shows every preset, and solves those that are not solved yet.
    """
    from farkle_solver.analysis import fairness as analysis
    from farkle_solver.game.describing import label
    from farkle_solver.solution.solving import solution_of

    choice = game.cluster.choice()
    stored = None if game.store is None else game.solution()
    rows = []
    for name, base in _asked_for(game.rules, stored).items():
        expands = endings and bool(stored or game.rules.given or name == _PRESET_FOR_ENDINGS)
        for each in analysis.with_each_ending(base) if expands else [base]:
            with long_work(resumes=True):
                solution = stored if stored and stored.rules == each else solution_of(each, choice)
            found = analysis.fairness(solution)
            shown = label(each, name=name, besides=("goal", "players", "end.rule"))
            rows.append({"rules": shown, "goal": each.goal, **dataclasses.asdict(found)})
            if found.lacks_fair_head_start:
                log.warning(
                    "No head start is fair in %s, goal %s, ending %s: at the nearest, the first "
                    "player still wins %.1f%% of games.",
                    *(shown, f"{each.goal:,}", found.ending, 100 * rows[-1]["win_with_head_start"]),
                )
    text = _fairness_text if len(rows[0]["chances"]) == 2 else _seats_text
    output.print_rows(rows, list(rows[0]), format, lambda: text(rows))


def _asked_for(rules: RuleOptions, stored: "Solution | None") -> "dict[str, Rules]":
    """The games, by what the user calls them."""
    from farkle_solver.game.loading import DEFAULT_PRESET, load_rules, preset_names

    if stored:
        return {stored.rules.name or stored.store: stored.rules}
    if rules.given:
        return {rules.rules or DEFAULT_PRESET: rules.load()}
    return {name: load_rules(name) for name in preset_names()}


def _fairness_text(rows: Sequence[dict[str, Any]]) -> "RenderableType":
    cells = [
        (
            row["rules"],
            row["goal"],
            row["ending"],
            output.chance(row["win"]),
            f"{row['head_start']}{'*' if row['waives_entry'] else ' '}",
            output.chance(row["win_with_head_start"]),
        )
        for row in rows
    ]
    headings = ("rules", "goal", "ending", "win", "head start", "win then")
    key = ["Chances are the first player's. The head start is the second player's."]
    if any(row["head_start"] < 0 for row in rows):
        key.append("A negative head start goes to the first player instead.")
    if any(row["waives_entry"] for row in rows):
        key.append("* It counts as banked, so it also spares its holder the entry.")
    return output.with_notes(output.table(headings, cells, right=headings[3:]), *key)


def _seats_text(rows: Sequence[dict[str, Any]]) -> "RenderableType":
    seats = [f"seat {seat}" for seat in range(len(rows[0]["chances"]))]
    cells = [
        (row["rules"], row["goal"], row["ending"], *map(output.chance, row["chances"]))
        for row in rows
    ]
    table = output.table(("rules", "goal", "ending", *seats), cells, right=seats)
    return output.with_notes(table, EQUILIBRIUM)
