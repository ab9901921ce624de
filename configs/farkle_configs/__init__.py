"""Data that ships with the solver: the rule presets, the variants and example cluster files."""

from importlib.resources import files
from importlib.resources.abc import Traversable


def presets() -> dict[str, Traversable]:
    """The rule file of each preset, by name, in alphabetical order."""
    found = {
        file.name.removesuffix(".toml"): file
        for file in (files(__name__) / "rules").iterdir()
        if file.name.endswith(".toml")
    }
    return {name: found[name] for name in sorted(found)}


def dice_names() -> Traversable:
    """The file of other names for the presets' kinds of dice."""
    return files(__name__) / "dice_names.toml"


def variants() -> dict[str, Traversable]:
    """The file of each variant that ships, by name. Its class has the same words."""
    found = sorted((files(__name__) / "variants").iterdir(), key=lambda file: file.name)
    return {file.name[:-3].replace("_", "-"): file for file in found if file.name.endswith(".py")}
