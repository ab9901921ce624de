"""`reproduce`: every published figure beside ours."""

import math
from typing import Any, Unpack

import pandas as pd

from farkle_solver.analysis.published_figures import Figure, published_figures
from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.errors import InputError


def reproduce(source: str = "", **where: Unpack[Where]) -> pd.DataFrame:
    """Recompute the published figures. Their games are solved into the user's own folder.

    Args:
        source: Only the sources with this text in their name. By default, all.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        A row for each figure. `ok` is whether `computed` is within `tolerance` of `published`, or
        else is the documented difference that `note` explains.

    Example:
        >>> figures = fs.reproduce("McKenna")
        >>> len(figures), all(figures["ok"])
        (110, True)
    """
    figures = published_figures(ClusterChoice.of("reproduce", where))
    chosen = [figure for figure in figures if source.lower() in figure.source.lower()]
    if not chosen:
        sources = "; ".join(dict.fromkeys(figure.source.split(",")[0] for figure in figures))
        raise InputError(f"No source has {source!r} in its name. The sources are: {sources}.")
    return pd.DataFrame(map(_compared, chosen))


def _compared(figure: Figure) -> dict[str, Any]:
    computed = figure.compute()
    computed = math.nan if computed is None else computed
    differs = computed == figure.instead
    return {
        "source": figure.source,
        "figure": figure.name,
        "published": float(figure.published),
        "computed": float(computed),
        "ok": differs or abs(float(computed - figure.published)) <= figure.tolerance,
        "tolerance": figure.tolerance,
        "note": figure.note if differs else "",
    }
