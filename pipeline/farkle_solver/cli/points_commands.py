"""The commands `expect` and `reproduce`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
