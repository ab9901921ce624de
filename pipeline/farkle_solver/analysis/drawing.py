"""What the plots share. A user's text is drawn as it is, whatever dollar signs it holds."""

import textwrap
from collections.abc import Collection, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import MaxNLocator

from farkle_solver.game import describing
from farkle_solver.game.rules import Rules

POINTS = "{x:,.0f}"
SIZE = (7.0, 4.2)  # in inches

_LETTERS_AN_INCH = 11
_INCHES_A_LETTER = 0.065  # of a hand's name


def axes_for(
    ax: Axes | None,
    rules: Rules | None,
    varied: Collection[str] = (),
    size: tuple[float, float] = SIZE,
) -> Axes:
    """The caller's Axes, or else those of a new pyplot figure under the game's name."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # late, since it chooses a display

    figure, ax = plt.subplots(figsize=size, layout="constrained")
    if rules is not None:
        name_figure(figure, rules, varied)
    return ax


def name_figure(figure: Figure, rules: Rules, varied: Collection[str] = ()) -> None:
    """The game's name and changes, less the `varied` keys, which the plot itself shows."""
    besides = {".".join(key.split(".")[:parts]) for key in varied for parts in (1, 2)}
    game = describing.label(rules, name=_drawable(rules.name), besides=besides)
    letters = int(figure.get_figwidth() * _LETTERS_AN_INCH)
    figure.suptitle(textwrap.fill(game, letters, max_lines=4), parse_math=False)


def plain(text: str, width: int) -> str:
    """For a label that may hold a user's text."""
    return textwrap.fill(text, width, max_lines=4).replace("$", r"\$")


def name_hands(ax: Axes, places: Sequence[int], names: Sequence[str]) -> None:
    """Along the bottom. Those that are more than a number of dice stand upright."""
    are_named = not all(map(str.isdigit, names))
    ax.set_xticks(places, names, rotation=90 * are_named, fontsize=8 if are_named else None)


def names_height(names: Sequence[str]) -> float:
    """The inches that `name_hands` takes, beyond those of a number of dice."""
    return _INCHES_A_LETTER * (max(map(len, names)) - 1)


def log_axes(ax: Axes, title: str, across: str, up: str) -> Axes:
    ax.set(title=title, xlabel=across, ylabel=up, yscale="log")
    ax.grid(alpha=0.25)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.xaxis.set_major_formatter(POINTS)
    return ax


def _drawable(name: str) -> str:
    """A name in a script that the font lacks would be a row of boxes, with a warning for each."""
    name = describing.one_line(name)[:50]
    known = get_font(findfont(FontProperties())).get_charmap()
    return name if all(ord(letter) in known for letter in name) else "House rules"
