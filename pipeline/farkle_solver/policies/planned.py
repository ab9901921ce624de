"""The former name of `ThresholdPolicy`."""

from farkle_solver.policies.thresholds import ThresholdPolicy

Planned = ThresholdPolicy
