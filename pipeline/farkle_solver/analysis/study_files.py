"""The tables and plots that a study writes. A table is known again by its header."""

import io
import os
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from farkle_solver.analysis import plots
from farkle_solver.analysis.study_results import Study
from farkle_solver.errors import InputError
from farkle_solver.files import FileName, check_output, write_output

_PLOT_MARK = "farkle-solver study"
_GAMES = "goal,floor,states,sweeps,residual,win"
_RESIDUALS = "goal,floor,sweep,residual"

_HEADERS = {
    "floors": {
        "games": f"{_GAMES},fall_per_penalty,agree_from",
        "residuals": _RESIDUALS,
        "deviation": "goal,floor,min_score,max_farkles,max_relative_deviation,turns_differing",
    },
    "goals": {
        "games": f"{_GAMES},states_ranked,pairs_differing,actions_differing",
        "residuals": _RESIDUALS,
        "ranking": "goal,floor,turn,dice,win,expected,win_action,points_action,win_rank",
    },
}
_PLOTS: dict[str, dict[str, Callable[[Study], Figure]]] = {
    "floors": {
        "residuals": plots.residuals,
        "deviation": plots.deviation,
        "falloff": plots.falloff,
    },
    "goals": {"residuals": plots.residuals, "ranking": plots.ranking},
}


def prepare(output: FileName, kind: str, force: bool) -> Path:
    """The folder, made if need be, once it is known that every file in it may be written."""
    if not os.fspath(output).strip() or "://" in os.fspath(output):
        raise InputError(f"A study's output is a local folder, such as study, not {output!r}.")
    folder = Path(os.path.expanduser(output))  # noqa: PTH111 (Path's own raises on an unknown user)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another output."
        ) from None
    for name, header in _HEADERS[kind].items():
        check_output(folder / f"{kind}_{name}.csv", header, force=force)
    for name in _PLOTS[kind]:
        check_output(folder / f"{kind}_{name}.png", _PLOT_MARK, force=force)
    return folder


def write(study: Study, folder: Path, kind: str, force: bool) -> tuple[Path, ...]:
    tables = [
        write_output(
            folder / f"{kind}_{name}.csv",
            getattr(study, name).to_csv(index=False, lineterminator="\n"),
            header,
            force=force,
        )
        for name, header in _HEADERS[kind].items()
    ]
    images = [
        write_output(folder / f"{kind}_{name}.png", _png(draw(study)), _PLOT_MARK, force=force)
        for name, draw in _PLOTS[kind].items()
    ]
    return (*tables, *images)


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": _PLOT_MARK})
    return image.getvalue()
