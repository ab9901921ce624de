"""The choice between the solver's two methods."""

from farkle_solver.game.rules import Rules
from farkle_solver.game.traits import traits


def needs_equilibrium(rules: Rules) -> bool:
    """If so, a turn start has every player's chance, and not one signed chance."""
    return not traits(rules).zero_sum


def takes_one_pass(rules: Rules) -> bool:
    """Such a game has no tolerance and no first guess."""
    return needs_equilibrium(rules) and traits(rules).scores_only_rise
