"""When two plays tie, and which is then taken: first banking, and then the earlier option."""

from farkle_kernels.compiling import helper

TIE = 1e-12  # relative


@helper
def beats(worth: float, banks: bool, earlier: float, earlier_banks: bool) -> bool:
    """Whether a play displaces an earlier one."""
    margin = TIE * abs(worth)
    return worth + margin >= earlier if banks and not earlier_banks else worth - margin > earlier
