"""The command `play`."""

import io
import random
import sys
import time
from collections.abc import Callable
from typing import Annotated

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import RuleOptions, StoreOption
from farkle_solver.cli.progress import progress_bar
from farkle_solver.cli.solutions import solution_for

_PAUSE = 0.5  # seconds before each roll, so that a turn can be followed


def play(
    rules: RuleOptions,
    policy: Annotated[
        str,
        typer.Argument(
            metavar="POLICY", help="Your opponent: optimal, sheet, points, bank-at:N or your own."
        ),
    ] = "optimal",
    seat: Annotated[
        int, typer.Option(metavar="0|1", min=0, max=1, help="Yours: 0 moves first.")
    ] = 0,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same dice.")
    ] = None,
    fast: Annotated[bool, typer.Option("--fast", help="Do not pause between rolls.")] = False,
    store: StoreOption = None,
) -> None:
    """Play a game in the terminal."""
    from farkle_solver.play.terminal import Terminal, TerminalGame
    from farkle_solver.policies.policy import Policy
    from farkle_solver.solution.solution import Solution
    from farkle_solver.solution.solving import solution_of

    game = rules.load() if store is None else solution_for(rules, store)
    with progress_bar():
        opponent = Policy.of(policy, game)  # first, so that a slip never waits for a solve
        solution = game if isinstance(game, Solution) else solution_of(game)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    pause = _PAUSE if sys.stdin.isatty() and not fast else 0.0
    terminal = Terminal(output.show, _ask, lambda: time.sleep(pause))
    seed = random.randrange(1_000_000) if seed is None else seed
    TerminalGame(solution, opponent, terminal, seat=seat, seed=seed).run()


def _ask(prompt: str) -> str:
    output.write(prompt)
    line = sys.stdin.readline()
    if not line or not sys.stdin.isatty():
        output.show(line.rstrip())  # what a terminal would have echoed
    if not line:
        raise EOFError
    return line


COMMANDS: dict[str, Callable[..., None]] = {"play": play}
