"""Every state of a solved game as an xarray Dataset, read or computed only when asked for."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dask.array
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from farkle_kernels.simd import Floats
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.hands import Hands
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.labels import GameDataset, attributes_of
from farkle_solver.solver.full_table import every_win
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.solved.held import InStore
from farkle_solver.solver.solved.tables import block_bank_at, block_banks
from farkle_solver.solver.stores.game_store import GameStore, OfferArray
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location

Block = Callable[..., NDArray[Any]]
Read = Callable[[Position], NDArray[Any]]
Variables = dict[str, tuple[tuple[str, ...], Any]]


def to_dataset(location: Location, metadata: Metadata) -> xr.Dataset:
    store = GameStore.of(location, metadata)
    arrays = {a.name: _lazy(a, partial(_stored, metadata, a)) for a in store.arrays(metadata.full)}
    axes = {axis.name: ((axis.name,), np.array(axis.labels)) for axis in store.coordinates(True)}
    if "hand_left" in axes:
        dice_set = DiceSet.of(metadata.rules, 0)
        names = np.array([str(dice_set.name(hand)) for hand in dice_set.numbers], object)
        axes["hand_left"] = ("hand_left",), names
    if "hand" in axes:
        hands = Hands.of(metadata.rules)
        axes |= {"hand": (("hand",), hands.names), "dice": (("hand",), hands.dice)}
    if "turn" in axes:
        computed = _states(store.win, InStore(location, metadata))
        arrays |= {name: array for name, array in computed.items() if name not in arrays}
    return GameDataset(_labelled(arrays), _labelled(axes), metadata.attributes())


def _states(win: ChunkedArray, solved: Solved) -> Variables:
    """What one more pass over each turn gives, in the chunks of `win`."""
    (*turns, rows, hands), (*starts, _, hand) = win.shape, win.dimensions
    by_hand, rules = replace(win, dimensions=(*starts, hand), shape=(*turns, hands)), solved.rules
    reachable = Hands.of(rules).of_each_seat(lambda seat: TurnModel.of(rules, seat).reachable(rows))
    by_seat = (
        (("seat", "turn", hand), reachable) if rules.dice_sets else (("turn", hand), reachable[0])
    )
    banks, bank_at = (
        partial(_of_each_seat, b, solved) for b in (partial(block_banks, rows=rows), block_bank_at)
    )
    return {
        "win": _lazy(win, partial(_computed, win, partial(every_win, solved))),
        "action": _lazy(win, partial(_computed, win, banks), np.int8),
        "bank_at": _lazy(by_hand, partial(_computed, win, bank_at)),
        "reachable": by_seat,
    }


def _of_each_seat(block: Block, solved: Solved, spans: list[range]) -> NDArray[Any]:
    return Hands.of(solved.rules).of_each_seat(lambda seat: block(solved, seat, spans))


def _labelled(variables: Mapping[str, tuple[Any, Any]]) -> dict[str, Any]:
    return {name: (*variable, attributes_of(name)) for name, variable in variables.items()}


def _stored(metadata: Metadata, array: ChunkedArray, position: Position) -> Floats:
    metadata.check_current(array.location)
    if isinstance(array, OfferArray) and not array.has(position):
        return np.full(array.chunks, np.nan)
    return array.read(position)


def _computed(array: ChunkedArray, block: Block, position: Position) -> NDArray[Any]:
    return block(array.spans(position))


def _lazy(array: ChunkedArray, read: Read, dtype: type = np.float64) -> tuple[tuple[str, ...], Any]:
    cells = _Cells(array, read, np.dtype(dtype))
    return array.dimensions, dask.array.from_array(
        cells,
        chunks=array.chunks,
        name=f"{array.name}-{uuid.uuid4().hex}",
        fancy=False,
        meta=np.empty((0,) * cells.ndim, dtype),
        inline_array=True,
    )


@dataclass(frozen=True)
class _Cells:
    """What Dask slices. It asks for a part of one chunk at a time."""

    array: ChunkedArray
    read: Read
    dtype: np.dtype[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, index: tuple[Any, ...]) -> NDArray[Any]:
        side, scores = self.array.axis.chunk_steps, np.arange(self.shape[1])
        wanted = [scores[each] for each in index[1 : 1 + self.array.cut]]
        position = tuple(int(np.min(axis, initial=scores[-1])) // side for axis in wanted)
        chunk = self.read(position)
        for axis in reversed(range(len(wanted))):
            chunk = chunk.take(wanted[axis] - position[axis] * side, 1 + axis)
        kept = [slice(None)] * sum(np.ndim(axis) for axis in wanted)
        return np.asarray(chunk[index[0], *kept, *index[1 + len(wanted) :]], self.dtype)
