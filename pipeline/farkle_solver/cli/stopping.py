"""Ctrl-C and SIGTERM end a long command promptly, whatever it is in the middle of."""

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator

from farkle_solver.cli import output
from farkle_solver.threads import start_thread

INTERRUPTED = 130  # the exit status

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_GRACE_SECONDS = 3.5


class _Interrupt(KeyboardInterrupt):
    """If a plain one passes through an `exec`, as in a dataclass, Python ends by SIGINT."""


@contextlib.contextmanager
def stopping_promptly(message: str) -> Iterator[None]:
    """End the block with one KeyboardInterrupt, and the process soon after in any case.

    Imports, finalizers and the compiler's callbacks can each swallow an interrupt or turn it into
    another error, and a scheduler or a bucket may be slow to let go. A store survives any kill.
    """
    asked, told = threading.Event(), threading.Event()

    def leave() -> None:
        if not told.is_set():
            output.note(message)
        os._exit(INTERRUPTED)

    def stop(*_: object) -> None:
        # make passes a signal on, so it can arrive twice. The second must not end the cleanup.
        if not asked.is_set():
            asked.set()
            logging.disable()
            sys.unraisablehook = lambda _: None
            raise _Interrupt

    with _deadline_after_a_signal(leave):
        before = {number: signal.signal(number, stop) for number in _SIGNALS}
        try:
            yield
        except BaseException as error:
            if not asked.is_set():
                raise
            if isinstance(error, KeyboardInterrupt):
                message = str(error) or message
        finally:
            for number, handler in () if asked.is_set() else before.items():
                signal.signal(number, handler)
    if asked.is_set():
        told.set()
        raise KeyboardInterrupt(message)


@contextlib.contextmanager
def _deadline_after_a_signal(leave: Callable[[], None]) -> Iterator[None]:
    """A thread hears of a signal at once, while a handler waits for the compiler to return."""
    import socket

    reader, writer = socket.socketpair()

    def watch() -> None:
        with reader:
            while heard := reader.recv(1):
                if heard[0] in _SIGNALS:
                    time.sleep(_GRACE_SECONDS)
                    leave()

    with writer:
        writer.setblocking(False)
        start_thread(watch)
        before = signal.set_wakeup_fd(writer.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)
