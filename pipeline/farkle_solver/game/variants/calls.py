"""Calling a variant's methods, and naming the method, the arguments and the line of any slip."""

import contextlib
import copy
import ctypes
import inspect
import linecache
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from types import CodeType, FrameType
from typing import Any, NamedTuple

from farkle_solver.errors import InputError
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.variants.classes import Variant

MOST_SECONDS = 30  # of asking, in all


class Call(NamedTuple):
    method: str
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        if self.method == "options":
            return f"options(roll={self.arguments[0]}, memory={self.arguments[1]!r:.80}, usual)"
        second = "total" if self.method == "after_bank" else "cause"
        return f"{self.method}(score={self.arguments[0]}, {second}={self.arguments[1]!r:.80})"


class SlipError(InputError):
    """A fault in one of a variant's answers."""


class _TimeIsUp(BaseException):
    """No `Exception`, so that a variant that catches those cannot catch this."""


class Caller:
    """It has its own copy of the variant, so that one can serve several rule sets."""

    def __init__(self, variant: Variant, rules: StatedRules) -> None:
        self.variant, self.name = copy.copy(variant), type(variant).__name__
        object.__setattr__(self.variant, "rules", rules)
        self.last = Call("options", ((), None, []))

    def has(self, method: str) -> bool:
        """Whether it has one of its own."""
        own = getattr(self.variant, method)
        return getattr(own, "__func__", own) is not getattr(Variant, method)

    def __call__(self, method: str, *arguments: Any) -> Any:
        self.last = call = Call(method, arguments)
        try:
            return self._run(call)
        except (Exception, SystemExit) as error:
            raise self._raised(error) from error

    def each(self, method: str, score: int, others: Sequence[Any]) -> list[Any]:
        """An `after_` method's answers for one score. There are too many to call one by one."""
        ask, found = getattr(self.variant, method), list[Any]()
        try:
            found.extend(ask(score, other) for other in others)
        except BaseException as error:
            self.last = Call(method, (score, others[min(len(found), len(others) - 1)]))
            if isinstance(error, Exception | SystemExit):
                raise self._raised(error) from error
            raise
        return found

    def slip(self, fault: str, call: Call | None = None) -> SlipError:
        """In what a call returned, by default the last. It is made again, to find its line."""
        call, places, before = call or self.last, [("", 0)], sys.getprofile()

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is self._code(call):
                places.append((frame.f_code.co_filename, frame.f_lineno))

        with contextlib.suppress(Exception):
            try:
                sys.setprofile(watch)
                self._run(call)
            finally:
                sys.setprofile(before)
        return SlipError(self._message(call, fault, places[-1]))

    def changed(self, call: Call, first: object, then: object) -> SlipError:
        return self.slip(
            f"returned {first!r:.200} and later {then!r:.200}. Let it depend on its arguments and "
            "self.rules alone: no chance, and nothing kept between calls",
            call,
        )

    @contextlib.contextmanager
    def timed(self) -> Iterator[None]:
        """Python has no other way to stop a call that never returns, in any thread."""
        thread, stop = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(_TimeIsUp)
        timer = threading.Timer(
            MOST_SECONDS, ctypes.pythonapi.PyThreadState_SetAsyncExc, (thread, stop)
        )
        try:
            timer.start()
            yield
        except _TimeIsUp as error:
            fault = f"was being asked when the limit of {MOST_SECONDS} s for all calls ran out"
            raise InputError(self._message(self.last, fault, self._raised_at(error))) from None
        finally:
            timer.cancel()

    def _run(self, call: Call) -> Any:
        """`options` gets a list of its own to change, and may give any sequence or generator."""
        if call.method != "options":
            return getattr(self.variant, call.method)(*call.arguments)
        roll, memory, usual = call.arguments
        found = self.variant.options(roll, memory, list(usual))
        return list(found) if isinstance(found, tuple | list | set | Iterator) else found

    def _raised(self, error: BaseException) -> SlipError:
        raised = f"raised {type(error).__name__}{f': {error}' * bool(str(error))}"
        is_options = self.last.method == "options"
        if is_options and self.last.arguments[1] is None and self.variant.memory is not None:
            raised += ". The memory is None after any Option that was not given one"
        return SlipError(self._message(self.last, raised, self._raised_at(error)))

    def _code(self, call: Call) -> CodeType | None:
        return getattr(inspect.unwrap(getattr(self.variant, call.method)), "__code__", None)

    def _raised_at(self, error: BaseException) -> tuple[str, int]:
        """The last line of the method's own file that it passed, or else the method's first."""
        if (code := self._code(self.last)) is None:
            return "", 0
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 0 for frame in frames if frame.filename == code.co_filename]
        return code.co_filename, lines[-1] if lines else code.co_firstlineno

    def _message(self, call: Call, fault: str, place: tuple[str, int]) -> str:
        line = f"\n  {text}" if (text := linecache.getline(*place).strip()) else ""
        where = f"\nAt line {place[1]} of {place[0]}{':' if line else '.'}{line}" * bool(place[0])
        return f"In the variant {self.name}, {call} {fault.rstrip('.')}.{where}"
