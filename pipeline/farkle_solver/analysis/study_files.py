"""The tables, plots and record that a study writes. A CSV table is known again by its header."""

import contextlib
import io
import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from farkle_solver.analysis import study_plots
from farkle_solver.analysis.drawing import name_figure
from farkle_solver.analysis.series import REASON, changes_turn, series_name
from farkle_solver.analysis.study_record import MARK
from farkle_solver.analysis.study_results import Study, as_text
from farkle_solver.errors import InputError
from farkle_solver.files import FileName, check_output, write_output
from farkle_solver.spelling import option

_MARKED_IN = {"png": "Software", "svg": "Title", "pdf": "Creator"}  # each format's metadata
_HEADERS = {
    "games": "goal,floor,states,sweeps,residual,",
    "chances": "chance_0,chance_1",
    "refused": REASON,
    "residuals": "goal,floor,sweep,residual",
    "deviation": "goal,floor,min_score,max_farkles,max_relative_deviation,turns_differing",
    "ranking": "goal,floor,turn,dice,win,expected,win_action,points_action,win_rank",
}
_PLOTS = "residuals", "deviation", "falloff", "ranking", "wins"
# Besides what every study writes.
_OF_SERIES = {
    "floors": {"residuals", "deviation", "falloff"},
    "goals": {"residuals", "wins"},
    "vary": {"wins"},
}
_ROWS_A_PAGE = 40


@dataclass(frozen=True)
class StudyFiles:
    folder: Path
    varied: tuple[str, ...]
    plot_format: str
    force: bool

    @staticmethod
    def prepare(
        output: FileName, varied: tuple[str, ...], plot_format: str, force: bool
    ) -> "StudyFiles":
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
        files = StudyFiles(folder, varied, suffix, force)
        for path, (name, mark) in files._contents.items():
            if files._bears(name):
                check_output(path, mark, force=force)
        return files

    def write(self, study: Study, record: str) -> tuple[Path, ...]:
        """What an earlier study of the series left, and this one has not, is removed."""
        written = []
        for path, (name, mark) in self._contents.items():
            table = getattr(study, name) if name in _HEADERS else study.games
            if self._bears(name) and table is not None and len(table):
                content = record if name == "record" else self._content(study, name, path.suffix)
                written.append(write_output(path, content, mark, force=self.force))
            else:
                with contextlib.suppress(InputError):  # it is the user's own
                    check_output(path, mark)
                    path.unlink(missing_ok=True)
        return tuple(written)

    @property
    def _contents(self) -> dict[Path, tuple[str, str]]:
        """What each file that a study can write holds, and its mark."""
        files = [(name, "csv", header) for name, header in _HEADERS.items()]
        files += [(name, "tex", MARK) for name in _HEADERS]
        files += [*((name, self.plot_format, MARK) for name in _PLOTS), ("record", "json", MARK)]
        series = series_name(self.varied)
        return {self.folder / f"{series}_{n}.{suffix}": (n, mark) for n, suffix, mark in files}

    def _bears(self, name: str) -> bool:
        """Whether this table or plot bears on what is varied."""
        if name == "ranking":
            return changes_turn(self.varied)
        return name not in _PLOTS or name in _OF_SERIES[series_name(self.varied)]

    def _content(self, study: Study, name: str, suffix: str) -> str | bytes:
        if suffix == ".csv":
            return str(getattr(study, name).to_csv(index=False, lineterminator="\n"))
        if suffix == ".tex":
            return _latex(getattr(study, name))
        figure = study_plots.figure_of(study, name)
        name_figure(figure, study.solutions[0].rules, study.varied)
        image, marked = io.BytesIO(), {_MARKED_IN[self.plot_format]: MARK}
        figure.savefig(image, format=self.plot_format, dpi=130, metadata=marked)
        return image.getvalue()


def _latex(table: pd.DataFrame) -> str:
    """A cell that starts with [ or * goes in braces, or the end of the last row would take it."""
    is_long = len(table) > _ROWS_A_PAGE
    style = as_text(table).style.hide().format_index(escape="latex", axis="columns")
    style = style.format(lambda c: f"{{{c}}}" if str(c)[:1] in [*"[*"] else str(c), escape="latex")
    body = style.to_latex(
        column_format="".join(r"p{0.6\linewidth}" if name == REASON else "r" for name in table),
        environment="longtable" if is_long else None,
        hrules=True,
    )
    return f"% {MARK}. It needs \\usepackage{{booktabs{',longtable' * is_long}}}\n{body}"
