"""Reading TOML that a person wrote, and naming the slips that people make in it."""

import os
import re
import tomllib
import unicodedata
from importlib.resources.abc import Traversable
from itertools import accumulate
from pathlib import Path
from typing import Any

from farkle_solver.errors import InputError

MOST_CHARACTERS = 100_000
DEEPEST = 10  # brackets within brackets, and parts of a dotted key

_TEXT_OR_COMMENT = re.compile(
    r""" "{3} (?:\\. | [^\\])*? (?:"{3,5} | \Z) | '{3} .*? (?:'{3,5} | \Z)
       | " (?:\\. | [^"\\\n])* "? | ' [^'\n]* '? | \# [^\n]* """,
    re.VERBOSE | re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[\w \t-]++){{{DEEPEST}}}")
_GROUPED = re.compile(r"(?<![\w.])-?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*\b")
_SWITCHES = {"true": "true", "yes": "true", "false": "false", "no": "false"}


class MaybeThousands(float):
    """A number written like `10.000`, which is ten to TOML and ten thousand to many people."""


def read_toml(file: Traversable, kind: str) -> dict[str, Any]:
    """`kind` names the file in messages, as in "rule file"."""
    try:
        with file.open("r", encoding="utf-8-sig") as stream:
            text = stream.read(MOST_CHARACTERS + 1)
    except OSError as error:
        hint = misnamed(file) if isinstance(file, Path) else None
        raise InputError(f"cannot read the {kind} {file}: {hint or error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the {kind} {file} is not UTF-8 text: save it as UTF-8") from None
    return parse_toml(text, f"the {kind} {file}")


def parse_toml(text: str, what: str) -> dict[str, Any]:
    _check_limits(text, what)
    try:
        return tomllib.loads(text, parse_float=_float)
    except ValueError as error:
        raise InputError(f"{what} is not valid TOML: {error}{_cause(text, str(error))}") from None


def misnamed(path: Path) -> str | None:
    """What to do if the file has a longer name, whose ending a file manager may hide."""
    for name in (f"{path}{ending}" for ending in (".txt", ".toml", ".toml.txt")):
        if os.path.isfile(name):  # noqa: PTH113 (Path's own raises on a long name)
            return f"it was saved as {name}. Give that name, or rename the file"
    return None


def _check_limits(text: str, what: str) -> None:
    """Before parsing, which recurses into brackets and takes quadratic time in a key's parts."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{what} is past the size limit of {MOST_CHARACTERS:,} characters. Is it the right one?"
        )
    bare = _TEXT_OR_COMMENT.sub("_", text)
    depths = accumulate(1 if mark in "[{" else -1 for mark in re.findall(r"[][{}]", bare))
    if max(depths, default=0) > DEEPEST or _LONG_KEY.search(bare):
        raise InputError(
            f"{what} is nested too deeply: the limit is {DEEPEST} levels of brackets, and "
            f"{DEEPEST} parts in a dotted key"
        )


def _float(text: str) -> float:
    return MaybeThousands(text) if _GROUPED.fullmatch(text.lstrip("+")) else float(text)


def _cause(text: str, message: str) -> str:
    """The line that the parser names, and the cure if its slip is a known one."""
    if place := re.search(r"at line (\d+), column (\d+)", message):
        line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    elif "at end of document" in message and not text.endswith("\n"):
        line = text.rpartition("\n")[2]
        column = len(line)
    else:
        return ""
    cure = _cure(message, line[:column], line[column:])
    return f", in {line[:80]!r}" + (f". {cure}" if cure else "")


def _cure(message: str, before: str, after: str) -> str | None:
    """`before` and `after` are the two parts of the line, around where the parser stopped."""
    if not after[:1].isascii() and not after[0].isalpha():
        return f"Retype the {unicodedata.name(after[0], 'character').lower()} there"
    if after.startswith("```"):
        return "Delete the lines with ```, which only mark code in a web page or a chat"
    if re.search("Duplicate|overwrite|twice", message):
        return "That key is given twice: delete one"
    if before.count("{") > before.count("}") and after.lstrip()[:1] in ("", "#"):
        return "Write a table in { } on one line, or give it a [section] with a line for each key"
    for number in _GROUPED.finditer(before + after):
        if number.start() < len(before) <= number.end() + 1:
            return "Write a number with digits alone, as in 10000"
    return _cure_of_value(before, after) if "=" in before or "value" in message else None


def _cure_of_value(before: str, after: str) -> str | None:
    value = (re.split(r"[=\[,]", before)[-1] + re.split(r"[,\]}#]", after)[0]).strip()
    if value.lower() in _SWITCHES:
        return f"Write {_SWITCHES[value.lower()]}, in lower case and without quotes"
    if re.fullmatch(r"-?[\d. ]+k?", value):
        return "Write a number with digits alone, as in 10000"
    if re.fullmatch(r"[\w/~$][^=\"]*", value):
        return f'Put text in quotes, as in "{value[:80]}"'
    return None
