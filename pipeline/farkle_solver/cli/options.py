"""Options that several commands share.

A command takes a whole group by naming its dataclass, and a group may hold other groups:

    def value(game: GameOptions, state: StateOptions, format: FormatOption = Format.TEXT): ...
"""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

import typer

from farkle_solver.cli.output import Format
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    from farkle_solver.cluster.connect import ClusterChoice
    from farkle_solver.game.rules import Rules


def points_option(help: str, *names: str, metavar: str = "POINTS") -> Any:
    """An option that takes points as people type them: `1,000`, `1k`, `-10,000`."""
    return typer.Option(*names, parser=parse_points, metavar=metavar, help=help)


def parse_points(value: str | int) -> int:
    from farkle_solver.game.typed_input import read_points

    try:
        return read_points(str(value))
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def rules_option(default: str) -> Any:
    help = f"A preset or a rule file. By default, {default}."
    return typer.Option(metavar="NAME|FILE", autocompletion=_presets, help=help)


def _presets(incomplete: str) -> list[str]:
    """For the shell, which offers files where no preset fits."""
    from farkle_configs import presets

    return [name for name in presets() if name.startswith(incomplete)]


def _variants(incomplete: str) -> list[str]:
    from farkle_configs import variants

    return [name for name in variants() if name.startswith(incomplete)]


FormatOption = Annotated[Format, typer.Option("--format", help="The form of the results.")]
QuietOption = Annotated[
    bool, typer.Option("--quiet", "-q", help="No progress or notes: only results and warnings.")
]
StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store", metavar="PATH|URL", help="The store. By default, the one in your own folder."
    ),
]
EstimateOption = Annotated[
    bool,
    typer.Option("--estimate", help="For a table of any size: estimate from the game of two."),
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="The file to write.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file that this command did not write.")
]
SeedOption = Annotated[int | None, typer.Option(metavar="N", help="The same seed, the same dice.")]
# A roll typed with spaces arrives as several arguments: read it with `read_roll(" ".join(roll))`.
RollArgument = Annotated[
    list[str], typer.Argument(metavar="ROLL", help="The faces, such as 653332 or 6 5 3 3 3 2.")
]
DiceOption = Annotated[
    int | None, typer.Option(metavar="N", help="Dice about to be rolled. By default, all.")
]
HandOption = Annotated[
    str | None,
    typer.Option(
        metavar="KINDS", help="With dice sets: those about to be rolled, in the order of the roll."
    ),
]
OpenSetOption = Annotated[
    str | None,
    typer.Option(
        metavar="FACES", help="With turn.add_to_sets: the sets to join, as 444 or 222444."
    ),
]
MemoryOption = Annotated[
    str | None,
    typer.Option(
        "--memory",
        metavar="VALUE",
        help="With a variant: what the turn remembers. By default, as at its start.",
    ),
]
ThenOption = Annotated[
    str | None,
    typer.Option(metavar="roll|bank", help="With a variant: what the last keep obliges."),
]
SeatOption = Annotated[int, typer.Option(metavar="N", help="With dice sets: whose dice, from 0.")]


@dataclass(frozen=True)
class RuleOptions:
    rules: Annotated[str | None, rules_option("facebook")] = None
    goal: Annotated[int | None, points_option("The points to reach.")] = None
    players: Annotated[
        int | None, typer.Option(metavar="N", help="The number of players. By default, 2.")
    ] = None
    floor: Annotated[int | None, points_option("The lowest score. A preset has none.")] = None
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the rules. Repeatable."),
    ] = None
    first: Annotated[
        str | None,
        typer.Option(
            metavar="KINDS", help="Seat 0's dice, such as odd*3,lucky. The rest are fair."
        ),
    ] = None
    second: Annotated[str | None, typer.Option(metavar="KINDS", help="Seat 1's dice.")] = None
    dice_set: Annotated[
        str | None, typer.Option(metavar="KINDS", help="The same dice for every seat.")
    ] = None
    variant: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            autocompletion=_variants,
            help="A rule in Python: one that ships, or FILE.py:CLASS.",
        ),
    ] = None

    @property
    def given(self) -> bool:
        """Whether the user named or changed the rules at all."""
        named = {self.rules, self.goal, self.players, self.floor, self.variant} != {None}
        return named or bool(self.settings or self.dice_sets)

    @property
    def dice_sets(self) -> list[str | None] | None:
        if self.first is None and self.second is None:
            return None if self.dice_set is None else [self.dice_set]
        if self.dice_set is not None:
            raise InputError("--dice-set is for every seat: give it, or --first and --second")
        return [self.first, self.second]

    def load(self) -> "Rules":
        return self._loaded

    @functools.cached_property
    def _loaded(self) -> "Rules":
        """Once, since a variant takes a while to ask."""
        from farkle_solver.game.loading import DEFAULT_PRESET, load_rules
        from farkle_solver.game.typed_input import read_setting

        return load_rules(
            DEFAULT_PRESET if self.rules is None else self.rules,
            goal=self.goal,
            floor=self.floor,
            players=self.players,
            dice_sets=self.dice_sets,
            settings=dict(map(read_setting, self.settings or ())),
            variant=self.variant,
        )


