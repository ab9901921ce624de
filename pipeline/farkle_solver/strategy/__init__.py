"""The strategy for points, policies, matches and the sheet."""
