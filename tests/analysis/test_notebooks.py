"""`make notebooks SMALL=1` runs the notebooks. This checks what is committed."""

import ast
import json
import re
from pathlib import Path

import pytest

import farkle_solver as fs

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(path.stem for path in FOLDER.glob("*.ipynb"))


def code_of(name):
    cells = json.loads((FOLDER / f"{name}.ipynb").read_text("utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_holds_a_whole_run_and_no_local_path(name):
    code = code_of(name)
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    images = [output.get("data", {}).pop("image/png", None) for output in outputs]
    assert any(images) and "<progress" not in json.dumps(outputs)
    assert not re.search(r"/(home|Users|root|tmp|work)/|\.zarr|site-packages", json.dumps(outputs))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_uses_public_names_alone(name):
    text = "\n".join("".join(cell["source"]) for cell in code_of(name))
    assert re.findall(".*farkle_.*", text) == ["import farkle_solver as fs"]
    public = {"fs": fs.__all__, "fs.plots": fs.plots.__all__}
    for node in ast.walk(ast.parse(re.sub("(?m)^%.*", "", text))):
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            assert node.attr in public.get(ast.unparse(node.value), [node.attr])
