"""The package's names, as Python and a type checker see them."""

import ast
import importlib
import inspect
import re
import subprocess
import sys

import pytest

import farkle_solver as fs


def test_the_type_checker_is_shown_the_objects_that_python_gives():
    imports = [n for n in ast.walk(ast.parse(inspect.getsource(fs))) if type(n) is ast.ImportFrom]
    shown = {
        alias.name: getattr(importlib.import_module(node.module), alias.name)
        for node in imports
        if node.module.startswith("farkle_solver")
        for alias in node.names
    }
    assert shown == {name: getattr(fs, name) for name in fs.__all__}


def test_verify_is_the_function_even_once_its_folder_is_imported():
    program = "import farkle_solver.verify.checks, farkle_solver as fs; assert callable(fs.verify)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_importing_the_package_loads_no_library():
    program = "import sys, farkle_solver; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "farkle_solver" in loaded
    assert not {"dask", "numba", "numpy", "pandas", "pydantic", "zarr"} & {*loaded}


@pytest.mark.slow
def test_a_type_checker_knows_each_name_and_refuses_a_misspelt_one(pytestconfig, tmp_path):
    reveals = [f"reveal_type(fs.{name})" for name in fs.__all__]
    program = "\n".join(
        ["import farkle_solver as fs", "fs.slove", "fs.load_rules(goal='a')", *reveals]
    )
    (tmp_path / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    report = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    errors = re.findall(r"program.py:(\d+): error: .*\[(.*)\]", report.stdout)
    assert errors == [("2", "attr-defined"), ("3", "arg-type")]
    types = re.findall(r'Revealed type is "(.*)"', report.stdout)
    assert len(types) == len(fs.__all__)
    assert all(
        re.match(r"(Overload\()?def |(builtins\.)?(str|int)|.*Module", found) for found in types
    )
