"""The terminal game, the export and the page."""
