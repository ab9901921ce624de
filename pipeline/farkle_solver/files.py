"""Writing a command's output file: whole or not at all, and never over someone else's.

Each kind of output carries a `mark` near its start, by which a later run knows it as its own.
"""

import os
from pathlib import Path

from farkle_solver.errors import InputError
from farkle_solver.spelling import option
from farkle_solver.store import disk

FileName = str | os.PathLike[str]

_HEAD_BYTES = 512  # the mark must lie within these
_PDF_TAIL_BYTES = 1_000_000  # but a PDF names its creator near its end


def check_output(output: FileName, mark: str, *, force: bool = False) -> Path:
    """The absolute path, once it is known that it may be written. Call this before slow work."""
    path = Path(os.path.realpath(Path(output).expanduser()))
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another output.")
    if path.exists() and not path.is_file():
        raise InputError(f"{output} is not an ordinary file. Give the name of a file to write.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"The folder {path.parent} is read-only. Choose another output.")
    if path.exists() and not force and not _has_mark(path, mark):
        raise InputError(
            f"{output} exists, and this command did not write it. Choose another output, or "
            f"replace it with {option('force', True)}."
        )
    return path


def write_output(output: FileName, content: str | bytes, mark: str, *, force: bool = False) -> Path:
    """Write the content in one step, text as UTF-8, and return the file's absolute path."""
    path = check_output(output, mark, force=force)
    data = content.encode() if isinstance(content, str) else content
    try:
        disk.replace(path, data, keep_mode=path.exists())
    except OSError as error:  # which names the draft, or on a full disk no file at all
        raise OSError(error.errno, error.strerror, str(path)) from None
    return path


def _has_mark(path: Path, mark: str) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if not head.startswith(b"%PDF"):
            return mark.encode() in head
        file.seek(max(path.stat().st_size - _PDF_TAIL_BYTES, 0))
        return f"/Creator ({mark})".encode() in file.read()
