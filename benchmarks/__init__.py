"""Timings of the solver, and the yardstick that they are measured against."""
