"""A Zarr group's own metadata, and the id of the run that is writing it."""

import contextlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from farkle_solver.errors import DamagedStoreError
from farkle_solver.store.location import Location

CHECKPOINT = "checkpoint"  # the folder of all that only a run needs

_RUN = f"{CHECKPOINT}/zarr.json"
_S3_LEASE_SECONDS = 1.0


@dataclass(frozen=True)
class Group:
    location: Location

    def write(self, attributes: dict[str, Any], finished: Sequence[str] = ()) -> None:
        """Replace the root's metadata, in one write.

        Consolidated metadata goes stale, so it lists only the `finished` arrays. Their writers have
        synced their chunks, and their descriptions too reach the disk before the attributes that
        vouch for them.
        """
        group: dict[str, Any] = {"attributes": attributes}
        if finished:
            self.location.sync(*(f"{name}/zarr.json" for name in finished))
            listed = {name: self._read_json(f"{name}/zarr.json") for name in finished}
            inline = {"kind": "inline", "must_understand": False, "metadata": listed}
            group["consolidated_metadata"] = inline
        self._write_group("zarr.json", group)
        self.location.sync("zarr.json")

    def misdescribed(self, arrays: Sequence[str]) -> list[str]:
        """Those whose description is not the root's copy of it, which is what xarray reads."""
        root, own = self._read_json("zarr.json"), {}
        listed = (root.get("consolidated_metadata") or {}).get("metadata") or {}
        for name in arrays:
            with contextlib.suppress(DamagedStoreError):
                own[name] = self._read_json(f"{name}/zarr.json")
        return [name for name in arrays if name not in own or own[name] != listed.get(name)]

    @property
    def lease(self) -> float:
        """The seconds for which a worker may trust a look at the run's id. On a disk it is none."""
        return 0.0 if self.location.is_local else _S3_LEASE_SECONDS

    def begin_run(self, run: str) -> None:
        """Leave the run's id where each worker must be able to see it."""
        self._write_group(_RUN, {"attributes": {"run": run}})

    def end_run(self) -> None:
        """Take away any run's id, and wait until none of its workers can still trust it."""
        self.location.remove(_RUN)
        time.sleep(self.lease)

    def current_run(self) -> str | None:
        try:
            return str(self._read_json(_RUN)["attributes"]["run"])
        except (DamagedStoreError, KeyError):
            return None

    def tidy(self) -> None:
        """Remove what only a run needs. The checkpoint goes last: it shows that there is some."""
        self.end_run()
        self.location.remove_partial_files()
        self.location.remove(CHECKPOINT)

    def _read_json(self, name: str) -> Any:
        try:
            return json.loads(self.location.read(name) or b"")
        except ValueError:
            raise DamagedStoreError(
                f"{name} in {self.location} is missing or unreadable."
            ) from None

    def _write_group(self, name: str, group: dict[str, Any]) -> None:
        # Zarr's own calls would take two writes: one to consolidate, and one for the mark.
        text = json.dumps({"zarr_format": 3, "node_type": "group", **group}, indent=1)
        self.location.write(name, text.encode())
