"""Reading a TOML file that a person wrote."""

import re
import tomllib
import unicodedata
from importlib.resources.abc import Traversable
from typing import Any

from farkle_solver.errors import InputError


def read_toml(file: Traversable, kind: str) -> dict[str, Any]:
    """`kind` names the file in messages, as in "rule file"."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read the {kind} {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the {kind} {file} is not UTF-8 text: save it as UTF-8") from None
    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause = _cause(text, str(error))
        raise InputError(f"the {kind} {file} is not valid TOML: {error}{cause}") from None


def _cause(text: str, message: str) -> str:
    """What stands at the place that the parser names. It may be a character that looks right."""
    place = re.search(r"at line (\d+), column (\d+)", message)
    if not place:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    found, cause = line[column : column + 1], f", in {line[:80]!r}"
    if not found.isascii():
        return f"{cause}. Retype the {unicodedata.name(found, 'character').lower()} there"
    if re.match(r"[\w.\s]+=\s*-?\d+[, ]\d{3}", line):
        return f"{cause}. Write a number with digits alone, as in 10000"
    return cause
