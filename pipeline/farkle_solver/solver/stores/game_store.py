"""The arrays of a game's store: their names, dimensions and chunks."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from farkle_kernels.signed import from_chances, to_lose, to_win
from farkle_kernels.simd import Floats
from farkle_solver.errors import DamagedStoreError
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.grid import Grid
from farkle_solver.game.hands import Hands
from farkle_solver.game.rules import Rules
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray, Coordinate, Scratch
from farkle_solver.store.chunks import Axis, Position
from farkle_solver.store.group import CHECKPOINT, Group
from farkle_solver.store.location import Location

_WIN_CHUNK_BYTES = 12_000_000


def score_dimensions(players: int) -> tuple[str, ...]:
    """The names of the players' scores, from the one with the dice."""
    others = [f"other_{later}" for later in range(1, players)]
    return "score", *(others if players > 2 else ["opponent"])


def farkle_dimensions(grid: Grid) -> tuple[str, ...]:
    """The same for their farkles in a row. A larger table has them only under a penalty."""
    _, *others = score_dimensions(grid.players)
    names = "farkles", *(f"{other}_farkles" for other in others)
    return names if grid.players == 2 or grid.penalty_steps else ()


@dataclass(frozen=True)
class OfferArray(ChunkedArray):
    """A bank raises a score, so the chunks in which it would fall are never written."""

    @staticmethod
    def has(position: Position) -> bool:
        return position[-1] <= position[-2]

    def positions(self) -> list[Position]:
        return list(filter(self.has, super().positions()))

    def positions_at(self, place: Position) -> list[Position]:
        return [(*place, before) for before in range(place[-1] + 1)]


