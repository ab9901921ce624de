"""Follows a page as its reader would, and compares what it prints with what the page shows."""

import contextlib
import io
import logging
import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from decimal import Decimal
from pathlib import Path

import matplotlib.pyplot as plt
import typer

from faults.processes import until
from faults.rig import Rig
from in_process import app, run
from manual.pages import ROOT

_DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")
# With no pipe, variable or other process, a command needs no process of its own.
_SIMPLE = re.compile(r"farkle (?!.*(--scheduler|--cluster|s3://|-completion))[^|&;<>$]*")
_PLACEHOLDER = re.compile(r"[A-Z]+(?![A-Z_=])\b")


class Reader:
    """Works in the current folder. The two tables are those of test_docs.py."""

    def __init__(self, page, stand_ins, elsewhere):
        self._stand_ins, self._elsewhere = stand_ins, elsewhere
        self._names, self._background = {"__name__": page.stem}, Rig(Path.cwd())
        self._env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        for folder in ("configs", "examples", "scripts"):
            Path(folder).symlink_to(ROOT / folder)

    def close(self):
        self._background.close()
        plt.close("all")

    def follow(self, block):
        if name := re.match(r"# (\w[\w-]*\.(py|toml))\n", block.code):
            with Path(name[1]).open("a") as file:
                file.write(block.code)
        if block.language == "python":
            self._python(block)
        elif block.language == "sh":
            self._shell(block)

    def _python(self, block):
        assert not re.search("://|cluster=", block.code), "Show other machines in an sh block."
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(block.code, "<the page>", "exec"), self._names)
        assert_shows(block.shown, printed.getvalue())
        assert_comments_hold(block.code, printed.getvalue())

    def _shell(self, block):
        commands, printed = list(_commands(block.code)), ""
        is_refused = re.search("^Error:", block.shown, re.MULTILINE)
        for written in commands:
            if any(re.match(pattern, written) for pattern in self._elsewhere):
                continue
            command = _as_farkle(re.sub(r"\s+# .*$", "", written))
            for pattern, stand_in in self._stand_ins.items():
                command = re.sub(pattern, stand_in.format(port=self._port), command)
            print(f"$ {command}")  # for pytest's report
            printed += self._run(command, 2 if is_refused and written is commands[-1] else 0)
        assert_shows(block.shown, printed)
        assert_comments_hold(block.code, printed)

    def _run(self, command, status):
        hosts = re.findall(r"(?:(?<!s3)://|--host[= ]|--bind[= ])([^\s:/]+)", command)
        assert {*hosts} <= {"127.0.0.1"}, f"This needs a stand-in on loopback: {command}"
        for file in re.findall(r"^farkle (?!plan).*--cluster[= ](\S+)", command):
            assert tomllib.loads(Path(file).read_text())["kind"] == "local", "Give it a stand-in."
        for bucket in re.findall(r"s3://([\w.-]+)", command):
            import boto3  # slow to load, and the quick tests need none

            boto3.Session().client("s3").create_bucket(Bucket=bucket)
        if _SIMPLE.fullmatch(command):
            with _notes_printed():
                return run(*shlex.split(command)[1:], status=status).output
        if command.endswith("&"):
            assert hosts, f"This must be bound to loopback: {command}"
            server = self._background.start("bash", "-c", command[:-1], env=self._env)
            until(lambda: _is_listening(self._port) or not server.is_running)
            assert server.is_running, server.err
            return ""
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f"exec 3>&2 2>&1\n{command}\nenv -0 >&3"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            env=self._env,
        )
        assert done.returncode == status, f"{command}\n{done.stdout}"
        self._env = dict(each.split("=", 1) for each in done.stderr.split("\0")[:-1]) or self._env
        return done.stdout


def assert_shows(shown, printed):
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for wanted in (" ".join(line.split()) for line in shown.splitlines()):
        if wanted not in ("", "..."):
            assert any(_is_line(wanted, line) for line in lines), f"No {wanted} in:\n{printed}"


