"""Solves Farkle exactly, for two players or more.

The names in `__all__` are the public interface, and stay from release to release. Every module but
`plots` is private. Each name is imported on first use, since Dask, Zarr and Numba are slow to load.
"""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from farkle_solver.version import __version__

if TYPE_CHECKING:
    from farkle_solver import plots
    from farkle_solver.analysis.bounding import bounds
    from farkle_solver.analysis.comparison import compare
    from farkle_solver.analysis.dice_ranking import rank_dice
    from farkle_solver.analysis.fairness import fairness
    from farkle_solver.analysis.reproduction import reproduce
    from farkle_solver.analysis.studies import study
    from farkle_solver.errors import DamagedStoreError, FarkleError, InputError, RunError
    from farkle_solver.game.jokers import JOKER
    from farkle_solver.game.loading import load_rules, preset_names
    from farkle_solver.game.rules import Rules
    from farkle_solver.game.variants.classes import Farkle, Option, Variant
    from farkle_solver.play.exporting import export
    from farkle_solver.play.pages import page
    from farkle_solver.points.expectation import expect
    from farkle_solver.policies.exact.courses import course
    from farkle_solver.policies.exact.matches import match
    from farkle_solver.policies.exact.replies import exploit
    from farkle_solver.policies.policy import Policy
    from farkle_solver.policies.sheet.sheets import sheet
    from farkle_solver.policies.simulated.simulation import simulate
    from farkle_solver.solution.estimating import estimate
    from farkle_solver.solution.removing import remove_store
    from farkle_solver.solution.solution import Solution
    from farkle_solver.solution.solving import open_solution, plan, solve
    from farkle_solver.solution.stores import list_stores, store_info
    from farkle_solver.verify.verifying import verify

__all__ = [
    "JOKER",
    "DamagedStoreError",
    "Farkle",
    "FarkleError",
    "InputError",
    "Option",
    "Policy",
    "Rules",
    "RunError",
    "Solution",
    "Variant",
    "__version__",
    "bounds",
    "compare",
    "course",
    "estimate",
    "expect",
    "exploit",
    "export",
    "fairness",
    "list_stores",
    "load_rules",
    "match",
    "open_solution",
    "page",
    "plan",
    "plots",
    "preset_names",
    "rank_dice",
    "remove_store",
    "reproduce",
    "sheet",
    "simulate",
    "solve",
    "store_info",
    "study",
    "verify",
]

_MODULES = {
    "errors": ["DamagedStoreError", "FarkleError", "InputError", "RunError"],
    "game.jokers": ["JOKER"],
    "game.variants.classes": ["Farkle", "Option", "Variant"],
    "game.loading": ["load_rules", "preset_names"],
    "game.rules": ["Rules"],
    "solution.estimating": ["estimate"],
    "solution.removing": ["remove_store"],
    "solution.solution": ["Solution"],
    "solution.solving": ["open_solution", "plan", "solve"],
    "solution.stores": ["list_stores", "store_info"],
    "verify.verifying": ["verify"],
    "points.expectation": ["expect"],
    "policies.policy": ["Policy"],
    "policies.exact.matches": ["match"],
    "policies.exact.replies": ["exploit"],
    "policies.exact.courses": ["course"],
    "policies.simulated.simulation": ["simulate"],
    "policies.sheet.sheets": ["sheet"],
    "analysis.comparison": ["compare"],
    "analysis.dice_ranking": ["rank_dice"],
    "analysis.fairness": ["fairness"],
    "analysis.studies": ["study"],
    "analysis.bounding": ["bounds"],
    "analysis.reproduction": ["reproduce"],
    "play.exporting": ["export"],
    "play.pages": ["page"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


class _Package(ModuleType):
    """A class, since a type checker that saw a module's `__getattr__` would take any name."""

    def __getattr__(self, name: str) -> object:
        if name == "plots":
            return importlib.import_module(f"{__name__}.plots")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the folder `verify` would otherwise put it in the place of the function.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted(__all__)


sys.modules[__name__].__class__ = _Package
