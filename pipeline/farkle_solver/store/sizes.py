"""A number of bytes, for people."""

import math


def size_text(size: float) -> str:
    unit = min(max(int(math.log10(max(size, 1)) // 3), 1), 5)
    return f"{size / 1000**unit:.1f} {' kMGTP'[unit]}B"
