"""Solve the article's game with clocks around its parts. The argument is when it was launched."""

import functools
import io
import json
import sys
import time
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

WORKERS = 2

spans: dict[str, list[tuple[float, float]]] = defaultdict(list)


def clock(owner: Any, name: str, part: str) -> None:
    function = getattr(owner, name)

    @functools.wraps(function)
    def timed(*arguments: Any) -> Any:
        began = time.time()
        try:
            return function(*arguments)
        finally:
            spans[part].append((began, time.time()))

    setattr(owner, name, timed)


def main(launched: float) -> None:
    from farkle_solver.cli import main as command

    command.collect_garbage_rarely()
    from farkle_solver.solver.sweeps import tasks
    from farkle_solver.store.arrays import ChunkedArray

    clock(tasks, "sweep_chunk", "kernel")
    clock(ChunkedArray, "write", "writing")
    sys.argv = ["farkle", "solve", f"--workers={WORKERS}"]
    quiet = io.StringIO()
    with suppress(SystemExit), redirect_stdout(quiet), redirect_stderr(quiet):
        command.main()
    sweeping = spans["kernel"][1:]  # the first call only loads the kernel
    first, last = min(began for began, _ in sweeping), max(end for _, end in sweeping)
    kernel = sum(end - began for began, end in sweeping) / WORKERS
    saving = sum(end - began for began, end in spans["writing"] if end < last) / WORKERS
    parts = {
        "start-up": first - launched,
        "kernel": kernel,
        "scheduling, slices and idle threads": last - first - kernel - saving,
        "checkpoints, writing and closing": time.time() - last + saving,
    }
    print(json.dumps(parts))


if __name__ == "__main__":
    main(float(sys.argv[1]))
