"""Hands are numbered by the names of their kinds, and no answer may depend on those."""

import pytest

import farkle_solver as fs

OFFERS = {"turn.piggyback": True}


def named(*names, **settings):
    """Two loaded dice and a fair one."""
    kinds = {name: {"weights": [6, 1, 1, 1, 3, 1]} for name in names}
    scoring = {"singles": {"1": 100, "5": 50}}
    dice = {"dice": 3, "kinds": kinds, "dice_sets": [[names[0], names[-1], "fair"]]}
    return fs.Rules.from_dict({"goal": 600, "scoring": scoring} | dice).with_settings(settings)


RENAMED = [("zzz",), ("aaa", "zzz")]


@pytest.mark.parametrize("names", RENAMED)
def test_offers_are_read_by_the_right_hand(names, client):
    first, other = (fs.solve(named(*each, **OFFERS), client=client) for each in (["aaa"], names))
    assert other.win() == pytest.approx(first.opening, abs=1e-9)
    found = other.offer(opponent=200, turn=200, hand=["zzz"]).take
    assert found == pytest.approx(first.offer(opponent=200, turn=200, hand=["aaa"]).take, abs=1e-9)


@pytest.mark.parametrize("names", RENAMED)
def test_every_state_keeps_its_hand(names, client):
    first, other = (fs.solve(named(*each), full=True, client=client) for each in (["aaa"], names))
    assert other.store == first.store
    found = other.to_xarray().win.sel(seat=0, score=0, opponent=0, turn=50, hand="zzz").values
    assert found.item() == pytest.approx(first.win(turn=50, hand=["aaa"]), abs=1e-12)
    assert fs.verify(other, client=client).ok


def test_floors_are_compared_hand_by_hand(client):
    def at(floor, name):
        penalty = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": floor}
        return fs.solve(named(name, **penalty), client=client)

    alike, renamed = (fs.compare(at(0, "aaa"), at(-100, n), client=client) for n in ("aaa", "zzz"))
    assert list(renamed.max_relative_deviation) == pytest.approx(list(alike.max_relative_deviation))


@pytest.mark.parametrize("policy", ["points", "optimal"])
def test_a_policy_plays_alike_or_is_refused(policy, client):
    def win(made_for, **settings):
        made = fs.Policy.of(policy, named(made_for, **settings), client=client)
        return fs.match(made, "bank-at:200", named("zzz", **settings), client=client).win

    assert win("aaa") == pytest.approx(win("zzz"), abs=1e-8)
    with pytest.raises(fs.InputError, match="other rules"):
        win("aaa", **OFFERS)
