"""Results as small HTML tables, for notebooks. Users' text is only ever shown as text."""

import dataclasses
import html
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

_MOST_ITEMS = 12  # of a list or a mapping, in one cell
_LEFT = 'style="text-align: left"'
# Without these, Jupyter typesets whatever stands between two dollar signs.
NO_MATH = "tex2jax_ignore mathjax_ignore"


class Shown:
    """The base of every result. A notebook shows a dataclass's fields, less those of no `repr`."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return html_table(type(self).__name__, self._shown())

    def _shown(self) -> dict[str, object]:
        """The table's rows, each named for the attribute that holds it."""
        record: Any = self
        return {f.name: getattr(self, f.name) for f in dataclasses.fields(record) if f.repr}


def html_table(caption: str, rows: Mapping[str, object]) -> str:
    """A row for each value that is not None."""
    heading = f"<caption {_LEFT}>{html.escape(caption)}</caption>"
    body = "".join(
        f"<tr><th {_LEFT}>{html.escape(name)}</th><td {_LEFT}>{_cell(value)}</td></tr>"
        for name, value in rows.items()
        if value is not None
    )
    return f'<table class="{NO_MATH}">{heading}{body}</table>'


def _cell(value: object) -> str:
    if isinstance(value, Shown):
        return value._repr_html_()
    if isinstance(value, tuple | list) and value and all(isinstance(v, Shown) for v in value):
        return "".join(map(_cell, value))
    if isinstance(value, str) and "\n" in value:
        return f"<pre>{html.escape(value)}</pre>"
    return html.escape(_text(value))


def _text(value: Any) -> str:
    match value:
        case bool() | str():
            return str(value)
        case Integral():
            return f"{value:,}"
        case Real():
            return f"{value:.6g}"
        case _ if hasattr(value, "data_vars"):  # by its looks, since xarray is slow to load
            return f"Dataset of {_text([*value.data_vars])} by {_text([*value.dims])}"
        case _ if hasattr(value, "dims"):
            return f"DataArray by {_text([*value.dims])}"
        case _ if hasattr(value, "columns"):
            return f"DataFrame of {len(value):,} rows: {_text([*value.columns])}"
        case Mapping():
            return _text([f"{key}: {_text(item)}" for key, item in value.items()])
        case list() | tuple():
            more = [f"and {len(value) - _MOST_ITEMS:,} more"] * (len(value) > _MOST_ITEMS)
            return ", ".join([*map(_text, value[:_MOST_ITEMS]), *more]) or "none"
    return str(value)
