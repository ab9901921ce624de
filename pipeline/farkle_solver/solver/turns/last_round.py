"""Everyone's chances once a player has banked the goal.

Each chaser in turn either passes the top score, and then holds it, or drops out. One who passes it
may roll on, since others follow. So the chances are built from the last chaser back. With two
players there is only that one. Scores here are indices, which go on past the end of the grid.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from farkle_kernels.signed import better, from_chances, to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Lines, Turns
from farkle_kernels.turns.plays import BEST, Play
from farkle_kernels.turns.tables import OFFERS, VALUES, followed_tables, repeated, signed_tables
from farkle_solver.errors import NoExactResultError
from farkle_solver.game import flow
from farkle_solver.game.dice import at_seat
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.solver.turns.endings import last_rows, least_rows, rows_past_goal
from farkle_solver.solver.turns.grouping import distinct
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ways import Tabulated, Way, bare_turns

MOST_CHASED_OFFERS = 60_000_000


class LastRound:
    """`ways` are by seat, with None for the best play, as it is for all if there are none."""

    def __init__(self, rules: Rules, ways: Sequence[Way | None] = ()) -> None:
        self._rules, self._grid, self._ways = rules, Grid.of(rules), ways or [None]
        self.by_gaps = all(way is None or way.by_gaps for way in ways)
        self._tabulated = cache(self._tabulate)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return LastRound, (self._rules, self._ways)

    def chances(self, seat: int, chasers: Sequence[range], tops: range) -> Floats:
        """[each chaser's score..., top score, player], for the chasers in order and the holder.

        The first chaser has this seat. Chasers are followed only as far as the highest of `tops`,
        so those must run `rows_past_goal` beyond the ones that are wanted, as a turn's rows do.
        """
        if len(chasers) < 2:
            scores = np.array(chasers, np.int64).T
            last = (
                self.last_turn(seat, scores, 0, np.array(tops)) if chasers else np.zeros(len(tops))
            )
            return np.stack([to_win(last), to_lose(last)][1 - len(chasers) :], axis=-1)
        later = self.chances(seat + 1, chasers[1:], self._later_tops(chasers[0], tops))
        by_later, won = self._chase(seat, chasers, tops, later, keeps_top=True)
        return np.concatenate([won, by_later], axis=-1)

    def lengths(self, seat: int, chasers: Sequence[range], tops: range) -> Floats:
        """As `chances`, but of there being one turn, two and so on: a winning roll ends a round."""
        if len(chasers) == 1:
            return np.ones((len(chasers[0]), len(tops), 1))
        later = self.lengths(seat + 1, chasers[1:], self._later_tops(chasers[0], tops))
        by_later, won = self._chase(seat, chasers, tops, later, keeps_top=False)
        return np.concatenate([won, by_later], axis=-1)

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
        examples, cases = distinct(way.infosets_of(starts), starts.opponent - starts.score)
        starts = starts.where(examples)
        rows, hands = (tops.stop, sets.full) if sets.banks else (1, 1)
        if len(examples) * rows * hands > MOST_CHASED_OFFERS:
            raise NoExactResultError(
                f"In its last turns a policy can tell more than {MOST_CHASED_OFFERS:,} offers "
                "apart, which is the limit. Let it read neither score, or lower the goal."
            )
        gaps = (starts.opponent - starts.score) // grid.step
        top = last_rows(rules, starts, rows)
        turns = _last_turns(
            rules, sets.full if sets.banks else 1, gaps, flow.least_row(rules, starts.score), top
        )
        win = followed_tables(sets, way.play(starts, top), turns, rows, hands)[0]
        return cases.reshape(grid.scores, grid.farkles, -1), from_chances(win, 1 - win)

    def _targets(self, scores: range, tops: range) -> Integers:
        """[score, 1, top] the least score with which a chaser passes the top one."""
        own = np.array(scores)[:, None, None]
        return np.asarray(np.maximum(np.array(tops) + 1, own + least_rows(self._rules, own)))

    def _later_tops(self, scores: range, tops: range) -> range:
        targets = self._targets(scores, tops)
        highest = max(targets.max(), targets[..., 0].max() + rows_past_goal(self._rules))
        return range(tops.start, int(highest) + 1)

    def _chase(
        self, seat: int, chasers: Sequence[range], tops: range, later: Floats, keeps_top: bool
    ) -> tuple[Floats, Floats]:
        """The outcomes of `later`, from before the first chaser's turn, and that chaser's own win.

        With `keeps_top`, the last outcome is the holder's: it is this chaser's, once that passes.
        """
        rules, way, own = self._rules, self._way(seat), np.array(chasers[0])[:, None, None]
        sets, shape = packed_sets(rules, seat % rules.players), (*map(len, chasers), len(tops), -1)
        later, targets = later.reshape(-1, *later.shape[-2:]), self._targets(chasers[0], tops)
        lines, length, count = later.shape
        # A turn that starts farther from its target is the same turn with more rows below, so one
        # table serves all whose later chasers are as far from that target.
        every = np.arange(targets.min(), targets.max() + 1)
        examples, alike = self._alike(chasers[1:], every)
        line, target = np.divmod(examples, len(every))
        target_row = np.zeros(len(examples), np.int64)
        np.maximum.at(target_row, alike, np.tile(every - chasers[0].start, lines))
        table = alike.reshape(lines, -1)[np.arange(lines)[:, None], targets - every[0]]
        rows = target_row[table] - (targets - own)
        if isinstance(way, Tabulated):  # but a list holds only from its turn's start
            starts = Starts.at(self._grid, seat % rules.players, (own, np.array(tops)), (0, 0))
            played = np.broadcast_to(
                way.infosets_of(starts).reshape(targets.shape), table.shape
            ).ravel()
            examples, cases = distinct(table.ravel(), rows.ravel(), played)
            shared = table.ravel()[examples]
            line = line[shared]
            target = target[shared]
            target_row = target_row[shared] - rows.ravel()[examples]
            table, rows = cases.reshape(table.shape), 0 * rows
        ahead = every[target] - tops.start
        origins, top = line * length + ahead - target_row, target_row + length - 1 - ahead
        turns = bare_turns(top, top)._replace(
            origins=origins, past_origins=origins, least=target_row
        )
        if isinstance(way, Tabulated):
            play = way.template._replace(turns=turns, infosets=played[examples])
        else:
            later_tops = range(tops.start, tops.start + length)
            hopes = way.hopes(seat, chasers[1:], later_tops) if way else later
            signed = from_chances(hopes[..., :-1].sum(axis=-1), hopes[..., -1]).ravel()
            play = Play(
                BEST,
                turns._replace(lines=Lines(signed), won=turns.won + 1),
                tie=way.tie if way else 0.0,
            )
        # The outcomes are those of `later` after passing, then not passing, and any winning roll.
        ends = np.eye(count + 2)[: count + 1 + sets.can_win]
        cells = np.pad(later.reshape(-1, count), [(0, 0), (0, len(ends) - count)])
        valued = by_outcome(turns, cells, ends[:, count], ends[:, count + 1])
        chances = followed_tables(sets, play, valued, rows.max() + 1, 1)[..., 0]
        chances = np.moveaxis(chances, 0, -1)[table, rows]
        by_later = chances[..., count, None] * later[:, : len(tops)]
        by_later[..., : count - keeps_top] += chances[..., : count - keeps_top]
        won = chances[..., count + 1 :].sum(axis=-1) + keeps_top * chances[..., count - 1]
        return by_later.reshape(shape), won.reshape(shape)

    def _alike(self, chasers: Sequence[range], targets: Integers) -> tuple[Integers, Integers]:
        """`distinct` over [these chasers' scores..., target], by what their turns depend on."""
        *scores, target = (each.ravel() for each in np.meshgrid(*chasers, targets, indexing="ij"))
        least = (least_rows(self._rules, each) for each in scores)
        return distinct(*(target - each for each in scores), *least, target * (not self.by_gaps))


def by_outcome(turns: Turns, cells: Floats, farkled: Floats, won: Floats) -> Turns:
    """The turns once for each outcome, with its chance as their plain worth.

    Those are cells[cell, outcome], and [outcome] after a farkle and after a winning roll.
    """
    count, turns = len(turns.top), repeated(turns, cells.shape[1])
    shifts = np.arange(cells.shape[1]).repeat(count) * len(cells)
    return turns._replace(
        lines=Lines(cells.T.flatten(), turns.lines.stride, is_signed=False),
        origins=turns.origins + shifts,
        past_origins=turns.past_origins + shifts,
        frames=np.zeros(len(shifts)),
        farkle=farkled.repeat(count),
        won=won.repeat(count),
    )


@lru_cache(maxsize=256)
def level_line(rules: Rules, rows: int) -> Floats:
    """The signed chance that the last chaser does not win, by the steps of a lead from 0 up."""
    share = flow.final_share(rules, np.arange(rows))
    return from_chances(1 - share, share)


def _last_turns(rules: Rules, hands: int, gaps: Integers, least: Integers, top: Integers) -> Turns:
    """Those of the last chaser, in frame 0. A bank that leaves a gap is no better than a farkle."""
    lines = Lines(level_line(rules, int((top - gaps).max()) + 1).repeat(hands))
    zeros = np.zeros(len(top))
    return Turns(
        lines, gaps, -gaps * hands, 0 * gaps, np.maximum(least, gaps), top, zeros, zeros, zeros + 1
    )


@lru_cache(maxsize=16)
def _best_last_turns(rules: Rules, size: int) -> Floats:
    """[whether just enough wins outright, steps still needed + 1, hand] the chance on rolling."""
    sets = packed_sets(rules, None, True)
    extra = rows_past_goal(rules) * flow.must_roll(rules, rules.dice)
    gaps, least, top = np.array([size, size - 1]), np.full(2, size), np.full(2, size + extra + 2)
    turns = _last_turns(rules, sets.full if sets.banks else 1, gaps, least, top)
    tables = signed_tables(
        sets, turns, np.full(2, -0.0), size + 2, OFFERS if sets.banks else VALUES
    )
    return np.asarray(tables[0, :, ::-1])
