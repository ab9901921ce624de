"""The commands `verify` and `fairness`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
