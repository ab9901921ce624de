"""`verify` reads a variant from the store's own tables, and finds a cell that does not fit them."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
import zarr

import farkle_solver as fs
from marking import slow_but
from random_variants import RandomVariant

TINY = {"goal": 300, "dice": 2, "weights": [1, 2, 2, 0, 1, 0]}
TINY["scoring"] = {"singles": {"1": 100, "5": 100}}
LAST, OFFERS = {"end": {"rule": "final_turn"}}, {"turn": {"piggyback": True}}
IN_A_TURN = "memories", "must roll", "must bank", "no points", "causes"
# The keys, the deeds, and the cell to change.
GAMES = {
    "a state": ({}, (*IN_A_TURN, "falling banks"), "win", (0, 1, 2, 0, 0, 1, 0)),
    "an offer": (OFFERS, (*IN_A_TURN, "barred"), "offered", (0, 1, 2, 0, 0, 0)),
    "a start of three": ({"players": 3}, IN_A_TURN, "start_chance", (0, 1, 2, 0)),
}


@dataclass
class Bonus(fs.Variant):
    """A bank from this score that reaches the goal gains 100 more."""

    score: int

    def after_bank(self, score, total):
        return score + total + 100 * (score == self.score and score + total >= self.rules.goal)


def solve(keys, variant, store, client, **options):
    rules = fs.load_rules(fs.Rules.from_dict(TINY | keys), variant=variant)
    return fs.solve(rules, store, client=client, **options)


@pytest.mark.parametrize("kind", slow_but(GAMES, ["a state"]))
def test_one_changed_cell_is_found(kind, tmp_path, client):
    (keys, deeds, name, cell), store = GAMES[kind], tmp_path / "s"
    solve(keys, RandomVariant(1, deeds, 300), store, client, full=name == "win")
    found = fs.verify(store, client=client)
    assert (found.problems, found.turns_checked) == ((), found.turns)
    array = zarr.open_array(store / name, mode="r+")
    array[cell] += 1e-7 * (np.array([0, 1, -1]) if name == "start_chance" else 1)
    problems = fs.verify(store, client=client).problems
    assert any(each.startswith(f"{name}/c/") and "differs" in each for each in problems)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_the_values_of_a_variant_that_differs_only_past_the_goal_fail(players, tmp_path, client):
    store, keys = tmp_path / "s", LAST | {"players": players}
    solve(keys, Bonus(100), store, client)
    assert fs.verify(store, client=client).ok
    rules = fs.load_rules(fs.Rules.from_dict(TINY | keys), variant=Bonus(200))
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    root["attributes"] |= {"rules": rules.to_dict(), "identity": rules.identity}
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    assert "differs from the plain pass" in fs.verify(store, client=client).problems[0]
