"""A slow solver for three and more players. It shares no code with the product and prunes nothing.

Rules are a nested dict shaped like a rule file. Inside, scores and turn totals count steps. The
chances of a position are every player's, from the one with the dice. Arrays end in the axes
(turn being played, player).
"""

import itertools
from collections import defaultdict

import numpy as np

from plain_solver import PlainRules

NEGLIGIBLE = 1e-13
MOST_ROUNDS, MOST_TRIES = 30, 1000


class PlainTable(PlainRules):
    """A solved game. `starts` has the axes of a store's `start_chance`.

    `unstable` counts the turn starts whose play never settled. They have no one right answer, so
    they take their chances from `unsettled`, if given. A turn is followed for `margin` steps past
    the goal, by default until the chance of getting there is negligible.
    """

    def __init__(self, rules, margin=None, solve=True, unsettled=None):
        super().__init__(rules)
        self.players = rules["players"]
        self.seats = self.players if self.ending == "equal_turns" else 1
        self.margin = self._margin() if margin is None else margin
        self.starts = np.zeros((self.seats, *[self.goal_steps] * self.players, self.players))
        self.unstable, self._unsettled = 0, unsettled
        if solve:
            self._solve()

    def chances(self, score=0, others=None, turn=0, dice=None, seat=0):
        """Every player's chance in a state, and whether banking is as good as any play."""
        scores = np.array([[score, *(others or [0] * (self.players - 1))]]) // self.step
        turn, least = turn // self.step, self.least_bank(scores[:, 0])
        rows = max(turn, max(self.goal_steps, scores.max() + 1) + self.entry_steps) + self.margin
        if scores.max() < self.goal_steps:
            bank = self._after_bank(np.array([seat % self.seats]), scores, rows)
        else:
            bank = self._after_last_bank(seat, scores[0].tolist(), rows)
        best, banks = self._play(bank, least, bank[0], to_go=self._to_go(scores))
        hand = (dice or len(self.score_sets)) - 1
        return best[turn, hand, 0], bool(banks[turn, hand, 0])

    def _to_go(self, scores):
        return self.goal_steps - scores[:, 0] if self.exact else np.inf

    def _play(self, bank, least, farkle, likely=False, won=None, to_go=np.inf):
        """The outcomes of best play and whether it banks, each [total, dice - 1, turn].

        The outcome 0 is the player's own win. Any past the players' are only carried along.
        `won` are the outcomes of a winning roll, and `to_go` the totals that hit an exact goal.
        """
        top, turns = len(bank) - 1, np.arange(bank.shape[1])
        full = len(self.score_sets)
        best = np.repeat(bank[:, None], full, axis=1)
        banks = np.ones(best.shape[:-1], bool)

        def worth(chances):
            losing = chances[..., 1 : self.players].sum(axis=-1)
            return np.where(likely, -losing, chances[..., 0])

        worths = worth(best)
        won = np.eye(bank.shape[-1])[0] if won is None else won

        def play_row(total):
            for dice, sets in self.score_sets.items():
                rolled = float(1 - sum(sets.values())) * won
                for options, chance in sets.items():
                    outcome = farkle
                    if options:
                        steps, left = np.array(options[::-1]).T
                        rows = np.minimum(total + steps, top)
                        legal = total + steps[:, None] <= to_go
                        taken = np.where(legal, worths[rows, left - 1], -np.inf).argmax(axis=0)
                        outcome = best[rows[taken], left[taken] - 1, turns]
                        outcome = np.where(legal.any(axis=0)[:, None], outcome, farkle)
                    rolled = rolled + float(chance) * outcome
                may_bank = (total >= least) & (dice < full or not self.must_roll_hot_dice)
                stops = may_bank & (worth(bank[total]) >= worth(rolled)) | (total >= to_go)
                banks[total, dice - 1] = stops
                best[total, dice - 1] = np.where(stops[:, None], bank[total], rolled)
            worths[total] = worth(best[total])

        for total in reversed(range(top)):
            # A keep for no points leads to its own row, which is tried until it holds.
            for _ in range(MOST_TRIES if self.last_pair == 0 else 1):
                before = best[total].copy()
                play_row(total)
                if np.allclose(before, best[total], rtol=1e-15, atol=1e-20):
                    break
        return best, banks

    def _margin(self):
        if self.exact or (self.ending == "first" and not self.must_roll_hot_dice):
            return 0
        return next(filter(None, (self.longest_turn(2**power) for power in itertools.count(4))))

    def longest_turn(self, rows):
        """The most steps that a turn gains, but for a negligible chance. 0 if past `rows`."""
        best, _ = self._play(np.ones((rows + 1, 1, 1)), rows, np.zeros((1, 1)), won=0.0)
        lasts = best.max(axis=(1, 2, 3))
        return int(np.sum(lasts >= NEGLIGIBLE)) if lasts[0] < NEGLIGIBLE else 0

    def _solve(self):
        by_sum = defaultdict(list)
        for start in np.ndindex(self.starts.shape[:-1]):
            by_sum[sum(start[1:])].append(start)
        for total in sorted(by_sum, reverse=True):
            self._settle(np.array(by_sum[total]))

    def _settle(self, starts):
        """Best replies, then the exact chances of those plays, until the two agree."""
        players, seat, scores = self.players, starts[:, 0], starts[:, 1:]
        place = {tuple(start): index for index, start in enumerate(starts.tolist())}
        after = np.array([place[(s + 1) % self.seats, *rest, own] for s, own, *rest in place])
        least = self.least_bank(scores[:, 0])
        rows = max(self.goal_steps - scores[:, 0].min(), least.max()) + self.margin
        bank = self._after_bank(seat, scores, rows)
        # Outcomes: the chances, then the part of them that comes from banking, then a farkle.
        bank = np.concatenate([bank, bank, 0 * bank[..., :1]], axis=-1)
        won, to_go = np.append(np.tile(np.eye(players)[0], 2), 0.0), self._to_go(scores)
        values = np.tile(np.eye(players)[0], (len(starts), 1))
        for _ in range(MOST_ROUNDS):
            farkle = np.hstack([np.roll(values[after], 1, 1), 0 * values, 1 + 0 * values[:, :1]])
            reply = self._play(bank, least, farkle, values[:, 0] > 0.5, won, to_go)[0][0, -1]
            moved = np.abs(reply[:, :players] - values) > 1e-12 * values
            if not moved.any():
                break
            ahead, farkles, values = np.arange(len(starts)), 1.0, 0.0
            for later in range(players):
                values = values + farkles * np.roll(reply[ahead, players:-1], later, 1)
                farkles, ahead = farkles * reply[ahead, -1:], after[ahead]
            values = values / values.sum(axis=1, keepdims=True)
        moved = moved.any(axis=1)
        for _ in range(players):
            moved |= moved[after]
        self.unstable += int(moved.sum())
        if self._unsettled is not None:
            values[moved] = self._unsettled[*starts[moved].T]
        self.starts[*starts.T] = values

    def _after_bank(self, seat, scores, rows):
        """[total, turn, player] in a game that no one has yet ended."""
        banked, others = scores[:, 0] + np.arange(rows + 1)[:, None], scores[:, 1:]
        short = np.minimum(banked, self.goal_steps - 1)
        bank = np.roll(self.starts[(seat + 1) % self.seats, *others.T, short], 1, axis=-1)
        for each in range(self.seats):
            total, turn = np.nonzero((banked >= self.goal_steps) & (seat == each))
            chasers = others[turn, : self._chasers(each)]
            ending = self._last_round(banked[total, turn, None] - chasers, self.least_bank(chasers))
            bank[total, turn] = np.pad(ending, [(0, 0), (0, self.players - ending.shape[1])])
        return bank

    def _chasers(self, seat):
        return {"first": 0, "final_turn": self.players - 1}.get(
            self.ending, self.players - 1 - seat
        )

    def _last_round(self, gaps, least):
        """The chances of the holder of the top score, then of each chaser, who is so far behind."""
        count = gaps.shape[1]
        if not gaps.size:
            return np.ones((len(gaps), count + 1))
        distinct, place = np.unique(np.hstack([gaps, least]), axis=0, return_inverse=True)
        gaps, least = distinct[:, :count], distinct[:, count:]
        rows = max(gaps[:, 0].max() + 1, least.max()) + self.margin
        rises = np.arange(rows + 1)
        later = self._last_round(
            (gaps[:, 1:] + rises[:, None, None]).reshape(len(rises) * len(gaps), count - 1),
            np.tile(least[:, 1:], (len(rises), 1)),
        ).reshape(len(rises), len(gaps), count)
        # The outcomes of this turn are its own player, the later chasers, and the holder.
        passes = np.pad(later, [(0, 0), (0, 0), (0, 1)])
        fails = passes[0].copy()
        fails[:, [0, -1]] = fails[:, [-1, 0]]
        lead = rises[:, None] - gaps[:, 0]
        bank = np.where((lead > 0)[..., None], passes[lead.clip(0), np.arange(len(gaps))], fails)
        return np.roll(self._play(bank, least[:, 0], fails)[0][0, -1], 1, axis=1)[place.ravel()]

    def _after_last_bank(self, seat, scores, rows):
        """[total, 1, player] for one chaser's turn."""
        count = self.players - 1 - seat
        if self.ending == "final_turn":
            count = [score >= self.goal_steps for score in scores[1:]].index(True)
        chasers, played = np.array([scores[1 : 1 + count]], int), scores[1 + count :]
        banked = scores[0] + np.arange(rows + 1)
        tops = np.maximum(banked, max(played))[:, None]
        ending = self._last_round(tops - chasers, np.repeat(self.least_bank(chasers), rows + 1, 0))
        bank = np.zeros((rows + 1, self.players))
        bank[:, 1 : 1 + count] = ending[:, 1:]
        holder = np.where(banked > max(played), 0, 1 + count + played.index(max(played)))
        bank[np.arange(rows + 1), holder] = ending[:, 0]
        return bank[:, None]
