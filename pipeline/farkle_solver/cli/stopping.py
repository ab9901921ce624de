"""Ctrl-C and SIGTERM end a long command promptly, whatever it is in the middle of."""

import contextlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator

from farkle_solver.cli import output

RESUME = "Interrupted. Run the same command again to resume."

_GRACE_SECONDS = 3.5
_INTERRUPTED = 130


@contextlib.contextmanager
def stopping_promptly(message: str = "Interrupted.") -> Iterator[None]:
    """End the block with one KeyboardInterrupt, and the process soon after in any case.

    Imports, finalizers and the compiler's callbacks can each swallow an interrupt or turn it into
    another error, and a scheduler or a bucket may be slow to let go. A store survives any kill.
    """
    asked, told = threading.Event(), threading.Event()

    def leave() -> None:
        if not told.is_set():
            output.note(message)
        os._exit(_INTERRUPTED)

    def stop(*_: object) -> None:
        # make passes a signal on, so it can arrive twice. The second must not end the cleanup.
        if asked.is_set():
            return
        asked.set()
        logging.disable()
        sys.unraisablehook = lambda _: None
        deadline = threading.Timer(_GRACE_SECONDS, leave)
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except KeyboardInterrupt as interrupt:
        message = str(interrupt) or message
        asked.set()
    except BaseException:
        if not asked.is_set():
            raise
    finally:
        for number, handler in () if asked.is_set() else before.items():
            signal.signal(number, handler)
    if asked.is_set():
        told.set()
        raise KeyboardInterrupt(message)
