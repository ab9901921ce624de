"""Where a store lives: a folder on a disk, or a prefix on S3."""

import contextlib
import os
import re
import shlex
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import fsspec

from farkle_solver.errors import FarkleError, InputError, RunError

StoreName = str | os.PathLike[str]

_PARTIAL = r"\.[0-9a-f]{32}\.partial"  # how Zarr, and `write`, end a file's name until it is whole


@dataclass(frozen=True)
class Location:
    """Always absolute, so that it means the same to a worker in another folder."""

    url: str

    @classmethod
    def of(cls, store: StoreName) -> Self:
        name = os.fspath(store)
        if not name.strip():
            raise InputError("The store's name is empty: give a folder or an s3:// URL.")
        if "://" not in name and not name.startswith("s3:/"):
            return cls(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
        if not re.fullmatch(r"s3://[\w.-]+(/[^/*?\[#]+)+/*", name):
            raise InputError(f"{name} is neither a folder nor of the form s3://bucket/name.")
        return cls(name.rstrip("/"))

    def __str__(self) -> str:
        return self.url

    @property
    def is_local(self) -> bool:
        return not self.url.startswith("s3://")

    @property
    def is_read_only(self) -> bool:
        """Whether an existing folder, or the one that holds its claim, refuses writes."""
        folders = (Path(self.url), Path(self.url).parent)
        return self.is_local and not all(os.access(folder, os.W_OK) for folder in folders)

    @property
    def files(self) -> Any:
        """The fsspec file system. Use it within `explained`."""
        if self.is_local:
            return fsspec.filesystem("file")
        try:
            return fsspec.filesystem("s3", use_listings_cache=False)  # others write too
        except ImportError:
            raise InputError("An s3:// store needs the s3 extra: pip install '.[s3]'.") from None

    def command(self, *options: str) -> str:
        """The command that resumes, repairs or expands this store, as a shell takes it."""
        return f"`{shlex.join(['farkle', 'solve', *options, '--store', self.url])}`"

    def for_zarr(self, name: str) -> Any:
        """A node, as Zarr should be given it. It would read some folders' names as URLs."""
        if self.is_local:
            return Path(self.url, name)
        from fsspec.implementations.asyn_wrapper import AsyncFileSystemWrapper
        from zarr.storage import FsspecStore

        # From a URL, Zarr would open a second session, which nothing closes and which says so.
        files = AsyncFileSystemWrapper(self.files, asynchronous=True, skip_instance_cache=True)
        return FsspecStore(files, path=f"{self.url.removeprefix('s3://')}/{name}")

    @contextlib.contextmanager
    def explained(self, verb: str = "read") -> Iterator[None]:
        """Turn a failure of the disk, or of the way to S3, into a message."""
        try:
            yield
        except FarkleError:
            raise
        except Exception as error:
            # botocore gives a plain ValueError for a malformed endpoint.
            if not (is_access_error(error) or (type(error) is ValueError and not self.is_local)):
                raise
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            advice = "Check the bucket, the credentials and the endpoint (AWS_ENDPOINT_URL)."
            if self.is_local:
                advice = "Check its path, its permissions and the free space."
            raise RunError(f"Cannot {verb} {self}: {cause}. {advice}") from None

    def has(self, name: str) -> bool:
        with self.explained():
            return bool(self.files.exists(f"{self.url}/{name}"))

    def is_empty(self) -> bool:
        """Whether nothing is here, but for what a killed first write leaves."""
        with self.explained():
            if not self.files.isdir(self.url):
                return not self.files.exists(self.url)
            names = self.files.ls(self.url, detail=False)
        return all(re.search(f"/(zarr{_PARTIAL})?$", name) for name in names)

    def read(self, name: str) -> bytes | None:
        """A small file, or None where there is none."""
        absent = (FileNotFoundError, NotADirectoryError, IsADirectoryError)
        with self.explained(), contextlib.suppress(*absent):
            return bytes(self.files.cat_file(f"{self.url}/{name}"))
        return None

    def write(self, name: str, data: bytes) -> None:
        """Write a small file, so that a reader sees the whole of the old one or of the new."""
        with self.explained("write"):
            if self.is_local:
                _replace(Path(self.url, name), data)
            else:
                self.files.pipe_file(f"{self.url}/{name}", data)

    def remove(self, name: str) -> None:
        with self.explained("write"), contextlib.suppress(FileNotFoundError):
            self.files.rm(f"{self.url}/{name}", recursive=True)

    def remove_partial_files(self) -> None:
        """Those of writes that a kill cut short. S3 has none."""
        with self.explained("write"):
            for path in Path(self.url).rglob("*.partial") if self.is_local else ():
                if re.search(f"{_PARTIAL}$", path.name):
                    path.unlink(missing_ok=True)

    def size(self) -> int:
        """In bytes. Files may come and go meanwhile."""
        with self.explained():
            if not self.is_local:
                return sum(file["size"] for file in self.files.find(self.url, detail=True).values())
            total = 0
            for folder, _, names in os.walk(self.url):
                for name in names:
                    with contextlib.suppress(FileNotFoundError):
                        total += Path(folder, name).stat().st_size
            return total

    def sync(self, *names: str) -> None:
        """Wait until these files or folders are on the disk. S3 writes already are."""
        if not self.is_local or os.name != "posix":
            return
        root = Path(self.url)
        with self.explained("write"):
            for path in [*(p for n in names for p in (*(root / n).rglob("*"), root / n)), root]:
                if path.suffix != ".partial":
                    _sync(path)


def is_access_error(error: Exception) -> bool:
    """Whether bytes could not be fetched or stored, as against bytes that make no sense."""
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, OSError) or library in ("botocore", "aiobotocore", "aiohttp")


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        _sync(partial, os.O_RDWR)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _sync(path: Path, mode: int = os.O_RDONLY) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
