"""The commands `match`, `exploit`, `simulate` and `sheet`."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import (
    ForceOption,
    FormatOption,
    OutputOption,
    SeedOption,
    points_option,
)
from farkle_solver.cli.output import Format
from farkle_solver.cli.progress import long_work
from farkle_solver.cli.solutions import GameOptions
from farkle_solver.errors import InputError, NoExactResultError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from farkle_solver.cluster.connect import ClusterChoice
    from farkle_solver.game.rules import Rules
    from farkle_solver.policies.exact.matches import Match
    from farkle_solver.policies.policy import GameName, Policy
    from farkle_solver.policies.simulated.simulation import SeatedSimulation, Simulation

POLICIES = (
    "optimal, easy, medium, hard, against-leader, estimate, points, sheet, card, bank-at:N, "
    "optimal:GAME, exploit:POLICY, FILE.py:FUNCTION or MODULE:FUNCTION."
)
PoliciesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="POLICY...", help=f"One for each seat in playing order, or for all: {POLICIES}"
    ),
]
Found = TypeVar("Found")
_SEATS = ("moving_first", "moving_second")


def match(
    policies: PoliciesArgument,
    game: GameOptions,
    games: Annotated[
        int | None,
        typer.Option(
            "--simulate", metavar="N", help="Also play N games. Two players swap seats halfway."
        ),
    ] = None,
    seed: SeedOption = None,
    no_exact: Annotated[bool, typer.Option("--no-exact", help="Only simulate.")] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Give the exact chances of policies against each other."""
    if games is None and (seed is not None or no_exact):
        raise InputError("--seed and --no-exact are for simulated games: add --simulate N.")
    with playing():
        from farkle_solver.policies.exact import matches
        from farkle_solver.policies.simulated.simulation import check_games, simulate

        if games is not None:
            check_games(games, seed)
        choice = game.cluster.choice()
        seated = seat_all("simulate" if no_exact else "match", policies, game.to_play(), choice)
        names, table = [each.name for each in seated], seated[0].rules
        if len(seated) > 2:
            found = None if no_exact else _exact(matches.seated_match, seated, choice, games)
            thrown = simulate([*seated], table, games=games, seed=seed) if games else None
        else:
            exact = None if no_exact else _exact(matches.exact_match, seated, choice, games)
            played = (
                simulate(seated[0], seated[1], table, games=games, seed=seed) if games else None
            )
    if len(seated) > 2:
        _print_seats(table, names, found.chances if found else None, thrown, format)
    else:
        _print_match(seated[0], names[1], exact, played, format)


def exploit(
    policy: Annotated[str, typer.Argument(metavar="POLICY", help=POLICIES)],
    game: GameOptions,
    format: FormatOption = Format.TEXT,
) -> None:
    """Give the exact chances of the best reply to a policy."""
    with playing():
        from farkle_solver.policies.exact import replies
        from farkle_solver.policies.exact.matches import Match

        found = replies.exploit(policy, game.to_play(), **dataclasses.asdict(game.cluster))
    if len(found.chances) > 2:
        names = [found.policy.name] * len(found.chances)
        note = f"In each seat, with {found.opponent} in all the others\n"
        _print_seats(found.policy.rules, names, found.chances, None, format, note)
    else:
        played = Match(found.policy.name, found.opponent, *found.chances)
        _print_match(found.policy, found.opponent, played, None, format)


