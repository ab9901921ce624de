"""The `farkle` command: options and printing only."""
