"""Solves two-player Farkle exactly."""