def simulate(
    policies: PoliciesArgument,
    game: GameOptions,
    games: Annotated[int, points_option("The games to play.", metavar="N")] = 100_000,
    seed: SeedOption = None,
    each_game: Annotated[
        bool, typer.Option("--each-game", help="Give a row for each game instead.")
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Play games with dice, and give each seat's share of the wins."""
    with playing():
        from farkle_solver.policies.simulated import simulation

        simulation.check_games(games, seed, each_game)
        seated = seat_all("simulate", policies, game.to_play(), game.cluster.choice())
        played = simulation.simulate(
            [*seated], seated[0].rules, games=games, seed=seed, each_game=each_game
        )
    if played.rows is not None:
        output.print_dataframe(played.rows.assign(seed=played.seed), format)
    else:
        _print_seats(seated[0].rules, played.policies, None, played, format)


def sheet(
    game: GameOptions,
    file: OutputOption = None,
    force: ForceOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Fit a one-page strategy to the rules, and print it.

    With --output card.html it is a card in large type, which takes no sums.
    """
    with long_work():
        from farkle_solver.policies.sheet import sheets

        made = sheets.sheet(game.to_play(), file, force=force, **dataclasses.asdict(game.cluster))
    record = {
        **_exact_fields(made.match),
        "numbers": made.numbers,
        "output": made.path,
        "text": made.text,
    }
    summary = f"Wrote {made.path}. It wins {made.match.win:.2%} of games against perfect play."
    output.print_record(record, format, lambda: summary if file else made.text.rstrip())


@contextlib.contextmanager
def playing() -> Iterator[None]:
    """Whatever a user's function prints must not get among the results."""
    with contextlib.redirect_stdout(sys.stderr), long_work():
        yield


def seat_all(
    command: str, names: list[str], game: "GameName", choice: "ClusterChoice"
) -> "list[Policy]":
    """A lone policy takes every seat."""
    from farkle_solver.policies.policy import rules_of
    from farkle_solver.policies.seating import seat_policies

    names = names * rules_of(game).players if len(names) == 1 else names
    return seat_policies(command, names, None, game, choice)[0]


def _exact(
    solve: "Callable[[list[Policy], ClusterChoice], Found]",
    seated: "list[Policy]",
    choice: "ClusterChoice",
    games: int | None,
) -> Found | None:
    try:
        return solve(seated, choice)
    except NoExactResultError as error:
        if games is None:
            raise InputError(f"{error} Or play games with dice: --simulate N.") from None
        output.note(f"{error} Only the simulation is given.")
        return None


def _exact_fields(exact: "Match | None") -> dict[str, float | None]:
    return {name: getattr(exact, name, None) for name in (*(f"win_{s}" for s in _SEATS), "win")}


def _print_match(
    policy: "Policy",
    opponent: str,
    exact: "Match | None",
    played: "Simulation | None",
    format: Format,
) -> None:
    record: dict[str, Any] = {"policy": policy.name, "opponent": opponent}
    record |= _exact_fields(exact)
    if played:
        record["seed"] = played.seed
        for seat in _SEATS:
            estimate = dataclasses.astuple(getattr(played, seat))
            names = (f"{name}_{seat}" for name in ("games", "simulated", "low", "high"))
            record |= zip(names, estimate, strict=True)
    output.print_record(record, format, lambda: _text(policy, opponent, exact, played))


def _text(
    policy: "Policy", opponent: str, exact: "Match | None", played: "Simulation | None"
) -> "RenderableType":
    from rich.console import Group
    from rich.text import Text

    from farkle_solver.game.describing import title

    columns = {"": ["moving first", "moving second", "average"]}
    heading = f"How often {policy.name} beats {opponent}\n{title(policy.rules)}\n"
    if len(set(policy.rules.dice_sets)) > 1:
        heading += "The dice stay with the seats: whoever moves second has the second set.\n"
    if exact:
        chances = (exact.win_moving_first, exact.win_moving_second, exact.win)
        columns["exact"] = [output.chance(win) for win in chances]
    if played:
        seats = (played.moving_first, played.moving_second)
        wins = [seat.win for seat in seats]
        columns["simulated"] = [f"{win:.4f}" for win in (*wins, sum(wins) / 2)]
        columns["95% interval"] = [*(f"{seat.low:.4f} to {seat.high:.4f}" for seat in seats), ""]
        heading += f"{sum(seat.games for seat in seats):,} games with seed {played.seed}\n"
    rows = zip(*columns.values(), strict=True)
    table = output.table(list(columns), rows, right=list(columns)[1:])
    return Group(Text(output.visible(heading)), table)


def _print_seats(
    rules: "Rules",
    names: Sequence[str],
    chances: Sequence[float] | None,
    played: "SeatedSimulation | None",
    format: Format,
    note: str = "",
) -> None:
    """A row for each seat, with its exact `chance` and its share of any simulated games."""
    from rich.console import Group
    from rich.text import Text

    from farkle_solver.game.describing import title

    rows: list[dict[str, Any]] = [{"seat": seat, "policy": name} for seat, name in enumerate(names)]
    columns: dict[str, Sequence[object]] = {"seat": range(len(names)), "policy": names}
    heading = f"{title(rules)}\n{note}"
    if chances:
        rows = [row | {"chance": chance} for row, chance in zip(rows, chances, strict=True)]
        columns["exact"] = [*map(output.chance, chances)]
    if played:
        for row, found in zip(rows, played.seats, strict=True):
            row |= dataclasses.asdict(found) | {"seed": played.seed}
        columns["simulated" if chances else "win"] = [f"{each.win:.4f}" for each in played.seats]
        columns["95% interval"] = [f"{each.low:.4f} to {each.high:.4f}" for each in played.seats]
        heading += f"{played.seats[0].games:,} games with seed {played.seed}\n"
    table = output.table([*columns], zip(*columns.values(), strict=True), right=[*columns][2:])
    output.print_rows(rows, [*rows[0]], format, lambda: Group(Text(output.visible(heading)), table))
