"""The commands `compare`, `study` and `bounds`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
