"""Kernels for piggybacking, where a bank is worth less if it leaves a good offer."""
