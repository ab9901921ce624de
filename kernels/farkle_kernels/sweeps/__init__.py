"""Value iteration over a chunk of a game of two, and its mirror."""
