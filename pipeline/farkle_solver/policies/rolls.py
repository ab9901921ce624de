"""A rule set's rolls, in the form that the kernels of policies take."""

from functools import lru_cache
from itertools import product

import numpy as np

from farkle_kernels.policies.rolls import Rolls
from farkle_solver.game.groups import FACES
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps, rolls
from farkle_solver.game.turn_model import TurnModel


@lru_cache(maxsize=16)
def packed_rolls(rules: Rules) -> Rolls:
    model, weights = TurnModel.of(rules), rules.whole_weights
    set_of = np.full((len(model.hands), 6**rules.dice), -1, np.int16)
    for hand, dice in enumerate(model.dice.tolist()):
        numbers = {frozenset(model.options(found)): found for found in model.sets(hand)}
        by_roll = {
            roll: numbers[frozenset((k.points // rules.step, k.dice_left - 1) for k in legal)]
            for roll, _ in rolls(rules, dice)
            if (legal := keeps(rules, roll))
        }
        throws = product(FACES, repeat=dice)
        set_of[hand, : 6**dice] = [by_roll.get(tuple(sorted(faces)), -1) for faces in throws]
    return Rolls(
        **{name: array for name, array in vars(model).items() if name in Rolls._fields},
        options=np.column_stack([model.steps, model.next_hand]),
        faces=np.array([sum(weights[:face]) / sum(weights) for face in FACES]),
        set_of=set_of,
    )
