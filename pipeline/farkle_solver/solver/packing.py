"""A rule set's score sets, in the form that the kernels take."""

from functools import lru_cache

from farkle_kernels.score_sets import ScoreSets, pack
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import farkle_chance, score_sets

# No table has this many rows, so any richer keep leads to the same last row.
_MOST_STEPS = 2**40


@lru_cache(maxsize=32)
def packed_sets(rules: Rules) -> ScoreSets:
    step, hands = rules.step, range(1, rules.dice + 1)
    sets = {
        hand: [
            ([(min(p // step, _MOST_STEPS), left) for p, left in s.options], float(s.chance))
            for s in score_sets(rules, hand)
        ]
        for hand in hands
    }
    farkle = {hand: float(farkle_chance(rules, hand)) for hand in hands}
    return pack(sets, farkle, rules.turn.must_roll_hot_dice)
