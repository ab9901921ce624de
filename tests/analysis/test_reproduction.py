import pytest

import farkle_solver as fs
from farkle_solver.analysis import reproduction
from farkle_solver.analysis.published_figures import Figure


@pytest.mark.parametrize(("source", "count"), [("2010", 1245), ("McKenna", 110), ("wrong", 1)])
def test_the_figures_for_points_need_no_solve(source, count):
    frame = fs.reproduce(source)
    assert len(frame) == count
    assert ((frame.computed - frame.published).abs() <= frame.tolerance).all()
    assert frame.ok.all()


@pytest.mark.parametrize(
    ("computed", "ok", "note"),
    [(350, True, ""), (400, True, "why"), (450, False, ""), (None, False, "")],
)
def test_a_documented_difference_excuses_only_its_own_value(monkeypatch, computed, ok, note):
    figure = Figure("an article", "a threshold", 350, 0, lambda: computed, 400, "why")
    monkeypatch.setattr(reproduction, "published_figures", lambda client: [figure])
    (row,) = fs.reproduce().itertuples()
    assert (row.ok, row.note) == (ok, note)


def test_an_unknown_source_is_refused():
    with pytest.raises(fs.InputError, match="Busche 2010; Busche 2016; McKenna"):
        fs.reproduce("Knizia")
