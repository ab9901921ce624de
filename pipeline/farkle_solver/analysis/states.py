"""Lists of states, as people type them and as tables show them."""

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from farkle_solver.analysis.series import typed_values
from farkle_solver.errors import InputError
from farkle_solver.game.state_checks import StateFields, check_state
from farkle_solver.game.typed_input import as_int

Fields = dict[str, Any]  # some keywords of a state
States = str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]]

_EXAMPLE = "score=-500,0 farkles=2"
_ZEROS = {key: 0 for key, usual in (check_state.__kwdefaults__ or {}).items() if usual == 0}


def read_states(states: States) -> list[Fields]:
    """Each is a mapping, or text that stands for every combination of the values that it lists."""
    is_list = isinstance(states, Iterable) and not isinstance(states, str | Mapping)
    found = [each for given in (states if is_list else [states]) for each in _read(given)]
    if not found:
        raise InputError(f"The list of states is empty: give some, such as {_EXAMPLE!r}.")
    return found


def labels(states: list[Fields], usual: Mapping[str, Any] = _ZEROS) -> list[Fields]:
    """For a table, each with the keywords that any of them has. `usual` fills the gaps."""
    keys = [key for key in StateFields.__annotations__ if any(key in each for each in states)]
    filled = ({**_ZEROS, **usual, **state} for state in states)
    return [{key: _cell(state.get(key)) for key in keys} for state in filled]


def _cell(value: object) -> object:
    """Text is quoted, so that no spreadsheet takes it for a formula."""
    return value if isinstance(value, int | None) else repr(value)


def _read(given: object) -> list[Fields]:
    if isinstance(given, Mapping):
        return [{_keyword(key): _plain(key, value) for key, value in given.items()}]
    before, *parts = re.split(r"([A-Za-z][\w-]*)\s*=", given if isinstance(given, str) else "")
    pairs = zip(parts[::2], parts[1::2], strict=True)
    values = {_keyword(key): typed_values(key, text) for key, text in pairs}
    if before.strip() or not parts or 2 * len(values) < len(parts) or not all(values.values()):
        raise InputError(
            f"Cannot read the state {given!r}: give each keyword once, as in {_EXAMPLE!r}."
        )
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def _keyword(typed: object) -> str:
    if (key := str(typed).lower().replace("-", "_")) not in StateFields.__annotations__:
        raise InputError(
            f"A state has no {typed!r}. Give {', '.join(StateFields.__annotations__)}."
        )
    return key


def _plain(key: str, value: Any) -> object:
    """As JSON holds it. A memory can be named by its text."""
    if key == "memory":
        return value if isinstance(value, int | str | None) else repr(value)
    return [*map(as_int, value)] if isinstance(value, list | tuple | np.ndarray) else as_int(value)
