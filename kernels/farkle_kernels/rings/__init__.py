"""Kernels for three and more players, where a worth is a chance for each of them."""
