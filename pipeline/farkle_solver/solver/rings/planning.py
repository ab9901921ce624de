"""What a solve of three or more players will need."""

import math

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.estimate import Plan
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.rings import estimate
from farkle_solver.spelling import option
from farkle_solver.store.location import Location

_BASE_BYTES = 330_000_000  # Python with its libraries
_START_SECONDS = 1.5


def plan_rings(rules: Rules, choice: ClusterChoice, chunk_steps: int | None) -> Plan:
    """To keep within the memory, chunks get smaller, and then a local cluster's workers fewer."""
    limits.check_size(rules)
    threads, base = choice.expected_threads(), choice.expected_processes() * _BASE_BYTES
    room = choice.workers_memory() - base
    layout = _layout(rules, chunk_steps, threads, room / threads)
    task_bytes = estimate.task_bytes(rules, layout)
    if choice.is_local and choice.workers is None:
        threads = max(min(threads, int(room // task_bytes)), 1)
    return Plan(
        states=layout.grid.states,
        turn_starts=limits.turn_starts(layout.grid),
        chunk_steps=layout.chunk_steps,
        chunks=layout.chunks,
        win_chunks=0,
        workers=threads,
        memory=base + threads * task_bytes,
        disk=limits.ring_bytes(layout.grid),
        seconds=round(_START_SECONDS + estimate.solve_seconds(rules, layout, threads), 1),
    )


def check_room(rules: Rules, plan: Plan, location: Location) -> None:
    limits.check_disk(rules, location)
    store = GameStore(location, rules, Layout(Grid.of(rules), plan.chunk_steps))
    location.check_room(0, sum(array.inodes for array in store.arrays()))


def _layout(rules: Rules, chunk_steps: int | None, threads: int, task_bytes: float) -> Layout:
    limits.check_chunk_steps(chunk_steps)
    grid = Grid.of(rules)
    count = int((limits.MOST_RING_CHUNKS + 0.5) ** (1 / grid.players))
    least = math.ceil(grid.scores / count)
    steps = chunk_steps or max(estimate.choose_chunk_steps(rules, threads, task_bytes), least)
    if steps < least:
        raise InputError(f"{option('chunk_steps')} must be at least {least} for a game this large.")
    return Layout(grid, min(steps, grid.scores))
