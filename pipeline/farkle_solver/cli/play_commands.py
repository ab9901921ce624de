"""The command `play`."""

import io
import random
import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import EstimateOption, SeedOption
from farkle_solver.cli.progress import long_work
from farkle_solver.cli.solutions import GameOptions

if TYPE_CHECKING:
    from farkle_solver.game.rules import Rules
    from farkle_solver.solution.answers import Answers

_PAUSE = 0.5  # seconds before each roll, so that a turn can be followed


def play(
    options: GameOptions,
    policy: Annotated[
        str | None,
        typer.Argument(
            metavar="PLAYER",
            help="Your opponent: easy, medium, hard, optimal, any other policy of `match`, human "
            "or human:NAME. By default optimal, or with --estimate the policy estimate.",
        ),
    ] = None,
    more: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PLAYER", help="The others in playing order, or else every seat's player."
        ),
    ] = None,
    seat: Annotated[int, typer.Option(metavar="N", help="Yours: 0 moves first.")] = 0,
    seed: SeedOption = None,
    fast: Annotated[bool, typer.Option("--fast", help="Do not pause between rolls.")] = False,
    no_chances: Annotated[
        bool,
        typer.Option("--no-chances", help="No chances, hints or review, which need a solved game."),
    ] = False,
    estimate: EstimateOption = False,
) -> None:
    """Play a game in the terminal."""
    from farkle_solver.game.rules import with_floor
    from farkle_solver.play.seating import seat_players
    from farkle_solver.play.terminal import Terminal, TerminalGame
    from farkle_solver.policies.policy import rules_of, solution_or_else
    from farkle_solver.solution.estimating import estimate_of

    if estimate:
        options.check_no_store()
    if policy is None:
        policy = "estimate" if estimate else "optimal"
    game: Rules | Answers = (
        with_floor(options.rules.load()) if options.store is None else options.solution()
    )
    choice = options.cluster.choice()
    with long_work(resumes=True):
        # First, so that a slip never waits for a solve.
        players = seat_players([policy, *(more or ())], game, seat, choice)
        if no_chances:
            game = rules_of(game)
        elif estimate:
            game = estimate_of(rules_of(game), choice)
        elif options.store is None:
            game = solution_or_else(
                rules_of(game), "To play it unsolved, add --no-chances.", choice
            )
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    pause = _PAUSE if sys.stdin.isatty() and not fast else 0.0
    terminal = Terminal(output.show, _ask, lambda: time.sleep(pause))
    seed = random.randrange(1_000_000) if seed is None else seed
    TerminalGame(game, players, terminal, seed=seed).run()


def _ask(prompt: str) -> str:
    output.write(prompt)
    line = sys.stdin.readline()
    if not line or not sys.stdin.isatty():
        output.show(line.rstrip())  # what a terminal would have echoed
    if not line:
        raise EOFError
    return line
