"""Each slip in a variant is refused with the method, its arguments and the user's own line."""

import itertools
import random
import re
from dataclasses import replace

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.variants import calls
from in_process import run

HEAD = "from dataclasses import replace\nimport random\nimport farkle_solver as fs\n"
ARGUMENTS = {
    "options": "roll, memory, usual",
    "after_bank": "score, total",
    "after_farkle": "score, cause",
}


def written(folder, method, line):
    """Its own line is the seventh."""
    body = f"    def {method}(self, {ARGUMENTS[method]}):\n        pass\n        {line}\n"
    (file := folder / "ours.py").write_text(f"{HEAD}class Ours(fs.Variant):\n{body}")
    return f"{file}:Ours"


def load(variant, **settings):
    return fs.load_rules("basic", goal=500, settings={"dice": 2, **settings}, variant=variant)


@pytest.mark.parametrize(
    ("method", "line", "fault"),
    [
        ("options", "return usual if 1 / (roll[0] - 3) else []", "raised ZeroDivisionError"),
        ("options", "raise SystemExit(3)", "raised SystemExit"),
        ("options", "return None", "returned None"),
        ("options", "return usual[0]", r"returned Option\(keep="),
        ("options", "return fs.Farkle", "Return a list of Options"),
        ("options", "return [fs.Option((6, 6, 6), 50)]", r"\(6, 6, 6\), which is not in the roll"),
        ("options", "return [fs.Option((1), 100)]", "the keep 1. Give a tuple"),
        ("options", "return [fs.Option(roll, -50)]", "-50 points"),
        ("options", "return [fs.Option(roll, 12.5)]", "12.5 points"),
        ("options", "return [fs.Option(roll, True)]", "True points"),
        ("options", "return [fs.Option(roll, 50, [1])]", r"memory \[1\], which cannot be hashed"),
        ("options", "return fs.Farkle({})", "cause {}, which cannot be hashed"),
        ("options", "return [fs.Option(roll, 50, then='stop')]", "then='stop'"),
        ("options", "return usual or [fs.Option((), 0)]", "no points that can come round"),
        ("options", "return usual or [fs.Option((), 0, not memory)]", "can come round"),
        ("options", "return usual if random.random() < 0.5 else []", "and later"),
        ("options", "return [replace(o, memory=(memory or 0) + 1) for o in usual]", "400 hands"),
        ("options", "return []", "the game cannot end"),
        ("options", "return [replace(o, then='roll') for o in usual]", "the game cannot end"),
        ("after_bank", "return score + total + None", "raised TypeError"),
        ("after_bank", "return (score + total) / 7", "as a whole number"),
        ("after_bank", "return score + total + 50 * random.randrange(2)", "and later"),
        ("after_bank", "return None", "the game cannot end"),
        ("after_bank", "return min(score + total, 400)", "from a score of 450"),
        ("after_farkle", "return None", "returned None"),
        ("after_farkle", "return score + 100", "only a bank can reach the goal"),
        ("after_farkle", "return score - 50 * random.randrange(2)", "and later"),
    ],
)
def test_a_slip_names_the_call_and_the_line(method, line, fault, tmp_path):
    random.seed(0)
    with pytest.raises(fs.InputError, match=fault) as error:
        load(written(tmp_path, method, line))
    assert re.search(
        rf"variant Ours, {method}\({ARGUMENTS[method].split(',')[0]}=", str(error.value)
    )
    assert str(error.value).endswith(f"At line 7 of {tmp_path / 'ours.py'}:\n  {line}")


def test_a_call_that_never_returns_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(calls, "MOST_SECONDS", 0.2)
    with pytest.raises(fs.InputError, match=r"(?s)options\(roll=.*limit of 0.2 s.*line 7"):
        load(written(tmp_path, "options", "while sum(range(9)): pass"))


def test_a_step_too_fine_to_ask_about_names_the_call_that_made_it(tmp_path):
    variant = written(tmp_path, "after_bank", "return score + total - 1")
    with pytest.raises(fs.InputError, match=r"(?s)makes the step 1,.*the limit is.*line 7"):
        fs.load_rules("basic", variant=variant)


def test_a_turn_that_need_never_end_is_refused(tmp_path):
    variant = written(tmp_path, "options", "return [fs.Option(roll, 50)]")
    with pytest.raises(fs.InputError, match="roll for ever"):
        load(variant, **{"end.rule": "final_turn"})


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("three-roles", "Did you mean three-rolls"),
        ("ours.py", "as in ours.py:MyRule"),
        ("none.py:Ours", "There is no file 'none.py'"),
        ("ours.py:Theirs", "has no class 'Theirs'"),
        ("ours.py:replace", "subclass of farkle_solver.Variant"),
        ("broken.py:Ours", "SyntaxError"),
    ],
)
def test_a_variant_that_cannot_be_found(variant, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, "options", "return usual")
    (tmp_path / "broken.py").write_text("class Ours(")
    assert message in " ".join(run("rules", "--variant", variant, status=2).stderr.split())


def test_a_rule_file_never_names_code(tmp_path):
    (file := tmp_path / "rules.toml").write_text(
        'goal = 500\nvariant = "four-twos"\n[scoring]\nsingles = { 1 = 100 }'
    )
    for arguments in ([file], ["basic", "--set", "variant=four-twos"]):
        assert "never names code" in run("rules", *arguments, status=2).stderr
    assert "--variant three-rolls" in run("rules", "three-rolls", status=2).stderr


def test_answers_in_any_reasonable_form_are_the_same_game():
    class Tidy(fs.Variant):
        def options(self, roll, memory, usual):
            return [replace(option, points=2 * option.points) for option in usual]

    class Loose(fs.Variant):
        def options(self, roll, memory, usual):
            for option in itertools.chain(usual, usual):
                yield fs.Option([*np.array(option.keep[::-1])], 2.0 * option.points)
            usual.clear()

    assert load(Loose()).identity == load(Tidy()).identity


def test_a_variant_need_not_answer_for_dice_that_no_turn_has(solved):
    class Sums(fs.Variant):
        def options(self, roll, memory, usual):
            low, high = roll
            return [] if low == high else [fs.Option(roll, 50 * (high - low))]

    solution = solved(load(Sums()))
    assert set(solution.table()["dice"]) == {2}
    with pytest.raises(fs.InputError, match="no turn of Sums has 1 die"):
        solution.value(dice=1)


@pytest.mark.parametrize("name", ["option", "after_banking", "afterFarkle"])
def test_a_method_whose_name_is_a_little_off_is_refused(name):
    with pytest.raises(fs.InputError, match=f"a method {name}, which is never called"):
        load(type("Ours", (fs.Variant,), {name: lambda *_: None}))


def test_a_losing_option_beside_others_is_refused_under_an_exact_finish(tmp_path):
    variant = written(
        tmp_path, "options", "return usual and [*usual, fs.Option((), 0, then='lose')]"
    )
    assert load(variant).identity == load(None).identity
    with pytest.raises(fs.InputError, match="beside other options"):
        load(variant, **{"end.exact": True})


def test_rules_do_not_follow_later_changes_to_their_variant():
    class Bonus(fs.Variant):
        points = 50

        def after_bank(self, score, total):
            return score + total + self.points

    rules = load(variant := Bonus())
    variant.points = 200
    assert rules.with_settings({"goal": 600}) == fs.load_rules(rules, goal=600, variant=Bonus())
