"""The errors that users see: each has a message that says what to change."""


class FarkleError(Exception):
    """Any error of this package.

    Example:
        >>> issubclass(fs.InputError, fs.FarkleError) and issubclass(fs.RunError, fs.FarkleError)
        True
    """


class InputError(FarkleError, ValueError):
    """The request cannot be met as given, and nothing was changed. Commands exit with 2.

    Example:
        >>> fs.load_rules("basic", goal=-1)
        Traceback (most recent call last):
        farkle_solver.errors.InputError: goal ...
    """


class RunError(FarkleError, RuntimeError):
    """A run or a check failed. Commands exit with 1.

    Example:
        >>> issubclass(fs.RunError, RuntimeError)
        True
    """


class DamagedStoreError(RunError):
    """A chunk of a store is missing, cut or fails its checksum. `solve` repairs the store.

    Example:
        >>> import os
        >>> solution = fs.solve(fs.load_rules("basic", goal=500), "game.zarr")
        >>> os.remove("game.zarr/start_win/c/0/0/0/0/0")
        >>> solution.win()
        Traceback (most recent call last):
        farkle_solver.errors.DamagedStoreError: ...
    """


class NoExactResultError(InputError):
    """A match has no exact result that can be found, though its games can be simulated."""
