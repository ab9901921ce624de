"""Whole games played with dice."""
