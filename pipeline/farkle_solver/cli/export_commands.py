"""The commands `export` and `page`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
