"""The decorators that compile every kernel, and the key of their cache."""

import contextlib
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

SOURCE_DIGEST = hashlib.sha256(
    b"".join(
        path.read_text("utf-8").encode() for path in sorted(Path(__file__).parent.rglob("*.py"))
    )
).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk.

    There is no fast-math, since the sign of zero carries meaning, and no `parallel`, which can
    abort under Dask's threads.
    """
    # Numba names the cache file after the function and watches only the function's own file.
    # With the digest in the name, an edit to a helper elsewhere cannot leave stale code in use.
    function.__qualname__ += f"_{SOURCE_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: each process compiles
        compiled.enable_caching()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references and cannot allocate."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why the program waits, when a kernel is not found in the cache."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.given = True
            logging.getLogger("farkle_solver").info(
                "Compiling the kernels that this step needs: a few seconds, once for each."
            )

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Notice())
