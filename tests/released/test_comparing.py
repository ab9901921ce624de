"""The comparisons let a release add things, and nothing else."""

import pytest

from released import cases
from released.comparing import breaks, command_breaks, recorded, signature_breaks, without_new_rows
from released.observing import interface, printed_csv

RESULT = {"win": 0.25, "goal": 500, "sweeps": 7, "rules": "basic", "keep": [1, 5], "tol": 1e-9}


@pytest.mark.parametrize(
    ("change", "allowed"),
    [
        ({"new": 1, "win": 0.25 + 1e-9, "sweeps": 3, "rules": "basic, goal=500"}, True),
        ({"win": 0.2500001}, False),
        ({"tol": 1e-10}, False),
        ({"goal": 500.0}, False),
        ({"sweeps": None}, False),
        ({"rules": "changed basic"}, False),
        ({"keep": [1, 5, 5]}, False),
    ],
)
def test_results(change, allowed):
    assert (breaks(RESULT, RESULT | change) == []) == allowed


@pytest.mark.parametrize("field", RESULT)
def test_no_field_may_go(field):
    today = {name: value for name, value in RESULT.items() if name != field}
    assert breaks(RESULT, today) == [f"result.{field} is gone"]


@pytest.mark.parametrize(
    ("text", "allowed"),
    [("a,b,c\n1,x,2", True), ("a,c,b\n1,2,x", False), ("b,a\nx,1", False), ("a,b\n1.0,x", False)],
)
def test_new_columns_must_follow(text, allowed):
    assert (breaks(printed_csv("a,b\n1,x"), printed_csv(text)) == []) == allowed


@pytest.mark.parametrize(("rows", "allowed"), [("x\nnew\ny", True), ("x\nnew", False)])
def test_a_growing_table_keeps_its_rows(rows, allowed):
    released = printed_csv("preset\nx\ny")
    today = without_new_rows(released, printed_csv(f"preset\n{rows}"), "preset")
    assert (breaks(released, today) == []) == allowed


@pytest.mark.parametrize(
    ("today", "allowed"),
    [
        (lambda a=0, b=1, new=0, c=2, *, newer=0, **fields: 0, True),
        (lambda a, renamed=1, *, c=2, **state: 0, False),
        (lambda a, new=0, b=1, *, c=2, **state: 0, False),
        (lambda a, *, b=1, c=2, **state: 0, False),
        (lambda a, /, b=1, *, c=2, **state: 0, False),
        (lambda a, b=1, *, c=3, **state: 0, False),
        (lambda a, b=1, *, c=2, new, **state: 0, False),
        (lambda a, b=1, *, c=2: 0, False),
    ],
)
def test_signatures(today, allowed):
    released = interface(lambda a, b=1, *, c=2, **state: 0)["parameters"]
    assert (signature_breaks(released, interface(today)["parameters"]) == []) == allowed


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"--tol": {"default": 1}, "--new": {"default": None}}, True),
        ({"--tolerance": {"default": 1}}, False),
        ({"--tol": {"default": 2}}, False),
        ({"--tol": {"default": 1, "flag": True}}, False),
        ({"--tol": {"default": 1}, "--new": {"default": None, "required": True}}, False),
    ],
)
def test_options(options, allowed):
    released = {"arguments": [], "options": {"--tol": {"default": 1}}}
    assert (command_breaks(released, released | {"options": options}) == []) == allowed


def test_every_case_and_command_is_recorded():
    commands = {*cases.COMMANDS, *cases.FAILING_COMMANDS, *cases.SLOW_COMMANDS}
    assert recorded("json").keys() == recorded("csv").keys() == commands
    assert recorded("calls").keys() == {*cases.CALLS, *cases.SLOW_CALLS}
    assert recorded("rules").keys() >= set(cases.CHANGED_RULES)
    printing = {name for name, each in recorded("options").items() if "--format" in each["options"]}
    assert {command.split()[0] for command in commands} == printing
