"""Results, signatures and the command line's options, as plain JSON data."""

import contextlib
import csv
import enum
import inspect
import io
import json
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import typer
import xarray as xr

import farkle_solver as fs
import in_process


def printed_json(text):
    data = json.loads(text)
    if data and isinstance(data, list):
        return {"rows": {field: [row[field] for row in data] for field in data[0]}}
    return data


def printed_csv(text):
    header, *rows = csv.reader(io.StringIO(text))
    return {"columns": {name: [_cell(row[i]) for row in rows] for i, name in enumerate(header)}}


def _cell(text):
    """A cell holds JSON, numbers with spaces between them, or text."""
    with contextlib.suppress(ValueError):
        return json.loads(text)
    with contextlib.suppress(ValueError):
        return [json.loads(word) for word in text.split(" ")]
    return text


def observed(value, attributes=None):
    """What a program can read of a value. Of an object's attributes, only these, or else all."""

    def see(value):
        match value:
            case np.generic():
                return see(value.item())
            case float():
                return value if math.isfinite(value) else repr(value)
            case None | int() | str():
                return value
            case Path():
                return {"Path": value.name}
            case list():
                return [see(item) for item in value]
            case tuple():
                return {"tuple": see(list(value))}
            case pd.DataFrame():
                return {
                    "columns": {name: see(list(column)) for name, column in value.items()},
                    "dtypes": {name: str(dtype) for name, dtype in value.dtypes.items()},
                    "index": see(list(value.index)),
                }
            case xr.Dataset():
                return see({"vars": value.data_vars, "coords": value.coords, "attrs": value.attrs})
            case xr.DataArray():
                layout = f"{value.dtype} {dict(value.sizes)}"
                cells = value.values.ravel().tolist()
                return see({"layout": layout, "attrs": value.attrs, "cells": cells})
            case Mapping():
                return {k if isinstance(k, str) else f"<{k}>": see(v) for k, v in value.items()}
            case fs.Rules():
                return {"name": value.name, "identity": value.identity}
            case fs.Policy():
                return {"name": value.name, "rules": see(value.rules)}
        names = [name for name in _public(value) if attributes is None or name in attributes]
        members = {name: getattr(value, name) for name in names}
        return {name: see(member) for name, member in members.items() if not callable(member)}

    return see(value)


def _public(owner):
    """Its names, less those that it has only by being built on another package."""
    kind = owner if isinstance(owner, type) else type(owner)
    foreign = [base for base in kind.__mro__ if not base.__module__.startswith("farkle_")]
    inherited = {name for base in foreign for name in dir(base)}
    return [name for name in dir(owner) if name[0] != "_" and name not in inherited]


def public_objects():
    """By name: all that the package exports, and the members of its classes and results."""
    found = {name: getattr(fs, name) for name in fs.__all__}
    expectation = fs.expect("greed")
    classes = {name: value for name, value in found.items() if inspect.isclass(value)}
    classes |= {"expect()": type(expectation), "expect().reach()": type(expectation.reach(500))}
    for name, kind in classes.items():
        found |= {f"{name}.{member}": getattr(kind, member) for member in _public(kind)}
    return found


def interface(value):
    """A function's parameters, a class's public bases, or nothing for any other member."""
    if inspect.isclass(value):
        public = [b for b in value.__mro__ if b.__module__ == "builtins" or b.__name__ in dir(fs)]
        return {"bases": [base.__name__ for base in public]}
    if not callable(value):
        return {}
    return {
        "parameters": [
            [p.name, p.kind.name.lower(), *[p.default] * (p.default is not p.empty)]
            for p in inspect.signature(value).parameters.values()
        ]
    }


def command_line():
    """For each command: its arguments in order, and its options under each of their flags."""
    root = typer.main.get_command(in_process.build_app())
    found = {}
    for name, command in {"farkle": root, **root.commands}.items():
        parameters = {"argument": [], "option": []}
        for parameter in command.params:
            parameters[parameter.param_type_name].append(parameter)
        found[name] = {
            "arguments": [_parameter(p) for p in parameters["argument"]],
            "options": {
                flag: _parameter(p)
                for p in parameters["option"]
                for flag in (*p.opts, *p.secondary_opts)
            },
        }
    return found


def _parameter(parameter):
    default = parameter.default
    facts = {
        "default": default.value if isinstance(default, enum.Enum) else default,
        "required": parameter.required,
        "flag": getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs == -1,
    }
    return {name: fact for name, fact in facts.items() if fact or name == "default"}
