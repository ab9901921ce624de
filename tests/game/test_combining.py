"""The table of what combines with what, the refusals and the docs say the same."""

import ast
import functools
import itertools
import re
import shlex

import pytest

import farkle_solver as fs
from farkle_solver.game import combining
from farkle_solver.game.combining import REFUSALS, check_command, merged, nearest, refusals
from in_process import as_json, run
from scripts.write_refusals import PAGE, with_the_table

KINDS = {"kinds.odd.weights": [2, 1, 2, 1, 2, 1], "kinds.wild.joker": 2}
BASE = fs.load_rules("kingdom-come", goal=300, settings={"dice": 3, **KINDS})
SETTINGS = {
    combining.MANY_PLAYERS: {"players": 3},
    combining.LAST_TURN: {"end.rule": "final_turn"},
    combining.OTHER_TIE: {"end.tie": "split"},
    combining.EXACT: {"end.exact": True},
    combining.PIGGYBACK: {"turn.piggyback": True},
    combining.OPEN_SETS: {"turn.add_to_sets": True},
    combining.SCORES_RISE: {},
    combining.DICE_SETS: {"dice_sets": [["odd", "fair", "fair"]]},
    combining.JOKERS: {"dice_sets": [["wild", "fair", "fair"]]},
    combining.SET_FOR_EACH: {"dice_sets": [["odd", "fair", "fair"], ["fair"] * 3]},
    combining.MORE_MAY_HURT: {"end.rule": "equal_turns"},
}


class Losing(fs.Variant):
    def options(self, roll, memory, usual):
        return [fs.Option((), 0, then="lose")] if roll == (2, 2, 3) else usual


class Taxed(fs.Variant):
    def after_bank(self, score, total):
        return score + total - 50 * (total > 100)


class Counting(fs.Variant):
    def options(self, roll, memory, usual):
        return [
            fs.Option(o.keep, o.points, len(roll), "roll" if o.keep == (5,) else o.then)
            for o in usual
        ]


VARIANTS = {
    combining.LOSING_ROLL: Losing,
    combining.CHANGED_TOTALS: Taxed,
    combining.RECALLS: Counting,
}

# Each command's words, and its function of the rules or of their solution.
ROLLS = {"score 115": None, "expect": fs.expect}
GAMES = {"simulate PLAYERS": lambda rules: fs.simulate(["easy"] * rules.players, rules)}
SOLVES = {
    "solve": fs.solve,
    "plan": fs.plan,
    "value": None,
    "fairness": None,
    "match PLAYERS": lambda rules: fs.match(["easy"] * rules.players, rules),
    "course PLAYERS": lambda rules: fs.course(["easy"] * rules.players, rules),
    "exploit easy": lambda rules: fs.exploit("easy", rules),
    "study --vary turn.entry=0,100": lambda rules: fs.study(rules, vary={"turn.entry": [0, 100]}),
}
USES = {
    "score": ROLLS | GAMES | SOLVES,
    "simulate": GAMES | SOLVES,
    "solve": SOLVES,
    "solve --full": {"solve --full": lambda rules: fs.solve(rules, full=True)},
    "solve --tol": {"solve --tol 1e-6": lambda rules: fs.solve(rules, tol=1e-6)},
    "solve --start-from": {"solve --start-from STORE": lambda s: fs.solve(s.rules, start_from=s)},
    "sheet": {"sheet": fs.sheet},
    "bounds": {"bounds": fs.bounds},
    "compare": {"compare STORE STORE": lambda solution: fs.compare(solution, solution)},
    "dice": {"dice --own odd": lambda rules: fs.rank_dice(rules, "odd")},
    "export": {"export": None, "export --store STORE": lambda s: fs.export(s, "farkle.json")},
    "page": {"page": None, "page --store STORE": lambda s: fs.page(s, "farkle.html")},
}


def rules_with(features):
    keyed = [feature for feature in features if feature not in VARIANTS]
    changes = {key: value for feature in keyed for key, value in SETTINGS[feature].items()}
    sets = changes.get("dice_sets", [])
    if len(sets) == 2 and "players" in changes:
        changes["dice_sets"] = [*sets, ["odd"] * 3]
    variant = next((VARIANTS[feature] for feature in features if feature in VARIANTS), None)
    return fs.load_rules(BASE, settings=changes, variant=variant)


def flags_of(rules):
    keys = {"players", "dice_sets", "turn", "penalty", "end"}
    typed = [f"{key}={value!r}" for key, value in KINDS.items()] + ["dice=3", "goal=300"]
    for key, value in rules.model_dump(mode="json", include=keys, exclude_defaults=True).items():
        pairs = value.items() if isinstance(value, dict) else [("", value)]
        typed += [f"{key}.{name}".rstrip(".") + f"={each!r}".lower() for name, each in pairs]
    flags = ["--variant", f"{__file__}:{rules.variant.name}"] if rules.variant else []
    return ["--rules", "kingdom-come", *flags, *(w for each in typed for w in ("--set", each))]


