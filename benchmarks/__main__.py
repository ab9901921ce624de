"""`make bench`: every figure beside the yardstick, in one run. Run it on an idle machine."""

import argparse
import contextlib
import importlib
import platform
import sys
from pathlib import Path

import psutil

from benchmarks import yardstick
from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.other_commit import OtherCommit, checked_out

USUAL = [
    "solves",
    "starting",
    "kernel",
    "comparison",
    "points",
    "matches",
    "replies",
    "page",
    "dice",
    "house_rules",
    "piggyback",
    "variants",
    "s3_requests",
]
LONG = ["growth", "largest", "scaling", "full_table", "players", "penalties", "tuning", "estimate"]
COMPARED = ["solves", "starting", "growth", "players"]  # those that also time another commit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"by default {' '.join(USUAL)}; also {' '.join(LONG)}"
    )
    parser.add_argument(
        "--against", metavar="COMMIT", help=f"also time this commit in {', '.join(COMPARED)}"
    )
    arguments = parser.parse_args()
    names, commit = arguments.names or USUAL, arguments.against
    if unknown := set(names) - {*USUAL, *LONG}:
        parser.error(f"no benchmark {unknown.pop()}: choose from {' '.join(USUAL + LONG)}")
    if commit and not {*names} & {*COMPARED}:
        parser.error(f"only {', '.join(COMPARED)} compare with a commit: name one of them")
    with checked_out(commit) if commit else contextlib.nullcontext() as other:
        return _run(names, other)


def _run(names: list[str], other: OtherCommit | None) -> int:
    print(f"{_processor()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
    with empty_home():
        time_farkle("value", "--goal", 500, "--floor", 0)  # compiles the kernels
    measured = yardstick.measure()
    print(Figure("yardstick", measured.updates_per_second / 1e6, "million updates/s"))
    print(Figure("yardstick, for the article's game", measured.seconds, "s"))
    missed = 0
    for name in names:
        print(f"\n[{name}]", flush=True)
        run = importlib.import_module(f"benchmarks.{name}").run
        for figure in run(measured, other) if name in COMPARED else run(measured):
            print(figure, flush=True)
            missed += not figure.is_met
    return 1 if missed else 0


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


if __name__ == "__main__":
    sys.exit(main())
