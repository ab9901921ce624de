"""The places where a store is only read: a zip file, and an address on the web."""

import os
import threading
import zipfile
import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from farkle_solver.errors import InputError

SILENCE_SECONDS = 15  # after which a server is given up


def download(url: str) -> bytes:
    return bytes(_web(os.getpid()).cat_file(url))


@cache
def _web(pid: int) -> Any:
    """One for each process, since it does not survive a fork."""
    import aiohttp
    import fsspec

    # The whole has no limit, since a large chunk may come slowly.
    timeout = aiohttp.ClientTimeout(sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
    # The environment may name a proxy, which is often a cluster's only way out.
    return fsspec.filesystem("http", client_kwargs={"timeout": timeout, "trust_env": True})


def is_zip(path: Path) -> bool:
    """One that is cut short is known only by its name."""
    return os.path.isfile(path) and (path.suffix == ".zip" or zipfile.is_zipfile(path))  # noqa: PTH113


def unzip(path: Path, name: str) -> bytes:
    """One file of a zipped store."""
    found = path.stat()
    return _archive(path, os.getpid(), found.st_ino, found.st_mtime_ns).read(name)


@lru_cache(maxsize=8)
def _archive(path: Path, *version: int) -> "_Archive":
    """Opened again by a forked process, which would share its offset, and once it is replaced."""
    return _Archive(path)


class _Archive:
    """The store may lie at its top, or in folders at any depth."""

    def __init__(self, path: Path) -> None:
        from fsspec.implementations.zip import ZipFileSystem

        try:
            self._files = ZipFileSystem(path.open("rb"))
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise OSError("it is no whole zip file") from None
        self._lock = threading.Lock()  # the file system is for one thread at a time
        # Some Windows programs write their own separator.
        self._members = {name.replace("\\", "/"): name for name in self._files.find("")}
        nodes = [name for name in self._members if f"/{name}".endswith("/zarr.json")]
        depth = min((name.count("/") for name in nodes), default=0)
        tops = [name.removesuffix("zarr.json") for name in nodes if name.count("/") == depth]
        if len(tops) > 1:
            raise InputError(
                f"{path} is not the zip file of one store: it has {tops[0]} beside {tops[1]}. "
                "Zip one store's whole folder, or unzip this file."
            )
        self._root = "".join(tops)

    def read(self, name: str) -> bytes:
        if (member := self._members.get(self._root + name)) is None:
            raise FileNotFoundError(name)
        try:
            with self._lock:
                return bytes(self._files.cat_file(member))
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError):
            return b""  # which its reader reports as damaged
        except RuntimeError:
            raise OSError("it has a password, or an unusual compression") from None
