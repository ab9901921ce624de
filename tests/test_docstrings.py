"""Every public name explains its parameters, and has an example that prints what it says.

An example has `fs` imported, runs in an empty folder, and shares its stores with the others.
"""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import pytest

import farkle_solver as fs
from farkle_solver.cluster.connect import Where
from farkle_solver.points.expectation import Expectation, Reach
from farkle_solver.solution.answers import Answers
from marking import slow_but

RESULTS = {"Expectation": Expectation, "Reach": Reach, "Answers": Answers}  # those with methods
HOOKS = {"Policy.choose", "Policy.takes"}  # for the package's own subclasses to fill in
FIELDS = {"Option.memory", "Variant.memory"}  # which their classes explain
SLOW = {"bounds", "compare", "plots", "rank_dice", "sheet", "study", "verify"}


def public_names():
    """By name: what the package exports, and the members of its classes, modules and results."""
    found = {name: getattr(fs, name) for name in fs.__all__ if name != "__version__"}
    for name, owner in (found | RESULTS).items():
        if inspect.ismodule(owner):
            found |= {f"{name}.{member}": getattr(owner, member) for member in owner.__all__}
        elif inspect.isclass(owner):
            members = [m for m in vars(owner) if not m.startswith(("_", "model_"))]
            found |= {f"{name}.{member}": getattr(owner, member) for member in members}
    found |= {f"Rules.{name}": getattr(fs.Rules, name) for name in ("to_dict", "step", "floor")}
    return {name: value for name, value in found.items() if name not in HOOKS | FIELDS}


PUBLIC = public_names()
CALLED = {name: value for name, value in PUBLIC.items() if callable(value)}


def parameters_of(name):
    return inspect.signature(CALLED[name]).parameters if inspect.isroutine(CALLED[name]) else {}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_name_has_a_docstring_with_just_its_parameters(name):
    text = inspect.cleandoc(PUBLIC[name].__doc__ or "")
    assert text
    if inspect.isroutine(PUBLIC[name]) and name in CALLED:
        section = re.search(r"^Args:\n((?:    .*\n)+)", text + "\n", re.MULTILINE)
        entries = re.findall(r"^    (\S[^:]*):", section[1] if section else "", re.MULTILINE)
        explained = {word for entry in entries for word in re.findall(r"\w+", entry)}
        taken = {*parameters_of(name)} - {"self"}
        if "where" in taken:
            taken = taken - {"where"} | {*Where.__annotations__}
        assert explained == taken


@pytest.mark.parametrize("name", [name for name in CALLED if "where" in parameters_of(name)])
def test_a_function_takes_the_keywords_of_a_cluster_and_refuses_a_misspelt_one(name):
    needed = [None for p in parameters_of(name).values() if p.default is p.empty][:-1]
    with pytest.raises(fs.InputError, match="workers and scheduler do not go together"):
        CALLED[name](*needed, workers=2, scheduler="tcp://127.0.0.1:1")
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword .* 'wokers'"):
        CALLED[name](*needed, wokers=2)


@pytest.mark.parametrize(
    "name", slow_but(CALLED, [name for name in CALLED if name.split(".")[0] not in SLOW])
)
def test_an_example_prints_what_it_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(CALLED[name].__doc__, {"fs": fs}, name, None, 0)
    assert any(step.want for step in example.examples), "Give an example that shows a result."
    runner, report = doctest.DocTestRunner(False, False, doctest.ELLIPSIS), []
    runner.run(example, out=report.append)
    plt.close("all")
    assert not report, "".join(report)
