"""The strategy for points at high turn totals, in exact fractions.

Far enough up, no gain is worth any risk. A hand then banks unless it must roll or cannot farkle,
and its worth is a straight line in the stake: the turn total plus the cost of a farkle. Where six
dice cannot farkle, this sums a series that never ends (Busche 2010, equations 4 to 8).
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_solver.errors import InputError
from farkle_solver.game.odds import ScoreSet
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.rules import Rules
from farkle_solver.game.stalling import chance_to_be_freed
from farkle_solver.game.turn_model import Floats, TurnModel

_NONE, _ALL = Fraction(0), Fraction(1)


class Line(NamedTuple):
    """The worth `survival * stake + gain`. Lines sort as they do at an endless stake."""

    survival: Fraction
    gain: Fraction
    hot: Fraction = _NONE  # the chance of getting back to a full hand


_BANK = Line(_ALL, _NONE)
_BANKS = -1  # in an option, in place of any hand that is sure to bank


@dataclass(frozen=True)
class HighTotals:
    stake: Fraction  # the lines hold at every stake above this, wherever the minimum is met
    lines: tuple[Line, ...]  # [hand]
    banks: tuple[bool, ...]  # [hand]

    @property
    def survival(self) -> Floats:
        """[hand] the chance of never farkling."""
        return np.array([line.survival for line in self.lines], float)

    def expected(self, totals: Floats | float, farkle_cost: Floats | float) -> Floats:
        """[..., hand] the final total less the cost of a farkle. The arguments are [..., 1]."""
        gain = np.array([line.gain for line in self.lines], float)
        return np.asarray(self.survival * totals + gain - (1 - self.survival) * farkle_cost)


@lru_cache(maxsize=32)
def high_totals(rules: Rules) -> HighTotals:
    """Policy iteration on the full hand's gain, through which every cycle of hands passes."""
    if can_roll_for_ever(rules):
        raise InputError(
            "a player can roll for ever with no risk of a farkle, so a turn's points have no "
            "limit. Change [scoring] or the dice to let some roll score nothing"
        )
    model, full = TurnModel.of(rules), Line(chance_to_be_freed(rules), _NONE, _ALL)
    *smaller, full_sets = sets = _score_sets(rules, model)
    while True:
        lines = {_BANKS: _BANK, model.full: full}
        for hand, own in enumerate(smaller):
            lines[hand] = max(_BANK, _roll(own, lines))
        found = _roll(full_sets, lines)
        if model.may_bank[model.full]:
            found = max(_BANK, found)
        if found.gain == full.gain:
            break
        full = full._replace(gain=full.gain + (found.gain - full.gain) / (1 - found.hot))
    ordered = tuple(lines[hand] for hand in range(len(sets)))
    return HighTotals(
        max(_crossings(sets, lines), default=_NONE),
        ordered,
        tuple(line[:2] == _BANK[:2] for line in ordered),
    )


def _score_sets(rules: Rules, model: TurnModel) -> list[list[ScoreSet]]:
    """By hand. Of the keeps that lead to one line only the richest counts, so most sets merge."""
    leads_to = [_BANKS if each.farkles else hand for hand, each in enumerate(model.counted)]
    leads_to[model.full] = model.full
    by_hand = []
    for hand, counted in enumerate(model.counted):
        ways: Counter[frozenset[tuple[int, int]]] = Counter()
        for found, count in zip(model.sets(hand), counted.ways, strict=True):
            richest = {leads_to[to]: steps for steps, to in reversed(model.options(found))}
            ways[frozenset((steps * rules.step, to) for to, steps in richest.items())] += count
        total = counted.total
        by_hand.append([ScoreSet(tuple(sorted(o)), Fraction(n, total)) for o, n in ways.items()])
    return by_hand


def _choices(found: ScoreSet, lines: Mapping[int, Line]) -> list[Line]:
    return [
        lines[left]._replace(gain=lines[left].gain + lines[left].survival * points)
        for points, left in found.options
    ]


def _roll(sets: Sequence[ScoreSet], lines: Mapping[int, Line]) -> Line:
    best = [(found.chance, max(_choices(found, lines))) for found in sets]
    return Line(*(sum((chance * line[i] for chance, line in best), _NONE) for i in range(3)))


def _crossings(sets: list[list[ScoreSet]], lines: Mapping[int, Line]) -> Iterator[Fraction]:
    """The stakes at which a riskier play stops being better than the safest."""
    for hand, own in enumerate(sets):
        decisions = [_choices(found, lines) for found in own]
        for choices in [*decisions, [lines[hand], _roll(own, lines)]]:
            best = max(choices)
            for other in choices:
                if other.survival < best.survival:
                    yield (other.gain - best.gain) / (best.survival - other.survival)
