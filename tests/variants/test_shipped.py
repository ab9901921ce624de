"""The variants that ship, what makes two variants one game, and that only tables travel."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import pytest

import farkle_solver as fs
from in_process import as_json, run
from marking import slow_but

ROOT = Path(__file__).parents[2]
# From a plain solver that shares no code with this project.
CASES = {c["variant"]: c for c in json.loads((ROOT / "tests/data/variants.json").read_text())}


class Idle(fs.Variant):
    """It changes nothing."""

    def options(self, roll, memory, usual):
        return usual[::-1]

    def after_bank(self, score, total):
        return score + total

    def after_farkle(self, score, cause):
        return score


class Counting(fs.Variant):
    """It remembers the last roll's size, and changes nothing by that."""

    def options(self, roll, memory, usual):
        return [replace(option, memory=len(roll) % 2) for option in usual]


class Bounce(fs.Variant):
    """Points past the goal count backward."""

    def after_bank(self, score, total):
        return self.rules.goal - abs(self.rules.goal - score - total)


def small(variant, **settings):
    return fs.load_rules("basic", goal=500, settings={"dice": 3, **settings}, variant=variant)


@pytest.mark.parametrize("name", slow_but(CASES, ["ThreeRolls", "LastThousand", "CostlyFullHand"]))
def test_a_shipped_variant_has_its_reference_values(name, solved):
    case, typed = CASES[name], re.sub("(?<=.)(?=[A-Z])", "-", name).lower()
    solution = solved(fs.load_rules(case["rules"], settings=case["set"], variant=typed))
    for state in case["states"]:
        place = {key: value for key, value in state.items() if key != "win"}
        assert solution.win(**place) == pytest.approx(state["win"], abs=1e-8)


def test_rules_lists_them_and_shows_a_docstring():
    listed = as_json("rules", "--variants")
    assert len(listed) == len(CASES)
    assert all(row["variant"] in run("rules").stdout for row in listed)
    assert all(len(Path(row["file"]).read_text().splitlines()) < 30 for row in listed)
    assert "four or more 2s is a farkle" in run("rules", "basic", "--variant", "four-twos").stdout


@pytest.mark.parametrize(
    "settings",
    [{}, {"dice": 2, "scoring.last_pair": 0}, {"scoring.wins": ["234"], "penalty.points": 50}],
)
def test_a_variant_that_changes_nothing_is_the_plain_game(settings):
    assert small(Idle(), **settings).identity == small(None, **settings).identity


def test_a_store_of_such_a_variant_is_a_plain_one(tmp_path, client):
    info = fs.store_info(fs.solve(small(Idle()), tmp_path / "s", client=client).store)
    assert (info.format_version, info.rules) == (2, small(None))


def test_a_memory_that_changes_nothing_gives_the_plain_numbers(solved):
    plain, counting = solved(small(None)), solved(small(Counting()))
    assert counting.store != plain.store
    state = {"score": 100, "opponent": 300, "turn": 150, "dice": 2}
    assert counting.win(memory=1, **state) == pytest.approx(plain.win(**state), rel=1e-12)


def test_the_tables_alone_say_which_game_it_is():
    class Renamed(fs.Variant):
        memory = "first"

        def options(self, roll, memory, usual):
            return [replace(option, memory=("odd",) * (len(roll) % 2)) for option in usual]

    class Edited(Counting):
        def options(self, roll, memory, usual):
            return [] if roll == (5, 5) else super().options(roll, memory, usual)

    assert small(Renamed()).identity == small(Counting).identity != small(Edited()).identity


def test_a_changed_key_asks_the_variant_again():
    changed = small(Bounce()).with_settings({"goal": 600})
    assert changed.identity == fs.load_rules(small(None), goal=600, variant=Bounce()).identity
    assert fs.load_rules(changed, goal=500) == small(Bounce())


def test_rules_travel_with_no_code_and_then_cannot_change():
    rules = small(Bounce())
    sent = pickle.dumps(rules)
    assert __name__.encode() not in sent
    for copy in (pickle.loads(sent), fs.Rules.from_dict(json.loads(json.dumps(rules.to_dict())))):
        assert fs.load_rules(copy).identity == rules.identity
        with pytest.raises(fs.InputError, match="only the tables of the variant Bounce"):
            copy.with_settings({"goal": 600})


def test_a_question_past_what_was_asked_is_refused(solved):
    solution = solved(small(Bounce()))
    assert solution.value(score=400, turn=100, dice=3).win == 1
    assert solution.value(score=400, turn=200, dice=3).win < 1
    with pytest.raises(fs.InputError, match="banks are known for"):
        solution.value(turn=100_000)


def test_a_game_with_no_floor_goes_deep_enough_for_what_a_variant_costs(solved):
    class Costly(fs.Variant):
        def after_farkle(self, score, cause):
            return score - 200

    settings = {"goal": 500, "scoring.singles.5": 100, "penalty.points": 100, "penalty.farkles": 2}
    rules = fs.load_rules("basic", settings=settings, variant=Costly())
    deeper = rules.with_settings({"penalty.floor": rules.floor - 2500})
    assert rules.has_no_floor
    assert solved(rules).win(opponent=400) == pytest.approx(
        solved(deeper).win(opponent=400), abs=5e-7
    )


def test_a_store_answers_where_the_file_is_gone(tmp_path, farkle):
    file, store = tmp_path / "my rule.py", tmp_path / "s.zarr"
    file.write_text(Path(as_json("rules", "--variants")[-2]["file"]).read_text())
    rules = fs.load_rules("basic", goal=500, variant=f"{file}:ThreeRolls")
    before = fs.solve(rules, store, workers=1).plays("1533", memory=2)
    file.unlink()
    after = farkle("advise", "1533", "--memory", 2, "--store", store, "--format", "json")
    assert [(p["keep"], p["then"], p["win"]) for p in json.loads(after.stdout)] == [
        (play.keep, "bank", play.win) for play in before
    ]