@dataclass(frozen=True)
class StateOptions:
    score: Annotated[int, points_option("Banked points of the player with the dice.")] = 0
    opponent: Annotated[int, points_option("Banked points of the other player.")] = 0
    others: Annotated[
        str | None,
        typer.Option(
            metavar="LIST", help="In place of --opponent: every other score, from the next player."
        ),
    ] = None
    farkles: Annotated[
        int, typer.Option(metavar="N", help="The player's farkled turns in a row.")
    ] = 0
    opponent_farkles: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="The same for the opponent, or for each other player."),
    ] = None
    seat: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="0 moved first. It matters under equal_turns, and with dice sets."
        ),
    ] = None
    turn: Annotated[int, points_option("Points gathered in this turn.")] = 0
    dice: DiceOption = None
    hand: HandOption = None
    open_set: OpenSetOption = None
    memory: MemoryOption = None
    then: ThenOption = None

    def fields(self) -> dict[str, Any]:
        """Keyword arguments for `check_state`."""
        from farkle_solver.game.typed_input import read_scores

        others = None if self.others is None else read_scores(self.others)
        counts = 0 if self.opponent_farkles is None else _counts(self.opponent_farkles)
        found = dataclasses.asdict(self) | {"others": others, "opponent_farkles": counts}
        return {k: v for k, v in found.items() if v is not None or k not in ("memory", "then")}


def _counts(text: str) -> list[int]:
    """Even one is a list, so that a second which was taken for a die is missed."""
    try:
        return [*map(int, re.split("[,; ]+", text.strip("[]() ")))]
    except ValueError:
        raise InputError(
            f"--opponent-farkles must be a whole number, or one for each other player as in 0,2, "
            f"not {text!r}"
        ) from None


@dataclass(frozen=True)
class WorkerOptions:
    """The cluster options that are known before a cluster is asked."""

    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Local threads, or jobs with --cluster.")
    ] = None
    memory_limit: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Memory for the whole run, such as 2GB.")
    ] = None
    cluster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start the cluster that a file describes.")
    ] = None


@dataclass(frozen=True)
class ClusterOptions(WorkerOptions):
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use a running Dask scheduler.")
    ] = None

    def choice(self) -> "ClusterChoice":
        from farkle_solver.cluster.connect import ClusterChoice

        return ClusterChoice(**dataclasses.asdict(self))


def expand_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer should see it, with each dataclass parameter replaced by its fields."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        _call(command, arguments)

    return with_parameters(run, [*_options(command)])


def with_parameters(
    run: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """The function, which typer now takes to have these parameters."""
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@functools.cache
def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    # Keyword-only, so that those with defaults and those without may come in any order.
    hints = get_type_hints(function, include_extras=True)
    return [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY, annotation=hints[name])
        for name, parameter in inspect.signature(function).parameters.items()
    ]


def _options(function: Any) -> Iterator[inspect.Parameter]:
    for each in _parameters(function):
        yield from _options(each.annotation) if is_dataclass(each.annotation) else [each]


def _call(function: Any, options: dict[str, Any]) -> object:
    """Call a command or build a group, with the groups that it takes built first."""
    arguments = {
        p.name: _call(p.annotation, options) if is_dataclass(p.annotation) else options[p.name]
        for p in _parameters(function)
    }
    return function(**arguments)
