"""Prints results as text, CSV or JSON on standard output, and notes on standard error.

Names, paths and sources come from users, so they are only ever shown: never read as markup,
terminal escapes or spreadsheet formulas.
"""

from __future__ import annotations

import csv
import io
import itertools
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType
    from rich.table import Table

Record = Mapping[str, Any]
TextForm = Callable[[], "RenderableType | Iterator[str]"]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but tab and newline
_FORMULA = re.compile(r"\s*[=+\-@]|\t")
_WORD = re.compile(r"\w[\w'-]*")
_UNWRAPPED = 100_000  # columns, for text that goes to a file or a pipe
_ROWS_AT_ONCE = 1000  # so that printing takes the same memory, however many there are
_TINY = 1e-4  # below this, six decimals show under three digits of a chance


class Format(StrEnum):
    TEXT = "text"
    CSV = "csv"
    JSON = "json"


def print_record(record: Record, format: Format, text: TextForm) -> None:
    """One result: a JSON object, one CSV row, or what `text()` returns."""
    if format is Format.JSON:
        write(json.dumps(_data(record), indent=2) + "\n")
    elif format is Format.CSV:
        _write(sys.stdout, _csv([record], list(record)))
    else:
        show(text())


def print_rows(
    rows: Iterable[Record], fields: Sequence[str], format: Format, text: TextForm | None = None
) -> None:
    """These fields of each row: a JSON list, CSV with a header, or what `text()` returns."""
    rows = ({field: row[field] for field in fields} for row in rows)
    if format is Format.JSON:
        _write(sys.stdout, _json(rows))
    elif format is Format.CSV:
        _write(sys.stdout, _csv(rows, fields))
    else:
        show(text() if text else table(fields, [list(row.values()) for row in rows]))


def print_dataframe(df: pd.DataFrame, format: Format, text: TextForm | None = None) -> None:
    """`print_rows`. The default text is laid out without rich, which is slow on many rows."""
    rows: Any = (row for part in _parts(df) for row in part.to_dict("records"))
    print_rows(rows, list(df.columns), format, text or (lambda: _aligned(df)))


def table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[str] = ()
) -> Table:
    """A table for the text form. Columns of numbers, and those named in `right`, align right.

    A cell is any value, or a `rich.text.Text` for one with a style.
    """
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    right = set(right)
    result = Table(box=None, pad_edge=False)
    for column, heading in enumerate(headings):
        numbers = any(isinstance(row[column], Real) for row in rows)
        result.add_column(
            Text(visible(heading)),
            justify="right" if numbers or heading in right else "left",
            overflow="fold",
        )
    for row in rows:
        result.add_row(*(c if isinstance(c, Text) else Text(_cell(_data(c))) for c in row))
    return result


def with_notes(result: RenderableType, *notes: str) -> RenderableType:
    """The result, and under it each note that is not empty."""
    from rich.console import Group

    return Group(result, *map(visible, filter(None, notes)))


def labelled(lines: Mapping[str, str]) -> str:
    """Lines of text, each after its label."""
    width = max(map(len, lines)) + 2
    return "\n".join(f"{label:<{width}}{text}" for label, text in lines.items())


def has_colour() -> bool:
    from rich.console import Console

    console = Console()
    return console.color_system is not None and not console.no_color


def chance(value: float) -> str:
    """A chance for people to read: `0.534870`, or `6.92225e-12` when it is tiny."""
    return f"{value:.5e}" if 0 < value < _TINY else f"{value:.6f}"


def show(result: RenderableType | Iterator[str]) -> None:
    """Print text, whole or some lines at a time, or anything that rich can draw."""
    if isinstance(result, str | Iterator):
        pieces = [result] if isinstance(result, str) else result
        _write(sys.stdout, (visible(lines) + "\n" for lines in pieces))
        return
    from rich.console import Console

    width = None if sys.stdout.isatty() else _UNWRAPPED
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        console.print(result)
    write("".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


def write(text: str) -> None:
    """Put exactly this text on standard output."""
    _write(sys.stdout, [text])


def note(message: str) -> None:
    _write(sys.stderr, [visible(message) + "\n"])


def visible(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def _write(stream: TextIO, pieces: Iterable[str]) -> None:
    try:
        for piece in pieces:
            stream.write(piece)
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough (`| head`). The command still ends with its own status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _json(rows: Iterator[Record]) -> Iterator[str]:
    before = "[\n"
    while some := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        yield before + json.dumps(_data(some), indent=2)[2:-2]  # without its own brackets
        before = ",\n"
    yield "\n]\n" if before == ",\n" else "[]\n"


def _csv(rows: Iterable[Record], fields: Sequence[str]) -> Iterator[str]:
    lines = itertools.chain([fields], ([_data(row[field]) for field in fields] for row in rows))
    while some := list(itertools.islice(lines, _ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, line) for line in some)
        yield text.getvalue()


def _aligned(df: pd.DataFrame) -> Iterator[str]:
    """The header and then the rows, with each column aligned right."""
    widths = (max(map(len, map(str, itertools.chain([name], df[name])))) for name in df)
    line = "  ".join(f"{{!s:>{width}}}" for width in widths).format
    yield line(*df)
    for part in _parts(df):
        yield "\n".join(itertools.starmap(line, part.itertuples(index=False, name=None)))


def _parts(df: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (df.iloc[first : first + _ROWS_AT_ONCE] for first in range(0, len(df), _ROWS_AT_ONCE))


def _csv_cell(value: object) -> str:
    cell = _cell(value)
    is_formula = not isinstance(value, int | float) and _FORMULA.match(cell)
    return "'" + cell if is_formula else cell


def _cell(value: object) -> str:
    """Plain data as one cell. A keep or a hand is separated by spaces."""
    if value is None:
        return ""
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, list) and all(map(_is_word, value)):
        return " ".join(map(_cell, value))
    return json.dumps(value)


def _is_word(item: object) -> bool:
    return isinstance(item, int | float) or (isinstance(item, str) and bool(_WORD.fullmatch(item)))


def _data(value: Any) -> Any:
    """The value in JSON's own types. JSON has no NaN or infinity, so they become null."""
    match value:
        case None | bool() | str():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value) if math.isfinite(value) else None
        case Mapping():
            return {str(key): _data(item) for key, item in value.items()}
        case list() | tuple() | frozenset():
            return [_data(item) for item in value]
        case os.PathLike():
            return os.fspath(value)
    return _data(value.tolist())  # NumPy's arrays and booleans
