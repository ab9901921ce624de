"""The plan: what a solve will need, and whether that fits, known before anything runs."""

import contextlib
import math
from dataclasses import dataclass

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.progress import duration
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.stalling import check_banks_often_enough
from farkle_solver.solver import limits
from farkle_solver.solver.costs import PROCESS_BYTES, Costs, Needs, Workers
from farkle_solver.solver.equilibrium import costs as ring_costs
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.method import needs_equilibrium
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.home import home_location
from farkle_solver.solver.sweeps import costs as sweep_costs
from farkle_solver.store.sizes import size_text

_START_SECONDS = 1.5
_SECONDS_PER_WIN_CELL, _WIN_BYTES_PER_STATE = 40e-9, 4


@dataclass(frozen=True)
class Plan(Shown):
    """`memory` and `disk` are in bytes. They and `seconds` are estimates; the counts are exact."""

    states: int
    turn_starts: int
    chunk_steps: int
    chunks: int  # of each turn-start array
    win_chunks: int  # 0 without `full`
    workers: int
    memory: int
    disk: int
    seconds: float


def make_plan(
    rules: Rules, choice: ClusterChoice, full: bool = False, chunk_steps: int | None = None
) -> Plan:
    """It refuses whatever a solve would on any machine.

    A local cluster gets fewer workers than cores if that keeps it within its memory.
    """
    limits.check_size(rules)
    workers = Workers.of(choice)
    store = GameStore(home_location(rules), rules, _layout(rules, workers, chunk_steps))
    check_banks_often_enough(rules)
    may_shrink = choice.is_local and choice.workers is None
    while may_shrink and workers.threads > 1 and _needs(store, workers, full).memory > workers.room:
        workers = workers._replace(threads=workers.threads - 1)
    layout, needs = store.layout, _needs(store, workers, full)
    return Plan(
        states=layout.grid.states,
        turn_starts=limits.turn_starts(layout.grid),
        chunk_steps=layout.chunk_steps,
        chunks=layout.chunks,
        win_chunks=store.win.axis.count**2 if full else 0,
        workers=workers.threads,
        memory=workers.processes * PROCESS_BYTES + needs.memory,
        disk=needs.disk,
        seconds=round(_START_SECONDS + needs.seconds, 1),
    )


def time_text(plan: Plan) -> str:
    return f"roughly {duration(plan.seconds)} on {plan.workers} worker" + "s" * (plan.workers > 1)


def check_fit(
    plan: Plan, choice: ClusterChoice, store: GameStore | None = None, is_complete: bool = False
) -> None:
    """Refuse what clearly will not fit the memory, or the bytes and inodes of a store's disk."""
    with limits.offering_estimate(store.rules) if store else contextlib.nullcontext():
        _check_memory(plan.memory, choice)
        if store:
            _check_disk(plan, choice, store, is_complete)


def _check_disk(plan: Plan, choice: ClusterChoice, store: GameStore, is_complete: bool) -> None:
    rules, location, full = store.rules, store.location, plan.win_chunks > 0
    share = _costs(rules).CERTAIN_DISK
    room = location.room(share * plan.disk)
    # A complete store is written over in place, however well it has compressed.
    if share * plan.disk > max(room, is_complete * limits.stored_bytes(store.layout.grid)):
        goal = limits.largest_goal_text(
            rules, lambda game: share * make_plan(game, choice, full).disk <= room
        )
        raise InputError(
            f"This solve needs about {size_text(plan.disk)} of disk, and {size_text(room)} is free "
            f"at {location}. {goal}Free some disk, use another store, or solve a smaller game."
        )
    arrays = [*store.arrays(full), *[store.checkpoint] * _costs(rules).CHECKPOINT_ARRAYS]
    location.check_inodes(sum(array.inodes for array in arrays))


def layout_in_memory(rules: Rules, seats: int, choice: ClusterChoice) -> Layout:
    """For a problem that has no store to hold its chunks. It is refused if they will not fit.

    It may have more `seats` than its game has, and then takes so much more of everything.
    """
    limits.check_size(rules)
    grid, workers = Grid.of(rules), Workers.of(choice)
    for_tasks = workers.room * grid.seats / seats - limits.stored_bytes(grid)
    layout = _layout(rules, workers._replace(room=for_tasks), None)
    held = _costs(rules).needs(rules, layout, workers).held * seats // grid.seats
    _check_memory(workers.processes * PROCESS_BYTES + held, choice)
    return layout


def _costs(rules: Rules) -> Costs:
    return ring_costs if needs_equilibrium(rules) else sweep_costs


def _layout(rules: Rules, workers: Workers, chunk_steps: int | None) -> Layout:
    grid = Grid.of(rules)
    limits.check_chunk_steps(grid, chunk_steps)
    steps = chunk_steps or _costs(rules).choose_chunk_steps(rules, workers)
    return Layout(grid, min(max(steps, limits.least_chunk_steps(grid)), grid.scores))


def _needs(store: GameStore, workers: Workers, full: bool) -> Needs:
    """Those of the turn starts and then, with `full`, those of expanding them into `win`."""
    starts = _costs(store.rules).needs(store.rules, store.layout, workers)
    if not full:
        return starts
    cells, chunk_bytes = math.prod(store.win.shape), 8 * math.prod(store.win.chunks)
    states = cells if flow.goes_past_goal(store.rules) else store.layout.grid.states
    return starts._replace(
        memory=starts.memory + workers.processes * 64_000_000 + workers.threads * 8 * chunk_bytes,
        disk=starts.disk + states * _WIN_BYTES_PER_STATE,
        seconds=starts.seconds + cells * _SECONDS_PER_WIN_CELL / workers.threads,
    )


def _check_memory(memory: int, choice: ClusterChoice) -> None:
    """Nothing is taken to spill to disk: what a running task holds cannot."""
    if memory <= (limit := choice.workers_memory()):
        return
    if file := choice.file():
        raise InputError(
            f"This solve needs about {size_text(memory // file.jobs)} of memory in each job, and "
            f"one of {file.path} may use {size_text(int(file.usable_memory))}. Raise memory there, "
            "or lower cores."
        )
    whose = "the memory limit is" if limit == choice.memory_bytes() else "this process may use"
    raise InputError(
        f"This solve needs about {size_text(memory)} of memory, and {whose} "
        f"{size_text(int(limit))}. Allow more, use fewer workers or a cluster, or solve a smaller "
        "game."
    )