def _is_line(wanted, line):
    pieces = _DECIMAL.split(wanted)
    words = (".*".join(map(re.escape, piece.split("..."))) for piece in pieces[::2])
    found = re.fullmatch(f"(?<![\\d.]){_DECIMAL.pattern}".join(words), line)
    return found and all(
        _last_place(shown) == _last_place(real) and _is_near(shown, real)
        for shown, real in zip(pieces[1::2], found.groups(), strict=True)
    )


def _last_place(figure):
    return Decimal(1).scaleb(Decimal(figure).as_tuple().exponent)


def _is_near(shown, real):
    """Another kind of CPU can round the last digit the other way."""
    return abs(Decimal(shown) - Decimal(real)) <= _last_place(shown)


def assert_comments_hold(code, printed):
    for comment in re.findall(r"\S +# (.*)", code):
        for figure in _DECIMAL.findall(comment):
            if _last_place(figure) <= Decimal("0.001"):
                real = _DECIMAL.findall(printed)
                assert any(_is_near(figure, each) for each in real), f"No {figure} in:\n{printed}"
    words = re.findall(r"^print\(.*\) +# ([A-Za-z]+)$", code, re.MULTILINE)
    assert_shows("\n".join(words), printed)


def assert_parses(mention):
    """A mention may leave out arguments and values, as in `farkle solve --chunk-steps`."""
    command = _as_farkle(mention)
    if not command.startswith("farkle "):
        return
    name, *arguments = shlex.split(re.split(" [|>] ", command)[0])[1:]
    if _PLACEHOLDER.fullmatch(name):
        return
    parser = app() if name.startswith("-") else app().commands.get(name)
    assert parser, f"There is no such command: {mention}"
    known = {flag for each in parser.params for flag in each.opts + each.secondary_opts}
    flags = {word.partition("=")[0] for word in [name, *arguments] if word.startswith("--")}
    assert flags <= known | {"--help"}, f"There is no such option: {mention}"
    if not (name.startswith("-") or "--help" in flags or any(map(_PLACEHOLDER.search, arguments))):
        try:
            parser.make_context(name, arguments)
        except typer.TyperException as error:
            assert re.search("Missing|requires an argument", error.format_message()), mention


def _as_farkle(command):
    """`make solve` and `make study` as the command that they run. Any target must exist."""
    if not command.startswith("make "):
        return command
    words, makefile = shlex.split(command), (ROOT / "Makefile").read_text()
    for variable in (word.partition("=")[0] for word in words if "=" in word):
        assert re.search(rf"\b{variable}\b", makefile), f"There is no such variable: {command}"
    assert re.search(f"^{words[1]}:", makefile, re.MULTILINE), f"There is no such target: {command}"
    for benchmark in re.findall(r"ONLY=([a-z]\w*)", command):
        assert (ROOT / f"benchmarks/{benchmark}.py").exists(), f"No such benchmark: {command}"
    if words[1] not in ("solve", "study"):
        return command
    installed = [f"--assume-old=.venv/has-{extra}" for extra in ("solver", "cluster", "s3")]
    dry_run = [*words, "--dry-run", "--no-print-directory", *installed]
    recipe = subprocess.check_output(dry_run, cwd=ROOT, text=True).replace("\\\n", "")
    return shlex.join(shlex.split(recipe.removeprefix(".venv/bin/")))


def _commands(code):
    """Each whole command, such as a loop or a here-document: as many lines as bash needs."""
    command = ""
    for line in code.replace("\\\n", "").splitlines(keepends=True):
        command += line
        if not subprocess.run(["bash", "-nc", command], capture_output=True).stderr:
            if command.strip() and not command.startswith("#"):
                yield command.strip()
            command = ""
    assert not command, f"bash cannot parse {command}"


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class _Notes(logging.Handler):
    def emit(self, record):
        print(record.getMessage(), file=sys.stderr, flush=True)


@contextlib.contextmanager
def _notes_printed():
    """As the command's own process prints them."""
    log, handler = logging.getLogger("farkle_solver"), _Notes()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
