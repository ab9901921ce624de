"""A progress bar in a notebook. It goes when its cell ends, and so is never saved."""

import html
import sys
import time
from typing import Any

_SECONDS_BEFORE_SHOWN, _SECONDS_BETWEEN_DRAWS = 1.0, 0.2


class NotebookBar:
    """Plain HTML, which needs no widgets. Outside a Jupyter kernel it does nothing."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._drawn_at = 0.0

    def show(self, stage: str, fraction: float, detail: str, seconds: float) -> None:
        ipython = sys.modules.get("IPython")
        shell = ipython and ipython.get_ipython()
        is_due = time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_DRAWS
        is_long = self._handle or seconds > _SECONDS_BEFORE_SHOWN
        if not (ipython and hasattr(shell, "kernel") and is_due and is_long):
            return
        words = f"{stage}  {detail}".strip()
        bar = {
            "text/plain": words,
            "text/html": f'<progress value="{fraction:.3f}"></progress> {html.escape(words)}',
        }
        if self._handle:
            self._handle.update(bar, raw=True)
        else:
            self._handle = ipython.display.display(bar, raw=True, display_id=True)
            self._events = ipython.get_ipython().events
            self._events.register("post_run_cell", self._clear)
        self._drawn_at = time.monotonic()

    def _clear(self, _: object) -> None:
        self._events.unregister("post_run_cell", self._clear)
        self._handle.update({"text/plain": ""}, raw=True)
        self._handle = None
