"""Rules that a user writes in Python, and the asking that turns them into tables."""
