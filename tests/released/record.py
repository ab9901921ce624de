"""Writes `recorded/` from the released commit, and from no other. README.md says how to run it.

It uses private names of that commit. They stay as they are when the package changes.
"""

import json
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import xarray as xr

import farkle_solver as fs
from in_process import as_json, run
from released import cases
from released.comparing import held
from released.observing import command_line, interface, public_objects

RELEASE = "03769aa"
UNFINISHED_RULES = {
    "name": "Killed",
    "goal": 250,
    "dice": 3,
    "scoring": {"singles": {"1": 100, "5": 50}},
    "turn": {"min_bank": 150},
    "penalty": {"points": 100, "farkles": 2, "floor": -150},
}

_KILLED_SOLVE = """
import json, os, signal, sys
import farkle_solver as fs
from farkle_solver.solver import schedule

def report(progress):
    if progress.milestone and progress.stage == "sweep 5":
        os.kill(os.getpid(), signal.SIGKILL)

schedule.CHECKPOINT_SECONDS, schedule.report = 0, report
fs.solve(fs.Rules.from_dict(json.loads(sys.argv[1])), sys.argv[2], chunk_steps=3, workers=1)
"""
_STORE_NAMES = """
import json, os, sys
import farkle_solver as fs
from farkle_solver.solver.location import Location, home

for data in json.load(sys.stdin):
    print(os.path.relpath(Location.in_home(fs.Rules.from_dict(data)).url, home()))
"""


def main():
    check_release()
    from farkle_solver.solver.cluster import ClusterChoice

    with (
        tempfile.TemporaryDirectory() as folder,
        cases.inside(Path(folder)),
        ClusterChoice(workers=2).connect() as client,
    ):
        if not cases.UNFINISHED.exists():
            kill_a_solve()
        cases.furnish(Path(folder), client)
        write("options", command_line())
        write("names", {name: interface(value) for name, value in public_objects().items()})
        write("rules", rule_sets())
        write("unfinished", resumed(client))
        commands = [*cases.COMMANDS, *cases.FAILING_COMMANDS, *cases.SLOW_COMMANDS]
        for format in ("json", "csv"):
            write(format, {each: held(cases.command_result(each, format)) for each in commands})
        calls = [*cases.CALLS, *cases.SLOW_CALLS]
        write("calls", {call: held(cases.call_result(call, client)) for call in calls})
        for command, status in cases.STATUSES.items():
            run(*shlex.split(command), status=status)


def check_release():
    root = Path(fs.__file__).parents[2]
    compared = ["git", "-C", root, "diff", "--quiet", RELEASE, "kernels", "configs", "pipeline"]
    if subprocess.run(compared).returncode:
        sys.exit(f"The code in {root} is not that of {RELEASE}. Put the release on PYTHONPATH.")


def kill_a_solve():
    """The claim beside the store stays behind, as it names this machine."""
    rules = json.dumps(UNFINISHED_RULES)
    done = subprocess.run([sys.executable, "-c", _KILLED_SOLVE, rules, "killed.zarr"])
    assert done.returncode == -signal.SIGKILL
    shutil.copytree("killed.zarr", cases.UNFINISHED)


def resumed(client):
    found = fs.store_info(cases.UNFINISHED)
    store = fs.solve(found.rules, shutil.copytree(cases.UNFINISHED, "resumed.zarr"), client=client)
    with xr.open_zarr(store.store) as game:
        starts = {name: game[name].values.ravel().round(11).tolist() for name in game.data_vars}
    return {
        "store": store_names([found.rules.to_dict()])[0],
        "saved": list(found.residuals),
        "chunk_steps": found.chunk_steps,
        "opening": store.opening,
        "starts": starts,
    }


def rule_sets():
    found = {}
    for words in [*fs.preset_names(), *cases.CHANGED_RULES]:
        arguments = ["rules", *shlex.split(words)]
        text = run(*arguments, "--toml").stdout
        Path("printed.toml").write_text(text, encoding="utf-8")
        rules = fs.load_rules("printed.toml")
        assert rules.identity == as_json(*arguments)["identity"]
        # Comments are most of a file, so only the presets keep theirs.
        lines = [line for line in text.splitlines() if line and not line.startswith("#")]
        bare = "\n".join(line.split("  # ")[0].rstrip() for line in lines)
        toml = text if words in fs.preset_names() else bare
        found[words] = {"identity": rules.identity, "dict": rules.to_dict(), "toml": toml}
    names = store_names([each["dict"] for each in found.values()])
    for each, name in zip(found.values(), names, strict=True):
        each["store"] = name
    return found


def store_names(rule_sets):
    command = [sys.executable, "-c", _STORE_NAMES]
    return subprocess.check_output(command, input=json.dumps(rule_sets), text=True).split()


def write(name, entries):
    """One line for each entry, so that a diff shows which of them changed."""
    lines = [
        f"{json.dumps(key)}:{json.dumps(entry, separators=(',', ':'), allow_nan=False)}"
        for key, entry in entries.items()
    ]
    (cases.RECORDED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
