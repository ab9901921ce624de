import io

import pytest

import farkle_solver as fs
from farkle_solver.analysis.plots import new_figure


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({"name": "わが家のルール 家規"}, "House rules"),
        ({"name": "Наши правила"}, "Наши правила"),
        ({"name": "$\\oops$ \x1b[2J"}, "$\\oops$ \\x1b[2J"),
        ({"turn.entry": 500}, "Facebook Farkle (turn.entry=500)"),
    ],
)
def test_any_name_is_drawn_without_a_warning(settings, shown):
    figure = new_figure(fs.load_rules(goal=1000, settings=settings), "convergence", 7, 1)
    figure.savefig(io.BytesIO(), format="png", dpi=20)
    assert figure.get_suptitle() == f"{shown}: convergence"
