"""Solving a game of three or more players: one pass over its rings, from the goal down."""