@functools.cache
def mixes():
    """Rules with up to three features, which is enough to meet any row or two rows at once."""
    sizes = (itertools.combinations(list(SETTINGS)[:-1], size) for size in (1, 2, 3))
    return [rules_with(features) for features in itertools.chain(*sizes)]


def test_the_docs_hold_the_table_that_the_script_writes():
    page = PAGE.read_text("utf-8")
    assert page == with_the_table(page), "Run scripts/write_refusals.py"
    assert len(REFUSALS) <= 25


@pytest.mark.parametrize(
    ("refusal", "words", "call"),
    [
        pytest.param(
            *(refusal, words, call),
            id=f"{words}: {refusal.rules_with}",
            marks=[pytest.mark.slow] * (not words.startswith(name) or "STORE" in words),
        )
        for refusal in REFUSALS
        for name in refusal.commands
        for words, call in USES[name].items()
    ],
)
def test_a_command_and_its_function_refuse_before_any_work(
    refusal, words, call, solved, tmp_path, monkeypatch
):
    game = rules = rules_with(refusal.features)
    typed = words.replace("PLAYERS", "easy " * rules.players).split()
    if "STORE" in typed:
        game = solved(rules)
        typed = [game.store if word == "STORE" else word for word in typed]
    if typed[0] == "solve" or game is rules:
        typed += flags_of(rules)
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert refusal.reason in run(*typed, status=2).stderr
    if call:
        with pytest.raises(fs.InputError, match=re.escape(refusal.reason)):
            call(game)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("refusal", REFUSALS, ids=lambda r: f"{r.commands[0]}: {r.rules_with}")
def test_any_rules_load_and_each_printed_suggestion_works(refusal):
    rules, command = rules_with(refusal.features), refusal.commands[0]
    assert refusals(command, rules) == [refusal]
    assert "farkle" in run("rules", *flags_of(rules)).stdout.lower()
    assert as_json("rules", *flags_of(rules))["identity"] == rules.identity
    with pytest.raises(fs.InputError) as error:
        check_command(command, rules)
    printed = re.findall(r"settings=(\{.*?\})(?: or |$)", str(error.value))
    assert printed or re.search("no dice sets|no variant", str(error.value))
    for changes in printed:
        check_command(command, rules.with_settings(ast.literal_eval(changes)))
    for other in re.findall(r"`([a-z-]+)`", refusal.instead):
        check_command(other, rules)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["solve", "sheet", "bounds", "dice"])
def test_every_suggestion_works_and_has_no_change_to_spare(command):
    for rules in filter(lambda rules: refusals(command, rules), mixes()):
        ways = list(nearest(command, rules))
        assert ways and [len(way) for way in ways] == sorted(map(len, ways))
        for way in ways:
            check_command(command, rules.with_settings(merged(way)))
            for part in itertools.combinations(way, len(way) - 1):
                with pytest.raises(fs.InputError):
                    check_command(command, rules.with_settings(merged(part)))


@pytest.mark.parametrize(
    ("words", "cures"),
    [
        ("zilch --set end.exact=true", ["--set end.rule=first", "--set end.exact=false"]),
        (
            "zilch --set end.tie=chaser --players 3",
            ["--set end.tie=leader", "--set end.rule=first", "--players 2"],
        ),
    ],
)
def test_the_flags_that_a_refusal_names_can_be_pasted(words, cures):
    asked = ["plan", "--goal", 500, "--floor", 0, "--rules", *shlex.split(words)]
    assert run(*asked, status=2).stderr.endswith(f"use {' or '.join(cures)}\n")
    for cure in cures:
        assert as_json(*asked, *cure.split())["states"] > 0


def test_a_cure_that_is_no_option_stands_apart_from_the_options():
    rules = rules_with([combining.DICE_SETS, combining.EXACT])
    told = run("sheet", *flags_of(rules), status=2).stderr
    assert told.endswith("use --set end.exact=false and rules with no dice sets\n")


def test_a_suggestion_leaves_a_game_that_can_be_played():
    """With these dice, only the exact goal ends a turn."""
    settings = {"weights": [1, 0, 0, 0, 1, 0], "end.exact": True}
    with pytest.raises(fs.InputError, match=r"use settings=\{'end.rule': 'first'\}$"):
        check_command("solve", fs.load_rules("playmonster", settings=settings))


def test_a_tie_rule_is_no_matter_without_a_last_turn(solved):
    usual = rules_with([combining.MANY_PLAYERS])
    split = usual.with_settings({"end.tie": "split"})
    assert solved(split).chances() == solved(usual).chances()


def test_the_policy_sheet_is_refused_before_a_solve(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    with pytest.raises(fs.InputError, match="`sheet` does not take three or more players"):
        fs.simulate(["optimal", "optimal", "sheet"], rules_with([combining.MANY_PLAYERS]))
    assert not list(tmp_path.iterdir())
