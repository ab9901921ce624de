"""Sharing a test's cases between `make test` and `make check`."""

import pytest


def slow_but(cases, quick):
    """Parameters that are all marked slow, but for those among `quick`."""
    return [pytest.param(case, marks=[pytest.mark.slow] * (case not in quick)) for case in cases]
