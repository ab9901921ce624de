"""The choice between the solver's two methods: sweeps, and one pass over rings."""

from farkle_solver.game.rules import Rules


def takes_one_pass(rules: Rules) -> bool:
    """Such a game has no tolerance, and a regret in place of a residual."""
    return rules.players > 2
