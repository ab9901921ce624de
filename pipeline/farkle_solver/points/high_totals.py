"""The strategy for points at high turn totals, in exact fractions.

Far enough up, no gain is worth any risk. A hand then banks unless it must roll or cannot farkle,
and its worth is a straight line in the stake: the turn total plus the cost of a farkle. Where six
dice cannot farkle, this sums a series that never ends (Busche 2010, equations 4 to 8).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_solver.errors import InputError
from farkle_solver.game.odds import ScoreSet
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import Floats, TurnModel

_NONE, _ALL = Fraction(0), Fraction(1)


class Line(NamedTuple):
    """The worth `survival * stake + gain`. Lines sort as they do at an endless stake."""

    survival: Fraction
    gain: Fraction


_BANK = Line(_ALL, _NONE)
_BANKS = -1  # in an option, in place of any hand that is sure to bank
Moves = list[tuple[Fraction, int, int]]  # a hand's play: each chance, its points and the next hand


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
    """Policy iteration, among the hands that are not sure to bank."""
    if can_roll_for_ever(rules):
        raise _endless()
    model = TurnModel.of(rules)
    leads_to = [
        _BANKS if each.farkles and model.may_bank[hand] else hand
        for hand, each in enumerate(model.counted)
    ]
    sets = _score_sets(rules, model, leads_to)
    lines, before = dict.fromkeys([*leads_to, _BANKS], _BANK), None
    while lines != before:
        hands = (hand for hand in lines if hand != _BANKS)
        plays = {hand: _best_play(sets[hand], lines, model.may_bank[hand]) for hand in hands}
        lines, before = _followed(plays), lines
    ordered = tuple(lines[hand] for hand in leads_to)
    return HighTotals(
        max(_crossings(sets, ordered, lines), default=_NONE),
        ordered,
        tuple(
            line == _BANK and bool(may) for line, may in zip(ordered, model.may_bank, strict=True)
        ),
    )


def _endless() -> InputError:
    return InputError(
        "a player can roll for ever with no risk of a farkle, so a turn's points have no "
        "limit. Change [scoring] or the dice to let some roll score nothing"
    )


def _best_play(sets: Sequence[ScoreSet], lines: Mapping[int, Line], may_bank: bool) -> Moves:
    if may_bank and _roll(sets, lines) <= _BANK:
        return [(_ALL, 0, _BANKS)]
    return [
        (found.chance, *max(zip(_choices(found, lines), found.options, strict=True))[1])
        for found in sets
    ]


def _followed(plays: Mapping[int, Moves]) -> dict[int, Line]:
    survival = _summed(plays, lambda _, left: Fraction(left == _BANKS)) | {_BANKS: _ALL}
    gain = _summed(plays, lambda points, left: points * survival[left]) | {_BANKS: _NONE}
    return {hand: Line(survival[hand], gain[hand]) for hand in survival}


def _summed(
    plays: Mapping[int, Moves], reward: Callable[[int, int], Fraction]
) -> dict[int, Fraction]:
    """By hand, the mean sum of the rewards of all moves to come, by Gauss-Jordan elimination.

    A hand's row has its weights on the other hands' sums, and under `_BANKS` a constant.
    """
    rows = {hand: defaultdict[int, Fraction](Fraction) for hand in plays}
    for hand, moves in plays.items():
        for chance, points, left in moves:
            rows[hand][left] += chance * (left != _BANKS)
            rows[hand][_BANKS] += chance * reward(points, left)
    for hand, row in rows.items():
        if not (leaving := 1 - row.pop(hand, _NONE)):
            raise _endless()
        row.update({left: weight / leaving for left, weight in row.items()})
        for other in rows.values():
            share = other.pop(hand, _NONE)
            for left, weight in row.items() if share else ():
                other[left] += share * weight
    return {hand: row[_BANKS] for hand, row in rows.items()}


def _score_sets(rules: Rules, model: TurnModel, leads_to: Sequence[int]) -> list[list[ScoreSet]]:
    """By hand. Of the keeps that lead to one line only the richest counts, so most sets merge."""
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
    return Line(*(sum((chance * line[i] for chance, line in best), _NONE) for i in range(2)))


def _crossings(
    sets: list[list[ScoreSet]], by_hand: Sequence[Line], lines: Mapping[int, Line]
) -> Iterator[Fraction]:
    """The stakes at which a riskier play stops being better than the safest."""
    for line, own in zip(by_hand, sets, strict=True):
        decisions = [_choices(found, lines) for found in own]
        for choices in [*decisions, [line, _roll(own, lines)]]:
            best = max(choices)
            for other in choices:
                if other.survival < best.survival:
                    yield (other.gain - best.gain) / (best.survival - other.survival)
