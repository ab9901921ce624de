"""`plain_solver` under piggybacking. It iterates the worth of taking every offer, too."""

import numpy as np

from plain_solver import LEVEL, LOSS, PlainGame, Turns, last_bank, other_side


class PlainPiggyback(PlainGame):
    def __init__(self, rules, budget=float("inf")):
        self.needs_a_score = rules["turn"]["piggyback"] == "on_board"
        self._last_rolls = np.empty((0, 0, 0, 0, 0))
        super().__init__(rules, budget)

    def bank_worth(self, score=0, opponent=0, turn=0, dice=None, **others):
        if super().bank_worth(score, opponent, turn, dice, **others) is None:
            return None
        if opponent not in self.scores:
            return super().bank_worth(score, opponent, turn, dice, **others)
        counts = [others.get(name, 0) for name in ("farkles", "opponent_farkles")]
        start = others.get("seat", 0) % self.seats, score // self.step, opponent // self.step
        bank = self._banks(Turns(*np.array([*start, *counts])[:, None]), turn // self.step + 1)
        return float(bank[-1, (dice or self.dice) - 1, 0, 0])

    def may_take(self, score):
        return (score > 0) | (not self.needs_a_score)

    def _solve(self):
        count = len(self.scores)
        shape = (self.seats, count, count, self.streak, self.streak, count, self.dice)
        self._taking = np.tile(LOSS[:, 0], (*shape, 1))
        super()._solve()

    def _converge(self, margin):
        """An offer that no turn start depends on may be still a few banks from its worth."""
        sweeps = super()._converge(margin)
        for _ in self.scores:
            self._update(np.indices(self._starts.shape[1:]).reshape(5, -1), margin)
        return sweeps

    def _update(self, block, margin):
        seat, score, opponent, *farkles = block
        turns = Turns(seat, score + self.floor_steps, opponent + self.floor_steps, *farkles)
        best, roll, _ = self._play(
            turns, max(self._deciding_total(turns), len(self.scores)) + margin
        )
        self._starts[:, *block] = best[0, -1]
        self._taking[*block] = np.moveaxis(roll[: len(self.scores)], -1, 0)

    def _play(self, turns, rows):
        if np.all(turns.opponent >= self.goal_steps):
            return super()._play(turns, rows)
        player = self._players[0]
        self._spend(player, turns, rows)
        bank = self._banks(turns, rows + player.richest)
        to_go = self.goal_steps - turns.score if self.exact else None
        return *player.play(bank, self._after_farkle(turns), to_go), bank[:, 0]

    def _banks(self, turns, rows):
        """[turn, dice - 1, half, turn being played]."""
        turn, floor, count = np.arange(rows)[:, None], self.floor_steps, len(self.scores)
        score, theirs = turns.score + turn, turns.opponent - floor
        seat, short = (turns.seat + 1) % self.seats, np.minimum(score - floor, count - 1)
        taken = self._taking[
            seat, theirs, short, turns.opponent_farkles, 0, np.minimum(turn, count - 1)
        ]
        last = LOSS[:, 0]
        if self.ending != "first":
            past = np.maximum(score - self.goal_steps, 0)
            last = self._chasers(max(rows, past.max() + 1))[theirs, past, turn]
            last = np.where(self.is_chased(turns.seat)[:, None, None], last, LOSS[:, 0])
        taken = np.where((score < self.goal_steps)[..., None, None], taken, last)
        taken = np.where(self.may_take(turns.opponent)[:, None, None], taken, LOSS[:, 0])
        fresh = self._after_bank(turns, score)[:, None]
        bank = np.minimum(fresh, other_side(np.moveaxis(taken, 1, -1)))
        return np.where((turn >= self.least_bank(turns.score))[:, None, None], bank, -np.inf)

    def _chasers(self, size):
        """[score, the leader's from the goal, turn, dice - 1, half] the worth of rolling."""
        if size > self._last_rolls.shape[1]:
            size += size // 2
            score, past = np.indices((len(self.scores), size)).reshape(2, -1)
            turns = Turns(0 * score, score + self.floor_steps, past + self.goal_steps, 0, 0)
            player, rows = self._players[0], max(self._deciding_total(turns), size)
            self._spend(player, turns, rows)
            turn = np.arange(rows + player.richest)[:, None]
            bank = last_bank(turns.score + turn - turns.opponent, LEVEL[self.tie])
            bank = np.where((turn >= self.least_bank(turns.score))[:, None], bank, -np.inf)
            _, roll = player.play(bank, LOSS.repeat(len(score), axis=1))
            self._last_rolls = np.moveaxis(roll, -1, 0).reshape(-1, size, *roll.shape[:3])
        return self._last_rolls
