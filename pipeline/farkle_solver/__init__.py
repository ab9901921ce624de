"""Solves two-player Farkle exactly.

The names in `__all__` are the public interface, and stay from release to release. The subpackages
are private. Each name is imported on first use, since Dask, Zarr and Numba are slow to load.
"""

import importlib
from typing import Any

from farkle_solver.version import __version__

_MODULES = {
    "errors": ["DamagedStoreError", "FarkleError", "InputError", "RunError"],
    "game.loading": ["load_rules", "preset_names"],
    "game.rules": ["Rules"],
    "solution.solution": ["Solution"],
    "solution.solving": ["open_solution", "plan", "solve"],
    "solution.stores": ["list_stores", "store_info"],
    "verify.verifying": ["verify"],
    "points.expectation": ["expect"],
    "policies.policy": ["Policy"],
    "policies.matches": ["match"],
    "policies.simulation": ["simulate"],
    "policies.sheet.sheets": ["sheet"],
    "analysis.comparison": ["compare"],
    "analysis.studies": ["study"],
    "analysis.bounding": ["bounds"],
    "analysis.reproduction": ["reproduce"],
    "play.exporting": ["export"],
    "play.pages": ["page"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
