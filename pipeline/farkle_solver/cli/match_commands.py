"""The commands `match` and `sheet`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
