"""A first guess from a solved game that differs only in its floor or its goal.

Two such games are almost the same wherever both players are as far from the goal.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import Floats
from farkle_solver.errors import InputError
from farkle_solver.game.describing import differences
from farkle_solver.game.rules import Rules
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.solved.held import InStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location


@dataclass(frozen=True)
class Neighbour:
    location: Location
    metadata: Metadata

    @staticmethod
    def open(location: Location, rules: Rules) -> "Neighbour":
        metadata = Metadata.read(location)
        if not metadata.complete:
            raise InputError(
                f"{location} is unfinished, so no solve can start from it. Finish it with "
                f"{location.command()}, or start from another store."
            )
        changed = differences(metadata.rules, rules).items()
        # A variant's tables differ with the goal. Any guess will do that has the same step.
        has_variant = bool(rules.variant or metadata.rules.variant)
        free = (*_MAY_DIFFER, *["variant"] * (metadata.rules.step == rules.step))
        keys = [f"{key} is {a} there, not {b}" for key, (a, b) in changed if key not in free]
        if keys and (has_variant or _levelled(metadata.rules) != _levelled(rules)):
            raise InputError(
                f"No solve of these rules can start from {location}: {'; '.join(keys[:4])}. Give a "
                "store whose rules differ only in the floor or the goal."
            )
        return Neighbour(location, metadata)

    def guess(self, problem: Problem, spans: Sequence[range]) -> tuple[Floats, bool]:
        """A chunk's chances, as `Solved.chances` has them, and whether the neighbour covers it all.

        Below its floor, they go on from there as they do in the problem's own first guess.
        """
        shift = problem.grid.scores - self.metadata.layout.grid.scores
        axes = [np.maximum(np.array(span) - shift, 0) for span in spans]
        covered = [range(axis[0], axis[-1] + 1) for axis in axes]
        places = slice(None), *np.ix_(*(axis - axis[0] for axis in axes))
        known = InStore(self.location, self.metadata).chances(*covered)[places]
        if min(span.start for span in spans) >= shift:
            return known, True
        edge = [range(span.start + shift, span.stop + shift) for span in covered]
        onward = problem.guessed_chances(spans) / problem.guessed_chances(edge)[places]
        chances = (known + SMALLEST) * onward
        return chances / chances.sum(axis=-1, keepdims=True), False


_MAY_DIFFER = ("goal", "penalty.floor")


def _levelled(rules: Rules) -> str:
    """The identity of a game, whatever its floor and goal."""
    return rules.with_settings(dict(zip(_MAY_DIFFER, (rules.step, 0), strict=True))).identity
