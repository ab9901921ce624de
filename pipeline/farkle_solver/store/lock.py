"""One writer at a time: a file beside the store that names its writer and has a heartbeat.

Each beat also says how far the writer is, for anyone who asks.
"""

import contextlib
import errno
import glob
import itertools
import json
import os
import re
import socket
import threading
import time
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import psutil

from farkle_solver.errors import InputError, RunError
from farkle_solver.notes import log
from farkle_solver.store import disk, s3
from farkle_solver.store.location import Location
from farkle_solver.threads import start_thread

HEARTBEAT_SECONDS = 2.0
LAPSE_SECONDS = 30.0
_BEATS_AWAITED = 3  # by one who only asks whether a writer elsewhere is alive
_WRITE_SECONDS = 2.0  # far longer than a lock takes to write
_MOST_TRIES = 10


_held: set[str] = set()  # this process's runs. It may outlive a lock that it could not remove.


@dataclass(frozen=True)
class Holder:
    """What the file says."""

    run: str
    host: str
    pid: int
    machine: str
    started: int | None
    beat: int
    fraction: float = 0.0  # of its work that is done
    seconds_left: float | None = None

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"

    @classmethod
    def me(cls, run: str, fraction: float = 0.0, seconds_left: float | None = None) -> Self:
        host, pid = socket.gethostname(), os.getpid()
        return cls(
            run, host, pid, _machine(), _started(pid), time.time_ns(), fraction, seconds_left
        )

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

    A lock from another machine is watched until it lapses, or refused if `patient` is false.
    """

    def __init__(self, location: Location, patient: bool = True) -> None:
        self.run = uuid.uuid4().hex
        self.progress: tuple[float, float | None] = 0.0, None  # the fraction, and the seconds left
        self._location, self._path, self._patient = location, f"{location}.lock", patient
        self._released, self._lost = threading.Event(), threading.Event()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as on_failure:
            _held.add(self.run)  # first, so that no other thread takes the new lock for a dead one
            on_failure.callback(_held.discard, self.run)
            with self._location.explained("write"):
                self._take()
                on_failure.callback(self._remove)
                self._clear_partial_files()
            self._heart = start_thread(self._beat)
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join(1)
        self._remove()
        _held.discard(self.run)

    def exists(self) -> bool:
        with self._location.explained():
            return bool(self._location.files.exists(self._path))

    def writer(self) -> Holder | None:
        """Whoever is writing now. One on another machine must be seen to beat, which takes time."""
        if self._location.is_published:
            return None
        # A reader may have rights to the store alone, and a file that is no lock names no writer.
        with self._location.explained(), contextlib.suppress(PermissionError, InputError):
            if holder := self._holder():
                if holder.is_here:
                    return holder if holder.is_alive else None
                return self._next_beat(holder, _BEATS_AWAITED * HEARTBEAT_SECONDS)
        return None

    def check(self) -> None:
        """Stop the run if the last heartbeat found the lock gone."""
        if self._lost.is_set():
            raise RunError(
                f"This run's lock {self._path} was removed or taken over by another writer, so "
                "the run stops."
            )

    def confirm(self) -> None:
        """The same, looking now: a process that was suspended has missed its heartbeats."""
        with self._location.explained():
            if not self._is_mine():
                self._lost.set()
        self.check()

    def _take(self) -> None:
        for tries in range(_MOST_TRIES):
            if self._create() or self._is_mine():  # S3's reply to a write that won can be lost
                return
            self._take_over()
            time.sleep(0.02 * tries)
        raise RunError(f"Cannot take the lock {self._path}: other writes keep meeting this one.")

    def _remove(self) -> None:
        with contextlib.suppress(Exception):  # a lock that stays behind lapses by itself
            if self._is_mine():
                self._location.files.rm_file(self._path)

    def _clear_partial_files(self) -> None:
        """Those of a writer that was killed as it wrote its lock."""
        for name in glob.glob(f"{glob.escape(self._path)}.*") if self._location.is_local else ():  # noqa: PTH207
            if re.fullmatch(disk.PARTIAL, name.removeprefix(self._path)):
                Path(name).unlink(missing_ok=True)

    def _read(self) -> bytes | None:
        try:
            return self._location.fetch(self._path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except IsADirectoryError:
            return b""

    def _is_mine(self) -> bool:
        return self.run.encode() in (self._read() or b"")

    def _holder(self) -> Holder | None:
        """Who has the lock. A file that is no lock is the user's own, and is never touched."""
        deadline = time.monotonic() + _WRITE_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(ValueError, TypeError):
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
        holder = Holder.me(self.run, *self.progress).encode()
        if not self._location.is_local:
            return s3.create(self._path, holder)
        try:
            return disk.create(Path(self._path), holder)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise InputError(
                f"Cannot create {self._path}, which marks the store as being written: "
                f"{error.strerror}. Put the store in a folder that you can write to."
            ) from None

    def _take_over(self) -> None:
        """Remove the lock of a dead writer, or refuse because the writer is alive."""
        holder = self._holder()
        if holder is None:
            return
        if holder.is_alive if holder.is_here else not self._patient:
            raise self._refusal(holder)
        if not holder.is_here:
            log.info(
                "%s is locked by %s. Waiting up to %d s for that lock to lapse.",
                *(self._location, holder, LAPSE_SECONDS),
            )
            if alive := self._next_beat(holder, LAPSE_SECONDS):
                raise self._refusal(alive)
        if self._holder() == holder:
            with contextlib.suppress(FileNotFoundError):
                self._location.files.rm_file(self._path)

    def _next_beat(self, holder: Holder, seconds: float) -> Holder | None:
        """Clocks differ between machines, so only a change in the file shows life."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and (now := self._holder()):
            if now != holder:
                return now
            time.sleep(0.25)
        return None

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
                holder = Holder.me(self.run, *self.progress).encode()
                if not self._released.is_set():
                    self._location.put(self._path, holder)


def _machine() -> str:
    """Names the processes that this one can see. Under any other name, a lock is watched.

    A host's name is not enough: clones share one, and so may containers. Nor is Linux's number for
    a space of process ids, which is the same on every host, and a user may not see another's.
    """
    with contextlib.suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()} {os.getuid()}"
    addresses = itertools.chain(*psutil.net_if_addrs().values())
    cards = sorted(each.address for each in addresses if each.family == psutil.AF_LINK)
    return " ".join([socket.gethostname(), *cards])


def _started(pid: int) -> int | None:
    """When a live process started, which tells it from a later one with the same id."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            # Linux counts from the boot, whose time moves with the clock. Windows records the time
            # itself, and only estimates that of the boot, a little differently at each look.
            origin = psutil.boot_time() if psutil.LINUX else 0
            return round(100 * (process.create_time() - origin))
    return None
