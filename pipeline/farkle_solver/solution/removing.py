"""Deleting a store, and nothing else."""

from farkle_solver.errors import InputError
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.spelling import either
from farkle_solver.store.group import CHECKPOINT, Group
from farkle_solver.store.location import Location, StoreName
from farkle_solver.store.lock import Lock
from farkle_solver.store.ownership import is_own


def remove_store(store: StoreName) -> int:
    """Delete a store, finished or not.

    Nothing is deleted if the place holds anything else, or if a solve is writing there.

    Args:
        store: A folder or an `s3://` URL.

    Returns:
        The bytes that it took.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=500), "game.zarr")
        >>> fs.remove_store("game.zarr") > 0
        True
    """
    location = Location.of(store)
    location.check_writable()
    if Metadata.find(location) is None:
        listing = either(command="farkle list", python="list_stores()")
        raise InputError(f"There is no store at {location}. `{listing}` shows your own.")
    with Lock(location):
        folders, size = _own_folders(location), location.size()
        Group(location).end_run()
        # The root's zarr.json goes last, so that what a kill leaves is still known as a store.
        for name in (*folders, ""):
            location.remove(name)
    return size


def _own_folders(location: Location) -> list[str]:
    """Those that a solve makes here, once it is known that every file is a solve's too."""
    store = GameStore.of(location, Metadata.read(location))
    for array in store.arrays():
        array.is_described()  # which refuses a copy that another program wrote
    arrays = [each.name for each in (*store.arrays(True), *store.coordinates(True))]
    for name in location.names():
        if not is_own(name, arrays):
            raise InputError(
                f"{location} holds {name}, which is no part of a store, so nothing was removed. "
                "Move that away first."
            )
    return [CHECKPOINT, *arrays]
