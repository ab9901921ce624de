"""Everyone's chances once a player has banked the goal.

Each chaser in turn either passes the top score, and then holds it, or drops out. One who passes it
may roll on, since others follow. So the chances are built from the last chaser back. With two
players there is only that one. Scores here are indices, which go on past the end of the grid.

As a rule only the gaps between the scores matter. So all positions with the same gaps are moved to
one place, far from the entry, and there share one *slab* of chances, which is built once.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from farkle_kernels.signed import better, from_chances, to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Lines, Turns
from farkle_kernels.turns.plays import BEST, Play
from farkle_kernels.turns.tables import (
    OFFERS,
    VALUES,
    followed_tables,
    in_both_frames,
    repeated,
    signed_tables,
)
from farkle_solver.errors import NoExactResultError
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, at_seat
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.solver.turns.endings import best_cutoff, last_rows, least_rows, rows_past_goal
from farkle_solver.solver.turns.grouping import distinct, groups
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ways import Slab, Tabulated, Way, bare_turns
from farkle_solver.store.reader import keeping

MOST_CHASED_OFFERS = 60_000_000
SLAB_STEPS = 32  # the scores of the first chaser, or else the banker's before, that a slab covers
CACHE_BYTES = 100_000_000
_TOPS_AT_ONCE = 64


class LastRound:
    """`ways` are by seat, with None for the best play, as it is for all if there are none."""

    def __init__(self, rules: Rules, ways: Sequence[Way | None] = ()) -> None:
        self._rules, self._grid, self._ways = rules, Grid.of(rules), ways or [None]
        self._is_moved = rules.tables.moves_goal  # so that it matters what each bank adds
        self.by_gaps = all(way is None or way.by_gaps for way in ways) and not self._is_moved
        listed = [way for way in ways if isinstance(way, Tabulated)]
        self.reads_farkles = any(way.reads_farkles for way in listed)
        self._may_move = self.by_gaps and not listed and flow.least_bank(rules, 0) <= rules.goal
        self._tabulated, self._kept = cache(self._tabulate), keeping(self.build, CACHE_BYTES)
        self._by_score = keeping(self._last_turns_at, CACHE_BYTES)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return LastRound, (self._rules, self._ways)

    @property
    def rows_past_goal(self) -> int:
        """How far a turn is followed past the score that it must reach."""
        rules = self._rules
        return (
            rows_past_goal(rules) if any(self._ways) else rows_past_goal(rules, best_cutoff(rules))
        )

    def lines(
        self,
        seat: int,
        chasers: Integers,
        count: int,
        *,
        before: Integers | None = None,
        farkles: Integers | None = None,
        of_lengths: bool = False,
        read: Callable[[Slab], Floats] | None = None,
    ) -> Floats:
        """[line, top score from the goal up, hand, player] for the chasers in order and the holder.

        They have the scores chasers[chaser, line], and the first has this seat. If the holder's
        scores `before` are given, that one is offered the bank with each hand. Chasers are followed
        only as far as the `count` top scores go, so those must run `rows_past_goal` beyond the ones
        that are wanted, as a turn's rows do. `read` stands in for `build`, with a cache of its own.
        """
        grid, is_offered = self._grid, before is not None
        hands = DiceSet.of(self._rules, 0).full if is_offered else 1
        found = np.empty((chasers.shape[1], count, hands, len(chasers) + (not of_lengths)))
        may_take = flow.may_take(self._rules, grid.points(chasers)) == flow.has_offers(self._rules)
        moves = self._may_move & may_take.all(axis=0)
        shifts = moves * (2 * grid.scores + SLAB_STEPS - chasers[-1])
        first = (chasers[0] if before is None else before) + shifts
        exact = (chasers + shifts)[int(not grid.has_offers) :]
        counts = farkles if farkles is not None and self.reads_farkles else 0 * chasers
        for (is_moved, block, *rest), some in groups(moves, first // SLAB_STEPS, *exact, *counts):
            wide = range(block * SLAB_STEPS, (block + 1) * SLAB_STEPS)
            lowest = 2 * grid.scores + SLAB_STEPS + 1 if is_moved else grid.scores
            length = is_moved * grid.scores + -(-count // _TOPS_AT_ONCE) * _TOPS_AT_ONCE
            scores, own = rest[: len(exact)], tuple(rest[len(exact) :])
            wide = wide if is_moved else wide[: grid.scores - wide.start]
            tops = range(lowest, lowest + length)
            if grid.has_offers:
                ends = (
                    range(scores[0], scores[0] + 1),
                    tuple(scores[1:]),
                    own,
                    wide[: len(wide) * is_offered],
                )
            else:
                ends = wide, tuple(scores), own, range(0)
            slab = (read or self._kept)(Slab(seat % grid.players, *ends, tops, of_lengths))
            slab = slab.reshape(-1, *slab.shape[2:])[:, :, -hands:]
            places = (first[some] - wide.start + is_offered) * (is_offered or not grid.has_offers)
            windows = np.moveaxis(sliding_window_view(slab, count, axis=1), -1, 2)
            found[some] = windows[places, grid.scores + shifts[some] - lowest]
        return found

    def build(self, slab: Slab) -> Floats:
        """[the first chaser's score, no offer and then each, top score, hand, outcome]."""
        if slab.later:
            return self._chase(slab)
        own, tops = np.array(slab.scores)[:, None, None], np.array(slab.tops)
        offer = self._offers(slab) if self._grid.has_offers else None
        last = self.last_turn(slab.seat, own, slab.farkles[0], tops, offer)
        last = last[..., None] if offer is None else last
        if slab.of_lengths:
            return np.ones((*last.shape, 1))
        return np.stack([to_win(last), to_lose(last)], axis=-1)

    def last_turn(
        self,
        seat: int,
        score: Integers,
        farkles: Integers | int,
        top: Integers,
        offer: Integers | None = None,
    ) -> Floats:
        """The last chaser's signed chance. If offered a total, that is for [..., each hand]."""
        rules, seat = self._rules, seat % self._grid.players
        total = (
            0 * score if offer is None else offer * flow.may_take(rules, self._grid.points(score))
        )
        if isinstance(self._way(seat), Tabulated):
            cases, signed = self._tabulated(seat)
            excess = np.maximum(top - self._grid.scores - (cases.shape[2] - 1), 0)
            case = cases[score, farkles, top - excess - self._grid.scores]
            found = signed[case, np.clip(total - excess, 0, signed.shape[1] - 1)]
            return np.asarray(found[..., 0] if offer is None else found)
        if self._is_moved:
            return self._moved_last_turn(seat, score, top, total, is_offered=offer is not None)
        # Where the least total that may be banked already passes the leader, it is the whole task.
        gap, least = top - score, least_rows(rules, score)
        needed, level_wins = np.maximum(gap, least), (least > gap) * 1
        signed = _best_last_turns(
            at_seat(rules, seat), max(1024, 1 << int(needed.max()).bit_length())
        )
        fresh = signed[level_wins, needed + 1, -1]
        if offer is None:
            return np.asarray(fresh)
        taken = signed[level_wins, np.maximum(needed - total + 1, 0)]
        return better(np.where((total > 0)[..., None], taken, 0.0), fresh[..., None])

    def _moved_last_turn(
        self, seat: int, score: Integers, top: Integers, total: Integers, *, is_offered: bool
    ) -> Floats:
        """`last_turn`, where each score has turns of its own."""
        score, top, total = np.broadcast_arrays(score, top - self._grid.scores, total)
        found = np.empty((*score.shape, DiceSet.of(self._rules, seat).full if is_offered else 1))
        for own in np.unique(score).tolist():
            tops, totals = top[score == own], total[score == own]
            count, rows = (
                -(-int(a.max()) // _TOPS_AT_ONCE) * _TOPS_AT_ONCE + 1 for a in (tops, totals)
            )
            signed = self._by_score(seat, own, count, rows)
            taken = np.where(totals[:, None] > 0, signed[tops, totals], 0.0)
            found[score == own] = better(taken, signed[tops, 0, -1:])[:, -found.shape[-1] :]
        return found if is_offered else found[..., 0]

    def _last_turns_at(self, seat: int, score: int, count: int, rows: int) -> Floats:
        """[top from the goal up, total, hand] the last chaser's signed chance on rolling."""
        sets = packed_sets(self._rules, seat, True)
        gaps = self._grid.scores - score + np.arange(count)
        top = np.maximum(np.maximum(gaps, self._grid.entry_steps), rows) + self.rows_past_goal + 1
        turns = _last_turns(self._rules, sets.full if sets.banks else 1, gaps, gaps, top)
        twice = in_both_frames(self._with_gains(turns, 0 * gaps + score), np.full(count, -0.0))
        return np.asarray(signed_tables(sets, twice, rows, OFFERS if sets.banks else VALUES)[0])

    def _with_gains(self, turns: Turns, scores: Integers) -> Turns:
        """Of chasers with these scores. They gain nothing by a bank short of the goal."""
        if not self._is_moved:
            return turns
        return turns._replace(
            lines=turns.lines._replace(gains=flow.gains(self._rules)), scores=scores
        )

    def _least(self, scores: Integers) -> Integers:
        """The least gain that they may bank. Where there are `gains`, those see to that."""
        return least_rows(self._rules, scores) * (not self._is_moved)

    def _way(self, seat: int) -> Way | None:
        return self._ways[seat % len(self._ways)]

    def _tabulate(self, seat: int) -> tuple[Integers, Floats]:
        """A given last chaser's cases [score, farkles, top], and chances [case, offer, hand]."""
        rules, grid, way = self._rules, self._grid, self._way(seat)
        assert isinstance(way, Tabulated)
        sets = packed_sets(rules, seat, True)
        tops = range(grid.scores, way.lowest + way.infosets.shape[2])
        score, farkles, top = np.ix_(range(grid.scores), range(grid.farkles), tops)
        starts = Starts.at(grid, seat, (score, top), (farkles, 0))
        keys = starts.opponent - starts.score, starts.score * self._is_moved
        examples, cases = distinct(way.infosets_of(starts), *keys)
        starts = starts.where(examples)
        rows, hands = (tops.stop, sets.full) if sets.banks else (1, 1)
        if len(examples) * rows * hands > MOST_CHASED_OFFERS:
            raise NoExactResultError(
                f"In its last turns a policy can tell more than {MOST_CHASED_OFFERS:,} offers "
                "apart, which is the limit. Let it read neither score, or lower the goal."
            )
        gaps = (starts.opponent - starts.score) // grid.step
        top = last_rows(rules, starts, rows)
        scores = grid.index(starts.score)
        turns = _last_turns(rules, sets.full if sets.banks else 1, gaps, self._least(scores), top)
        turns = self._with_gains(turns, scores)
        win = followed_tables(sets, way.play(starts, top), turns, rows, hands)[0]
        return cases.reshape(grid.scores, grid.farkles, -1), from_chances(win, 1 - win)

    def _offers(self, slab: Slab) -> Integers:
        """[score, offer, top] the total with which the first chaser may start."""
        may_take = flow.may_take(self._rules, self._grid.points(np.array(slab.scores)))
        totals = np.maximum(np.array(slab.tops) - np.array(slab.befores, np.int64)[:, None], 0)
        return np.asarray(np.pad(totals, [(1, 0), (0, 0)]) * may_take[:, None, None])

    def _chase(self, slab: Slab) -> Floats:
        """`build`, where others follow the first chaser. One who drops out leaves them no offer."""
        rules, way, tops = self._rules, self._way(slab.seat), slab.tops
        sets, own = packed_sets(rules, slab.seat % rules.players, True), np.array(slab.scores)
        own, hands = own[:, None, None], sets.full if sets.banks else 1
        targets = np.maximum(np.array(tops) + 1, own + self._least(own))
        farthest = np.maximum(targets[..., 0], (own + least_rows(rules, own))[..., 0]).max()
        highest = max(targets.max(), farthest + self.rows_past_goal)
        if slab.befores:  # a taker may begin past the top score
            highest += max(slab.scores[0] - slab.befores[0], 0)
        rest = slab.after_first(range(tops.start, int(highest) + 1), self._grid.has_offers)
        later = self.build(rest)[0]
        # A turn that starts farther from its target is the same turn with more rows below, so one
        # table serves all scores. But a list holds only from its turn's start, as do gains.
        lowest = own if isinstance(way, Tabulated) or self._is_moved else 0 * own + slab.scores[0]
        rows = own - lowest + self._offers(slab)
        keys = np.broadcast_arrays(lowest, targets, np.array(tops))
        examples, table = distinct(*(key.ravel() for key in keys[: 2 + bool(sets.banks or way)]))
        lowest, target, top = (key.ravel()[examples] for key in keys)
        last, origins = highest - lowest, (lowest - tops.start) * hands
        turns = bare_turns(last, last)._replace(
            lines=Lines(np.empty(0), hands),
            origins=origins,
            past_origins=origins,
            least=target - lowest,
        )
        turns = self._with_gains(turns, lowest)
        if not isinstance(way, Tabulated):
            hopes = way.hopes(rest) if way else handed_on(later[-1])
            keyed = turns._replace(
                lines=turns.lines._replace(cells=hopes.ravel()), won=turns.won + 1
            )
            play = Play(BEST, keyed, tie=way.tie if way else 0.0)
        elif sets.banks:
            raise NoExactResultError(
                "In a last round of several chasers, only the best play's offers can be followed."
            )
        else:
            starts = Starts.at(
                self._grid, slab.seat % rules.players, (lowest, top), (slab.farkles[0], 0)
            )
            play = way.template._replace(turns=turns, infosets=way.infosets_of(starts))
        # The outcomes are those of `later` after passing, then not passing, and any winning roll.
        count, table = later.shape[-1], table.reshape(targets.shape)
        ends = np.eye(count + 2)[: count + 1 + sets.can_win]
        cells = np.pad(later[-1].reshape(-1, count), [(0, 0), (0, len(ends) - count)])
        valued = by_outcome(turns, cells, ends[:, count], ends[:, count + 1])
        skipped = np.maximum(top - slab.befores[-1] - 1, 0) if slab.befores else 0 * top
        places = np.maximum(rows - skipped[table], 0)
        chances = followed_tables(sets, play, valued, places.max() + 1, hands, skipped=skipped)
        chances, kept = np.moveaxis(chances, 0, -1)[table, places], count - (not slab.of_lengths)
        by_later = chances[..., count, None] * later[0, : len(tops), -1:]
        by_later[..., :kept] += chances[..., :kept]
        won = chances[..., kept:count].sum(axis=-1) + chances[..., count + 1 :].sum(axis=-1)
        return np.concatenate([won[..., None], by_later], axis=-1)


def handed_on(cells: Floats) -> Floats:
    """The signed chance that the player who has just played does not win, from [..., column]."""
    if cells.shape[-1] == 1:
        return cells[..., 0]
    return from_chances(cells[..., :-1] @ np.ones(cells.shape[-1] - 1), cells[..., -1])


def by_outcome(turns: Turns, cells: Floats, farkled: Floats, won: Floats) -> Turns:
    """The turns once for each outcome, with its chance as their plain worth.

    Those are cells[cell, outcome], farkled[any turn..., outcome] and won[outcome].
    """
    count, turns = len(turns.top), repeated(turns, cells.shape[1])
    shifts = np.arange(cells.shape[1]).repeat(count) * len(cells)
    return turns._replace(
        lines=turns.lines._replace(cells=cells.T.ravel(), is_signed=False),
        origins=turns.origins + shifts,
        past_origins=turns.past_origins + shifts,
        causes=turns.causes + shifts * (turns.causes >= 0),
        frames=np.zeros(len(shifts)),
        farkle=np.broadcast_to(farkled, (count, len(won))).T.flatten(),
        won=won.repeat(count),
        tilts=np.zeros(len(shifts)),
    )


@lru_cache(maxsize=256)
def level_line(rules: Rules, rows: int) -> Floats:
    """The signed chance that the last chaser does not win, by the steps of a lead from 0 up."""
    share = flow.final_share(rules, np.arange(rows))
    return from_chances(1 - share, share)


def _last_turns(rules: Rules, hands: int, gaps: Integers, least: Integers, top: Integers) -> Turns:
    """Those of the last chaser, in frame 0. A bank that leaves a gap is no better than a farkle."""
    lines = Lines(level_line(rules, int((top - gaps).max()) + 1).repeat(hands))
    return bare_turns(0 * gaps, top)._replace(
        lines=lines,
        origins=gaps,
        past_origins=-gaps * hands,
        least=np.maximum(least, gaps),
        won=np.ones(len(top)),
    )


@lru_cache(maxsize=16)
def _best_last_turns(rules: Rules, size: int) -> Floats:
    """[whether just enough wins outright, steps still needed + 1, hand] the chance on rolling."""
    sets = packed_sets(rules, None, True)
    extra = rows_past_goal(rules) * flow.may_be_forced(rules)
    gaps, least, top = np.array([size, size - 1]), np.full(2, size), np.full(2, size + extra + 2)
    turns = _last_turns(rules, sets.full if sets.banks else 1, gaps, least, top)
    tables = signed_tables(
        sets, in_both_frames(turns, np.full(2, -0.0)), size + 2, OFFERS if sets.banks else VALUES
    )
    return np.asarray(tables[0, :, ::-1])
