"""The arrays that a store has, which depend on the number of players."""

from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.rings.ring_store import RingStore
from farkle_solver.store.location import Location


def store_of(location: Location, metadata: Metadata) -> GameStore | RingStore:
    if metadata.rules.players > 2:
        return RingStore.of(location, metadata)
    return GameStore(location, metadata.layout)
