"""A rule set's score sets, in the form that the kernels take."""

from functools import lru_cache

from farkle_kernels.score_sets import ScoreSets, pack
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel

# No table has this many rows, so any richer keep leads to the same last row.
_MOST_STEPS = 2**40


@lru_cache(maxsize=32)
def packed_sets(rules: Rules) -> ScoreSets:
    """The tuned tables, in which a hand is named by its number of dice."""
    model = TurnModel.of(rules)
    dice, chances = model.dice.tolist(), model.chances.tolist()
    sets = {
        dice[hand]: [
            (
                [(min(steps, _MOST_STEPS), dice[to]) for steps, to in model.options(s)[::-1]],
                chances[s],
            )
            for s in model.sets(hand)
        ]
        for hand in model.hands
    }
    farkle = dict(zip(dice, model.farkle.tolist(), strict=True))
    return pack(sets, farkle, not model.may_bank[model.full])
