"""A rule set's rolls, in the form that the kernels of policies take."""

from functools import lru_cache
from itertools import accumulate

import numpy as np

from farkle_kernels.policies.rolls import Rolls
from farkle_kernels.simd import Integers
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.groups import FACES
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel


@lru_cache(maxsize=16)
def packed_rolls(rules: Rules, seat: int | None = None) -> Rolls:
    model, dice_set = TurnModel.of(rules, seat), DiceSet.of(rules, seat)
    first_throw, throws = [0], list[Integers]()
    faces = np.ones((dice_set.full, rules.dice, len(FACES)))
    for hand, kinds in enumerate(dice_set.hands):
        *tables, sets = model.throws(hand)
        ends = first_throw[-1] + np.cumsum([*map(len, tables), len(sets)])
        throws += [*map(np.add, tables, ends), sets]
        first_throw.append(ends[-1])
        for die, (_, weights) in enumerate(map(dice_set.die, kinds)):
            faces[hand, die] = [so_far / sum(weights) for so_far in accumulate(weights)]
    return Rolls(
        **{name: array for name, array in vars(model).items() if name in Rolls._fields},
        options=np.column_stack([model.steps, model.next_hand]),
        faces=faces,
        first_throw=np.array(first_throw),
        throws=np.vstack(throws, dtype=np.int32),
    )
