"""The commands that make a store, or say what that takes: `solve` and `plan`."""

import dataclasses
import time
from typing import TYPE_CHECKING, Annotated

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import (
    ClusterOptions,
    FormatOption,
    RuleOptions,
    StoreOption,
    WorkerOptions,
)
from farkle_solver.cli.output import Format
from farkle_solver.cli.progress import long_work

if TYPE_CHECKING:
    from farkle_solver.game.rules import Rules
    from farkle_solver.solution.solution import Solution
    from farkle_solver.solution.stores import StoreInfo
    from farkle_solver.solver.plan import Plan

EQUILIBRIUM = "This is an equilibrium: see docs/players.md#what-the-answer-means."

FullOption = Annotated[
    bool, typer.Option("--full", help="Store every state, not only turn starts.")
]
ChunkOption = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, help="A new store's chunk side. By default, fitted to the cluster."
    ),
]


def solve(
    rules: RuleOptions,
    cluster: ClusterOptions,
    store: StoreOption = None,
    tol: Annotated[
        float, typer.Option(metavar="X", help="The share of itself by which a chance may be off.")
    ] = 1e-9,
    full: FullOption = False,
    chunk_steps: ChunkOption = None,
    start_from: Annotated[
        str | None,
        typer.Option(metavar="STORE", help="Start from a solved game of another floor or goal."),
    ] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Solve a game, or resume where its store stopped."""
    began = time.monotonic()
    with long_work(resumes=True):
        from farkle_solver.game.describing import named_floor, title
        from farkle_solver.solution import solving
        from farkle_solver.solution.solution import opening_chances

        solution = solving.solve(
            _rules_to_solve(rules, store),
            store,
            full=full,
            tol=tol,
            chunk_steps=chunk_steps,
            start_from=start_from,
            **dataclasses.asdict(cluster),
        )
        win, chances = solution.opening, opening_chances(solution)
    record = {
        "store": solution.store,
        "states": solution.states,
        "sweeps": solution.sweeps,
        "residual": solution.residual,
        "seconds": round(time.monotonic() - began, 3),
        "win": win,
        "floor": named_floor(solution.rules),
        "full": solution.full,
        "error": solution.error,
        "chances": chances,
        "regret": solution.regret,
        "unstable": solution.unstable,
    }
    lines = {
        "game": title(solution.rules),
        "win": f"{output.chance(win)} for the first player",
        "states": f"{solution.states:,}" + ", all stored" * solution.full,
        "sweeps": f"{solution.sweeps}, to a residual of {solution.residual:.1e}",
        "seconds": f"{record['seconds']:.1f}",
        "store": solution.store,
    }
    if len(chances) > 2:
        lines["win"] = f"{', '.join(map(output.chance, chances))} from the first seat to the last"
    if solution.residuals == (0.0,):
        lines["sweeps"] = "1, which is all that such a game needs"
    output.print_record(record, format, lambda: with_regret(lines, solution))


def plan(
    rules: RuleOptions,
    cluster: WorkerOptions,
    store: StoreOption = None,
    full: FullOption = False,
    chunk_steps: ChunkOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show what a solve needs, without running it.

    For a running scheduler, or a cluster that you have yet to ask for, give its threads as
    --workers.
    """
    from farkle_solver.cluster.connect import ClusterChoice
    from farkle_solver.game.describing import title
    from farkle_solver.solution import solving

    options, game = dataclasses.asdict(cluster), rules.load()
    made = solving.plan(game, store, full=full, chunk_steps=chunk_steps, **options)
    file = ClusterChoice(**options).file()
    lines = {"game": title(game), **_plan_lines(made, file.jobs if file else None)}
    output.print_record(dataclasses.asdict(made), format, lambda: output.labelled(lines))


def _plan_lines(made: "Plan", jobs: int | None) -> dict[str, str]:
    from farkle_solver.solver.plan import time_text
    from farkle_solver.store.sizes import size_text

    hours, busy = (
        f"{n:,.0f}" if n >= 10 else f"{n:.2g}" for n in (made.core_hours, made.busy_core_hours)
    )
    in_a_job = f", and {size_text(made.memory / jobs)} for each job" if jobs else ""
    parts = "".join(f"\n{size_text(size):>18}  {what}" for what, size in made.disk_parts.items())
    return {
        "states": f"{made.states:,}, of which {made.turn_starts:,} are turn starts",
        "chunks": f"{made.chunks:,} of {made.chunk_steps} steps a side"
        + f", and {made.win_chunks:,} of win" * bool(made.win_chunks),
        "time": f"{time_text(made)}, limited by the {made.limited_by}",
        "workers": f"up to {made.useful_workers:,} are useful: twice as many gain under a fifth",
        "cost": f"about {hours} core-hours, of which {busy} are busy",
        "memory": f"about {size_text(made.memory)}: {size_text(made.worker_memory)} for each worker"
        + in_a_job,
        "files": f"about {made.files:,}" + f", in {made.folders:,} folders" * bool(made.folders),
        "disk": f"about {size_text(made.disk)}{parts}",
    }


def stability_text(regret: float, unstable: int) -> str:
    """A position is a ring or, under a penalty, one turn start."""
    if not unstable:
        return "0: every position has a stable play"
    places = "1 position has" if unstable == 1 else f"{unstable:,} positions have"
    return f"{regret:.1e} at most: {places} no stable play"


def with_regret(lines: dict[str, str], found: "Solution | StoreInfo") -> str:
    """Unless the game is zero-sum, its chances are only those of an equilibrium."""
    from farkle_solver.game.traits import traits

    if traits(found.rules).zero_sum:
        return output.labelled(lines)
    if found.regret is not None and found.unstable is not None:
        lines = lines | {"regret": stability_text(found.regret, found.unstable)}
    return f"{output.labelled(lines)}\n\n{EQUILIBRIUM}"


def _rules_to_solve(rules: RuleOptions, store: str | None) -> "Rules":
    """A store that is named alone goes on with the game that it holds."""
    from farkle_solver.solver.stores.metadata import Metadata
    from farkle_solver.store.location import Location

    record = None if rules.given or store is None else Metadata.find(Location.of(store))
    return record.rules if record else rules.load()
