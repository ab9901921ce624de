"""`plain_turns` under piggybacking: each bank is worth what the stored offers say."""

from functools import cached_property

import numpy as np

from farkle_kernels.reference import plain_values
from farkle_solver.game.odds import rolls
from farkle_solver.game.scoring import Keep, keeps
from farkle_solver.verify.plain_turns import (
    LEVEL,
    LOSS,
    WIN,
    Floats,
    Integers,
    PlainTurns,
    Strip,
    Turns,
    other_side,
)


class PlainOffers(PlainTurns):
    def play_offered(
        self, turns: Turns, strip: Strip, theirs: Floats, rows: int
    ) -> tuple[Floats, Floats]:
        """As `play`, and then the worths on being offered each of those states.

        `theirs` [the score after a bank, turn, hand - 1, half] are the opponent's on being offered.
        """
        (seat,), least, goal = set(turns.seat.tolist()), self._least(turns.score), self._grid.scores
        top = max(goal - turns.score.min(), least.max(), rows) + max(self._margin, 1)
        total = np.arange(top + 1)[:, None]
        score = turns.score + total
        bank = self._after_bank(seat, turns, strip, score)[:, :, None].repeat(self._grid.dice, 2)
        if self._rules.end.rule == "final_turn" or (self._grid.seats, seat) == (2, 0):
            bank = np.minimum(bank, other_side(self._taken_by_chaser(turns, total)))
        short = other_side(theirs[np.minimum(score, goal - 1), np.arange(len(least))])
        bank = np.where((score < goal)[..., None, None], short, bank)
        bank[total < least] = -np.inf
        to_go = goal - turns.score if self._rules.end.exact else None
        best, rolling = self._both(bank, self._after_farkle(turns, strip), to_go)[:, :, :rows]
        rolling[~self._may_take(turns.score)] = rolling[:, 0, :-1] = LOSS
        fresh = best[:, :1, -1:]
        return best, np.maximum(rolling, fresh)

    def _may_take(self, score: Integers) -> np.ndarray:
        is_on_board = self._grid.floor + score * self._grid.step > 0
        return np.asarray(is_on_board | (self._rules.turn.piggyback is True))

    def _taken_by_chaser(self, turns: Turns, total: Integers) -> Floats:
        """[row, turn, hand - 1, half] the worth of taking a leader's dice."""
        gap, least = turns.score + total - turns.opponent, self._least(turns.opponent)
        needed = np.maximum(np.maximum(gap, least) - total, -1)
        taken = self._last_rolls[(least > gap).astype(int), needed + 1]
        taken[:, ~self._may_take(turns.opponent)] = LOSS
        return np.asarray(taken)

    @cached_property
    def _last_rolls(self) -> Floats:
        """[whether just enough wins outright, steps needed + 1, hand - 1, half]."""
        most = self.most_rows
        bank = np.tile(WIN, (most + self._margin + 3, 2, 1, 1))
        bank[:most] = LOSS
        bank[most, 0] = LEVEL[self._rules.end.tie]
        return np.asarray(self._both(bank, np.tile(LOSS, (2, 1)), None)[1, :, most + 1 :: -1])

    @cached_property
    def _free_pairs(self) -> float:
        """The chance that the full hand is a pair for no points, after which a taker may bank."""
        pairs = rolls(self._rules, 2) if self._grid.dice == 2 else ()
        found = ((keeps(self._rules, roll), chance) for roll, chance in pairs)
        return float(sum(chance for legal, chance in found if _is_free(legal)))

    def _both(self, bank: Floats, farkle: Floats, to_go: Integers | None) -> Floats:
        """[best or rolling, turn, row, hand - 1, half] from bank[row, turn, hand - 1, half]."""
        rows, turns = bank.shape[:2]
        bank = bank.swapaxes(1, 2).reshape(rows, -1, 2 * turns)
        won, to_go = np.tile(WIN, turns), None if to_go is None else to_go.repeat(2)
        rolling = np.zeros((rows, self._grid.dice, 2 * turns))
        best = plain_values(self._sets[0], bank, farkle.ravel(), won, to_go, rolling)
        rolling[:, -1] += self._free_pairs * (best[:, -1] - rolling[:, -1])
        return np.reshape([best, rolling], (2, rows, -1, turns, 2)).transpose(0, 3, 1, 2, 4)


def _is_free(legal: tuple[Keep, ...]) -> bool:
    return bool(legal) and not (legal[0].points or legal[0].wins)
