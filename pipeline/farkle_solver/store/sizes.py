"""A number of bytes, for people."""

import math


def size_text(size: float) -> str:
    if size >= 1e21:  # it may be past what a float holds
        return f"10^{math.log10(size):.0f} bytes"
    unit = min(max(int(math.log10(max(size, 1)) // 3), 1), 5)
    return f"{size / 1000**unit:.1f} {' kMGTP'[unit]}B"
