"""The variant that a name means: one that ships, or a class in a user's file."""

import difflib
import os

from farkle_configs import variants
from farkle_solver.errors import InputError
from farkle_solver.game.names import bare
from farkle_solver.game.variants.classes import Variant
from farkle_solver.user_code import failure, named

VariantName = Variant | type[Variant] | str


def find_variant(given: VariantName) -> Variant:
    found = _named(given) if isinstance(given, str | os.PathLike) else given
    if isinstance(found, type) and issubclass(found, Variant):
        try:
            return found()
        except Exception as error:
            source = getattr(getattr(found.__init__, "__code__", None), "co_filename", "")
            raise InputError(f"{found.__name__}() raised {failure(error, source)}.") from error
    if not isinstance(found, Variant):
        raise InputError(f"A variant is a subclass of farkle_solver.Variant, and {given!r} is not.")
    return found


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
