"""A game's store: its arrays, what it says about itself, and where it lies by default."""
