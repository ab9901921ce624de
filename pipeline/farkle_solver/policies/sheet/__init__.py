"""The one-page strategy."""
