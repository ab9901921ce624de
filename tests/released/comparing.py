"""What counts as a break of a released result, signature or command."""

import json
import math
from pathlib import Path

# Fields that a better solver, or another machine, rightly changes. Only their types are held.
TYPE_ONLY = {
    *("sweeps", "residual", "residuals", "residual_allowed", "win_gap", "rounding"),
    *("seconds", "size", "bytes", "memory", "disk", "workers"),
    *("chunk_steps", "chunks", "win_chunks", "chunks_checked", "turns_checked"),
    *("store", "output", "solver", "solver_version", "problems", "note"),
}
LABELS = {"rules", "name"}  # text that may go on, to say how the rules were changed
TOLERANCE = 2e-8  # two results that are each within 1e-8
# A fit to small differences between results. The recorded one is 7e-7 from that of tighter solves.
FITTED = {"fall_per_penalty": 2e-6}
STATE = {"score", "opponent", "turn", "dice", "farkles", "opponent_farkles", "seat"}

_MOST_ITEMS = 24
_VARIADIC = ("var_positional", "var_keyword")


def recorded(name):
    return json.loads((Path(__file__).parent / "recorded" / f"{name}.json").read_bytes())


def held(data):
    """The part of a result that must not change. Of a long list: its length and a sample."""
    if isinstance(data, dict):
        return {
            key: item if key == "dtypes" else _blank(item) if key in TYPE_ONLY else held(item)
            for key, item in data.items()
        }
    if isinstance(data, list) and len(data) > _MOST_ITEMS:
        places = [i * (len(data) - 1) // (_MOST_ITEMS - 1) for i in range(_MOST_ITEMS)]
        return {"length": len(data), "sample": [held(data[i]) for i in places]}
    if isinstance(data, list):
        return [held(item) for item in data]
    return float(f"{data:.11g}") if isinstance(data, float) else data


def _blank(data):
    """The empty value of the same type."""
    if isinstance(data, dict):
        return {key: item if key == "dtypes" else _blank(item) for key, item in data.items()}
    if isinstance(data, list):
        return [_blank(item) for item in data[:1]]
    return type(data)()


def keys_in(data):
    if isinstance(data, dict):
        return set(data) | keys_in(list(data.values()))
    return set().union(*map(keys_in, data)) if isinstance(data, list) else set()


def without_new_rows(released, today, column):
    """A table's rows that the released one has too, known by this column. With None, a list's."""
    if column is None:
        return [item for item in today if item in released]
    table = "rows" if "rows" in released else "columns"
    kept = [i for i, key in enumerate(today[table][column]) if key in released[table][column]]
    rows = {name: [cells[i] for i in kept] for name, cells in today[table].items()}
    return today | {table: rows, "index": list(range(len(kept)))}


def breaks(released, today):
    """Each way in which today's result fails a program that was written for the released one."""
    return list(_breaks(held(released), held(today), "result", ""))


def _breaks(old, new, where, field):
    if type(old) is not type(new):
        yield f"{where} was {old!r}, and is now of another type: {new!r}"
    elif isinstance(old, dict):
        if field == "columns" and list(new)[: len(old)] != list(old):
            yield f"{where} must begin with {list(old)}, and are {list(new)}"
        for key in old:
            if key in new:
                yield from _breaks(old[key], new[key], f"{where}.{key}", key)
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(old, list) and len(old) == len(new):
        for i, pair in enumerate(zip(old, new, strict=True)):
            yield from _breaks(*pair, f"{where}[{i}]", field)
    elif not _same(old, new, field):
        yield f"{where} was {old!r}, and is {new!r}"


def _same(old, new, field):
    if isinstance(old, float):
        floor = 0 if field in ("tol", "tolerance") else TOLERANCE
        return math.isclose(old, new, rel_tol=FITTED.get(field, TOLERANCE), abs_tol=floor)
    return new.startswith(old) if isinstance(old, str) and field in LABELS else old == new


def signature_breaks(released, today):
    """Each way in which a released call fails. A parameter is `[name, kind, default if any]`."""
    old, new = ({name: rest for name, *rest in each} for each in (released, today))
    found = []
    for place, (name, kind, *default) in enumerate(released):
        if kind == "var_keyword":
            if not (new.keys() >= STATE or any(kind == other for _, other, *_ in today)):
                found.append("the keywords of a state are gone")
        elif name not in new:
            found.append(f"{name} is gone")
        elif new[name][0] not in (kind, "positional_or_keyword"):
            found.append(f"{name} was {kind}, and is {new[name][0]}")
        elif kind != "keyword_only" and list(new).index(name) != place:
            found.append(f"{name} has moved")
        elif default and new[name][1:] != default:
            found.append(f"{name} no longer defaults to {default[0]!r}")
    for name, (kind, *default) in new.items():
        if name not in old and not default and kind not in _VARIADIC:
            found.append(f"{name} is new and has no default")
    return found


def command_breaks(released, today):
    """The same for one command's arguments and options."""
    old, new = (c["options"] | _numbered(c["arguments"]) for c in (released, today))
    found = [f"{name} is gone" for name in old if name not in new]
    for name, now in new.items():
        was = old.get(name)
        if now.get("required") and not (was and was.get("required")):
            found.append(f"{name} has become required")
        if was is None:
            continue
        if not was.get("required") and now["default"] != was["default"]:
            found.append(f"{name} no longer defaults to {was['default']!r}")
        if now.get("flag") != was.get("flag") or (was.get("repeats") and not now.get("repeats")):
            found.append(f"{name} takes another number of values")
    return found


def _numbered(arguments):
    return {f"argument {number}": argument for number, argument in enumerate(arguments, 1)}
