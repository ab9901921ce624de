"""The one way to a cluster, for every kind of work."""

import contextlib
from collections.abc import Iterator

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor


@contextlib.contextmanager
def session(where: ClusterChoice | Executor) -> Iterator[Executor]:
    """An executor on the chosen cluster. Whatever it runs is held to the choice's memory limit.

    Work in several steps opens one session, and gives its executor to each step.
    """
    if isinstance(where, Executor):
        yield where
    else:
        with where.connect() as client:
            yield Executor(client, where)
