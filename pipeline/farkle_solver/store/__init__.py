"""Zarr groups on a disk or on S3, whose every chunk is checked. It knows nothing of Farkle."""