@dataclass(frozen=True)
class GameStore:
    """Two players' turn starts are in `start_win` and `start_lose`, and more in `start_chance`."""

    location: Location
    rules: Rules
    layout: Layout

    @staticmethod
    def of(location: Location, metadata: Metadata) -> "GameStore":
        return GameStore(location, metadata.rules, metadata.layout)

    @property
    def group(self) -> Group:
        return Group(self.location)

    @cached_property
    def labels(self) -> dict[str, range]:
        """Of each dimension that an array may have, in points where they are scores."""
        grid = self.layout.grid
        scores, farkles = range(grid.floor, grid.goal, grid.step), range(grid.farkles)
        dice, names = range(1, grid.dice + 1), score_dimensions(grid.players)
        return {
            "seat": range(grid.seats),
            **dict.fromkeys([*names, f"{names[-1]}_before"], scores),
            **dict.fromkeys(["farkles", "opponent_farkles", *farkle_dimensions(grid)], farkles),
            "player": range(grid.players),
            "turn": range(0, grid.turns * grid.step, grid.step),
            **dict.fromkeys(["dice", "dice_left"], dice),
            "hand": range(len(Hands.of(self.rules).names)),
            "hand_left": DiceSet.of(self.rules, 0).numbers,
        }

    @cached_property
    def start_win(self) -> ChunkedArray:
        return self._starts("start_win")

    @cached_property
    def start_lose(self) -> ChunkedArray:
        return self._starts("start_lose")

    @cached_property
    def start_chance(self) -> ChunkedArray:
        return self._starts("start_chance", "player")

    @cached_property
    def start_regret(self) -> ChunkedArray:
        """What the player with the dice could gain by another play: 0 where the play is stable."""
        return self._starts("start_regret")

    @cached_property
    def start_bias(self) -> ChunkedArray:
        """With a regret: the one number that gives the play which is kept."""
        return self._starts("start_bias")

    @property
    def has_biases(self) -> bool:
        """With one pass and no offers, the chances alone tell which play was kept."""
        grid = self.layout.grid
        return grid.players > 2 and (grid.may_fall or grid.has_offers)

    @property
    def scratch(self) -> Scratch:
        return Scratch(self.location, f"{CHECKPOINT}/scratch")

    @cached_property
    def offered(self) -> ChunkedArray:
        """Under piggybacking: the chances on being offered what the last player has banked.

        Two players have one signed chance, and more have everyone's.
        """
        return self._offers("offered")

    @cached_property
    def win(self) -> ChunkedArray:
        """Its chunks keep to one size in bytes, however long the turns are."""
        inner = "farkles", "opponent_farkles", "turn", "hand" if self.rules.dice_sets else "dice"
        cells = math.prod(len(self.labels[name]) for name in ("seat", *inner))
        scores, steps = self.layout.grid.scores, math.isqrt(_WIN_CHUNK_BYTES // (8 * cells))
        axis = Axis(scores, min(max(steps, 1), scores))
        return replace(
            self._array("win", *inner),
            axis=axis,
            repair_options=("full",),
            has_gaps=bool(self.rules.dice_sets),
        )

    @cached_property
    def checkpoint(self) -> ChunkedArray:
        """Signed chances from recent sweeps. Any mix of old and new chunks is a valid start."""
        return self._starts(f"{CHECKPOINT}/signed")

    def sweep_arrays(self, sweep: str) -> list[ChunkedArray]:
        """The signed chances of one sweep, and any offers, where the memory cannot hold them.

        Only the run that names them reads them, so they have no description to write or check.
        """
        name = f"{CHECKPOINT}/sweeps/{sweep}"
        offers = [self._offers(f"{name}/offered")] * self.layout.grid.has_offers
        return [replace(array, is_checked=True) for array in (self._starts(name), *offers)]

    def remove_sweep(self, sweep: str) -> None:
        self.location.remove(f"{CHECKPOINT}/sweeps/{sweep}")

    def arrays(self, full: bool = False) -> list[ChunkedArray]:
        """Those of the turn starts and then, with `full`, that of every state."""
        offered = [self.offered] * self.layout.grid.has_offers
        if self.rules.players > 2:
            return [
                self.start_chance,
                self.start_regret,
                *[self.start_bias] * self.has_biases,
                *offered,
            ]
        return [self.start_win, self.start_lose, *offered, *[self.win] * full]

    def named(self, name: str) -> ChunkedArray:
        """One of its `arrays`."""
        return next(array for array in self.arrays() if array.name == name)

    def coordinates(self, full: bool = False) -> list[Coordinate]:
        names = dict.fromkeys(name for array in self.arrays(full) for name in array.dimensions)
        return [Coordinate(self.location, name, self.labels[name]) for name in names]

    def read_starts(self, position: Position) -> Floats:
        """A chunk as the solver holds it: signed chances for two players, or else everyone's."""
        if self.rules.players > 2:
            return self.start_chance.read(position)
        return from_chances(self.start_win.read(position), self.start_lose.read(position))

    def write_starts(self, position: Position, signed: Floats) -> None:
        self.start_win.write(position, to_win(signed))
        self.start_lose.write(position, to_lose(signed))

    def chunks_at(self, places: Collection[Position]) -> dict[ChunkedArray, list[Position]]:
        """Of each array but `win`, those that go with these chunks of turn starts."""
        return {a: [p for place in places for p in a.positions_at(place)] for a in self.arrays()}

    def sync(self, places: Collection[Position]) -> None:
        """Wait until those chunks are on the disk. Whoever writes final ones calls this."""
        chunks = self.chunks_at(places)
        self.location.sync(*(array.file(p) for array in chunks for p in chunks[array]))

    def damage(self) -> Iterator[str]:
        """Read every turn-start chunk, and name those that are damaged."""
        for array in self.arrays():
            for position in array.positions():
                if not array.is_sound(position):
                    yield array.file(position)

    def is_sound(self, metadata: Metadata) -> bool:
        """Whether the store is complete, with nothing damaged. The chunks of `win` are not read."""
        is_finished = metadata.complete and not metadata.wants_full
        if not (is_finished and all(a.is_described() for a in self.arrays(metadata.full))):
            return False
        try:
            for coordinate in self.coordinates(metadata.full):
                coordinate.check()
            return not (self.misdescribed(metadata) or any(self.damage()))
        except DamagedStoreError:
            return False

    def misdescribed(self, metadata: Metadata) -> list[str]:
        return self.group.misdescribed(self._finished(metadata))

    def write_metadata(self, metadata: Metadata) -> None:
        self.group.write(metadata.attributes(), self._finished(metadata))

    def remove_win(self) -> None:
        """Its description goes first, so that a kill leaves no half of it to be opened."""
        for name in ("win/zarr.json", "win", *self.win.dimensions[-2:]):
            self.location.remove(name)

    def _finished(self, metadata: Metadata) -> list[str]:
        arrays = (*self.arrays(metadata.full), *self.coordinates(metadata.full))
        return [array.name for array in arrays] if metadata.complete else []

    def _starts(self, name: str, *inner: str) -> ChunkedArray:
        return self._array(name, *farkle_dimensions(self.layout.grid), *inner)

    def _offers(self, name: str) -> ChunkedArray:
        """Where the number of dice does not tell a hand, its own number does."""
        is_by_dice = len(self.labels["hand_left"]) == self.rules.dice
        players, counts = self.rules.players, farkle_dimensions(self.layout.grid)[:-1]
        before = f"{score_dimensions(players)[-1]}_before"
        hand = "dice_left" if is_by_dice else "hand_left"
        plain = self._array(name, before, *counts, hand, *["player"] * (players > 2))
        return OfferArray(
            self.location, name, plain.dimensions, plain.shape, plain.axis, players + 1
        )

    def _array(self, name: str, *inner: str) -> ChunkedArray:
        """With a seat, each score, and then these dimensions."""
        dimensions = "seat", *score_dimensions(self.rules.players), *inner
        shape = tuple(len(self.labels[dimension]) for dimension in dimensions)
        axis = self.layout.axis
        return ChunkedArray(self.location, name, dimensions, shape, axis, self.rules.players)
