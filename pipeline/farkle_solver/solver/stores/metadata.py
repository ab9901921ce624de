"""What a store says about itself: the attributes of its Zarr group."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from farkle_solver.errors import DamagedStoreError, InputError, RunError
from farkle_solver.game.describing import differences
from farkle_solver.game.dice import hand_order
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules, changed_keys, stored_rules
from farkle_solver.game.traits import traits
from farkle_solver.game.variant_tables import NO_TABLES
from farkle_solver.solver.convergence import estimated_error
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.method import takes_one_pass
from farkle_solver.store.copies import refuse_unusable_copy
from farkle_solver.store.location import Location
from farkle_solver.version import __version__

FORMAT = "farkle-solver"
FORMAT_VERSION = 3  # the newest. Each has the arrays of the one before, for more rules

_START_ARRAYS = (("start_win", "start_lose"), ("start_chance", "start_regret"))


def format_for(rules: Rules) -> int:
    """The one that is written. Only a variant needs the newest, so older solvers read the rest."""
    return 2 if rules.tables is NO_TABLES else FORMAT_VERSION


@dataclass(frozen=True)
class Metadata:
    rules: Rules
    tol: float
    chunk_steps: int
    residuals: tuple[float, ...] = ()  # one for each sweep that is saved
    complete: bool = False  # the completion mark of the turn-start arrays
    full: bool = False  # the same for `win`
    solver_version: str = __version__
    format_version: int = 2
    regret: float = 0.0  # the most that a player could gain by another play at one turn start
    unstable: int = 0  # the rings with no stable play. Two players have none.
    judged_error: float | None = None  # by the run that completed it. Older stores have none
    wants_full: bool = False  # `win` was removed for new sweeps, and is to be written again

    @property
    def layout(self) -> Layout:
        return Layout(Grid.of(self.rules), self.chunk_steps)

    @property
    def error(self) -> float | None:
        """An estimate of the largest relative error left, once a sweep is saved.

        The one pass of three or more players leaves only rounding and the regret.
        """
        if takes_one_pass(self.rules):
            return self.regret if self.complete else None
        if self.judged_error is not None:
            return self.judged_error
        return estimated_error(self.residuals) if self.residuals else None

    @property
    def saved_text(self) -> str:
        """What an unfinished store holds, for a message."""
        return f"{len(self.residuals)} sweeps" if self.residuals else "any solved chunks"

    def attributes(self) -> dict[str, Any]:
        changed, later = changed_keys(self.rules), dict[str, Any]()
        has_variant, rules = self.rules.tables is not NO_TABLES, self.rules.to_dict()
        if changed:
            later["changed_keys"] = list(changed)
        if self.judged_error is not None:
            later["error"] = self.judged_error
        if self.wants_full:
            later["wants_full"] = True
        if self.complete and not traits(self.rules).zero_sum:
            later |= {"regret": self.regret, "unstable": self.unstable}
        return {
            "format": FORMAT,
            "format_version": format_for(self.rules) if has_variant else self.format_version,
            "solver_version": self.solver_version,
            "rules": {key: rules[key] for key in rules if has_variant or key != "variant"},
            "identity": self.rules.identity,
            "tolerance": self.tol,
            "chunk_steps": self.chunk_steps,
            "residuals": list(self.residuals),
            "complete": self.complete,
            "full": self.full,
        } | later

    @classmethod
    def find(cls, location: Location) -> Self | None:
        """The metadata of the store here, or None where the place is empty."""
        text = location.read("zarr.json")
        if text is None and location.is_empty():
            return None
        # A writer may have made the store between those two looks.
        text = text or location.read("zarr.json")
        if text is None:
            if any(all(location.has(f"{a}/zarr.json") for a in pair) for pair in _START_ARRAYS):
                raise _damaged(location, "is missing")
            raise _something_else(location)
        return cls._parse(text, location)

    @classmethod
    @lru_cache(maxsize=16)
    def _parse(cls, text: bytes, location: Location) -> Self:
        """Once for each text, since a reader looks again before every chunk."""
        try:
            attributes = json.loads(text).get("attributes") or {}
            if attributes.get("format") != FORMAT:
                raise _something_else(location)
            return cls._from_attributes(attributes, location)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, MemoryError) as error:
            raise _damaged(location, f"is damaged ({error})") from None

    @classmethod
    def read(cls, location: Location) -> Self:
        metadata = cls.find(location)
        if metadata is None:
            advice = f"Check the path, or make one with {location.command()} and your rules."
            if location.is_web:
                advice = "Give the address of the folder with zarr.json. Download a zip file first."
            raise InputError(f"There is no store at {location}. {advice}")
        return metadata

    @classmethod
    def _from_attributes(cls, attributes: dict[str, Any], location: Location) -> Self:
        if attributes["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{location} has store format version {attributes['format_version']}, and this "
                f"solver ({__version__}) reads up to version {FORMAT_VERSION}. Upgrade the solver."
            )
        try:
            rules = stored_rules(attributes["rules"], attributes.get("changed_keys", ()))
        except InputError as error:
            raise ValueError(error) from None
        if attributes["chunk_steps"] < 1 or (
            attributes["complete"] and not attributes["residuals"]
        ):
            raise ValueError("its history is impossible")
        if rules.identity != attributes["identity"]:
            raise ValueError("its rules are not those that were solved")
        if not _has_sound_labels(rules):
            raise ValueError("its variant's fields do not fit its tables")
        has_regret = attributes["complete"] and not traits(rules).zero_sum
        return cls(
            rules,
            float(attributes["tolerance"]),
            int(attributes["chunk_steps"]),
            tuple(map(float, attributes["residuals"])),
            attributes["complete"] is True,
            attributes["full"] is True,
            str(attributes["solver_version"]),
            int(attributes["format_version"]),
            float(attributes["regret"]) if has_regret else 0.0,
            int(attributes["unstable"]) if has_regret else 0,
            float(attributes["error"]) if "error" in attributes else None,
            attributes.get("wants_full") is True,
        )

    def named_as(self, rules: Rules) -> Self:
        """For the same game in other words. `win` is no use if they order the hands otherwise."""
        is_in_order = hand_order(rules) == hand_order(self.rules)
        return replace(self, rules=rules, full=self.full and is_in_order)

    def check_current(self, location: Location) -> None:
        """Refuse to read on from a place that now holds another game or an unfinished one."""
        now = Metadata.read(location)
        same = (now.rules.identity, now.chunk_steps) == (self.rules.identity, self.chunk_steps)
        if not (same and now.complete):
            raise RunError(f"{location} changed after it was opened. Open it again.")

    def check_rules(self, rules: Rules, location: Location) -> None:
        if rules.identity == self.rules.identity:
            return
        found = differences(self.rules, rules).items()
        keys = [f"{key} is {held} there, not {asked}" for key, (held, asked) in found]
        raise InputError(
            f"{location} holds a game of other rules: {'; '.join(keys[:4])}. "
            "Give the same rules or another store. A store that is named alone keeps its rules."
        )


def _has_sound_labels(rules: Rules) -> bool:
    """Those of a variant, which the identity does not cover."""
    if not (variant := rules.variant):
        return True
    last = max((node.recall.memory for node in rules.tables.nodes), default=0)
    is_named = last < len(variant.memories) and len(variant.causes) == rules.tables.causes
    return is_named and variant.may_win


def _damaged(location: Location, fault: str) -> DamagedStoreError:
    return DamagedStoreError(
        f"{location}/zarr.json, which names the store's game, {fault}. Restore it from a copy, or "
        "delete the store and solve again."
    )


def _something_else(location: Location) -> InputError:
    refuse_unusable_copy(location, ("start_win", "win", "start_chance"))
    return InputError(
        f"{location} holds something other than a Farkle store. Give a store, or for a new one an "
        "empty or new folder."
    )
