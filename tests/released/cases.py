"""The commands, calls and rule sets that are recorded, and the folder in which they run."""

import contextlib
import functools
import math
import os
import pickle
import shlex
import shutil
from pathlib import Path

import pytest
import xarray as xr

import farkle_solver as fs
from in_process import run
from released.observing import observed, printed_csv, printed_json

RECORDED = Path(__file__).parent / "recorded"
UNFINISHED = RECORDED / "unfinished.zarr"

_SCORING = "scoring = { singles = { 1 = 100, 5 = 50 }, triples = [300, 200, 300, 400, 500, 600] }"
GAMES = {
    "penalty": """
        goal = 500
        dice = 3
        turn = { min_bank = 150 }
        penalty = { points = 100, farkles = 2, floor = -100 }
    """,
    "chase": """
        goal = 400
        dice = 4
        turn = { entry = 200, must_take_all = true }
        end = { rule = "final_turn", tie = "chaser" }
    """,
    "equal": """
        goal = 300
        dice = 3
        penalty = { points = 50, farkles = 3, floor = -50 }
        end = { rule = "equal_turns", tie = "split" }
    """,
    "hot": """
        goal = 600
        dice = 3
        weights = [2, 1, 1, 1, 1.5, 1]
        turn = { must_roll_hot_dice = true }
    """,
}

# Between them, these two read every parameter that a user's function is offered.
_POLICIES = """
def careful(keeps, turn, least, needed, rules):
    best = keeps[0]
    may_bank = turn + best.points >= least and best.dice_left < rules.dice
    return best, "bank" if may_bank and turn + best.points >= min(needed, 200) else "roll"


def moody(roll, keeps, turn, dice, score, opponent, farkles, opponent_farkles, seat):
    keep = keeps[-1] if roll[0] == 1 and dice == 3 else keeps[0]
    wanted = 100 + 50 * (seat + opponent_farkles - farkles) + (opponent - score) // 2
    return list(keep.faces), "bank" if turn + keep.points >= wanted else "roll"
"""

