"""What a Dataset's arrays mean, by the CF conventions, and a Dataset that netCDF can hold."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

_LONG_NAMES = {
    "points": {
        "score": "score of the player with the dice",
        "opponent": "score of the opponent",
        "opponent_before": "score of the opponent before their bank",
        "turn": "turn total",
        "bank_at": "lowest turn total at which to bank",
    },
    "1": {
        "seat": "seat of the player with the dice",
        "player": "player, counted from the one with the dice",
        "farkles": "farkles in a row",
        "opponent_farkles": "the opponent's farkles in a row",
        "dice": "dice to roll",
        "dice_left": "dice that the bank left",
        "hand_left": "hand that the bank left",
        "offered": "chance of winning on an offer, less 1 if above one half",
        "hand": "kinds of the dice to roll",
        "win": "chance of winning",
        "start_win": "chance of winning at a turn start",
        "start_lose": "chance of losing at a turn start",
        "start_chance": "each player's chance of winning at a turn start",
        "start_regret": "chance that another play would gain at a turn start",
        "start_bias": "bias that gives the play which is kept at a turn start with a regret",
        "action": "better action",
        "reachable": "whether legal keeps lead to the state",
        "turns": "turns in the game, all players' together",
        "length": "chance that the game has so many turns",
        "visits": "expected number of turns that begin here",
    },
}


# With more players, by what follows `other_1`, `other_2` and so on.
_OF_OTHERS = {
    "": ("score of {}", "points"),
    "_before": ("score of {}, before their bank", "points"),
    "_farkles": ("farkles in a row of {}", "1"),
}


def attributes_of(name: str, dimensions: Sequence[str] = ()) -> dict[str, Any]:
    if other := re.fullmatch(r"other_(\d+)(.*)", name):
        text, units = _OF_OTHERS[other[2]]
        return {
            "long_name": text.format(f"the player {other[1]} later in the order"),
            "units": units,
        }
    if name == "offered" and "player" in dimensions:
        return {"long_name": "each player's chance of winning on an offer", "units": "1"}
    (labels,) = ({"long_name": n[name], "units": u} for u, n in _LONG_NAMES.items() if name in n)
    flags = {"flag_values": [0, 1], "flag_meanings": "roll bank"}
    return labels | flags if name == "action" else labels


class GameDataset(xr.Dataset):  # type: ignore[no-untyped-call]
    """Its attributes are the store's own, though netCDF has no nested or true-or-false ones."""

    __slots__ = ()

    def to_netcdf(self, *arguments: Any, **options: Any) -> Any:
        """As xarray's, with the rules as JSON text, and true and false as 1 and 0."""
        flat = self.assign_attrs({key: _flat(value) for key, value in self.attrs.items()})
        return xr.Dataset.to_netcdf(flat, *arguments, **options)

    def where(self, *arguments: Any, **options: Any) -> Any:
        """As xarray's, which alone of its selections would give a plain Dataset."""
        masked = xr.Dataset.where(self, *arguments, **options)
        return GameDataset(masked.data_vars, masked.coords, masked.attrs)


def _flat(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value)
    return np.int8(value) if isinstance(value, bool) else value
