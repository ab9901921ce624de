"""The decorators that compile every kernel, and their cache on the disk."""

import contextlib
import hashlib
import logging
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core import caching, codegen, compiler, event
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])
# Compiled code counts no references to its arrays, and so cannot allocate any.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def source_digest(package: Path, without: str = "") -> str:
    """Of every module at any depth, but for those in the package's folder `without`."""
    names = sorted(path.relative_to(package).as_posix() for path in package.rglob("[!.]*.py"))
    kept = [name for name in names if not name.startswith(f"{without}/")]
    return _digest([(name, (package / name).read_text("utf-8")) for name in kept])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


SOURCE_DIGEST = source_digest(Path(__file__).parent)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk. Its caller gives it all its room.

    There is no fast-math, since the sign of zero carries meaning, and no `parallel`, which can
    abort under Dask's threads.
    """
    compiled = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    compiled._cache = _Cache(function)  # Numba has no public way to choose a cache
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "pipeline_class": _HelperCompiler}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        code = _KernelCode(target.codegen(), "kernel")
        code.enable_object_caching()
        super().__init__(typing, target, code, *others)


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _HelperCode(target.codegen(), "helper"), *others)


class _KernelCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is optimised once, with its helpers inlined.

    Its vectors are written out, so LLVM's higher levels take longer and make it no faster.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_unrolling = options.loop_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCode(_KernelCode):
    """Code that is only ever inlined. It is optimised and made machine code there, and not here."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy
        for function in self.get_defined_functions():
            function.linkage = "available_externally"
        super()._finalize_final_module()


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Numba's cache, with files of their own for each build of a kernel. It is never required.

    Numba numbers a function's builds in one index. Two processes that save at once can take the
    same number, and one then loads code for the other's CPU or types. It also watches only the
    function's own file, and would miss an edit to a helper.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError, RuntimeError):  # no folder is writable
            files = self._files(signature, context.codegen())
            try:
                # Its public twin first imports all that Numba can compile, for a quarter second.
                rtsys.initialize(context)  # which is all of that which compiled code may call
                return files._load_overload(signature, context)
            except Exception:  # a file that is cut short can fail in any way
                files.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError, RuntimeError):
            self._files(signature, compiled.codegen).save_overload(signature, compiled)

    def _files(self, signature: Any, codegen: Any) -> Any:
        """Numba names them after the function, so it is shown a twin with the build in its name."""
        own = self._function
        twin = types.FunctionType(own.__code__, own.__globals__, closure=own.__closure__)
        build = (SOURCE_DIGEST, numba.__version__, codegen.magic_tuple(), str(signature))
        twin.__qualname__ = f"{own.__name__}_{_digest(build)}"
        return caching.FunctionCache(twin)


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
