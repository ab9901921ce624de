"""Where each bank and farkle leads, and so what it gives every player by the stored chances.

Nothing here comes from the solver: the least bank, the penalty, the offers and the endings are
worked out afresh from the rules and any variant's tables. Scores are indices along a store's
axes.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.reference import Floats, Integers
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.verify.last_round import Chaser, LastRound, MovedLastRound
from farkle_solver.verify.plain_turns import Ends, plain_margin, plain_sets
from farkle_solver.verify.stored import Stored


class StoredTurns(NamedTuple):
    """Some turn starts of one seat. Players go in playing order, from the one with the dice."""

    seat: int
    scores: Integers  # [player, turn]
    farkles: Integers  # [player, turn]


class TurnEnds:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._grid = rules, (grid := Grid.of(rules))
        self._sets = [plain_sets(rules, seat) for seat in range(len(dice_sets(rules)))]
        self._extras, self._shifts = _moves(rules)
        self._most_extra = int(np.nanmax(self._extras, initial=0))
        scores, totals = np.arange(grid.scores)[:, None], np.arange(self._extras.shape[1])
        is_far = scores + totals + np.fmax(self._extras, 0) >= grid.scores
        is_moved = bool(self._extras[is_far].any() or self._extras[:, -1].any())
        self._margin = max(plain_margin(rules, sets, is_moved) for sets in self._sets)
        self._last_round: LastRound | MovedLastRound = LastRound(rules, self._sets, self._margin)
        if is_moved:
            totals = np.arange(grid.turns * (1 + grid.has_offers) + self._margin + 2)
            reached = self._banked(scores, totals)[0] - grid.scores
            self._last_round = MovedLastRound(rules, self._sets, reached)

    def work(self, rows: int) -> int:
        """About how many options are weighed in a turn that is wanted to this many rows."""
        options = sum(len(sets.options) for sets in self._sets) // len(self._sets)
        return (max(self._grid.turns // 2 + 1, rows) + self._margin) * options

    @property
    def most_states(self) -> int:
        """In one turn."""
        return (self._grid.turns + self._margin + 2) * max(len(sets.farkle) for sets in self._sets)

    def __call__(self, turns: StoredTurns, stored: Stored, rows: int) -> Ends:
        """The ends of turns that are wanted to this many rows."""
        grid, score = self._grid, turns.scores[0]
        least, to_go = self._least(score), grid.scores - score
        top = max(to_go.max(), least.max(), rows) + max(self._margin, 1)
        banked, allowed = self._banked(score, np.arange(top + 1)[:, None])
        is_past = banked >= grid.scores
        first, end = is_past.any(axis=1).argmax(), np.flatnonzero(~is_past.all(axis=1))[-1] + 1
        past = self._past_goal(turns, banked[first:] - grid.scores, max(grid.entry_steps, rows))
        banked = np.minimum(banked[:end], grid.scores - 1)
        if self._rules.turn.piggyback:
            short = self._after_offer(turns, stored, banked)
        else:
            short = self._hand_over(turns, stored, banked, 0 * score)[:, :, None]
        bank = np.empty((top + 1, *short.shape[1:]))
        bank[:end] = short
        np.copyto(bank[first:], past, where=is_past[first:, :, None, None])
        return Ends(
            self._sets[turns.seat % len(self._sets)],
            bank,
            self._after_farkles(turns, stored),
            allowed,
            to_go if self._rules.end.exact else None,
        )

    def offers(self, turns: StoredTurns, stored: Stored, count: int) -> tuple[Integers, Floats]:
        """From the first `count` scores before the last player's bank: what the store says of them.

        Returns the totals [turn, before], which are 0 or less where there is none to be taken, and
        the chances [turn, before, hand - 1, player]. A banker has no farkles in a row.
        """
        before, follows_bank = np.arange(count)[:, None], turns.farkles[-1] == 0
        totals = (turns.scores[-1] - before) * (follows_bank & self._may_take(turns.scores[0]))
        chances = stored.offers(turns.seat, [*turns.scores, before], [*turns.farkles[:-1]])
        return totals.T, chances.swapaxes(0, 1)

    def _banked(self, score: Integers, total: Integers) -> tuple[Integers, np.ndarray]:
        """The score after each bank, and whether it is allowed. If not, the score stays."""
        extra = self._extras[score, np.minimum(total, self._extras.shape[1] - 1)]
        allowed = (total >= self._least(score)) & ~np.isnan(extra)
        counts = allowed | (self._rules.end.exact & (score + total >= self._grid.scores))
        return (score + np.where(counts, total + extra, 0)).astype(np.int64).clip(0), allowed

    def _after_farkles(self, turns: StoredTurns, stored: Stored) -> Floats:
        """[turn, cause, player]. Only a game of two has a cause that loses."""
        score, farkles = turns.scores[0], (turns.farkles[0] + 1) % self._grid.farkles
        shifts, penalty = self._shifts[:, score], self._grid.penalty_steps * (farkles == 0)
        moved = (score + np.nan_to_num(shifts).astype(np.int64)).clip(0)
        chances = self._hand_over(turns, stored, (moved - penalty).clip(0), farkles)
        chances[np.isnan(shifts)] = np.eye(self._grid.players)[1]
        return chances.swapaxes(0, 1)

    def _is_on_board(self, score: Integers) -> np.ndarray:
        return self._grid.floor + score * self._grid.step > 0

    def _least(self, score: Integers) -> Integers:
        return np.where(self._is_on_board(score), self._grid.min_steps, self._grid.entry_steps)

    def _may_take(self, score: Integers) -> np.ndarray:
        piggyback = self._rules.turn.piggyback
        return np.asarray((self._is_on_board(score) | (piggyback is True)) & bool(piggyback))

    def _chasers(self, seat: int) -> int:
        others = self._grid.players - 1
        return {"first": 0, "equal_turns": others - seat, "final_turn": others}[
            self._rules.end.rule
        ]

    def _hand_over(
        self, turns: StoredTurns, stored: Stored, score: Integers, farkles: Integers
    ) -> Floats:
        """[..., turn, player] once the next player starts afresh, and this one is left so."""
        seat = (turns.seat + 1) % self._grid.seats
        theirs = stored.starts(seat, [*turns.scores[1:], score], [*turns.farkles[1:], farkles])
        return np.roll(theirs, 1, axis=-1)

    def _after_offer(self, turns: StoredTurns, stored: Stored, score: Integers) -> Floats:
        """[row, turn, hand - 1, player] once the next player is offered a bank to this score."""
        (before, *others), seat = turns.scores, (turns.seat + 1) % self._grid.seats
        theirs = stored.offers(seat, [*others, score, before], [*turns.farkles[1:]])
        return np.roll(theirs, 1, axis=-1)

    def _past_goal(self, turns: StoredTurns, steps: Integers, wanted: int) -> Floats:
        """[row, turn, hand - 1, player] after banks so far past the goal, to well past `wanted`."""
        grid, count = self._grid, wanted + self._margin + 1 + self._most_extra
        chasing = turns.scores[1 : 1 + self._chasers(turns.seat)]
        is_offered = bool(self._rules.turn.piggyback and len(chasing))
        keys = np.vstack([(grid.scores - turns.scores[0]) * is_offered, chasing]).T
        distinct, of_turn = np.unique(keys, axis=0, return_inverse=True)
        hands = len(self._sets[0].farkle) if is_offered else 1
        chances = np.zeros((len(distinct), count, hands, grid.players))
        for line, key in zip(chances, distinct, strict=True):
            total, scores = int(key[0]), key[1:]
            fields = grid.scores - scores, self._least(scores), self._may_take(scores)
            chasers = tuple(map(Chaser, *(each.tolist() for each in fields)))
            line[..., : len(key)] = self._last_round.chances(turns.seat + 1, chasers, count, total)
        return np.asarray(chances[of_turn, steps.clip(0, count - 1)])


def _moves(rules: Rules) -> tuple[Floats, Floats]:
    """The steps that a variant adds to banks [score, total] and after farkles [cause, score].

    They are NaN for a bank that is barred, and a farkle that loses. The last total stands for all
    higher ones.
    """
    count, tables = Grid.of(rules).scores, rules.tables
    banks = tables.banks[-count:]
    extras = np.zeros((count, 1 + max((runs[-1][0] for runs in banks), default=0)))
    for own, runs in zip(extras, banks, strict=False):
        for total, extra in runs:
            own[total:] = np.nan if extra is None else extra
    shifts = [each[-count:] if each else [np.nan] * count for each in tables.farkles]
    return extras, np.array(shifts or [[0] * count], float)
