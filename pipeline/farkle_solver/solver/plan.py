"""The plan: what a solve will need, and whether that fits, known before anything runs."""

import bisect
import contextlib
import itertools
import math
from dataclasses import dataclass, field
from functools import cache

from farkle_solver.cluster import machine
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.progress import duration
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.stalling import check_banks_often_enough
from farkle_solver.solver import limits
from farkle_solver.solver.costs import PROCESS_BYTES, Workers
from farkle_solver.solver.forecast import Forecast, costs_of, layout_of
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.too_large import check_size, offering_estimate, smaller_game_text
from farkle_solver.store.location import Location
from farkle_solver.store.sizes import size_text

_USEFUL_GAIN = 1.2  # in speed, from twice the workers


@dataclass(frozen=True)
class Plan(Shown):
    """The counts of states and chunks are exact, and the rest are estimates. Sizes are in bytes."""

    states: int
    turn_starts: int
    chunk_steps: int
    chunks: int  # of each turn-start array
    win_chunks: int  # 0 without `full`
    workers: int  # threads
    memory: int
    disk: int  # at its fullest, as are the files and folders
    seconds: float
    core_hours: float  # to ask for: the workers times the time
    busy_core_hours: float  # the part of those in which a worker has a task
    useful_workers: int  # past which twice as many gain under a fifth
    limited_by: str  # "work", "critical path", "scheduler" or "store"
    worker_memory: int  # each one's share
    files: int
    folders: int
    disk_parts: dict[str, int] = field(hash=False)  # by what they hold


def make_plan(
    rules: Rules,
    choice: ClusterChoice,
    full: bool = False,
    chunk_steps: int | None = None,
    location: Location | None = None,
) -> Plan:
    """It refuses whatever a solve would on any machine."""
    _check_game(rules, chunk_steps)
    return _plan(Forecast.on(choice, rules, full, chunk_steps, location))


def plan_ahead(
    rules: Rules,
    choice: ClusterChoice,
    full: bool,
    chunk_steps: int | None,
    location: Location | None,
) -> Plan:
    """`make_plan` for a solve that may run elsewhere, so it must fit only a memory that is given.

    More workers than there are cores here are taken for a cluster's, with all that they need.
    """
    _check_game(rules, chunk_steps)
    forecast = Forecast.on(choice, rules, full, chunk_steps, location)
    if choice.memory_limit is not None or choice.cluster is not None:
        with offering_estimate(rules):
            _check_memory(forecast.memory, choice, rules, full)
    elif forecast.workers.threads > machine.cores():
        forecast = forecast.with_threads(forecast.workers.threads)
    return _plan(forecast)


def _check_game(rules: Rules, chunk_steps: int | None) -> None:
    check_size(rules)
    limits.check_chunk_steps(Grid.of(rules), chunk_steps)
    check_banks_often_enough(rules)


def _plan(forecast: Forecast) -> Plan:
    layout, time, threads = forecast.layout, forecast.time, forecast.workers.threads
    files, folders = forecast.files_and_folders()
    return Plan(
        states=layout.grid.states,
        turn_starts=limits.turn_starts(layout.grid),
        chunk_steps=layout.chunk_steps,
        chunks=layout.chunks,
        win_chunks=forecast.win_chunks,
        workers=threads,
        memory=forecast.memory,
        disk=forecast.disk,
        seconds=round(time.seconds, 1),
        core_hours=threads * round(time.seconds, 1) / 3600,
        busy_core_hours=round(time.work, 1) / 3600,
        useful_workers=_useful_workers(forecast),
        limited_by=time.limit,
        worker_memory=math.ceil(forecast.memory / threads),
        files=files,
        folders=folders,
        disk_parts=forecast.disk_parts,
    )


def _useful_workers(forecast: Forecast) -> int:
    """The fewest that are enough, if each number gets the chunks that suit it."""

    @cache
    def seconds(threads: int) -> float:
        return forecast.with_threads(threads).time.seconds

    def is_enough(threads: int) -> bool:
        return seconds(threads) < _USEFUL_GAIN * seconds(2 * threads)

    enough = next(filter(is_enough, (2**n for n in itertools.count())))
    fewer = range(enough // 2 + 1, enough)
    return fewer.start + bisect.bisect(fewer, False, key=is_enough)


def time_text(plan: Plan) -> str:
    return f"roughly {duration(plan.seconds)} on {plan.workers:,} worker" + "s" * (plan.workers > 1)


def check_fit(
    plan: Plan, choice: ClusterChoice, store: GameStore | None = None, is_complete: bool = False
) -> None:
    """Refuse what clearly will not fit the memory, or the bytes and inodes of a store's disk."""
    with offering_estimate(store.rules) if store else contextlib.nullcontext():
        _check_memory(plan.memory, choice, store.rules if store else None, plan.win_chunks > 0)
        if store:
            _check_disk(plan, choice, store, is_complete)


def _check_disk(plan: Plan, choice: ClusterChoice, store: GameStore, is_complete: bool) -> None:
    rules, location = store.rules, store.location
    certain = costs_of(rules).CERTAIN_DISK * plan.disk
    room = location.room(certain)
    # A complete store is written over in place, however well it has compressed.
    if certain > max(room, is_complete * limits.stored_bytes(store.layout.grid)):
        smaller = smaller_game_text(rules, choice, plan.win_chunks > 0, location)
        raise InputError(
            f"This solve needs about {size_text(plan.disk)} of disk, and {size_text(room)} is free "
            f"at {location}. {smaller}Free some disk, use another store, or solve a smaller game."
        )
    location.check_inodes(plan.files + plan.folders)


def layout_in_memory(rules: Rules, seats: int, choice: ClusterChoice) -> Layout:
    """For a problem that has no store to hold its chunks. It is refused if they will not fit.

    It may have more `seats` than its game has, and then takes so much more of everything.
    """
    check_size(rules)
    grid, workers = Grid.of(rules), Workers.of(choice)
    for_tasks = workers.room * grid.seats / seats - limits.stored_bytes(grid)
    layout = layout_of(rules, workers._replace(room=for_tasks))
    held = costs_of(rules).needs(rules, layout, workers).held * seats // grid.seats
    _check_memory(workers.processes * PROCESS_BYTES + held, choice)
    return layout


def _check_memory(
    memory: int, choice: ClusterChoice, rules: Rules | None = None, full: bool = False
) -> None:
    """Nothing is taken to spill to disk: what a running task holds cannot."""
    if memory <= (limit := choice.workers_memory()):
        return
    smaller = smaller_game_text(rules, choice, full) if rules else ""
    if file := choice.file():
        raise InputError(
            f"This solve needs about {size_text(memory // file.jobs)} of memory in each job, and "
            f"one of {file.path} may use {size_text(int(file.usable_memory))}. {smaller}Raise "
            "memory there, or lower cores."
        )
    whose = "the memory limit is" if limit == choice.memory_bytes() else "this process may use"
    raise InputError(
        f"This solve needs about {size_text(memory)} of memory, and {whose} "
        f"{size_text(int(limit))}. {smaller}Allow more, use fewer workers or a cluster, or solve a "
        "smaller game."
    )
