"""Rolls, scores and settings as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real

from farkle_solver.errors import InputError
from farkle_solver.game.jokers import JOKER
from farkle_solver.toml_files import parse_toml

_LONGEST = 40  # characters in a score; far more than any game needs
_MINUS = "\N{MINUS SIGN}"
_BETWEEN_DICE = re.compile(r"[\s,;/()\[\]{}-]")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,._' ])[0-9]{3}(?:\1[0-9]{3})*")
_COUNTED = re.compile(r"(.*?) ?[*\N{MULTIPLICATION SIGN}] ?(.*)")
_THOUSANDS = re.compile(r"([0-9]+|[0-9]*[.,][0-9]+) ?k")


def as_int(value: object) -> object:
    """A whole number of any type, such as NumPy's or `250.0`, as an `int`. All else is as given."""
    if type(value) in (int, bool) or not isinstance(value, Real):
        return value
    if isinstance(value, Integral):
        return int(value)
    return int(float(value)) if float(value).is_integer() else value


def as_word(value: object) -> object:
    """One of a key's own words, in any letter case: `Final Turn` is `final_turn`."""
    return re.sub("[ -]", "_", value.lower()) if isinstance(value, str) else value


def read_roll(roll: str | Iterable[int | str]) -> tuple[int, ...]:
    """The faces of `653332`, `6 5 3`, `[6, 5, 3]` or `6-5-3`, in the order given. J is a joker."""
    faces = _typed_faces(roll) if isinstance(roll, str) else _listed_faces(roll)
    if not faces:
        raise InputError("the roll is empty: give the faces, such as 653332")
    for face in faces:
        if face is not JOKER and not 1 <= face <= 6:
            raise InputError(f"a die cannot show {face}: faces run from 1 to 6")
    return faces


def read_kinds(kinds: str | Iterable[str]) -> tuple[str, ...]:
    """The kinds in `odd*2,fair`, or in a list of such, one for each die and in the order given."""
    if isinstance(kinds, bytes | Set | Mapping) or not isinstance(kinds, Iterable):
        raise InputError(f'dice are text or a list of kinds, such as "odd*2,fair", not {kinds!r}')
    found: list[str] = []
    for text in [kinds] if isinstance(kinds, str) else kinds:
        if not isinstance(text, str):
            raise InputError(f'a kind of die is a name, such as "fair", not {text!r}')
        for piece in re.split("[,;]", _plain(text).strip("[]() ")):
            found += _counted(piece.strip("\"' "))
    if not found:
        raise InputError("no dice are named: give their kinds, such as odd*2,fair")
    return tuple(found)


def read_points(text: str) -> int:
    """The points in `1000`, `1,000`, `1.000`, `1 000`, `1k` or `1.5k`, with an optional sign."""
    typed = _plain(text).lower()
    sign = -1 if typed.startswith("-") else 1
    digits = typed[1:].lstrip() if typed.startswith(("-", "+")) else typed
    if len(digits) > _LONGEST:
        raise InputError(f"{text[:_LONGEST]!r}... is too long to be a score")
    digits = digits.removesuffix(".0")  # as programs write a whole float
    if re.fullmatch("[0-9]+", digits) or _GROUPED.fullmatch(digits):
        return sign * int(re.sub("[^0-9]", "", digits))
    if thousands := _THOUSANDS.fullmatch(digits):
        return sign * _thousands(text, thousands[1])
    if re.fullmatch("[0-9][0-9,._' ]*", digits):
        raise InputError(
            f"cannot read {text!r} as points: they are whole, and one kind of separator may "
            "stand between groups of three digits. Write it like 1500, 1,500 or 1.5k"
        )
    raise InputError(f"cannot read {text!r} as points: write it like 1500, 1,500 or 1.5k")


def read_scores(text: str) -> tuple[int, ...]:
    """The points in `3000,4500`, `3k,4.5k`, `[3000, 4500]` or `3,000 4,500`."""
    typed = _plain(text).strip("[]() ")
    pieces = re.split(r" ?[,;]? |;" if re.search("[ ;]", typed) else ",", typed)
    if any(re.fullmatch("0[0-9]+", piece) for piece in pieces):
        raise InputError(
            f"cannot tell the scores in {text!r} apart: write each with digits alone, as in "
            "3000,4500"
        )
    return tuple(map(read_points, pieces))


def read_setting(text: str) -> tuple[str, object]:
    """The key and value of `KEY=VALUE`. A value is points, a TOML value or a bare word."""
    key, equals, typed = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise InputError(f"cannot read the setting {text!r}: write KEY=VALUE, as in turn.entry=500")
    is_label = key.lower() in ("name", "source")
    if not is_label:
        if typed.lower() in ("true", "false"):
            return key, typed.lower() == "true"
        with suppress(InputError):  # before TOML, where 1.000 is one
            return key, read_points(typed)
    try:
        (value,) = parse_toml(f"value = {typed}", "the setting").values()
    except ValueError:
        return key, typed
    return key, typed if is_label and not isinstance(value, str) else value


def _counted(text: str) -> list[str]:
    if not (counted := _COUNTED.fullmatch(text)):
        return [text] if text else []
    kind, count = counted.groups()
    if not (kind and re.fullmatch("[1-9][0-9]?", count)):
        raise InputError(
            f"cannot read {text[:_LONGEST]!r} as dice: write a kind and a count from 1 to 99, "
            "as in odd*3"
        )
    return [kind] * int(count)


def _thousands(text: str, number: str) -> int:
    if _GROUPED.fullmatch(number):
        low = int(re.sub("[.,]", "", number))
        raise InputError(f"{text!r} is ambiguous: write {low} or {low * 1000}")
    points = Decimal(number.replace(",", ".") + "e3")
    if points != int(points):
        raise InputError(f"{text!r} is not a whole number of points")
    return int(points)


def _typed_faces(text: str) -> tuple[int, ...]:
    digits = _BETWEEN_DICE.sub("", _plain(text))
    if stray := re.search("[^0-9Jj]", digits):
        raise InputError(
            f"cannot read {text!r} as a roll: {stray[0]!r} is not a face. "
            "Write it like 653332 or 6,5,3,3,3,2"
        )
    return tuple(JOKER if face in "Jj" else int(face) for face in digits)


def _listed_faces(roll: Iterable[object]) -> tuple[int, ...]:
    if not isinstance(roll, Iterable):
        raise InputError(f'a roll is text or a list of faces, such as "653332", not {roll!r}')
    faces = []
    for face in roll:
        if type(face) is int:  # far quicker than the checks below
            faces.append(face)
        elif face is JOKER or (isinstance(face, str) and face in ("J", "j")):
            faces.append(JOKER)
        elif isinstance(face, bool) or not isinstance(face, Integral):
            raise InputError(f"a die cannot show {face!r}: faces are whole numbers from 1 to 6")
        else:
            faces.append(int(face))
    return tuple(faces)


def _plain(text: str) -> str:
    """The text with each kind of dash, space and apostrophe in its ASCII form."""
    dashed = "".join("-" if c == _MINUS or unicodedata.category(c) == "Pd" else c for c in text)
    return " ".join(dashed.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
