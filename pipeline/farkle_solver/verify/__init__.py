"""Checks of a store that share no logic with the solver."""
