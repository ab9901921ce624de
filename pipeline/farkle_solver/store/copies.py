"""Copies of a store that cannot be opened as one: nested, or written by another program."""

from collections.abc import Sequence
from pathlib import Path

from farkle_solver.errors import InputError
from farkle_solver.store.location import Location


def refuse_unusable_copy(location: Location, arrays: Sequence[str]) -> None:
    """For a place whose root is no store's. `arrays` are names that a store may have."""
    if any(location.has(f"{name}/{file}") for name in arrays for file in ("zarr.json", ".zarray")):
        raise rewritten(location)
    for name in arrays if location.is_local else ():
        for inner in Path(location.url).glob(f"*/{name}/zarr.json"):
            raise InputError(f"{location} is a folder around a store. Give {inner.parents[1]}.")


def rewritten(location: Location) -> InputError:
    return InputError(
        f"{location} is a copy that another program wrote, such as xarray's to_zarr, and lacks a "
        "store's checksums or layout. Read it with xarray, or copy the original store's folder as "
        "it is (cp -r, aws s3 sync)."
    )
