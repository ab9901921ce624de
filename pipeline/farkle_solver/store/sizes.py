"""A number of bytes, as people write it."""

import contextlib
import math


def parse_size(size: object) -> int | None:
    """From a number or a text such as "2GB". None if it is neither, or surely lacks its unit."""
    from dask.utils import parse_bytes

    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(size, str | int | float) and (count := parse_bytes(size)) >= 1000:
            return count
    return None


def size_text(size: float) -> str:
    if size >= 1e21:  # it may be past what a float holds
        return f"10^{math.log10(size):.0f} bytes"
    unit = min(max(int(math.log10(max(size, 1)) // 3), 1), 5)
    return f"{size / 1000**unit:.1f} {' kMGTP'[unit]}B"
