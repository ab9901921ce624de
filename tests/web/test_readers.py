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
from random_rules import random_rules
from web_games import EQUAL, FACEBOOK, GREED, HIGH_ENTRY, LONG_ODDS, close_to, questions

EXAMPLES = Path(__file__).parents[2] / "examples"
VERSION_1 = Path(__file__).parents[1] / "data" / "export_v1.json"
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
  solved.advise(roll, state, frame).map(({ worth, action, keep }) => [worth, action, keep]),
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


def check_reader(language, path, solution, asked):
    asked = [(state, roll, int(solution.win(**state) > 0.5)) for state, roll in asked]
    for (state, roll, _), (win, lose, advice) in zip(
        asked, answers(language, path, asked), strict=True
    ):
        true = solution.value(**state)
        assert (win, lose) == (close_to(true.win), close_to(true.lose)), state
        plays = {tuple(play.keep): play for play in solution.plays(roll, **state) if play.keep}
        assert {tuple(keep) for _, _, keep in advice} == set(plays)
        for _, action, keep in advice[:1]:
            chosen, best = plays[tuple(keep)], next(iter(plays.values()))
            assert (chosen.win, chosen.lose) == (close_to(best.win), close_to(best.lose))
            assert action == chosen.action, (state, roll)


@pytest.mark.parametrize("rules", [FACEBOOK, LONG_ODDS, GREED, EQUAL, HIGH_ENTRY])
def test_a_reader_agrees(language, solved, tmp_path, rules):
    path = fs.export(solved(rules), tmp_path / "game.json")
    asked = questions(rules, 6 if rules.dice > 4 else 20)  # plain Python is slow with many dice
    check_reader(language, path, solved(rules), asked)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_reader_agrees_under_random_rules(language, solved, tmp_path, seed):
    solution = solved(fs.Rules.from_dict(random_rules(seed)))
    path = fs.export(solution, tmp_path / "game.json")
    check_reader(language, path, solution, questions(solution.rules, 8))


@pytest.mark.slow
def test_a_reader_agrees_on_facebook(language, solved, tmp_path):
    solution = solved(fs.load_rules("facebook"))
    path = fs.export(solution, tmp_path / "facebook.json")
    check_reader(language, path, solution, questions(solution.rules, 30))


def test_a_reader_keeps_tiny_chances_at_both_ends(language, solved, tmp_path):
    solution, behind, ahead = solved(LONG_ODDS), {"opponent": 4950}, {"turn": 4950, "dice": 1}
    assert 0 < solution.win(**behind) < 1e-16 and 0 < solution.lose(**ahead) < 1e-16
    path = fs.export(solution, tmp_path / "game.json")
    check_reader(language, path, solution, [(behind, [1, 2]), (ahead, [1])])


def test_a_reader_reads_the_first_release(language, solved):
    solution = solved(fs.Rules.from_dict(json.loads(VERSION_1.read_text())["rules"]))
    asked = [(state, roll, 0) for state, roll in questions(solution.rules, 20)]
    wins = [win for win, _, _ in answers(language, VERSION_1, asked)]
    assert wins == pytest.approx([solution.win(**state) for state, _, _ in asked], rel=1e-8)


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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "This export has format 2. The reader knows only 1.\n"),
        ({"format": "other"}, "This is not an export of farkle-solver.\n"),
    ],
)
def test_a_reader_refuses_what_it_does_not_know(language, tmp_path, change, message):
    (tmp_path / "other.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    command = [*COMMANDS[language], tmp_path / "other.json", "15"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", message)
