"""One writer at a time: a file beside the store that names its writer and has a heartbeat."""

import contextlib
import json
import logging
import os
import socket
import threading
import time
import uuid
from types import TracebackType
from typing import Any, Self

import psutil

from farkle_solver.errors import InputError, RunError
from farkle_solver.solver.location import Location

HEARTBEAT_SECONDS = 2.0
LAPSE_SECONDS = 30.0

log = logging.getLogger("farkle_solver")


class Claim:
    """Held for the length of a `with` block. The file is outside the group, which Zarr lists."""

    def __init__(self, location: Location) -> None:
        self.run = uuid.uuid4().hex
        self._location, self._path = location, f"{location}.lock"
        self._released, self._lost = threading.Event(), threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        if self._location.is_local:
            self._location.files.makedirs(os.path.dirname(self._path), exist_ok=True)  # noqa: PTH120
        while not self._create():
            self._take_over()
        self._heart.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._released.set()
        self._heart.join(1)
        with contextlib.suppress(Exception):  # a claim that stays behind lapses by itself
            if self._is_mine():
                self._location.files.rm_file(self._path)

    def check(self) -> None:
        if self._lost.is_set():
            raise RunError(f"Another writer has taken over {self._location}, so this run stops.")

    def _signature(self) -> bytes:
        me = {"run": self.run, "host": socket.gethostname(), "pid": os.getpid()}
        me |= {"machine": _machine(), "started": _started(os.getpid()), "beat": time.time()}
        return json.dumps(me).encode()

    def _read(self) -> bytes | None:
        try:
            return bytes(self._location.files.cat_file(self._path))
        except FileNotFoundError:
            return None

    def _is_mine(self) -> bool:
        return self.run.encode() in (self._read() or b"")

    def _create(self) -> bool:
        try:
            with self._location.files.open(self._path, "xb") as file:
                file.write(self._signature())
        except FileExistsError:
            return False
        return True

    def _take_over(self) -> None:
        """Remove the claim of a dead writer, or refuse because the writer is alive."""
        seen = self._read()
        holder = _holder(seen)
        if holder.get("machine") == _machine():
            if _started(holder["pid"]) == holder["started"]:
                raise self._refusal(holder)
        elif seen is not None:
            log.info(
                "%s is claimed by %s. Waiting up to %d s for that claim to lapse.",
                *(self._location, _describe(holder), LAPSE_SECONDS),
            )
            deadline = time.monotonic() + LAPSE_SECONDS
            while time.monotonic() < deadline and (now := self._read()) is not None:
                if now != seen and _holder(now):
                    raise self._refusal(_holder(now))
                time.sleep(0.5)
        if seen is not None and self._read() == seen:
            with contextlib.suppress(FileNotFoundError):
                self._location.files.rm_file(self._path)

    def _refusal(self, holder: dict[str, Any]) -> InputError:
        return InputError(
            f"{self._location} is being written by {_describe(holder)}. Wait for it to finish, "
            "stop it, or use another store."
        )

    def _beat(self) -> None:
        folder, name = self._path.replace(os.sep, "/").rsplit("/", 1)
        while not self._released.wait(HEARTBEAT_SECONDS):
            # A full disk or a dropped connection is reported by the run's own writes.
            with contextlib.suppress(Exception):
                if not self._is_mine():
                    self._lost.set()
                    return
                Location(folder or "/").write(name, self._signature())


def _holder(text: bytes | None) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        return dict(json.loads(text or b"{}"))
    return {}


def _describe(holder: dict[str, Any]) -> str:
    return f"process {holder['pid']} on {holder['host']}" if holder else "an unnamed process"


def _machine() -> str:
    """Names this space of process ids: containers can share a host name and not their ids."""
    with contextlib.suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"  # noqa: PTH115
    return socket.gethostname()


def _started(pid: int) -> int | None:
    """When a live process started, which tells it from a later one with the same id."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return round(10 * (process.create_time() - psutil.boot_time()))
    return None
