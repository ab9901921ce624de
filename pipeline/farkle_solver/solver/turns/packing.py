"""A rule set's score sets and rolls, in the forms that the kernels take."""

from functools import lru_cache
from itertools import accumulate

import numpy as np

from farkle_kernels.packing import Graph, pack
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.simd import Integers
from farkle_kernels.turns.throw import Rolls
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, dice_sets
from farkle_solver.game.groups import FACES
from farkle_solver.game.keys import USUAL_DICE
from farkle_solver.game.rules import Rules
from farkle_solver.game.traits import traits
from farkle_solver.game.turn_model import MOST_STEPS, TurnModel

_ROWS_WITH_GAPS = 64  # the first ones, in which a pass skips the states that no turn reaches
_OPTIONS_IN_A_USUAL_ROW = 400
_UNPRUNED = 4.0  # times the cost of a row


@lru_cache(maxsize=64)
def packed_sets(rules: Rules, seat: int | None = None, in_game: bool = False) -> ScoreSets:
    """The seat may be left out where all seats have one set.

    A bank is known by its total alone, unless the turn is `in_game` and its hand matters there.
    """
    by_hand = in_game and traits(rules).bank_depends_on_hand
    remembers = len((dice_set := DiceSet.of(rules, seat)).closed) < dice_set.full
    may_hurt = in_game and not traits(rules).more_never_hurts
    return _packed(TurnModel.of(rules, seat), flow.is_exact(rules), remembers, by_hand, may_hurt)


@lru_cache(maxsize=32)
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


@lru_cache(maxsize=16)
def row_cost(rules: Rules) -> float:
    """About how many times as long a row takes as with six dice that are alike."""
    mixed = [seat for seat, each in enumerate(dice_sets(rules)) if each.full > USUAL_DICE]
    options = sum(len(TurnModel.of(rules, seat).steps) for seat in mixed) / len(dice_sets(rules))
    cost = 1 + options / _OPTIONS_IN_A_USUAL_ROW
    return cost * (1 if not rules.tables.rolls or packed_sets(rules, 0).is_regular else _UNPRUNED)


@lru_cache(maxsize=16)
def _packed(
    model: TurnModel, is_exact: bool, remembers: bool, by_hand: bool, may_hurt: bool
) -> ScoreSets:
    graph = Graph(*(getattr(model, name) for name in Graph._fields))
    return pack(
        graph._replace(steps=np.minimum(model.steps, MOST_STEPS)),
        model.reachable(_ROWS_WITH_GAPS),
        can_win=model.can_win,
        is_exact=is_exact,
        remembers=remembers,
        banks_by_hand=by_hand,
        may_hurt=may_hurt and not by_hand,
    )
