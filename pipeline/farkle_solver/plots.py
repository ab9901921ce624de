"""Plots of solved games and of studies.

Each function draws on the Matplotlib Axes `ax`, or else on a new figure, and returns the Axes.
`ax.figure.savefig("name.svg")` then writes it as PNG, SVG or PDF, by the file's suffix.
"""

from farkle_solver.analysis.maps import banking, turn
from farkle_solver.analysis.study_plots import bounds, deviation, falloff, ranking, residuals, wins

__all__ = ["banking", "bounds", "deviation", "falloff", "ranking", "residuals", "turn", "wins"]
