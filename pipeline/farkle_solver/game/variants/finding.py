"""The variant that a name means: one that ships, or a class in a user's file."""

import copy
import difflib
import os

from farkle_configs import variants
from farkle_solver.errors import InputError
from farkle_solver.game.names import bare
from farkle_solver.game.variants.classes import Variant
from farkle_solver.user_code import failure, named

VariantName = Variant | type[Variant] | str
_NEAR = 0.8  # as difflib measures it


def find_variant(given: VariantName) -> Variant:
    found = _named(given) if isinstance(given, str | os.PathLike) else given
    if isinstance(found, type) and issubclass(found, Variant):
        kind = found
        try:
            found = kind()
        except Exception as error:
            source = getattr(getattr(kind.__init__, "__code__", None), "co_filename", "")
            raise InputError(
                f"{kind.__name__}() raised {failure(error, source)}. A class that is named must "
                "take no arguments: give them defaults, or in Python give an instance."
            ) from error
    if not isinstance(found, Variant):
        raise InputError(f"A variant is a subclass of farkle_solver.Variant, and {given!r} is not.")
    _check_spelling(found)
    return copy.copy(found)  # so that rules do not follow later changes to it


def _check_spelling(variant: Variant) -> None:
    """A method whose name is a little off would never be called."""
    own = {name for name in dir(variant) if not hasattr(Variant, name)}
    for method in ("options", "after_bank", "after_farkle"):
        close = difflib.get_close_matches(method, own, n=1, cutoff=_NEAR)
        if (
            close
            and getattr(type(variant), method) is getattr(Variant, method)
            and callable(getattr(variant, close[0]))
        ):
            raise InputError(
                f"The variant {type(variant).__name__} has a method {close[0]}, which is never "
                f"called, and no {method}. Did you mean {method}? If not, rename it."
            )


def _named(given: str | os.PathLike[str]) -> object:
    name, shipped = os.fspath(given).strip(), variants()
    for own, file in shipped.items():
        if bare(own) == bare(name):
            return named(f"{file}:{own.title().replace('-', '')}", "variant", "class")
    if name.lower().endswith(".py"):
        raise InputError(f"Name the variant's class after its file, as in {name}:MyRule.")
    if ":" in name:
        return named(name, "variant", "class")
    close = difflib.get_close_matches(name.lower(), shipped, n=1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise InputError(
        f"There is no variant {name!r}. {hint}Give FILE.py:CLASS, or one of {', '.join(shipped)}."
    )
