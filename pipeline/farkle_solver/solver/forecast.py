"""One solve on some workers: its chunks, and its time, memory and disk. Nothing here refuses."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.costs import DISK, PROCESS_BYTES, S3, Costs, Effort, Needs, Time, Workers
from farkle_solver.solver.equilibrium import costs as ring_costs
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.method import needs_equilibrium
from farkle_solver.solver.stores.game_store import GameStore, OfferArray
from farkle_solver.solver.stores.home import home_location
from farkle_solver.solver.sweeps import costs as sweep_costs
from farkle_solver.store.location import Location

_START_SECONDS = 1.5  # fitted to a tiny game
_SECONDS_PER_WIN_CELL = 33e-9  # and to `full_table`
_WIN_BYTES_PER_STATE, _WIN_BYTES_PER_PROCESS = 4, 64_000_000


def costs_of(rules: Rules) -> Costs:
    return ring_costs if needs_equilibrium(rules) else sweep_costs


def layout_of(rules: Rules, workers: Workers, chunk_steps: int | None = None) -> Layout:
    grid, steps = Grid.of(rules), chunk_steps or costs_of(rules).choose_chunk_steps(rules, workers)
    return Layout(grid, min(max(steps, limits.least_chunk_steps(grid)), grid.scores))


@dataclass(frozen=True)
class Forecast:
    rules: Rules
    workers: Workers
    full: bool
    chunk_steps: int | None  # by default, those that suit the workers
    location: Location

    @classmethod
    def on(
        cls,
        choice: ClusterChoice,
        rules: Rules,
        full: bool = False,
        chunk_steps: int | None = None,
        location: Location | None = None,
    ) -> Self:
        """A local cluster gets fewer workers than cores if that keeps it within its memory."""
        found = cls(rules, Workers.of(choice), full, chunk_steps, location or home_location(rules))
        may_shrink, steps = choice.is_local and choice.workers is None, found.layout.chunk_steps
        while may_shrink and found.workers.threads > 1 and not found.fits_memory:
            fewer = found.workers._replace(threads=found.workers.threads - 1)
            found = replace(found, workers=fewer, chunk_steps=steps)
        return found

    def with_threads(self, threads: int) -> Self:
        """On a cluster of that size, with all the memory that it needs."""
        return replace(self, workers=Workers(threads, 1, math.inf, is_local=False))

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.rules, self.workers, self.chunk_steps)

    @property
    def win_chunks(self) -> int:
        return self._store.win.axis.count**2 if self.full else 0

    @property
    def effort(self) -> Effort:
        """For the turn starts."""
        return self._needs.effort

    @property
    def time(self) -> Time:
        """That of the turn starts and then, with `full`, that of expanding them into `win`."""
        storage, efforts = DISK if self.location.is_local else S3, [self.effort]
        if chunks := self.win_chunks:
            computing = math.prod(self._store.win.shape) * _SECONDS_PER_WIN_CELL
            efforts.append(Effort(computing, chunks, 1 / chunks, 1, chunks, self._win_bytes))
        times = [effort.time(self.workers.threads, storage) for effort in efforts]
        seconds = _START_SECONDS + sum(time.seconds for time in times)
        return Time(seconds, sum(time.work for time in times), max(times).limit)

    @property
    def memory(self) -> int:
        threads, processes, *_ = self.workers
        memory = processes * PROCESS_BYTES + self._needs.memory
        if self.full:  # a task holds about eight chunks
            chunk_bytes = 8 * math.prod(self._store.win.chunks)
            memory += processes * _WIN_BYTES_PER_PROCESS + threads * 8 * chunk_bytes
        return memory

    @property
    def fits_memory(self) -> bool:
        return self.memory <= self.workers.room + self.workers.processes * PROCESS_BYTES

    @property
    def disk(self) -> int:
        return sum(self.disk_parts.values())

    @property
    def disk_parts(self) -> dict[str, int]:
        grid = self.layout.grid
        offers = limits.offer_bytes(grid) * (self.layout.count + 1) // self.layout.count
        parts = {
            "the turn starts": limits.stored_bytes(grid) - limits.offer_bytes(grid),
            "the offers of piggybacking": offers,
            "every state, in win": self._win_bytes if self.full else 0,
            **{f"until it is solved, {use}": size for use, size in self._needs.scratch.items()},
        }
        return {what: size for what, size in parts.items() if size}

    def files_and_folders(self) -> tuple[int, int]:
        """When the store is at its fullest. S3 has no folders."""
        store, needs = self._store, self._needs
        arrays = [*store.arrays(self.full), *store.sweep_arrays("") * needs.stored_sweeps]
        arrays += [store.checkpoint] * costs_of(self.rules).CHECKPOINT_ARRAYS
        coordinates = len(store.coordinates(self.full))  # each has two files in two folders
        files, folders = 1.0 + 2 * coordinates + needs.scratch_files, 1.0 + 2 * coordinates
        for array in arrays:
            count = array.axis.count
            written = (count + 1) / (2 * count) if isinstance(array, OfferArray) else 1
            files += 1 + written * count**array.cut
            folders += written * (array.inodes - 1 - count**array.cut)
        return round(files), round(folders) * self.location.is_local

    @cached_property
    def _store(self) -> GameStore:
        return GameStore(self.location, self.rules, self.layout)

    @cached_property
    def _needs(self) -> Needs:
        return costs_of(self.rules).needs(self.rules, self.layout, self.workers)

    @property
    def _win_bytes(self) -> int:
        cells, states = math.prod(self._store.win.shape), self.layout.grid.states
        return _WIN_BYTES_PER_STATE * (cells if flow.goes_past_goal(self.rules) else states)
