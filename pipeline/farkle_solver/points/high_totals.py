"""The strategy for points at high turn totals, in exact fractions.

Far enough up, no gain is worth any risk. A hand then banks unless it must roll or cannot farkle,
and its worth is a straight line in the stake: the turn total plus the cost of a farkle. Where six
dice cannot farkle, this sums a series that never ends (Busche 2010, equations 4 to 8).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import ScoreSet, score_sets
from farkle_solver.game.stalling import chance_to_be_freed

_NONE, _ALL = Fraction(0), Fraction(1)


class Line(NamedTuple):
    """The worth `survival * stake + gain`. Lines sort as they do at an endless stake."""

    survival: Fraction
    gain: Fraction
    hot: Fraction = _NONE  # the chance of getting back to a full hand


_BANK = Line(_ALL, _NONE)


@dataclass(frozen=True)
class HighTotals:
    stake: Fraction  # the lines hold at every stake above this, wherever the minimum is met
    lines: tuple[Line, ...]  # [hand]
    banks: tuple[bool, ...]  # [hand]


def check_risk(rules: Rules) -> None:
    if can_roll_for_ever(rules):
        raise InputError(
            "a player can roll for ever with no risk of a farkle, so a turn's points have no "
            "limit. Change [scoring] or weights to let some roll score nothing"
        )


@lru_cache(maxsize=32)
def high_totals(rules: Rules) -> HighTotals:
    """Policy iteration on the full hand's gain, through which every cycle of hands passes."""
    check_risk(rules)
    full = Line(chance_to_be_freed(rules), _NONE, _ALL)
    while True:
        lines = {rules.dice: full}
        for dice in range(1, rules.dice):
            lines[dice] = max(_BANK, _roll(rules, dice, lines))
        found = _roll(rules, rules.dice, lines)
        if not flow.must_roll(rules, rules.dice):
            found = max(_BANK, found)
        if found.gain == full.gain:
            break
        full = full._replace(gain=full.gain + (found.gain - full.gain) / (1 - found.hot))
    ordered = tuple(lines[dice] for dice in range(1, rules.dice + 1))
    return HighTotals(
        max(_crossings(rules, lines), default=_NONE),
        ordered,
        tuple(line[:2] == _BANK[:2] for line in ordered),
    )


def _choices(found: ScoreSet, lines: Mapping[int, Line]) -> list[Line]:
    return [
        lines[left]._replace(gain=lines[left].gain + lines[left].survival * points)
        for points, left in found.options
    ]


def _roll(rules: Rules, dice: int, lines: Mapping[int, Line]) -> Line:
    best = [(found.chance, max(_choices(found, lines))) for found in score_sets(rules, dice)]
    return Line(*(sum((chance * line[i] for chance, line in best), _NONE) for i in range(3)))


def _crossings(rules: Rules, lines: Mapping[int, Line]) -> Iterator[Fraction]:
    """The stakes at which a riskier play stops being better than the safest."""
    for dice in lines:
        decisions = [_choices(found, lines) for found in score_sets(rules, dice)]
        for choices in [*decisions, [lines[dice], _roll(rules, dice, lines)]]:
            best = max(choices)
            for other in choices:
                if other.survival < best.survival:
                    yield (other.gain - best.gain) / (best.survival - other.survival)
