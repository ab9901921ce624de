"""The command `course`."""

import dataclasses
from typing import Annotated

import typer

from farkle_solver.cli import output
from farkle_solver.cli.match_commands import PoliciesArgument, playing, seat_all
from farkle_solver.cli.options import FormatOption
from farkle_solver.cli.output import Format
from farkle_solver.cli.solutions import GameOptions

_SHARES = {"low": 0.05, "median": 0.5, "high": 0.95}


def course(
    policies: PoliciesArgument,
    game: GameOptions,
    length: Annotated[
        bool, typer.Option("--length", help="Give the chance of each number of turns instead.")
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Give the exact length of a game between policies."""
    with playing():
        from farkle_solver.game.describing import title
        from farkle_solver.policies.exact import courses

        seated = seat_all("course", policies, game.to_play(), game.cluster.choice())
        found = courses.course(seated, seated[0].rules, **dataclasses.asdict(game.cluster))
    chances = found.length.values
    if length:
        rows = [{"turns": turns, "chance": chance} for turns, chance in enumerate(chances, 1)]
        cells = [(row["turns"], output.chance(row["chance"])) for row in rows]
        fields = list(rows[0])
        output.print_rows(rows, fields, format, lambda: output.table(fields, cells, right=fields))
        return
    within = {name: 1 + chances.cumsum().searchsorted(share) for name, share in _SHARES.items()}
    named = ("policy", "opponent") if len(seated) == 2 else ("policies",)
    record = {name: getattr(found, name) for name in (*named, "turns", "last_turns")}
    others, whose = " and ".join(found.policies[1:]), "both" if len(seated) == 2 else "all"
    text = (
        f"{found.policy} moving first against {others}\n{title(seated[0].rules)}\n\n"
        f"A game lasts {found.turns:.6f} turns on average, {whose} players' together.\n"
        f"5% are over by turn {within['low']:,}, half by turn {within['median']:,}, and 95% by "
        f"turn {within['high']:,}."
    )
    output.print_record(record | within, format, lambda: text)
