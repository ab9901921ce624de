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
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import ScoreSet, score_sets

_NONE, _ALL = Fraction(0), Fraction(1)


class Line(NamedTuple):
    """The worth `survival * stake + gain`. Lines sort as they do at an endless stake."""

    survival: Fraction
    gain: Fraction
    hot: Fraction = _NONE  # the chance of getting back to a full hand


_BANK = Line(_ALL, _NONE)


@dataclass(frozen=True)
class Tail:
    stake: Fraction  # the lines hold at every stake above this, wherever the minimum is met
    lines: tuple[Line, ...]  # [hand - 1]
    banks: tuple[bool, ...]  # [hand - 1]


def check_risk(rules: Rules) -> None:
    if can_roll_for_ever(rules):
        raise InputError(
            "a player can roll for ever with no risk of a farkle, so a turn's points have no "
            "limit. Change [scoring] or weights to let some roll score nothing"
        )


@lru_cache(maxsize=32)
def tail_of(rules: Rules) -> Tail:
    """Policy iteration on the full hand's gain, through which every cycle of hands passes."""
    check_risk(rules)
    full = Line(_full_hand_survival(rules), _NONE, _ALL)
    while True:
        lines = {rules.dice: full}
        for hand in range(1, rules.dice):
            lines[hand] = max(_BANK, _roll(rules, hand, lines))
        found = _roll(rules, rules.dice, lines)
        if not rules.turn.must_roll_hot_dice:
            found = max(_BANK, found)
        if found.gain == full.gain:
            break
        full = full._replace(gain=full.gain + (found.gain - full.gain) / (1 - found.hot))
    ordered = tuple(lines[hand] for hand in range(1, rules.dice + 1))
    return Tail(
        max(_crossings(rules, lines), default=_NONE),
        ordered,
        tuple(line[:2] == _BANK[:2] for line in ordered),
    )


def _full_hand_survival(rules: Rules) -> Fraction:
    """The best chance of getting from a full hand to one that may bank."""
    if not rules.turn.must_roll_hot_dice:
        return _ALL
    sets = score_sets(rules, rules.dice)
    again = sum(s.chance for s in sets if all(left == rules.dice for _, left in s.options))
    return Fraction(sum(s.chance for s in sets) - again) / (1 - again)


def _choices(found: ScoreSet, lines: Mapping[int, Line]) -> list[Line]:
    return [
        lines[left]._replace(gain=lines[left].gain + lines[left].survival * points)
        for points, left in found.options
    ]


def _roll(rules: Rules, hand: int, lines: Mapping[int, Line]) -> Line:
    best = [(found.chance, max(_choices(found, lines))) for found in score_sets(rules, hand)]
    return Line(*(sum((chance * line[i] for chance, line in best), _NONE) for i in range(3)))


def _crossings(rules: Rules, lines: Mapping[int, Line]) -> Iterator[Fraction]:
    """The stakes at which a riskier play stops being better than the safest."""
    for hand in lines:
        decisions = [_choices(found, lines) for found in score_sets(rules, hand)]
        for choices in [*decisions, [lines[hand], _roll(rules, hand, lines)]]:
            best = max(choices)
            for other in choices:
                if other.survival < best.survival:
                    yield (other.gain - best.gain) / (best.survival - other.survival)
