"""Imported by the fork server alone, so that its children start with all that a solve loads.

A solve starts threads, which a fork would lose. So a first child solves, and says what it loaded.
"""

import contextlib
import gc
import importlib
import multiprocessing
import sys
import tempfile

import distributed.cli.dask_scheduler
import distributed.cli.dask_worker  # noqa: F401
import s3fs  # noqa: F401
from numba.core.dispatcher import Dispatcher

import farkle_solver as fs
import farkle_solver.cli.main
from faults.rig import GAMES


def what_solves_load():
    for rules in GAMES:
        with tempfile.TemporaryDirectory() as folder:
            fs.solve(rules, f"{folder}/game.zarr", full=True, tol=0.1).win()
    kernels = [
        (module, name, kernel.signatures)
        for module in list(sys.modules)
        if module.startswith("farkle_kernels")
        for name, kernel in vars(sys.modules[module]).items()
        if isinstance(kernel, Dispatcher) and kernel.stats.cache_hits
    ]
    return list(sys.modules), kernels


def load():
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(what_solves_load()))
    child.start()
    theirs.close()
    modules, kernels = ours.recv()
    child.join()
    for module in modules:
        with contextlib.suppress(ImportError):  # some are made up as their package runs
            importlib.import_module(module)
    for module, name, signatures in kernels:
        for signature in signatures:
            getattr(sys.modules[module], name).compile(signature)
    gc.freeze()


load()