# Each is run with --format json and with --format csv.
COMMANDS = [
    *(f"solve --rules {game}.toml" for game in GAMES),
    "solve --store full.zarr --memory-limit 2GB",
    "plan",
    "plan --rules zilch --goal 2k --floor -1,000 --full --chunk-steps 20 --workers 2",
    "info --rules penalty.toml",
    "info --store full.zarr",
    "info --store unfinished.zarr",
    "list",
    "value --rules penalty.toml",
    "value --rules penalty.toml --score -100 --opponent 300 --farkles 1 --turn 150 --dice 2",
    "value --rules chase.toml --score 100 --opponent 600 --turn 500 --dice 1",
    "value --store full.zarr --seat 1 --score 200 --opponent 250 --opponent-farkles 2",
    "value --rules hot.toml --score 500 --turn 300 --dice 3",
    "table --rules penalty.toml --farkles 1",
    "table --rules chase.toml --score 300 --opponent 350 --up-to 200",
    "table --rules equal.toml --seat 1 --opponent 300 --score 150 --up-to 200",
    "table --rules hot.toml --score 350 --up-to 300",
    "advise 155 --rules penalty.toml --score 100 --opponent 400",
    "advise 2 3 --rules penalty.toml --turn 100 --farkles 1",
    "advise 1115 --rules chase.toml --opponent 450",
    "advise 1 5 2 --rules equal.toml --score 200",
    "advise 15 --rules hot.toml --score 400 --turn 100",
    "rules",
    "rules zilch",
    "rules kingdom-come --goal 1.5k --set end.rule=equal_turns --set scoring.singles.5=100",
    "rules --rules hot.toml",
    "score 653332",
    "score 1 1 1 1 5 --rules greed",
    "score 223346 --rules zilch",
    "score 234",
    "verify --rules chase.toml --all",
    "verify --store full.zarr --sample --workers 1",
    "fairness --rules penalty.toml",
    "fairness --rules hot.toml --goal 300",
    "fairness --store full.zarr",
    "compare full.zarr deeper.zarr",
    "bounds --rules hot.toml --goal 100 --tol 1e-11",
    "expect --rules zilch",
    "expect --rules chase.toml --score 50 --turn 100 --dice 3",
    "expect --rules hot.toml --farkle-cost 72.5",
    "expect --rules penalty.toml --table --up-to 200",
    "expect --rules hot.toml --gains --up-to 200",
    "expect --rules penalty.toml --advise 155 --turn 200",
    "expect --rules penalty.toml --streaks",
    "expect --rules penalty.toml --sweep 200 --sweep-step 100",
    "expect --rules hot.toml --reach 300",
    "expect --rules penalty.toml --reach 200 --table",
    "expect --rules penalty.toml --reach 300 --advise 155",
    "expect --rules penalty.toml --max-rolls 2 --up-to 100",
    "expect --rules penalty.toml --max-rolls 2 --lines",
    "match bank-at:250 points --rules hot.toml --simulate 200 --seed 1",
    "match optimal mine.py:moody --store full.zarr --simulate 100 --seed 2 --no-exact",
    "export --rules hot.toml",
    "page --store full.zarr --output mine.html --force",
]
SLOW_COMMANDS = [
    "solve --rules equal.toml --store new.zarr --full --tol 1e-10 --chunk-steps 4 --workers 1",
    "fairness --rules chase.toml --endings",
    "bounds --rules penalty.toml --floor -300 --score -100 --farkles 1 --turn 100 --dice 2",
    "match points optimal --rules penalty.toml",
    "match mine.py:careful optimal --rules chase.toml",
    "sheet --rules penalty.toml",
    "sheet --rules chase.toml --output sheet.txt --force",
    "study --rules penalty.toml --floors -100,-300 --output floors",
    "study --rules hot.toml --goals 300 --goals 600 --force",
    "reproduce --source Possibly",
]

# Commands with another exit status than 0, which still print a result.
FAILING_COMMANDS = {"verify --store unfinished.zarr": 1, "verify --store damaged.zarr": 1}

# Commands of which only the exit status is held.
STATUSES = {
    "--version": 0,
    "-h": 0,
    "solve --help": 0,
    "play points --rules hot.toml --seat 1 --seed 3 --fast": 0,
    "value --store damaged.zarr": 1,
    "value --store unfinished.zarr": 2,
    "value --store missing.zarr": 2,
    "value --store full.zarr --rules hot.toml": 2,
    "value --rules hot.toml --score 25": 2,
    "advise 17 --rules hot.toml": 2,
    "rules no-such-preset": 2,
    "rules --set no.such.key=1": 2,
    "solve --no-such-option": 2,
    "match no-such-policy points --rules hot.toml": 2,
    "export --rules hot.toml --output mine.py": 2,
}

