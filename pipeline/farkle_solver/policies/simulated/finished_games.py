"""How some simulated games ended, and the table with a row for each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from farkle_kernels.simd import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd


class FinishedGames(NamedTuple):
    policies: Sequence[str]  # by seat
    turns: Integers  # [game] of all players together
    scores: Integers  # [seat, game]
    shares: Floats  # [seat, game] of the win

    @staticmethod
    def empty(policies: Sequence[str], games: int) -> "FinishedGames":
        turns, shape = np.zeros(games, np.int64), (len(policies), games)
        return FinishedGames(policies, turns, np.zeros(shape, np.int64), np.zeros(shape))


def game_rows(groups: Sequence[FinishedGames]) -> "pd.DataFrame":
    import pandas as pd  # late, since most simulations need no table

    def rows(group: FinishedGames) -> pd.DataFrame:
        winner = pd.Series(group.shares.argmax(axis=0), dtype="Int64")
        columns = {"turns": group.turns, "winner": winner.mask(group.shares.max(axis=0) < 1)}
        for name, by_seat in (("policy", group.policies), ("score", group.scores)):
            columns |= {f"{name}_{seat}": each for seat, each in enumerate(by_seat)}
        return pd.DataFrame(columns)

    return pd.concat(map(rows, groups), ignore_index=True).reset_index(names="game")
