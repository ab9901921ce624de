"""Running tasks on a Dask cluster of any kind. It knows nothing of Farkle."""
