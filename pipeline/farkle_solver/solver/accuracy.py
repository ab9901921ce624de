"""Whether a store's chances are within a tolerance of the true ones."""

from farkle_solver.solver.convergence import BRISK
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.method import takes_one_pass
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location


def meets(location: Location, metadata: Metadata, tol: float) -> bool:
    """The passes were only as precise as the store's own tolerance asked.

    Three or more players take one pass, which no other would improve.
    """
    if not metadata.complete or takes_one_pass(metadata.rules):
        return metadata.complete
    if max(metadata.tol, metadata.error or 0.0) > tol:
        return False
    return metadata.judged_error is not None or _residuals_tell(location, metadata)


def _residuals_tell(location: Location, metadata: Metadata) -> bool:
    """For a store with no error of its own. A slow one shows late, and never if players wait."""
    if metadata.residuals[-1] >= DEFAULT_TOL:
        return False
    if metadata.layout.grid.seats == 1:  # players who wait then have even chances
        return True
    from farkle_solver.solver.solved.held import InStore
    from farkle_solver.solver.sweeps.pace import stored_pace

    return stored_pace(InStore(location, metadata)) >= BRISK
