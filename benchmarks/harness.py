"""What the benchmarks share: timing a whole process, and one line for each figure."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self) -> bool:
        low = self.at_least is None or self.value >= self.at_least
        return low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        digits = 0 if self.value >= 100 else 1 if self.value >= 10 else 2
        line = f"{self.name:<58}{self.value:>12,.{digits}f} {self.unit}"
        limits = ("at least", self.at_least), ("at most", self.at_most)
        target = " and ".join(f"{word} {limit:,g}" for word, limit in limits if limit is not None)
        return f"{line:<90}  {target}: {'met' if self.is_met else 'MISSED'}" if target else line


@dataclass(frozen=True)
class Timing:
    arguments: tuple[object, ...]  # of the command
    seconds: float
    peak_bytes: int  # the process and its children together
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


@contextlib.contextmanager
def empty_home() -> Iterator[Path]:
    """A new folder of stores for the commands in this block, deleted afterwards."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="farkle-bench-") as folder:
        os.environ["FARKLE_HOME"] = folder
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(before)


def time_farkle(
    *arguments: object, env: Mapping[str, str] | None = None, module: str = "farkle_solver"
) -> Timing:
    """Time the `farkle` command from its start to its exit."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    began = time.perf_counter()
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        subprocess.Popen(
            command, encoding="utf-8", env=os.environ | dict(env or {}), **pipes
        ) as process,
        watching_memory(process.pid) as sizes,
    ):
        stdout, stderr = process.communicate()
    seconds = time.perf_counter() - began
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{stderr}")
    return Timing(arguments, seconds, max(sizes), stdout, stderr)


@contextlib.contextmanager
def watching_memory(pid: int) -> Iterator[list[int]]:
    """Samples of the bytes that a process and its children hold together."""
    ended, sizes = threading.Event(), [0]

    def watch() -> None:
        while not ended.wait(0.2):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                family = [process, *process.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield sizes
    finally:
        ended.set()
