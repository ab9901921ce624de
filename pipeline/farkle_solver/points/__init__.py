"""The strategy for most points in a turn."""
