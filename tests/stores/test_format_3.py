"""A variant's store that was written once, and must open for ever. Never write it again."""

import base64
import json
import shutil
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from in_process import files_in
from plain_variants import PlainVariant

STORE = Path(__file__).parent / "format_3.zarr"
RULES = {"goal": 200, "dice": 2, "scoring": {"singles": {"1": 100, "5": 50}}}


class SecondTry(fs.Variant):
    """A single die is thrown twice, two 2s wipe the score, and no bank may leave just 150."""

    memory = "fresh"

    def options(self, roll, memory, usual):
        if roll == (2, 2):
            return fs.Farkle("wiped")
        if len(roll) == 1 and not usual and memory == "fresh":
            return [fs.Option((), 0, "missed", "roll")]
        return [replace(option, memory="fresh") for option in usual]

    def after_bank(self, score, total):
        return None if score + total == 150 else score + total

    def after_farkle(self, score, cause):
        return 0 if cause == "wiped" else score


def test_format_3_opens_and_answers_with_no_code(client):
    before, solution = files_in(STORE), fs.open_solution(STORE)
    plain = PlainVariant(RULES, SecondTry(), 50)
    assert fs.store_info(STORE).format_version == 3
    np.testing.assert_allclose(xr.open_zarr(STORE).start_win, plain.starts[..., 0], rtol=1e-8)
    state, worths = {"score": 100, "opponent": 50, "turn": 50}, plain.worths(0, 100, [50], 0, [0])
    missed = [hand.memory for hand in plain.dice[0].hands].index("missed")
    again = pytest.approx(worths.best[1, missed, 0], rel=1e-8)
    assert solution.win(**state, dice=1, memory="missed") == again
    (row,) = solution.advise("3", **state).itertuples()
    assert (row.points, row.memory, row.action, row.win) == (0, "missed", "roll", again)
    farkles = [solution.advise(roll, **state)["win"].item() for roll in ("23", "22")]
    assert farkles == pytest.approx(worths.farkles[:, 0], rel=1e-8)
    assert fs.verify(STORE, client=client).ok
    rules = fs.load_rules(fs.Rules.from_dict(RULES), variant=SecondTry())
    assert fs.solve(rules, STORE, client=client).residuals == solution.residuals
    assert files_in(STORE) == before


def repacked(**changes):
    def change(variant):
        tables = json.loads(zlib.decompress(base64.b64decode(variant["packed"])))
        tables |= {key: edit(tables[key]) for key, edit in changes.items()}
        return {"packed": base64.b64encode(zlib.compress(json.dumps(tables).encode())).decode()}

    return change


DAMAGE = {
    "cut short": lambda variant: {"packed": variant["packed"][:-12]},
    "no base64": lambda _: {"packed": "é!"},
    "no text": lambda _: {"packed": 3},
    "lost memories": lambda _: {"memories": []},
    "lost causes": lambda _: {"causes": []},
    "barred wins": lambda _: {"may_win": False},
    "another step": repacked(step=lambda _: 7),
    "lost hands": repacked(nodes=lambda nodes: nodes[:1]),
    "lost rolls": repacked(rolls=lambda rolls: rolls[::2]),
    "rolls with no options": repacked(rolls=lambda rolls: [[roll, []] for roll, _ in rolls]),
    "an unknown cause": repacked(rolls=lambda rolls: [[roll, 9] for roll, _ in rolls]),
    "empty banks": repacked(banks=lambda banks: [[] for _ in banks]),
    "a vast bank": repacked(banks=lambda banks: [[[0, 0], [10**15, 10**30]] for _ in banks]),
    "uneven farkles": repacked(farkles=lambda farkles: [farkles[0], farkles[1][1:]]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_tables_are_named(damage, tmp_path):
    store = Path(shutil.copytree(STORE, tmp_path / "s"))
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    variant = root["attributes"]["rules"]["variant"]
    variant |= DAMAGE[damage](variant)
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    with pytest.raises(fs.RunError, match="names the store's game, is damaged"):
        fs.open_solution(store)
