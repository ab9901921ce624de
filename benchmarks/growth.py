"""Goal 50,000 against the release, which takes most of the time: up to half an hour."""

from collections.abc import Iterator

from benchmarks.harness import Figure
from benchmarks.released import released_code
from benchmarks.solves import against_release
from benchmarks.yardstick import Yardstick


def run(_: Yardstick) -> Iterator[Figure]:
    with released_code() as released:
        yield from against_release("--goal 50000", released, 1, 3)[1]
