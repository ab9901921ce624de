"""Running a user's own Python file, and saying where in it something went wrong."""

import importlib
import runpy
import traceback
from pathlib import Path
from typing import Any

from farkle_solver.errors import InputError


def named(name: str, role: str, kind: str) -> Any:
    """What `FILE.py:NAME` or `MODULE:NAME` stands for: a `kind` of thing, to serve in a `role`."""
    place, _, member = name.rpartition(":")
    path = Path(place).expanduser()
    is_file = path.suffix.lower() == ".py"
    if is_file and not path.is_file():
        raise InputError(f"There is no file {place!r}, so the {role} {name!r} cannot be loaded.")
    try:
        names = runpy.run_path(str(path)) if is_file else vars(importlib.import_module(place))
    except (Exception, SystemExit) as error:
        hint = "" if is_file else f" For a {kind} in a file, write FILE.py:{kind.upper()}."
        raise InputError(f"Loading {place!r} failed: {failure(error, str(path))}.{hint}") from error
    if not callable(found := names.get(member)):
        raise InputError(f"{place!r} has no {kind} {member!r}. Name one after the colon.")
    return found


def failure(error: BaseException, source: str) -> str:
    """The exception in a few words, with the last line of the user's file that it passed."""
    lines = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == source]
    place = f" at line {lines[-1].lineno} of {source}" if lines else ""
    return f"{type(error).__name__}{f': {error}' if str(error) else ''}{place}"
