"""The release that the targets for speed are set against, taken from this clone's history."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import empty_home, time_farkle

COMMIT = "03769aa"


@contextlib.contextmanager
def released_code() -> Iterator[dict[str, str]]:
    """The environment in which `farkle` runs that release, with its kernels compiled."""
    with tempfile.TemporaryDirectory(prefix="farkle-bench-") as folder:
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        roots = [f"{folder}/{root}" for root in ("kernels", "configs", "pipeline")]
        env = {"PYTHONPATH": os.pathsep.join(roots)}
        with empty_home():
            time_farkle("solve", "--rules", "zilch", "--goal", 500, env=env)
        if not any(Path(folder).rglob("*.nbc")):
            raise RuntimeError(f"Other code ran in place of commit {COMMIT}.")
        yield env
