"""The four things to do with a batch of turns: choose, follow, go forward and throw."""
