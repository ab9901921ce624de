"""One writer at a time: a file beside the store that names its writer and has a heartbeat."""

import contextlib
import errno
import json
import logging
import os
import socket
import threading
import time
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import psutil

from farkle_solver.errors import InputError, RunError
from farkle_solver.store.location import Location

HEARTBEAT_SECONDS = 2.0
LAPSE_SECONDS = 30.0
_WRITE_SECONDS = 2.0  # far longer than a claim takes to write

log = logging.getLogger("farkle_solver")

_held: set[str] = set()  # this process's runs. It may outlive a claim that it could not remove.


@dataclass(frozen=True)
class Holder:
    """What the file says."""

    run: str
    host: str
    pid: int
    machine: str
    started: int | None
    beat: int

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"

    @classmethod
    def me(cls, run: str) -> Self:
        pid = os.getpid()
        return cls(run, socket.gethostname(), pid, _machine(), _started(pid), time.time_ns())

    @property
    def is_here(self) -> bool:
        return self.machine == _machine()

    @property
    def is_alive(self) -> bool:
        """Known only on the holder's own machine."""
        return self.run in _held if self.pid == os.getpid() else _started(self.pid) == self.started

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()


class Lock:
    """Held for the length of a `with` block. The file is outside the group, which Zarr lists.

    A claim from another machine is watched until it lapses, or refused if `patient` is false.
    """

    def __init__(self, location: Location, patient: bool = True) -> None:
        self.run = uuid.uuid4().hex
        self._location, self._path, self._patient = location, f"{location}.lock", patient
        self._released, self._lost = threading.Event(), threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        with self._location.explained("write"):
            while not self._create():
                self._take_over()
        _held.add(self.run)
        self._heart.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join(1)
        _held.discard(self.run)
        with contextlib.suppress(Exception):  # a claim that stays behind lapses by itself
            if self._is_mine():
                self._location.files.rm_file(self._path)

    def exists(self) -> bool:
        with self._location.explained():
            return bool(self._location.files.exists(self._path))

    def check(self) -> None:
        """Stop the run if the last heartbeat found the claim gone."""
        if self._lost.is_set():
            raise RunError(
                f"This run's claim {self._path} was removed or taken over by another writer, so "
                "the run stops."
            )

    def confirm(self) -> None:
        """The same, looking now: a process that was suspended has missed its heartbeats."""
        with self._location.explained():
            if not self._is_mine():
                self._lost.set()
        self.check()

    def _read(self) -> bytes | None:
        try:
            return bytes(self._location.files.cat_file(self._path))
        except FileNotFoundError:
            return None

    def _is_mine(self) -> bool:
        return self.run.encode() in (self._read() or b"")

    def _holder(self) -> Holder | None:
        """Who has the claim. A file that is no claim is the user's own, and is never touched."""
        deadline = time.monotonic() + _WRITE_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(ValueError, TypeError, IsADirectoryError):
                text = self._read()
                if text is not None:
                    return Holder(**json.loads(text))
                if not os.path.lexists(self._path):
                    return None
            time.sleep(0.1)
        raise InputError(
            f"A writer marks its store with the file {self._path}, and something else has that "
            "name. Move it away, or use another store."
        )

    def _create(self) -> bool:
        claim = Holder.me(self.run).encode()
        try:
            if self._location.is_local:
                _create_file(Path(self._path), claim)
            else:
                self._location.files.pipe_file(self._path, claim, mode="create")
        except FileExistsError:
            return False
        return True

    def _take_over(self) -> None:
        """Remove the claim of a dead writer, or refuse because the writer is alive."""
        holder = self._holder()
        if holder is None:
            return
        if holder.is_alive if holder.is_here else not self._patient:
            raise self._refusal(holder)
        if not holder.is_here:
            self._watch(holder)
        if self._holder() == holder:
            with contextlib.suppress(FileNotFoundError):
                self._location.files.rm_file(self._path)

    def _watch(self, holder: Holder) -> None:
        """Clocks differ between machines, so only a change in the file shows life."""
        log.info(
            "%s is claimed by %s. Waiting up to %d s for that claim to lapse.",
            *(self._location, holder, LAPSE_SECONDS),
        )
        deadline = time.monotonic() + LAPSE_SECONDS
        while time.monotonic() < deadline and (now := self._holder()):
            if now != holder:
                raise self._refusal(now)
            time.sleep(0.5)

    def _refusal(self, holder: Holder) -> InputError:
        return InputError(
            f"{self._location} is being written by {holder}. Wait for it to finish, stop it, or "
            "use another store."
        )

    def _beat(self) -> None:
        while not (self._released.wait(HEARTBEAT_SECONDS) or self._lost.is_set()):
            # A failing disk or a dropped connection is reported by the run's own writes.
            with contextlib.suppress(Exception):
                self.confirm()
                claim = Holder.me(self.run).encode()
                if self._location.is_local:
                    # In place, and always as long: that needs no free space and leaves no litter.
                    with Path(self._path).open("r+b") as file:
                        file.write(claim)
                elif not self._released.is_set():
                    self._location.files.pipe_file(self._path, claim)


def _create_file(path: Path, data: bytes) -> None:
    try:
        with contextlib.suppress(FileExistsError):  # a file in a folder's place is named below
            path.parent.mkdir(parents=True)
        file = path.open("xb", buffering=0)
    except OSError as error:
        if isinstance(error, FileExistsError) or error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"Cannot create {path}, which marks the store as being written: {error.strerror}. "
            "Put the store in a folder that you can write to."
        ) from None
    try:
        with file:
            if file.write(data) != len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.fsync(file.fileno())
    except BaseException:
        path.unlink()  # an empty claim would be taken for a file of the user's
        raise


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
            return round(100 * (process.create_time() - psutil.boot_time()))
    return None
