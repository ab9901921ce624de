"""Where a store lives: a folder on a disk, or a prefix on S3."""

import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import fsspec
import platformdirs

from farkle_solver.errors import InputError
from farkle_solver.game.rules import Rules

StoreName = str | os.PathLike[str]


def home() -> Path:
    """The per-user folder of stores."""
    folder = os.environ.get("FARKLE_HOME") or platformdirs.user_data_dir("farkle-solver", False)
    return Path(folder).expanduser()


@dataclass(frozen=True)
class Location:
    """Always absolute, so that it means the same to a worker in another folder."""

    url: str

    @classmethod
    def of(cls, store: StoreName) -> Self:
        name = os.fspath(store)
        if not name.strip():
            raise InputError("The store's name is empty: give a folder or an s3:// URL.")
        if "://" not in name:
            return cls(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
        if not re.fullmatch(r"s3://[^/]+/.*[^/]/*", name):
            raise InputError(f"{name} is neither a folder nor of the form s3://bucket/name.")
        return cls(name.rstrip("/"))

    @classmethod
    def in_home(cls, rules: Rules) -> Self:
        """Named by the game alone, so that labels and spellings do not cause a second solve."""
        return cls.of(home() / f"goal{_goal(rules)}_floor{rules.floor}_{rules.identity[:16]}.zarr")

    def __str__(self) -> str:
        return self.url

    @property
    def is_local(self) -> bool:
        return not self.url.startswith("s3://")

    @property
    def files(self) -> Any:
        """The fsspec file system. It caches no listings, since other processes write too."""
        if self.is_local:
            return fsspec.filesystem("file")
        try:
            return fsspec.filesystem("s3", use_listings_cache=False)
        except ImportError:
            raise InputError("An s3:// store needs the s3 extra: pip install '.[s3]'.") from None

    def is_empty(self) -> bool:
        """Whether nothing is here, but for what a killed first write leaves."""
        if not self.files.exists(self.url):
            return True
        if not self.files.isdir(self.url):
            return False
        names = self.files.ls(self.url, detail=False)
        return all(re.search(r"/zarr\.[0-9a-f]{32}\.partial$", name) for name in names)

    def write(self, name: str, data: bytes) -> None:
        """Write a small file, so that a reader sees the whole of the old one or of the new."""
        if not self.is_local:
            self.files.pipe_file(f"{self.url}/{name}", data)
            return
        path = Path(self.url, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        if self.files.exists(f"{self.url}/{name}"):
            self.files.rm(f"{self.url}/{name}", recursive=True)

    def size(self) -> int:
        return int(self.files.du(self.url))

    def sync(self, *names: str) -> None:
        """Wait until these files or folders are on the disk. S3 writes already are."""
        if not self.is_local or os.name != "posix":
            return
        root = Path(self.url)
        for path in [*(p for n in names for p in (*(root / n).rglob("*"), root / n)), root]:
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _goal(rules: Rules) -> int:
    return rules.steps(rules.goal) * rules.step