# Python expressions. Each name in GAMES stands for that game's Solution.
CALLS = [
    "fs.__version__.count('.') > 0",
    "fs.preset_names()",
    "fs.load_rules()",
    "fs.load_rules(Path('hot.toml'), goal=700, settings={'turn.entry': 100}).to_dict()",
    "fs.load_rules(penalty.rules, floor=-300).with_settings({'end.rule': 'final_turn'})",
    "[(r := equal.rules).name, r.source, r.goal, r.dice, r.weights, r.step, r.floor]",
    "[(r := fs.load_rules('kingdom-come')).scoring, r.turn, r.penalty, r.end]",
    "[hot.rules.whole_weights, hot.rules.steps(120)]",
    "len({hot.rules, fs.load_rules('hot.toml'), pickle.loads(pickle.dumps(hot.rules))})",
    "fs.plan('zilch', full=True, workers=2, memory_limit='4GB', chunk_steps=50)",
    *GAMES,
    "fs.solve('hot.toml', Path('hot.zarr'), client=client, full=True, tol=1e-10, chunk_steps=5)",
    "fs.open_solution('full.zarr')",
    "pickle.loads(pickle.dumps(hot)).win()",
    "fs.store_info('full.zarr')",
    "fs.store_info('unfinished.zarr')",
    "listed(fs.list_stores)",
    "fs.verify(penalty, sample=False, client=client)",
    "fs.verify('damaged.zarr', client=client)",
    "[game.win() for game in (penalty, chase, equal, hot)]",
    "penalty.lose(score=450, opponent=-100, opponent_farkles=1, turn=100, dice=2)",
    "math.log(chase.win(opponent=20_000))",  # tiny chances keep their digits
    "math.log(chase.lose(score=350, turn=20_000, dice=1))",
    "penalty.value(score=100, opponent=200, turn=200, dice=1, farkles=1)",
    "[equal.value(seat=seat, score=250, opponent=250, turn=50, dice=2) for seat in (0, 1)]",
    "penalty.table()",
    "chase.table(score=350, opponent=300)",
    "equal.table(up_to=150, score=200, seat=1)",
    "hot.table_rows(up_to=150, score=500)",
    "hot.advise('155', score=400)",
    "penalty.advise([2, 3, 4], farkles=1)",
    "equal.plays([1, 1, 5], turn=150, opponent=350, seat=1)",
    "chase.plays('2346')",
    "penalty.to_xarray()",
    "fs.open_solution('full.zarr').to_xarray()",
    "xr.open_zarr('full.zarr')",
    "xr.open_zarr(chase.store)",
    "fs.compare(equal, 'deeper.zarr', client=client)",
    "fs.expect()",
    "fs.expect('chase.toml', farkle_cost=72, score=50, turn=100, dice=2)",
    "fs.expect(hot.rules).table()",
    "fs.expect(hot.rules, turn=150).advise('115')",
    "fs.expect(penalty.rules).sweep(range(0, 201, 100))",
    "fs.expect(equal.rules).streaks()",
    "fs.expect(chase.rules).limited(2, up_to=100)",
    "fs.expect(penalty.rules).lines(3, up_to=200)",
    "fs.expect(hot.rules).reach(300)",
    "fs.expect(hot.rules).reach(300).table(up_to=100)",
    "fs.expect(hot.rules).reach(300).advise([1, 5, 5])",
    "fs.Policy.of('bank-at:350')",
    "fs.Policy.of('points', 'zilch').move('111144', turn=500)",
    "fs.Policy.of('optimal', equal).move([5, 1, 2], score=200, opponent=250, seat=1)",
    "fs.Policy.of('mine.py:careful', hot.rules).move('15', turn=100)",
    "fs.Policy.of('optimal', 'hot.toml').move('234')",
    "fs.match('optimal', 'points', equal, client=client)",
    "fs.match(fs.Policy.of('points', chase), 'bank-at:300', 'chase.toml', client=client)",
    "fs.match(lambda keeps: (keeps[0], 'roll'), 'optimal', hot, client=client)",
    *(f"fs.simulate('optimal', 'points', {game}, games=200, seed=7)" for game in GAMES),
    "fs.simulate(Subclass('mine', hot.rules), 'mine.py:careful', hot, games=100, seed=7)",
    "fs.export(hot, 'hot.json')",
    "fs.page(hot, Path('hot.html'), force=True)",
]
SLOW_CALLS = [
    "fs.match('mine.py:moody', 'points', fs.load_rules('equal.toml', goal=100), client=client)",
    "fs.bounds('penalty.toml', floor=-200, client=client, score=100, opponent_farkles=1)",
    "fs.sheet(equal, 'equal.txt', client=client)",
    "str(fs.sheet('hot.toml', client=client))",
    "fs.match('sheet', 'points', penalty, client=client)",
    "fs.study(penalty.rules, floors=[-100, -200], client=client)",
    "fs.study('chase.toml', goals='300, 400', output='goals', client=client)",
    "fs.reproduce('Possibly', client=client)",
]

