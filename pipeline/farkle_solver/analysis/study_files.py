"""The tables and plots that a study writes. A table is known again by its header."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

from farkle_solver.analysis import study_plots
from farkle_solver.analysis.drawing import name_figure
from farkle_solver.analysis.study_results import Study
from farkle_solver.errors import InputError
from farkle_solver.files import FileName, check_output, write_output
from farkle_solver.spelling import option

_PLOT_MARK = "farkle-solver study"
_MARKED_IN = {"png": "Software", "svg": "Title", "pdf": "Creator"}  # each format's metadata

_HEADERS = {
    "games": "goal,floor,states,sweeps,residual,win",
    "residuals": "goal,floor,sweep,residual",
    "deviation": "goal,floor,min_score,max_farkles,max_relative_deviation,turns_differing",
    "ranking": "goal,floor,turn,dice,win,expected,win_action,points_action,win_rank",
}
# The tables, and then the plots.
_OF_FLOORS = ("games", "residuals", "deviation"), ("residuals", "deviation", "falloff")
_OF_OTHERS = ("games", "residuals", "ranking"), ("residuals", "ranking", "wins")


@dataclass(frozen=True)
class StudyFiles:
    folder: Path
    series: str
    plot_format: str
    force: bool

    @staticmethod
    def prepare(output: FileName, series: str, plot_format: str, force: bool) -> "StudyFiles":
        """Make the folder if need be, and see that every file in it may be written."""
        named = option("output")
        if not os.fspath(output).strip() or "://" in os.fspath(output):
            raise InputError(f"{named} is a local folder, such as study, not {output!r}.")
        if (suffix := str(plot_format).lower().removeprefix(".")) not in _MARKED_IN:
            raise InputError(f"{option('plot_format')} is png, svg or pdf, not {plot_format!r}.")
        folder = Path(os.path.expanduser(output))  # noqa: PTH111 (Path's raises on an unknown user)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {folder}: {error.strerror}. Choose another {named}."
            ) from None
        files = StudyFiles(folder, series, suffix, force)
        for path, (_, mark) in files._contents.items():
            check_output(path, mark, force=force)
        return files

    def write(self, study: Study) -> tuple[Path, ...]:
        written = []
        for path, (name, mark) in self._contents.items():
            if name == "ranking" and study.ranking is None:
                check_output(path, mark, force=self.force).unlink(missing_ok=True)  # a stale one
            else:
                content = _csv(study, name) if path.suffix == ".csv" else self._image(study, name)
                written.append(write_output(path, content, mark, force=self.force))
        return tuple(written)

    @property
    def _contents(self) -> dict[Path, tuple[str, str]]:
        """What each file holds, and its mark."""
        tables, plots = _OF_FLOORS if self.series == "floors" else _OF_OTHERS
        files = [(name, "csv", _HEADERS[name]) for name in tables]
        files += [(name, self.plot_format, _PLOT_MARK) for name in plots]
        return {self.folder / f"{self.series}_{n}.{suffix}": (n, mark) for n, suffix, mark in files}

    def _image(self, study: Study, name: str) -> bytes:
        figure = study_plots.figure_of(study, name)
        name_figure(figure, study.solutions[0].rules, study.varied)
        image, marked = io.BytesIO(), {_MARKED_IN[self.plot_format]: _PLOT_MARK}
        figure.savefig(image, format=self.plot_format, dpi=130, metadata=marked)
        return image.getvalue()


def _csv(study: Study, name: str) -> str:
    return str(getattr(study, name).to_csv(index=False, lineterminator="\n"))
