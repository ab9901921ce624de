"""A first guess from a solved game that differs only in its floor or its goal.

Two such games are almost the same wherever both players are as far from the goal.
"""

from dataclasses import dataclass

import numpy as np

from farkle_kernels.signed import SMALLEST, from_log_odds, to_lose, to_win
from farkle_kernels.simd import Floats
from farkle_solver.errors import InputError
from farkle_solver.game.describing import differences
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver.problem import Part, Problem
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
        keys = [f"{key} is {a} there, not {b}" for key, (a, b) in changed if key not in _MAY_DIFFER]
        if keys and _levelled(metadata.rules) != _levelled(rules):
            raise InputError(
                f"No solve of these rules can start from {location}: {'; '.join(keys[:4])}. Give a "
                "store whose rules differ only in the floor or the goal."
            )
        return Neighbour(location, metadata)

    def guess(self, problem: Problem, scores: range, opponents: range) -> tuple[Floats, bool]:
        """A chunk's signed chances, and whether the neighbour covers it all.

        Below its floor, the odds go on from there as they do in the problem's own first guess.
        """
        shift = Grid.of(problem.rules).scores - self.metadata.layout.grid.scores
        own, other = (np.maximum(np.array(span) - shift, 0) for span in (scores, opponents))
        covered = [range(axis[0], axis[-1] + 1) for axis in (own, other)]
        rows, columns = np.ix_(own - own[0], other - other[0])
        known = InStore(self.location, self.metadata).signed(*covered)[:, rows, columns]
        if min(scores.start, opponents.start) >= shift:
            return known, True
        own_edge, other_edge = (range(span.start + shift, span.stop + shift) for span in covered)
        edge = Part(0, own_edge, other_edge)
        onward = _log_odds(problem.first_guess(Part(0, scores, opponents)))
        onward -= _log_odds(problem.first_guess(edge))[rows, columns]
        return from_log_odds(_log_odds(known) + onward[..., None, None]), False


_MAY_DIFFER = ("goal", "penalty.floor")


def _levelled(rules: Rules) -> str:
    """The identity of a game, whatever its floor and goal."""
    return rules.with_settings(dict(zip(_MAY_DIFFER, (rules.step, 0), strict=True))).identity


def _log_odds(signed: Floats) -> Floats:
    return np.log(to_win(signed) + SMALLEST) - np.log(to_lose(signed) + SMALLEST)
