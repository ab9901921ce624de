"""The former home of `TIE`."""

from farkle_kernels.ties import TIE

__all__ = ["TIE"]
