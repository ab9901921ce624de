"""The `farkle` command, which also prints the seconds spent and left at the end of each sweep."""

import json
import sys

from farkle_solver.cli.main import main
from farkle_solver.cluster.progress import Progress, listening


def _print_sweeps(progress: Progress) -> None:
    if progress.milestone and progress.residual is not None:
        print(json.dumps([progress.seconds, progress.seconds_left]), file=sys.stderr, flush=True)


if __name__ == "__main__":
    with listening(_print_sweeps):
        main()
