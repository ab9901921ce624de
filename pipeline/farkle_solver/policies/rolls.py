"""A rule set's rolls, in the form that the kernels of policies take."""

from functools import lru_cache
from itertools import accumulate

import numpy as np

from farkle_kernels.policies.rolls import Rolls
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.groups import FACES
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel


@lru_cache(maxsize=16)
def packed_rolls(rules: Rules, seat: int | None = None) -> Rolls:
    model, dice_set = TurnModel.of(rules, seat), DiceSet.of(rules, seat)
    set_of = np.full((dice_set.full, len(FACES) ** rules.dice), -1, np.int32)
    faces = np.ones((dice_set.full, rules.dice, len(FACES)))
    for hand, kinds in enumerate(dice_set.hands):
        set_of[hand, : len(FACES) ** len(kinds)] = model.set_of_throws(hand)
        for die, (_, weights) in enumerate(map(dice_set.die, kinds)):
            faces[hand, die] = [so_far / sum(weights) for so_far in accumulate(weights)]
    return Rolls(
        **{name: array for name, array in vars(model).items() if name in Rolls._fields},
        options=np.column_stack([model.steps, model.next_hand]),
        faces=faces,
        set_of=set_of,
    )
