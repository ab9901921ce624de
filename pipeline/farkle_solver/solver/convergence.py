"""Judging a run by its residuals. Odd rules converge slowly, so no count of sweeps is too many."""

import math
from collections.abc import Sequence

from farkle_solver.errors import RunError

_PATIENCE, _PATIENCE_NEAR_ROUNDING = 300, 20
_NEAR_ROUNDING = 1e-12


def prediction_fails(residuals: Sequence[float]) -> bool:
    """Whether to go on with plain sweeps, which always converge.

    Predicting the change after a penalty can overshoot where penalties are common. It is kept
    only while every three sweeps gain a digit, once the first guess has worn off.
    """
    return len(residuals) >= 10 and residuals[-1] > residuals[-4] / 10


def check_progress(residuals: Sequence[float], tol: float) -> None:
    """Give up once the residual has stalled."""
    best = min(residuals)
    since = len(residuals) - 1 - residuals.index(best)
    patience = _PATIENCE_NEAR_ROUNDING if best < _NEAR_ROUNDING else _PATIENCE
    if since > max(patience, len(residuals) // 2) or math.isnan(residuals[-1]):
        raise RunError(
            f"The residual has stalled at {best:.2e} after {len(residuals)} sweeps, above the "
            f"tolerance of {tol:g}, so the game is not solved. Give a looser tolerance."
        )
