"""Kernels that follow a given way to play, and do not search for the best."""
