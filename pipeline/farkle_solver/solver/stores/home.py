"""The user's own folder of stores."""

import os
from pathlib import Path

import platformdirs

from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.store.location import Location


def home() -> Path:
    folder = os.environ.get("FARKLE_HOME") or platformdirs.user_data_dir("farkle-solver", False)
    return Path(folder).expanduser()


def home_location(rules: Rules) -> Location:
    """Named by the game alone, so that labels and spellings do not cause a second solve."""
    name = f"goal{Grid.of(rules).goal}_floor{rules.floor}_{rules.identity[:16]}.zarr"
    return Location.of(home() / name)
