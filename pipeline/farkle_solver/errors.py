"""The errors that users see: each has a message that says what to change."""


class FarkleError(Exception):
    """Any error of this package."""


class InputError(FarkleError, ValueError):
    """The request cannot be met as given, and nothing was changed. Commands exit with 2."""


class RunError(FarkleError, RuntimeError):
    """A run or a check failed. Commands exit with 1."""


class DamagedStoreError(RunError):
    """A chunk of a store is missing, cut or fails its checksum."""
