"""What a study is made of, and the file from which it can be run again.

The file is plain data. A variant stands in it as its tables, so reading one never runs code.
"""

from pathlib import Path
from typing import Any, Final, Literal

from pydantic import BaseModel, Field, ValidationError

from farkle_solver.analysis.series import Games, Refusals
from farkle_solver.analysis.states import Fields, read_states
from farkle_solver.errors import InputError
from farkle_solver.files import FileName
from farkle_solver.game.rules import changed_keys, with_changes
from farkle_solver.notes import log
from farkle_solver.version import __version__

MARK: Final = "farkle-solver study"


class _Game(BaseModel):
    rules: dict[str, Any]  # with every key
    changed: list[str]  # the keys that are shown beside their name


class _Record(BaseModel):
    kind: Literal["farkle-solver study"]
    command: str
    version: str
    varied: tuple[str, ...] = Field(min_length=1)
    states: list[Fields]
    games: list[_Game] = Field(min_length=1)
    refused: list[dict[str, bool | int | str]]


def record_text(command: str, games: Games, states: list[Fields]) -> str:
    record = _Record(
        kind=MARK,
        command=command,
        version=__version__,
        varied=games.refusals.varied,
        states=states,
        games=[_Game(rules=each.to_dict(), changed=changed_keys(each)) for each in games.rules],
        refused=games.refusals.rows,
    )
    return record.model_dump_json(indent=2) + "\n"


def read_record(file: FileName) -> tuple[str, Games, list[Fields]]:
    """What `record_text` was given."""
    try:
        record = _Record.model_validate_json(Path(file).expanduser().read_bytes())
    except (OSError, ValidationError) as error:
        fault = error.strerror if isinstance(error, OSError) else error.errors()[0]["msg"]
        raise InputError(
            f"Cannot read {file} as a study's record: {fault}. Give a file such as "
            "study/floors_record.json."
        ) from None
    if record.version != __version__:
        log.warning("This record is of version %s, and this is %s.", record.version, __version__)
    rules = [with_changes(game.rules, {}, game.changed) for game in record.games]
    games = Games(rules, Refusals(record.varied, record.refused))
    return record.command, games, read_states(record.states)