# Results that may gain rows, and the column by which a row is known.
GROWING = {
    "rules": "preset",
    "reproduce --source Possibly": "figure",
    "fs.reproduce('Possibly', client=client)": "figure",
    "fs.preset_names()": None,
}

# Changes to presets: each key of a rule file, and other spellings of one game.
CHANGED_RULES = [
    "facebook --goal 2000 --floor -1000",
    "facebook --goal 9990",
    "facebook --floor 0",
    "facebook --set penalty.points=0",
    "facebook --set penalty.points=75 --set penalty.farkles=2",
    "facebook --set turn.min_bank=320 --set turn.entry=510",
    "facebook --set turn.entry=100",
    "facebook --set end.tie=split",
    'facebook --set \'name="Zoë \\"B\\" \\\\ #1"\' --set source=home',
    "basic --set end.rule=equal_turns",
    "basic --set end.rule=equal_turns --set end.tie=chaser",
    "basic --set end.rule=final_turn --set end.tie=split",
    "basic --set dice=2",
    "basic --set dice=5 --set turn.must_take_all=true",
    "basic --set turn.must_roll_hot_dice=true",
    "basic --set weights=[2,2,2,2,2,2]",
    "basic --set weights=[0.1,0.3,0,0.25,0.1,1e-3]",
    "basic --set scoring.singles.2=25 --set scoring.triples=[300,0,300,400,500,600]",
    "basic --set scoring.larger_sets=add --set scoring.nothing=500",
    "basic --set scoring.larger_sets=double --set scoring.three_pairs=750",
    "basic --set scoring.larger_sets=[1000,2000,3000] --set scoring.two_triplets=2500",
    "basic --set scoring.straight=1500 --set scoring.four_and_pair=1500",
    "basic --set scoring.combos.654321=1500 --set scoring.combos.22=50",
]


class Subclass(fs.Policy):
    """A user's own policy, which ignores the scores."""

    def choose(self, state, roll):
        return fs.Policy.of("bank-at:200", self.rules).move(roll, turn=state.turn)


def furnish(folder, client):
    """Put the rule files, policies and stores that the cases name in an empty folder."""
    with inside(folder):
        Path("mine.py").write_text(_POLICIES)
        for name, keys in GAMES.items():
            Path(f"{name}.toml").write_text(f'name = "Tiny {name}"\n{_SCORING}\n{keys}')
            store = fs.solve(f"{name}.toml", client=client).store
        shutil.copytree(store, Path("listed", Path(store).name))
        shutil.copytree(store, "damaged.zarr")
        for chunk in Path("damaged.zarr/start_win/c").rglob("*"):
            if chunk.is_file():
                chunk.write_bytes(chunk.read_bytes()[:-1])
        shutil.copytree(UNFINISHED, "unfinished.zarr")
        fs.solve("equal.toml", "full.zarr", client=client, full=True)
        fs.solve(fs.load_rules("equal.toml", floor=-150), "deeper.zarr", client=client)


@contextlib.contextmanager
def inside(folder, home="home"):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("FARKLE_HOME", os.fspath(folder / home))
        yield


def listed(function):
    """The result with a folder of stores to which no other case adds."""
    with inside(Path.cwd(), "listed"):
        return function()


def command_result(command, format):
    def printed():
        status = FAILING_COMMANDS.get(command, 0)
        return run(*shlex.split(command), "--format", format, status=status).stdout

    text = listed(printed) if command == "list" else printed()
    return printed_json(text) if format == "json" else printed_csv(text)


@functools.cache
def _solution(file):
    return fs.solve(file)


def call_result(call, client, attributes=None):
    names = {"fs": fs, "xr": xr, "math": math, "pickle": pickle, "Path": Path}
    names |= {"client": client, "listed": listed, "Subclass": Subclass}
    names |= {game: _solution(Path.cwd() / f"{game}.toml") for game in GAMES}
    return observed(eval(call, names), attributes)
