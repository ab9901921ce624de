"""A rule set's rolls, in the form that the kernels of plans and dice take."""

from functools import lru_cache
from itertools import product

import numpy as np

from farkle_kernels.policies.plans import Rolls
from farkle_solver.game.groups import FACES
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import farkle_chance, keeps, rolls, score_sets


@lru_cache(maxsize=16)
def packed_rolls(rules: Rules) -> Rolls:
    hands = range(1, rules.dice + 1)
    sets = [(hand, found) for hand in hands for found in score_sets(rules, hand)]
    numbers = {(hand, found.options): number for number, (hand, found) in enumerate(sets)}
    set_of = np.full((rules.dice + 1, 6**rules.dice), -1, np.int16)
    for hand in hands:
        offered = {
            roll: tuple(sorted({(keep.points, keep.dice_left) for keep in keeps(rules, roll)}))
            for roll, _ in rolls(rules, hand)
        }
        by_roll = {roll: numbers[hand, options] for roll, options in offered.items() if options}
        throws = product(FACES, repeat=hand)
        set_of[hand, : 6**hand] = [by_roll.get(tuple(sorted(faces)), -1) for faces in throws]
    weights = rules.whole_weights
    return Rolls(
        rules.dice,
        np.array([0.0, *(float(farkle_chance(rules, hand)) for hand in hands)]),
        np.cumsum([0, 0, *(len(score_sets(rules, hand)) for hand in hands)]),
        np.array([float(found.chance) for _, found in sets]),
        np.cumsum([0, *(len(found.options) for _, found in sets)]),
        np.array([(p // rules.step, left) for _, s in sets for p, left in reversed(s.options)]),
        np.array([sum(weights[:face]) / sum(weights) for face in FACES]),
        set_of,
    )
