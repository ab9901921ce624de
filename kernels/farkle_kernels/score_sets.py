"""Score sets packed into the arrays that a turn pass walks, in several prunings.

A score set is a chance and its options, each a pair (steps gained, dice left). Sets are grouped
by all their options but the richest, so that the group's best is found once and each set then
costs one maximum and one multiply-add. A set with a single option costs only the latter.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import LANES, Floats, Integers

# A row of a turn's table holds the worth of banking, the hands of 1 to 6 dice, the best of them,
# and the worth of a farkle. Rows a power of two apart would evict each other from the cache.
BANK, BEST, FARKLE, COLUMNS = 0, 7, 8, 9
ROW = COLUMNS * LANES

# Pruning k, from 0 to 5, holds where hands of at most k dice bank. Two more follow those.
UNPRUNED, CEILING = 6, 7

# A ceiling rounds each roll's points up to one of these quantiles.
_CEILING_QUANTILES = (0.6, 0.9, 0.99)
_ROWS_WITH_GAPS = 64

Option = tuple[int, int]
Hand = Sequence[tuple[Sequence[Option], float]]


class ScoreSets(NamedTuple):
    dice: int
    must_roll: int  # the hand that may not bank, or 0
    farkle: Floats  # [hand] the chance of a farkle
    reach: Integers  # [hand] the most steps that a keep which leaves this hand can gain
    reachable: Integers  # [row] a bit for each hand that a turn can have there; past its end, all
    spans: Integers  # [pruning, hand, 2] the first group, and the one past the last
    groups: Integers  # [group, 3] the first shared option, the first set, and the end
    offsets: Integers  # [term] where an option leads, from the start of the current row
    chances: Floats  # [term] the chance of the set that this option ends


def pack(hands: Mapping[int, Hand], farkle: Mapping[int, float], must_roll: bool) -> ScoreSets:
    """Pack the score sets and farkle chances of the hands of 1 to n dice."""
    dice = max(hands)
    spans = np.zeros((CEILING + 1, 7, 2), np.int64)
    groups: list[tuple[int, int, int]] = []
    terms: list[tuple[Option, float]] = []
    for hand, sets in hands.items():
        prunings = {
            k: [(_prune(o, k, dice, must_roll), chance) for o, chance in sets] for k in range(dice)
        }
        for pruning, pruned in {**prunings, UNPRUNED: sets, CEILING: _ceiling(hands, hand)}.items():
            first = len(groups)
            for shared, richest in _group(pruned).items():
                start = len(terms)
                terms += [(option, 0.0) for option in shared] + sorted(richest.items())
                groups.append((start, start + len(shared), len(terms)))
            spans[pruning, hand] = first, len(groups)
    options = {hand: {o for options, _ in sets for o in options} for hand, sets in hands.items()}
    every = set().union(*options.values())
    return ScoreSets(
        dice,
        dice if must_roll else 0,
        np.array([farkle.get(hand, 0.0) for hand in range(7)]),
        np.array([max((s for s, left in every if left == hand), default=0) for hand in range(7)]),
        _reachable(options, dice),
        spans,
        np.array(groups, np.int64),
        np.array([steps * ROW + column * LANES for (steps, column), _ in terms], np.int64),
        np.array([chance for _, chance in terms]),
    )


def _prune(options: Sequence[Option], banking: int, dice: int, must_roll: bool) -> list[Option]:
    """The options that can be best, if hands of at most `banking` dice bank.

    More points must never hurt, and no hand may beat a full one, unless that has to roll.
    """
    richest = {left: steps for steps, left in sorted(options)}
    hot = 0 if must_roll else richest.get(dice, 0)
    richest = {left: steps for left, steps in richest.items() if left == dice or steps > hot}
    rolling = [(steps, left) for left, steps in richest.items() if left > banking]
    banked = max((steps for left, steps in richest.items() if left <= banking), default=0)
    if banked > max((steps for steps, left in rolling if left != dice), default=0):
        return [*rolling, (banked, BANK)]
    return rolling


def _ceiling(hands: Mapping[int, Hand], largest: int) -> Hand:
    """A few sets that are worth at least as much as those of any hand up to the largest."""
    gains = [
        sorted((max(options)[0], chance) for options, chance in hands[hand])
        for hand in range(1, largest + 1)
    ]
    if not gains[-1]:
        return []
    shares = np.cumsum([chance for _, chance in gains[-1]])
    quantiles = [gains[-1][i][0] for i in np.searchsorted(shares / shares[-1], _CEILING_QUANTILES)]
    cuts = [0, *quantiles, max(gain[-1][0] for gain in gains if gain)]
    above = [max(sum(c for steps, c in gain if steps > cut) for gain in gains) for cut in cuts]
    return [([(cuts[i + 1], BEST)], above[i] - above[i + 1]) for i in range(len(cuts) - 1)]


def _group(sets: Hand) -> dict[tuple[Option, ...], dict[Option, float]]:
    groups: dict[tuple[Option, ...], dict[Option, float]] = defaultdict(lambda: defaultdict(float))
    for options, chance in sets:
        *shared, richest = sorted(options)
        groups[tuple(shared)][richest] += chance
    return groups


def _reachable(options: Mapping[int, Iterable[Option]], dice: int) -> Integers:
    rows = [1 << dice] + [0] * (_ROWS_WITH_GAPS - 1)
    for row in range(_ROWS_WITH_GAPS):
        for hand in (hand for hand in options if rows[row] >> hand & 1):
            for steps, left in options[hand]:
                if row + steps < _ROWS_WITH_GAPS:
                    rows[row + steps] |= 1 << left
    while rows and rows[-1] == (2 << dice) - 2:
        rows.pop()
    return np.array(rows, np.int64)
