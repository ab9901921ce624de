"""Files on a disk, written so that no reader and no kill meets half of one."""

import contextlib
import errno
import math
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

PARTIAL = r"\.[0-9a-f]{32}\.partial"  # ends the name of a file that is not yet whole, in Zarr too

_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)


def replace(path: Path, data: bytes, sync: bool = True, keep_mode: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with _partial(path, data, sync, keep_mode) as partial:
        partial.replace(path)


def create(path: Path, data: bytes) -> bool:
    """Write a file unless there is one, and say whether this write won."""
    with contextlib.suppress(FileExistsError):  # a file in a folder's place is named below
        path.parent.mkdir(parents=True)
    with (
        _partial(path, data, sync=True) as partial,
        # The winner clears the partial files, so a loser may find its own gone.
        contextlib.suppress(FileExistsError, FileNotFoundError),
    ):
        try:
            path.hardlink_to(partial)
        except OSError as error:
            if error.errno not in (*_UNSUPPORTED, errno.EPERM):
                raise
            path.touch(exist_ok=False)  # FAT and some shares have no links
            partial.replace(path)
        return True
    return False


def read(path: str) -> bytes:
    """A file as it is now, whichever machine wrote it."""
    try:
        return _read(path)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ESTALE):
            raise
    _refresh(Path(path))
    return _read(path)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read()


def _refresh(path: Path) -> None:
    """Have NFS forget what it knows of a path, such as that there is no such file.

    A client trusts that for up to a minute, until it sees that the folder has changed. Opening a
    folder makes it ask the server.
    """
    for folder in reversed(path.parents):
        with contextlib.suppress(OSError):
            os.scandir(folder).close()


def remove_empty_folders(top: Path) -> None:
    for folder, _, _ in os.walk(top, topdown=False):
        with contextlib.suppress(OSError):  # it is not empty, and an empty one does no harm
            Path(folder).rmdir()


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _flush(descriptor)
    finally:
        os.close(descriptor)


def room(path: Path) -> tuple[int, float]:
    """The free bytes and inodes of the disk that a path is or will be on."""
    folder = next(place for place in (path, *path.parents) if place.exists())
    # Windows has no inodes, and a disk that makes them as it goes reports none in all.
    counts = os.statvfs(folder) if hasattr(os, "statvfs") else None
    inodes = counts.f_favail if counts and counts.f_files else math.inf
    return shutil.disk_usage(folder).free, inodes


@contextlib.contextmanager
def _partial(path: Path, data: bytes, sync: bool, keep_mode: bool = False) -> Iterator[Path]:
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    file = partial.open("xb")
    try:
        with file:
            if keep_mode:  # first, so that a private file's text is never open to others
                shutil.copymode(path, partial)
            file.write(data)
            if sync:
                file.flush()
                _flush(file.fileno())
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def _flush(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:  # as on some network file systems
            raise
