"""What the one pass says of its error, and of a tolerance."""

import pytest

import farkle_solver as fs
from in_process import as_json, run

GREED = ["--rules", "greed", "--goal", 1000, "--players", 3]


def test_the_error_is_the_regret(solved):
    unstable, stable = (solved(fs.load_rules(n, goal=1000, players=3)) for n in ("greed", "basic"))
    assert as_json("solve", *GREED)["error"] == unstable.error == unstable.regret > 1e-5
    assert stable.error == 0


@pytest.mark.parametrize("tol", [1e-3, 1e-13])
def test_a_tolerance_is_refused(tol, tmp_path):
    with pytest.raises(fs.InputError, match=r"no tolerance to set.*leave it out"):
        fs.solve(fs.load_rules("greed", goal=1000, players=3), tmp_path / "s", tol=tol)
    assert (
        "`solve --tol` does not take three" in run("solve", *GREED, "--tol", tol, status=2).stderr
    )
    assert not [*tmp_path.iterdir()]
