"""Sweeps over the chunks of a game, from its plan to its finished store."""
