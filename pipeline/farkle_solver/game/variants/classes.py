"""What a user writes a variant with."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from farkle_solver.game.keys import StatedRules
from farkle_solver.game.variant_tables import Then


@dataclass(frozen=True)
class Option:
    """One way to go on from a roll. Change a usual one with `dataclasses.replace`.

    Args:
        keep: The sorted faces to set aside, which may be none. The other dice are rolled next, or
            the full hand if none is left. With dice sets it stands for any dice that show them.
        points: What it adds to the turn total, 0 or more.
        memory: What the turn remembers afterwards.
        then: `"choose"` to roll or bank, `"roll"` with no banking, or `"bank"`, which ends the
            turn, as a plain farkle if it cannot be banked. `"win"` and `"lose"` end the game.

    Example:
        >>> fs.Option((1, 5), 150, then="roll").points
        150
    """

    keep: tuple[int, ...]
    points: int
    memory: Hashable = None
    then: Then = "choose"


@dataclass(frozen=True)
class Farkle:
    """Returned in place of a roll's options, it ends the turn.

    Args:
        cause: What `Variant.after_farkle` is told.

    Example:
        >>> fs.Farkle("snake eyes").cause
        'snake eyes'
    """

    cause: Hashable = "farkle"


class Variant:
    """A change to a rule set, in Python. Override any of its three methods.

    Each must depend on its arguments and `self.rules` alone, since it is asked in advance about all
    that can happen. `memory` is what a turn remembers when it starts: any hashable value.

    Example:
        >>> class NoLoneFives(fs.Variant):
        ...     def options(self, roll, memory, usual):
        ...         return [option for option in usual if option.keep != (5,)]
        >>> rules = fs.load_rules("basic", goal=1000, variant=NoLoneFives())
        >>> fs.solve(rules).plays("523346")[0].action is None
        True
    """

    memory: Any = None
    rules: StatedRules  # those that it changes

    def options(
        self, roll: tuple[int, ...], memory: Any, usual: list[Option]
    ) -> Sequence[Option] | Farkle:
        """What a player may do with a roll. An empty list is a plain farkle.

        Args:
            roll: Its faces, sorted. A joker is `JOKER`, and sorts last.
            memory: That of the last option taken, or of the turn's start.
            usual: An `Option` for each keep that the rules allow, with the same memory.

        Example:
            >>> fs.Variant().options((2, 3), None, [])
            []
        """
        return usual

    def after_bank(self, score: int, total: int) -> int | None:
        """The new score, or None if this bank is barred. One at the goal starts the ending.

        Args:
            score: The player's banked points.
            total: A turn total that the minimum and the entry allow.

        Example:
            >>> fs.Variant().after_bank(500, 300)
            800
        """
        return score + total

    def after_farkle(self, score: int, cause: Any) -> int:
        """The new score, short of the goal. The rules' own penalty comes after it.

        Args:
            score: The player's banked points.
            cause: That of the `Farkle`, or `"farkle"` for a plain one.

        Example:
            >>> fs.Variant().after_farkle(500, "farkle")
            500
        """
        return score
