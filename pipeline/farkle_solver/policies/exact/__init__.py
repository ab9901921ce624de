"""Matches, best replies and courses, with no sampling."""
