"""What holds of a game, for the algorithms that can make use of it.

An algorithm asks for a trait, and never for the rule behind it. A trait is granted only if it is
proven for every key that the rules use, so a new key takes the slow, safe path until it is listed.
A variant's traits come from its tables. Whatever it does within a turn, it does at every score.
"""

from functools import lru_cache
from typing import NamedTuple

from farkle_solver.game.dotted_keys import keys_in_use
from farkle_solver.game.keys import StatedRules

# A player with extra points can copy every play of the poorer self, under any values of these keys.
_MORE_NEVER_HURTS = {
    *("name", "source", "goal", "dice", "weights", "kinds", "dice_sets"),
    *("scoring.singles", "scoring.triples", "scoring.larger_sets", "scoring.straight"),
    *("scoring.three_pairs", "scoring.four_and_pair", "scoring.two_triplets", "scoring.nothing"),
    *("scoring.combos", "scoring.wins", "scoring.last_pair", "turn.min_bank", "turn.entry"),
    *("turn.must_take_all", "turn.must_roll_hot_dice", "turn.add_to_sets"),
    *("penalty.points", "penalty.farkles", "penalty.floor", "end.tie"),
}
# Nor is that so with a last turn, before which it may pay to stay short of the goal, or with a
# third player, whose play may turn on them. An exact goal may be easier from afar.
_BANK_IS_A_TOTAL = {*_MORE_NEVER_HURTS, "players", "end.rule", "end.exact"}
# Under these keys, only the points of the penalty can lower a score.
_NO_OTHER_FALL = {*_BANK_IS_A_TOTAL, "turn.piggyback"}


class Traits(NamedTuple):
    """Each defaults to the value that assumes nothing."""

    scores_only_rise: bool = False  # so each turn start is solved once, from the goal down
    more_never_hurts: bool = False  # so poorer keeps are pruned, and a floor bounds the game
    more_seldom_hurts: bool = False  # only through a third player, so first sweeps may prune
    bank_depends_on_hand: bool = True  # on the dice left, which the next player is offered
    zero_sum: bool = False  # so the best play is a guarantee, and always has a stable form


@lru_cache(maxsize=64)
def traits(rules: StatedRules) -> Traits:
    keys, tables = keys_in_use(rules).keys(), rules.tables
    may_fall = rules.penalty.points or tables.farkles or tables.least_gain < 1
    return Traits(
        scores_only_rise=keys <= _NO_OTHER_FALL and not may_fall,
        more_never_hurts=keys <= _MORE_NEVER_HURTS and not tables.moves_scores,
        more_seldom_hurts=keys - {"players"} <= _MORE_NEVER_HURTS and not tables.moves_scores,
        bank_depends_on_hand=not keys <= _BANK_IS_A_TOTAL,
        zero_sum=rules.players == 2,
    )
