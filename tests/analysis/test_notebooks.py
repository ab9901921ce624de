"""`make notebooks SMALL=1` runs the notebooks. This checks what is committed."""

import json
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize("name", ["1-turn-tables", "2-the-floor", "3-points-or-winning"])
def test_a_notebook_holds_a_whole_run_and_no_local_path(name):
    cells = json.loads((FOLDER / f"{name}.ipynb").read_text("utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    images = [output.get("data", {}).pop("image/png", None) for output in outputs]
    assert any(images)
    assert not re.search(r"/(home|Users|root|tmp|work)/|\.zarr|site-packages", json.dumps(outputs))
