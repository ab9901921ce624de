"""The two readers of exports in `examples/`, against the solver's own answers."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import farkle_solver as fs
from farkle_solver.game.jokers import JOKER
from marking import slow_but
from random_rules import random_rules
from web_games import (
    EQUAL,
    EXACT,
    FACEBOOK,
    GREED,
    HIGH_ENTRY,
    JOINS,
    LONG_ODDS,
    NEW_RULES,
    OWN_DICE,
    SEVERAL_SETS,
    WINS,
    carried,
    close_to,
    numbered,
    questions,
)
from web_variants import VARIANTS, varied

EXAMPLES = Path(__file__).parents[2] / "examples"
DATA = Path(__file__).parents[1] / "data"
COMMANDS = {
    "python": [sys.executable, "-S", EXAMPLES / "read_export.py"],  # with no packages
    "javascript": ["node", EXAMPLES / "advise.mjs"],
}
ASK_NODE = """
import { readFileSync } from "node:fs";
const { reader, path, asked } = JSON.parse(readFileSync(0, "utf8"));
const { Export } = await import(reader);
const solved = new Export(JSON.parse(readFileSync(path, "utf8")));
const answers = asked.map(([state, roll, frame]) => [
  solved.value(state).worth,
  -solved.value(state, 1).worth,
  solved.advise(roll, state, frame).map((p) => [p.worth, p.action, p.keep, p.kinds, p.after]),
]);
console.log(JSON.stringify(answers));
"""


@pytest.fixture(params=COMMANDS)
def language(request):
    if request.param == "javascript" and not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Node.js is not on the PATH.")
    return request.param


def answers(language, path, asked):
    """For each (state, roll, frame): the chances of winning and of losing, and the advice."""
    if language == "javascript":
        job = {"reader": (EXAMPLES / "read_export.mjs").as_uri(), "path": str(path), "asked": asked}
        command = ["node", "--input-type=module", "--eval", ASK_NODE]
        return json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    export = runpy.run_path(EXAMPLES / "read_export.py")["Export"](path)
    return [
        (
            export.value(**state)[0],
            -export.value(**state, frame=1)[0],
            export.advise(roll, **{k: v for k, v in state.items() if k != "dice"}, frame=frame),
        )
        for state, roll, frame in asked
    ]


def check_reader(language, path, solution, asked, close_to=close_to):
    rules = solution.rules
    asked = [(state, roll, int(solution.win(**state) > 0.5)) for state, roll in asked]
    found = answers(language, path, [(numbered(rules, state), *rest) for state, *rest in asked])
    for (state, roll, frame), (win, lose, advice) in zip(asked, found, strict=True):
        true = solution.value(**state)
        assert (win, lose) == (close_to(true.win), close_to(true.lose)), state
        typed = ["J" if face == JOKER else face for face in roll]
        plays = [play for play in solution.plays(typed, **state) if play.action]
        if advice and advice[0][1] == "win":
            assert (len(advice), advice[0][0], plays[0].lose) == (1, 1 - frame, 0)
            continue
        by_keep = {solvers_keep(rules, state, play): play for play in plays}
        assert sorted(readers_keep(*play[2:]) for play in advice) == sorted(by_keep), (state, roll)
        for worth, _, *kept in advice:
            play = by_keep[readers_keep(*kept)]
            assert worth == close_to(-play.lose if frame else play.win), (state, roll)
        for _, action, *kept in advice[:1]:
            chosen, best = by_keep[readers_keep(*kept)], plays[0]
            assert (chosen.win, chosen.lose) == (close_to(best.win), close_to(best.lose))
            assert action == chosen.action, (state, roll)


def solvers_keep(rules, state, play):
    dice = dice_kept(play.keep, getattr(play, "kinds", None))
    return dice, state.get("turn", 0) + play.points, *carried(rules, play)


def readers_keep(faces, kinds, after):
    return dice_kept(faces, kinds), after["turn"], after["memory"], after["then"]


def dice_kept(faces, kinds):
    faces = [JOKER if face == "J" else face for face in faces]
    return tuple(sorted(zip(faces, kinds or [""] * len(faces), strict=True)))


@pytest.mark.slow
@pytest.mark.parametrize("name", VARIANTS)
def test_a_reader_agrees_under_a_variant(language, solved, tmp_path, name):
    solution = solved(varied(name))
    path = fs.export(solution, tmp_path / "game.json")
    count = 12 if language == "javascript" else 4  # plain Python is slow with many hands
    check_reader(language, path, solution, questions(solution.rules, count))


@pytest.mark.parametrize("rules", [FACEBOOK, LONG_ODDS, GREED, EQUAL, HIGH_ENTRY])
def test_a_reader_agrees(language, solved, tmp_path, rules):
    path = fs.export(solved(rules), tmp_path / "game.json")
    asked = questions(rules, 6 if rules.dice > 4 else 20)  # plain Python is slow with many dice
    check_reader(language, path, solved(rules), asked)


@pytest.mark.parametrize(
    "name", slow_but(NEW_RULES, {*NEW_RULES} - {"eight dice", "own dice", "several open sets"})
)
def test_a_reader_agrees_with_dice_sets_and_house_rules(language, solved, tmp_path, name):
    solution = solved(NEW_RULES[name])
    path = fs.export(solution, tmp_path / "game.json")
    check_reader(language, path, solution, questions(solution.rules, 10))


@pytest.mark.parametrize(
    ("rules", "state", "roll"),
    [
        (EXACT, {"score": 500}, [1, 1, 5, 2]),  # one keep lands below the least bank, others pass
        (EXACT, {"score": 300, "turn": 200, "dice": 1}, [1]),  # hot dice that land
        (EXACT, {"score": 550, "dice": 2}, [1, 2]),  # its only keep passes the goal
        (WINS, {"opponent": 900}, [2, 1, 2, 2]),
        (JOINS, {}, [2, 2, 2, 3, 4]),
        (JOINS, {"turn": 200, "dice": 2, "open_set": [2, 2, 2]}, [2, 3]),
        (SEVERAL_SETS, {}, [2, 2, 2, 2, 3, 3, 3, 4]),  # one die cannot grow 2222
        (SEVERAL_SETS, {"turn": 800, "dice": 1, "open_set": [2, 2, 2, 2, 3, 3, 3]}, [3]),
        (JOINS, {"turn": 150, "dice": 2}, [3, 3]),  # a last pair
        (OWN_DICE, {"hand": ["wild", "good", "fair", "bad"]}, [JOKER, 1, 1, 2]),
    ],
)
@pytest.mark.slow
def test_a_reader_advises_on_rolls_that_a_house_rule_changes(
    language, solved, tmp_path, rules, state, roll
):
    path = fs.export(solved(rules), tmp_path / "game.json")
    check_reader(language, path, solved(rules), [(state, roll)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_reader_agrees_under_random_rules(language, solved, tmp_path, seed):
    solution = solved(fs.Rules.from_dict(random_rules(seed)))
    path = fs.export(solution, tmp_path / "game.json")
    check_reader(language, path, solution, questions(solution.rules, 8))


@pytest.mark.slow
def test_a_reader_agrees_on_facebook(language, solved, tmp_path):
    solution = solved(fs.load_rules("facebook", floor=-2500))
    path = fs.export(solution, tmp_path / "facebook.json")
    check_reader(language, path, solution, questions(solution.rules, 30))


def test_a_reader_keeps_tiny_chances_at_both_ends(language, solved, tmp_path):
    solution, behind, ahead = solved(LONG_ODDS), {"opponent": 4950}, {"turn": 4950, "dice": 1}
    assert 0 < solution.win(**behind) < 1e-16 and 0 < solution.lose(**ahead) < 1e-16
    path = fs.export(solution, tmp_path / "game.json")
    check_reader(language, path, solution, [(behind, [1, 2]), (ahead, [1])])


@pytest.mark.parametrize(
    "name", ["export_v1.json", "export_v1_hot_dice.json", "export_v2.json", "export_v3.json"]
)
def test_a_reader_reads_a_released_export(language, solved, name):
    """The file is from another solve, so the two agree only to its tolerance."""
    solution = solved(fs.Rules.from_dict(json.loads((DATA / name).read_text())["rules"]))
    asked = questions(solution.rules, 20)
    check_reader(language, DATA / name, solution, asked, lambda x: pytest.approx(x, rel=1e-8))


def test_a_reader_runs_as_a_program(language, solved, tmp_path):
    solution = solved(FACEBOOK)
    path = fs.export(solution, tmp_path / "game.json")
    printed = subprocess.check_output([*COMMANDS[language], path, "653332"], text=True)
    assert printed.splitlines() == [
        f"The first player wins {solution.win():.6f}",
        *(
            f"keep {''.join(map(str, play.keep))} and {play.action}: {play.win:.6f}"
            for play in solution.plays("653332")
        ),
    ]


def test_a_program_names_the_dice_to_keep_and_an_instant_win(language):
    def printed(roll):
        command = [*COMMANDS[language], DATA / "export_v2.json", roll]
        return subprocess.check_output(command, text=True).splitlines()[1:]

    assert [line.partition(" and ")[0] for line in printed("35")] == ["keep 5 (wild)"]
    assert printed("22") == ["win: 1.000000"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "This export has format 4. The reader knows 1 to 3.\n"),
        ({"format": "other"}, "This is not an export of farkle-solver.\n"),
    ],
)
def test_a_reader_refuses_what_it_does_not_know(language, tmp_path, change, message):
    known = json.loads((DATA / "export_v2.json").read_text())
    (tmp_path / "other.json").write_text(json.dumps(known | change))
    command = [*COMMANDS[language], tmp_path / "other.json", "15"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", message)
