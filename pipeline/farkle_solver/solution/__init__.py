"""Solving and opening a game, and questions to a solved one."""
