"""Starting threads under a limit, such as `ulimit -u` on a login node."""

import threading
from collections.abc import Callable

from farkle_solver.errors import RunError


def start_thread(target: Callable[[], object]) -> threading.Thread:
    """The thread does not keep the program from ending."""
    thread = threading.Thread(target=target, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        raise RunError(
            "This system lets the process start no more threads. Use fewer workers, end some of "
            "your other programs, or raise the limit (ulimit -u, or a container's pids limit)."
        ) from None
    return thread


def check_threads(count: int) -> None:
    """Make sure of so many more threads. Dask and Zarr would hang or crash for want of one."""
    done, threads = threading.Event(), []
    try:
        for _ in range(count):
            threads.append(start_thread(done.wait))
    finally:
        done.set()
        for thread in threads:
            thread.join()
