"""How much of this machine the process may use.

A container or a batch system's job has its limits on a control group, often some levels above the
process's own. Dask looks at one level only.
"""

import contextlib
import ctypes
import math
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

LEAST_WORKER_BYTES = 300_000_000  # Python with its libraries; with less, Dask restarts it for ever

_PROCESS = Path("/proc/self")


def memory() -> int:
    """In bytes."""
    from distributed.system import MEMORY_LIMIT

    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    limits = [n for group in _control_groups("memory") for f in names for n in _numbers(group / f)]
    return min([MEMORY_LIMIT, *limits])


def cores() -> int:
    from dask.system import CPU_COUNT

    limits = [CPU_COUNT]
    for group in _control_groups("cpu"):
        names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        match [number for name in names for number in _numbers(group / name)]:
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folder of the process's group and of each above it, in both versions of the interface."""
    groups = {}
    for line in _text(_PROCESS / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for line in _text(_PROCESS / "mountinfo").splitlines():
        _, _, _, root, folder, *_, version, _, options = line.split(" ")
        has_controller = version == "cgroup2" or controller in options.split(",")
        if has_controller and version in groups and groups[version].is_relative_to(root):
            within = groups[version].relative_to(root)
            yield from (Path(folder, level) for level in (within, *within.parents))


def _numbers(file: Path) -> list[int]:
    """No limit is written as "max" or as -1."""
    return [int(word) for word in _text(file).split() if word.isdigit()]


def _text(file: Path) -> str:
    with contextlib.suppress(OSError):  # most systems and groups have no such file
        return file.read_text(errors="replace")
    return ""


def release_free_memory() -> None:
    """glibc keeps the gaps between small, lasting arrays, which can outweigh all that is in use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
