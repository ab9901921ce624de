"""A program that was written for the released package still works."""

import pytest

import farkle_solver as fs
from marking import slow_but
from released import cases
from released.comparing import breaks, keys_in, recorded, signature_breaks, without_new_rows
from released.observing import interface, public_objects

NAMES, CALLS = recorded("names"), recorded("calls")


@pytest.fixture(scope="module")
def today():
    return public_objects()


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_is_used_as_it_was(today, name):
    released, now = NAMES[name], interface(today[name])
    assert now.keys() == released.keys()
    assert set(released.get("bases", ())) <= set(now.get("bases", ()))
    assert signature_breaks(released.get("parameters", ()), now.get("parameters", ())) == []


@pytest.mark.parametrize("call", slow_but(CALLS, {*CALLS} - {*cases.SLOW_CALLS}))
def test_a_call_returns_what_it_did(in_folder, client, call):
    released = CALLS[call]
    today = cases.call_result(call, client, attributes=keys_in(released))
    if call in cases.GROWING:
        today = without_new_rows(released, today, cases.GROWING[call])
    assert breaks(released, today) == []


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("fs.load_rules('no-such-preset')", fs.InputError),
        ("fs.Rules.from_dict({'goal': 500})", fs.InputError),
        ("hot.rules.with_settings({'goal': -1})", fs.InputError),
        ("fs.open_solution('missing.zarr')", fs.InputError),
        ("fs.open_solution('unfinished.zarr')", fs.InputError),
        ("fs.solve(hot.rules, 'full.zarr')", fs.InputError),
        ("hot.win(score=25)", fs.InputError),
        ("hot.advise('17')", fs.InputError),
        ("fs.Policy.of('no-such-policy')", fs.InputError),
        ("fs.export(hot, 'mine.py')", fs.InputError),
        ("fs.open_solution('damaged.zarr').win()", fs.DamagedStoreError),
    ],
)
def test_a_call_raises_what_it_did(in_folder, client, call, error):
    with pytest.raises(error):
        cases.call_result(call, client)
