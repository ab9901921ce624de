"""The release number, which stores record and workers must share."""

__version__ = "0.1.0"
