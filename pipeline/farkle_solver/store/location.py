"""Where a store lives: a folder on a disk or a prefix on S3, or else where it was published."""

import contextlib
import errno
import math
import os
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from farkle_solver.errors import FarkleError, InputError, RunError
from farkle_solver.spelling import as_flags, is_for_command, option
from farkle_solver.store import disk, published, s3
from farkle_solver.store.ownership import is_litter, is_own

StoreName = str | os.PathLike[str]

_ADDRESS = r"s3://[\w.-]+(/[^/*?\[#]+)+/*|https?://[^/?#\s][^?#]*"


@dataclass(frozen=True)
class Location:
    """Always absolute, so that it means the same to a worker in another folder."""

    url: str
    is_zip: bool = False
    # Noted where the user named the store, since it is often a worker that words its errors.
    in_command: bool = field(default_factory=is_for_command, compare=False, repr=False)

    @classmethod
    def of(cls, store: StoreName) -> Self:
        name = os.fspath(store)
        if not name.strip():
            raise InputError("The store's name is empty: give a folder, a zip file or a URL.")
        if "://" not in name and not name.startswith(("s3:/", "http:/", "https:/")):
            path = os.path.realpath(os.path.expanduser(name))  # noqa: PTH111
            return cls(path, published.is_zip(Path(path)))
        if not re.fullmatch(_ADDRESS, name):
            raise InputError(
                f"{name} is neither a path nor of the form s3://bucket/name or https://host/name."
            )
        return cls(name.rstrip("/"))

    def __str__(self) -> str:
        return self.url

    @property
    def is_local(self) -> bool:
        """Whether it is a folder."""
        return not (self.is_published or self.url.startswith("s3://"))

    @property
    def is_web(self) -> bool:
        return self.url.startswith(("http://", "https://"))

    @property
    def is_published(self) -> bool:
        """If so, its files can be read by name, and nothing more."""
        return self.is_zip or self.is_web

    def check_writable(self) -> None:
        if self.is_published:
            kind, step = ("a zip file", "Unzip") if self.is_zip else ("on the web", "Download")
            raise InputError(
                f"{self} is {kind}, where a store is only read: it cannot be solved into or "
                f"removed. {step} it to work on a copy, or give a folder or an s3:// URL."
            )

    @property
    def is_read_only(self) -> bool:
        """Whether an existing store, or the place of its lock, refuses writes."""
        if self.is_local:
            return not all(os.access(p, os.W_OK) for p in (self.url, Path(self.url).parent))
        with self.explained():
            try:  # to delete what is not there takes a writer's rights, and changes nothing
                s3.writable().rm_file(f"{self.url}/{uuid.uuid4().hex}")
            except PermissionError:
                return True
        return False

    @property
    def files(self) -> Any:
        """The fsspec file system of a place that can be written. Use it within `explained`."""
        import fsspec

        return fsspec.filesystem("file") if self.is_local else s3.Files()

    def command(self, **options: object) -> str:
        """The command or the call that resumes, repairs or expands this store."""
        if self.is_published:
            folder = replace(self, url="FOLDER", is_zip=False)
            return f"{folder.command(**options)} on the folder that it was made from"
        if not self.in_command:
            keywords = (f"{name}={value!r}" for name, value in options.items())
            return f"`{', '.join([f'solve(rules, {self.url!r}', *keywords])})`"
        with as_flags():
            flags = [option(*each) for each in (options | {"store": self.url}).items()]
        return f"`farkle solve {' '.join(flags)}`"

    @contextlib.contextmanager
    def explained(self, verb: str = "read") -> Iterator[None]:
        """Turn a failure of the disk, or of the way to a server, into a message."""
        if verb == "write":
            self.check_writable()
        try:
            yield
        except FarkleError:
            raise
        except Exception as error:
            # botocore gives a plain ValueError for a malformed endpoint.
            if not (_is_access_error(error) or (type(error) is ValueError and not self.is_local)):
                raise
            silence = "it gives no answer" * isinstance(error, TimeoutError)
            cause = str(silence or getattr(error, "strerror", None) or error).rstrip(".")
            try:
                raise RunError(f"Cannot {verb} {self}: {cause}. {self._advice(error)}")
            except RunError as explained:
                explained.__context__ = None  # a worker could not send back one that holds a reply
                raise

    def _advice(self, error: Exception) -> str:
        if self.is_zip:
            return "Fetch it again, or unzip it and give the folder."
        if self.is_web:
            return "Check the address and the connection, and try again."
        if not self.is_local:
            return s3.advice(error)
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return "Its disk, or your quota there, is out of bytes or of inodes: free some."
        return "Check its path, its permissions and the free space."

    def has(self, name: str) -> bool:
        if self.is_published:
            return self.read(name) is not None
        with self.explained():
            return bool(self.files.exists(f"{self.url}/{name}"))

    def is_empty(self) -> bool:
        """Whether nothing is here but litter, as far as can be seen. The web lists nothing."""
        if self.is_published:
            return self.is_web
        with self.explained():
            if not self.files.isdir(self.url):
                return not self.files.exists(self.url)
            return all(
                is_litter(self._name(path)) and (path.endswith("/") or not self.files.isdir(path))
                for path in self.files.ls(self.url, detail=False)
            )

    def names(self, within: str = "") -> list[str]:
        """Of every file that has this name or lies in this folder, at any depth."""
        with self.explained():
            if self.is_local:
                paths = self.files.find(f"{self.url}/{within}")
            else:  # one request, where a path with nothing under it would take three
                paths = self.files.find(self.url, prefix=within)
        names = map(self._name, paths)
        return [name for name in names if not within or f"{name}/".startswith(f"{within}/")]

    def read(self, name: str) -> bytes | None:
        """A file, or None where there is none."""
        absent = (FileNotFoundError, NotADirectoryError, IsADirectoryError)
        with self.explained(), contextlib.suppress(*absent):
            if self.is_zip:
                return published.unzip(Path(self.url), name)
            return self.fetch(f"{self.url}/{name}")
        return None

    def fetch(self, path: str) -> bytes:
        """A file in or beside the store as it is now, whichever machine wrote it."""
        if self.is_web:
            return published.download(path)
        return disk.read(path) if self.is_local else bytes(self.files.cat_file(path))

    def write(self, name: str, data: bytes, sync: bool = True) -> None:
        """A reader sees the whole of the old file or of the new. With `sync`, after a crash too."""
        with self.explained("write"):
            self.put(f"{self.url}/{name}", data, sync)

    def put(self, path: str, data: bytes, sync: bool = True) -> None:
        """The same, for a file in or beside the store."""
        if self.is_local:
            disk.replace(Path(path), data, sync)
        else:
            s3.writable().pipe_file(path, data)

    def remove(self, name: str) -> None:
        """Remove a file or a folder, with every file of the store's or with an error.

        Any other file in it is the user's, and stays with the folders around it.
        """
        path = Path(self.url, name)
        with self.explained("write"):
            if self.is_local and path.resolve() != path:
                raise RunError(
                    f"{name} in {self} lies behind a link, and nothing outside a store is deleted. "
                    "Put a copy in the link's place."
                )
            paths = self._own_paths(name)
            if paths and not self.is_local:
                s3.writable().rm(paths)
                # S3 puts each key's failure inside a successful reply, and s3fs drops it. Asked to
                # delete one key alone, S3 does it or gives the reason.
                paths = self._own_paths(name)
            for left in paths:
                with contextlib.suppress(FileNotFoundError):
                    self.files.rm_file(left)
            if self.is_local:
                disk.remove_empty_folders(path)

    def remove_partial_files(self) -> None:
        """Those of writes that a kill cut short. S3 has none."""
        with self.explained("write"):
            for path in Path(self.url).rglob("*.partial") if self.is_local else ():
                if is_own(self._name(path.as_posix())):
                    path.unlink(missing_ok=True)

    def size(self) -> int:
        """In bytes. Files may come and go meanwhile. It is not known on the web."""
        with self.explained():
            if self.is_zip:
                return Path(self.url).stat().st_size
            if not self.is_local:
                return sum(file["size"] for file in self.files.find(self.url, detail=True).values())
            total = 0
            for folder, _, names in os.walk(self.url):
                for name in names:
                    with contextlib.suppress(FileNotFoundError):
                        total += Path(folder, name).stat().st_size
            return total

    def room(self, wanted: float) -> float:
        """The free bytes here. If those are fewer than wanted, what it holds already counts too."""
        if not self.is_local:
            return math.inf
        with self.explained():
            free, _ = disk.room(Path(self.url))
        return free if free >= wanted else free + self.size()

    def check_inodes(self, inodes: int) -> None:
        """Refuse a store with too many files and folders, counting those it has already as free."""
        if not self.is_local:
            return
        with self.explained():
            _, free_inodes = disk.room(Path(self.url))
        if inodes > free_inodes and inodes > free_inodes + len([*Path(self.url).rglob("*")]):
            raise InputError(
                f"This solve makes about {inodes:,} files and folders, and the disk of {self} has "
                f"inodes for {free_inodes:,}. Delete some files, use another store, or choose "
                "larger chunks."
            )

    def sync(self, *names: str) -> None:
        """Wait until these files are on the disk, with their folders. S3 writes already are."""
        if not self.is_local or os.name != "posix":
            return
        folders = {str(folder) for name in names for folder in Path(name).parents}
        with self.explained("write"):
            for path in (*names, *folders):
                disk.sync(Path(self.url, path))

    def _own_paths(self, within: str) -> list[str]:
        return [f"{self.url}/{name}" for name in self.names(within) if is_own(name)]

    def _name(self, path: str) -> str:
        """From a path as fsspec gives it: with no scheme, and with `/` on Windows too."""
        root = Path(self.url).as_posix() if self.is_local else self.url.removeprefix("s3://")
        return path.removeprefix(f"{root}/")


def _is_access_error(error: Exception) -> bool:
    """Whether bytes could not be fetched or stored, as against bytes that make no sense."""
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, OSError) or library in ("botocore", "aiobotocore", "aiohttp")
