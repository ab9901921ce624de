"""Comparisons, bounds, studies and their plots."""
