"""Every state of a solved game as an xarray Dataset, read or computed only when asked for."""

import math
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
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.solved.held import InStore
from farkle_solver.solver.solved.tables import block_bank_at, block_banks, block_wins
from farkle_solver.solver.stores.game_store import GameStore, OfferArray
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Axis
from farkle_solver.store.location import Location

Block = Callable[..., NDArray[Any]]
Read = Callable[[list[range]], NDArray[Any]]  # the scores of a block within one chunk
Variables = dict[str, tuple[tuple[str, ...], Any]]

# Small chunks would give a larger table millions of tasks, so a chunk is worked out in pieces.
_CHUNK_BYTES, _PIECE_BYTES = 64_000_000, 12_000_000


def to_dataset(location: Location, metadata: Metadata) -> xr.Dataset:
    store = GameStore.of(location, metadata)
    arrays = {a.name: _lazy(a, partial(_stored, metadata, a)) for a in store.arrays(metadata.full)}
    computed = _states(_every_state(store), InStore(location, metadata))
    arrays |= {name: array for name, array in computed.items() if name not in arrays}
    names = dict.fromkeys(name for dimensions, _ in arrays.values() for name in dimensions)
    axes: Variables = {name: ((name,), np.array(store.labels[name])) for name in names}
    if "hand_left" in axes:
        dice_set = DiceSet.of(metadata.rules, 0)
        spelt = np.array([str(dice_set.name(hand)) for hand in dice_set.numbers], object)
        axes["hand_left"] = ("hand_left",), spelt
    if "hand" in axes:
        hands = Hands.of(metadata.rules)
        axes |= {"hand": (("hand",), hands.names), "dice": (("hand",), hands.dice)}
    return GameDataset(_labelled(arrays), _labelled(axes), metadata.attributes())


def _every_state(store: GameStore) -> ChunkedArray:
    """The form of `win`. Only a game of two can store it."""
    if store.rules.players == 2:
        return store.win
    starts, inner = store.start_regret, ("turn", "hand" if store.rules.dice_sets else "dice")
    shape = *starts.shape, *(len(store.labels[name]) for name in inner)
    win = replace(starts, name="win", dimensions=(*starts.dimensions, *inner), shape=shape)
    steps = int((_CHUNK_BYTES / _bytes(win, [])) ** (1 / win.cut))
    return replace(win, axis=Axis(win.axis.length, max(steps, 1)))


def _bytes(win: ChunkedArray, spans: list[range]) -> int:
    return 8 * math.prod([win.shape[0], *map(len, spans), *win.shape[1 + win.cut :]])


def _states(win: ChunkedArray, solved: Solved) -> Variables:
    """What one more pass over each turn gives, in the chunks of `win`."""
    (*turns, rows, hands), (*starts, _, hand) = win.shape, win.dimensions
    by_hand, rules = replace(win, dimensions=(*starts, hand), shape=(*turns, hands)), solved.rules
    reachable = Hands.of(rules).of_each_seat(lambda seat: TurnModel.of(rules, seat).reachable(rows))
    by_seat = (
        (("seat", "turn", hand), reachable) if rules.dice_sets else (("turn", hand), reachable[0])
    )

    def computed(array: ChunkedArray, block: Block, dtype: type) -> tuple[tuple[str, ...], Any]:
        read = partial(_computed, win, Hands.of(rules), partial(block, solved), array.shape)
        return _lazy(array, read, dtype)

    return {
        "win": computed(win, block_wins, np.float64),
        "action": computed(win, partial(block_banks, rows=rows), np.int8),
        "bank_at": computed(by_hand, block_bank_at, np.float64),
        "reachable": by_seat,
    }


def _labelled(variables: Mapping[str, tuple[Any, Any]]) -> dict[str, Any]:
    return {name: (*each, attributes_of(name, each[0])) for name, each in variables.items()}


def _stored(metadata: Metadata, array: ChunkedArray, spans: list[range]) -> Floats:
    metadata.check_current(array.location)
    position, within = zip(*(array.axis.cuts(span)[0] for span in spans), strict=True)
    is_unwritten = isinstance(array, OfferArray) and not array.has(position)
    return (np.full(array.chunks, np.nan) if is_unwritten else array.read(position))[:, *within]


def _computed(
    win: ChunkedArray, hands: Hands, block: Block, shape: tuple[int, ...], spans: list[range]
) -> NDArray[Any]:
    """A block of an array of this shape, from that of each seat."""
    longest = int(np.argmax([*map(len, spans)]))
    if _bytes(win, spans) > _PIECE_BYTES and (half := len(spans[longest]) // 2):
        halves = spans[longest][:half], spans[longest][half:]
        pieces = ([*spans[:longest], each, *spans[longest + 1 :]] for each in halves)
        return np.concatenate([_computed(win, hands, block, shape, p) for p in pieces], 1 + longest)
    found = hands.of_each_seat(lambda seat: block(seat, spans))
    return found.reshape(shape[0], *map(len, spans), *shape[1 + len(spans) :])


def _lazy(array: ChunkedArray, read: Read, dtype: type = np.float64) -> tuple[tuple[str, ...], Any]:
    cells = _Cells(array, read, np.dtype(dtype))
    return array.dimensions, dask.array.from_array(
        cells,
        chunks=array.chunks,
        name=f"{array.name}-{uuid.uuid4().hex}",
        meta=np.empty((0,) * cells.ndim, dtype),
        inline_array=True,
    )


@dataclass(frozen=True)
class _Cells:
    """What Dask slices. It asks for one chunk at a time, or for just the part that is selected."""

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
        scores, places = np.arange(self.shape[1]), [each for each in index if each is not None]
        cut = slice(1, 1 + self.array.cut)
        wanted = [scores[each] for each in places[cut]]
        spans = [range(axis.min(), axis.max() + 1) if axis.size else range(1) for axis in wanted]
        places[cut] = [axis - span.start for axis, span in zip(wanted, spans, strict=True)]
        block = self.read(spans)
        for axis, place in reversed([*enumerate(places)]):
            block = block[*[slice(None)] * axis, place]
        new_axes = [None if each is None else slice(None) for each in index if not _is_one(each)]
        return np.array(block, self.dtype)[*new_axes, ...]


def _is_one(place: object) -> bool:
    return isinstance(place, int | np.integer)
