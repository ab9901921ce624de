"""What stores say about themselves, finished or not."""

import time
from dataclasses import dataclass

from farkle_solver.display import Shown
from farkle_solver.errors import FarkleError
from farkle_solver.game.describing import title
from farkle_solver.game.rules import Rules
from farkle_solver.notes import log
from farkle_solver.solver.stores.home import home
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location, StoreName
from farkle_solver.store.lock import Lock

_OPENING_SECONDS = 20  # a new store is made once its solve has opened its cluster


@dataclass(frozen=True)
class StoreInfo(Shown):
    store: str
    rules: Rules
    complete: bool
    full: bool
    states: int
    sweeps: int  # those that are saved
    residual: float | None
    residuals: tuple[float, ...]
    tol: float
    chunk_steps: int
    size: int | None  # in bytes. A web server does not tell
    format_version: int
    solver_version: str
    error: float | None  # an estimate, relative to a chance
    regret: float | None  # as in `Solution`, once the store is complete
    unstable: int | None
    running: bool  # whether a solve is writing it now
    fraction: float | None  # of that solve's work. With none running, 1 if the store is complete
    seconds_left: float | None  # an estimate, while a solve runs

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"rules": title(self.rules)}


def store_info(store: StoreName) -> StoreInfo:
    """A store's rules, state and history. It may be asked while the store is being written.

    Args:
        store: A folder, a zip file, or an `s3://` or `https://` URL.

    Returns:
        Its `rules`, whether it is `complete` and `full`, the `residuals` of its saved sweeps, its
        `size` in bytes, and the versions that wrote it. While a solve is `running`, the `fraction`
        of it that is done and the `seconds_left`.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> info = fs.store_info(solution.store)
        >>> info.complete, info.full
        (True, False)
    """
    location = Location.of(store)
    # The writer is asked for first, so that a solve which ends meanwhile is not seen as stopped.
    writer, deadline = Lock(location).writer(), time.monotonic() + _OPENING_SECONDS
    while writer and time.monotonic() < deadline and Metadata.find(location) is None:
        time.sleep(0.2)
    metadata = Metadata.read(location)
    return StoreInfo(
        store=location.url,
        rules=metadata.rules,
        complete=metadata.complete,
        full=metadata.full,
        states=metadata.layout.grid.states,
        sweeps=len(metadata.residuals),
        residual=metadata.residuals[-1] if metadata.residuals else None,
        residuals=metadata.residuals,
        tol=metadata.tol,
        chunk_steps=metadata.chunk_steps,
        size=None if location.is_web else location.size(),
        format_version=metadata.format_version,
        solver_version=metadata.solver_version,
        error=metadata.error,
        regret=metadata.regret if metadata.complete else None,
        unstable=metadata.unstable if metadata.complete else None,
        running=writer is not None,
        fraction=writer.fraction if writer else 1.0 if metadata.complete else None,
        seconds_left=writer.seconds_left if writer else None,
    )


def list_stores() -> list[StoreInfo]:
    """The `store_info` of each store in the user's own folder, which `FARKLE_HOME` may name.

    One that cannot be read is left out, with a note.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> solution.store in [info.store for info in fs.list_stores()]
        True
    """
    stores = []
    for path in sorted(home().glob("*.zarr")):
        try:
            stores.append(store_info(path))
        except FarkleError as error:
            log.warning("Left out: %s", error)
    return stores
