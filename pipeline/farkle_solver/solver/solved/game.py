"""A solved game: what every command reads, whatever solved it and wherever its chances are held.

A *cell* has a turn start's chances as the solver holds them: one signed chance for two players, or
else each player's, from the one with the dice.
"""

import threading
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache, cached

from farkle_kernels.signed import from_chances, to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.ties import TIE
from farkle_kernels.turns.batch import Lines, Turns
from farkle_kernels.turns.tables import in_frames
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.starts import Handover, Starts, farkled, handover
from farkle_solver.game.traits import traits
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.limits import offer_bytes
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns.grouping import distinct, groups
from farkle_solver.solver.turns.last_round import handed_on, level_line
from farkle_solver.solver.turns.ways import Slab
from farkle_solver.store.chunks import Position
from farkle_solver.store.reader import BlockReader

CACHE_BYTES = 100_000_000
_CELLS_AT_ONCE = 16_000_000
Array = Literal["starts", "offered", "start_regret", "start_bias"]
Read = TypeVar("Read", bound=Callable[..., Floats])


class Ends(NamedTuple):
    """Some turns, with the cell that each of their ends leads to. Their frames are still open."""

    turns: Turns
    cells: Floats  # [cell, column] of their lines
    farkled: Floats  # [turn, column] after a plain farkle. The other causes are among the cells


class Solved:
    """`bound` picks one of a problem's two. `cache_bytes` are for what it has read or worked out.

    Scores are indices here, but for those of `Starts`.
    """

    def __init__(
        self, problem: Problem, layout: Layout, bound: int = 0, cache_bytes: int = CACHE_BYTES
    ) -> None:
        self.problem, self.layout, self.bound = problem, layout, bound
        self.rules, self.grid, self.cache_bytes = problem.rules, layout.grid, cache_bytes
        # With more than two, plays that are near for their player differ for the others.
        self.tie, self._columns = (TIE, 1) if self.grid.players == 2 else (0.0, self.grid.players)
        by_hand = traits(self.rules).bank_depends_on_hand
        self.hands, self._by_hand = DiceSet.of(self.rules, 0).full if by_hand else 1, by_hand
        held: LRUCache[object, Floats] = LRUCache(cache_bytes, attrgetter("nbytes"))
        lock = threading.Lock()

        def kept(read: Read) -> Read:
            return cached(held, lambda *key: (read.__name__, key), lock)(read)  # type: ignore[return-value]

        self._chunk, self._offers = kept(self._cells_of), kept(self._offers_of)
        self._read, self._slab = kept(self.read), kept(problem.last_round.build)
        self._blocks = BlockReader(layout.axis, self._chunk)

    has_regrets = has_biases = False

    def read(self, array: Array, position: Position) -> Floats:
        """A chunk of one of these:

        starts        the cells, as [part, each score..., whatever else it has]
        offered       [part, each score..., the last one before, the other counts..., hand,
                      any player]
        start_regret  [part, each score..., any counts of farkles...], if it `has_regrets`
        start_bias    the same, if it `has_biases`
        """
        raise NotImplementedError

    def holding(self, cache_bytes: int) -> "Solved":
        """The same game, for work that comes back to all of it again and again."""
        return self

    @property
    def offer_bytes(self) -> int:
        """Those that it reads, to play every turn once."""
        return offer_bytes(self.grid)

    @property
    def turns_at_once(self) -> int:
        """About how many turns' `ends` fit the memory of one call."""
        return _CELLS_AT_ONCE // (self.grid.scores * self.hands * self._columns) + 1

    def chances(self, *spans: range) -> Floats:
        """[seat, each score..., each count of farkles..., player] at a block of turn starts."""
        cells = self._blocks(*spans)[self.bound :: self.problem.bounds]
        return cells if self._columns > 1 else np.concatenate([to_win(cells), to_lose(cells)], -1)

    def signed(self, *spans: range) -> Floats:
        """The first of those `chances`, precise at both ends."""
        chances = self.chances(*spans)
        return from_chances(chances[..., 0], chances[..., 1:].sum(axis=-1))

    def opening(self, seat: int = 0) -> Floats:
        """Each player's chance before the first turn, if this seat has that turn."""
        zero = range(self.grid.index(0), self.grid.index(0) + 1)
        by_seat = self.chances(*[zero] * self.grid.players)
        return np.asarray(by_seat[seat % len(by_seat)].reshape(-1, self.grid.players)[0])

    def cells(self, starts: Starts) -> Floats:
        """[turn, column] at any starts that are no last turns."""
        return self._gather(self._chunk, self._part(starts.seat, self.bound), starts, self._columns)

    def regrets(self, starts: Starts) -> Floats:
        """[turn] what each could gain by another play. Only one with no stable play has any."""
        regrets = np.zeros(len(starts.seat))
        if self.has_regrets and (is_held := ~flow.is_last_turn(self.rules, starts.opponent)).any():
            regrets[is_held] = self._at("start_regret", starts.where(is_held))
        return regrets

    def biases(self, starts: Starts) -> Floats:
        """[turn] by which each one's play is `Problem.biased`."""
        return self._at("start_bias", starts)

    def _at(self, array: Array, starts: Starts) -> Floats:
        counted = starts if self.grid.penalty_steps else starts._replace(farkles=())
        return self._gather(partial(self._read, array), self._part(starts.seat, 0), counted)

    def ends(self, starts: Starts, top: Integers) -> Ends:
        """Of any turns, each followed up to its row in `top`."""
        over, count = handover(self.rules, starts), len(top)
        origins, past_origins, causes = np.zeros((3, count), np.int64) - [[0], [0], [1]]
        plain, least = np.empty((count, self._columns)), over.least.copy()
        pieces, size = list[Floats](), 0
        for (is_last, chasers, seat), some in groups(over.is_last, over.chasers, starts.seat):
            own = over if isinstance(some, slice) else handover(self.rules, starts.where(some))
            past, at = self._past_goal(own, seat, chasers, is_last, top[some])
            if is_last:
                plain[some], least[some] = self._dropped_out(own, seat, chasers, top[some])
            else:
                short, from_ = self._short_of_goal(own)
                plain[some], others = self._farkles(starts.where(some))
                origins[some] = from_ + size
                causes[some] = size + len(short) + others.shape[1] * np.arange(len(others))
                pieces += [short, others.reshape(-1, self._columns)]
                size += len(short) + len(pieces[-1])
            past_origins[some] = at + size
            pieces, size = [*pieces, past], size + len(past)
        cells, goal = np.concatenate(pieces), over.passing * ~over.is_last
        lines = Lines(
            np.ascontiguousarray(handed_on(cells)), self.hands, True, flow.gains(self.rules)
        )
        limits = goal, least, top, over.won_from, self.grid.index(starts.score), causes
        return Ends(
            Turns._make([lines, origins, past_origins, *limits, *[np.empty(0)] * 4]), cells, plain
        )

    def _cells_of(self, position: Position) -> Floats:
        chunk, players = self.read("starts", position), self.grid.players
        return chunk.reshape(*chunk.shape[: 1 + players], *[self.grid.farkles] * players, -1)

    def _offers_of(self, position: Position) -> Floats:
        chunk, players = self.read("offered", position), self.grid.players
        counts = [self.grid.farkles] * (players - 1)
        return chunk.reshape(*chunk.shape[: 2 + players], *counts, self.hands, -1)

    def _part(self, seat: Integers, bound: int) -> Integers:
        return seat % self.problem.seats * self.problem.bounds + bound

    def _next_part(self, after: Starts) -> Integers:
        """One player's lower bound goes with the other's upper one."""
        return self._part(after.seat, self.problem.bounds - 1 - self.bound)

    def _gather(
        self, read: Callable[[Position], Floats], part: Integers, starts: Starts, *columns: int
    ) -> Floats:
        chunks, within = np.divmod(
            self.grid.index(np.array(starts.scores)), self.layout.chunk_steps
        )
        found = np.empty((len(part), *columns))
        for position, some in groups(*chunks, alone=0):
            counts = (each[some] for each in starts.farkles)
            found[some] = read(position)[part[some], *within[:, some], *counts]
        return found

    def _farkles(self, starts: Starts) -> tuple[Floats, Floats]:
        """The cells after a plain farkle [turn, column], and after others [turn, cause, column]."""
        cells = np.full((len(starts.seat), self.rules.tables.causes, self._columns), -0.0)
        for cause in range(cells.shape[1]):
            if not flow.loses(self.rules, cause):
                cells[:, cause] = self._farkled(starts, farkled(self.rules, starts, cause))
        return cells[:, 0], cells[:, 1:]

    def _farkled(self, starts: Starts, after: Starts) -> Floats:
        cells = self._gather(self._chunk, self._next_part(after), after, self._columns)
        if self.problem.loses_below_floor(self.bound):
            cells[flow.falls_through_floor(self.rules, starts.score, starts.farkles[0])] = -0.0
        return cells

    def _short_of_goal(self, over: Handover) -> tuple[Floats, Integers]:
        """The cells [line, the banker's score, hand] as [cell, column], and each turn's origin."""
        after = lowest = over.banked
        if self.grid.bank_fall:
            fallen = after.scores[-1] + np.minimum(over.least, 0) * self.grid.step
            lowest = after._replace(scores=(*after.scores[:-1], fallen))
        cells, line = self.lines(lowest, self._by_hand)
        to_go = self.grid.scores - self.grid.index(after.scores[-1])
        return cells.reshape(-1, self._columns), ((line + 1) * cells.shape[1] - to_go) * self.hands

    def lines(self, after: Starts, is_offered: bool) -> tuple[Floats, Integers]:
        """The cells [line, the banker's score, hand, column] after banks, and [turn] its line.

        The scores end at the goal, and start no later than the lowest in `after`. With no offer
        there is one hand.
        """
        layout, scores = self.layout, self.grid.index(np.array(after.scores))
        # An offer also depends on the banker's score before the bank, which is the last here.
        keys = np.array([self._next_part(after), *scores[: None if is_offered else -1]])
        keys = np.concatenate([keys, after.farkles])
        examples, line = distinct(*keys)
        keys, players = keys[:, examples], len(after.farkles)
        chunks, keys[1:-players] = np.divmod(keys[1:-players], layout.chunk_steps)
        first = int(scores[-1].min()) // layout.chunk_steps
        lowest, hands = first * layout.chunk_steps, self.hands if is_offered else 1
        cells = np.zeros((len(examples), self.grid.scores - lowest, hands, self._columns))
        for position, some in groups(*chunks, alone=0):
            own = tuple(keys[:, some])
            for chunk in range(position[-1] if is_offered else first, layout.count):
                start = chunk * layout.chunk_steps - lowest
                span = slice(start, start + layout.chunk_steps)
                if is_offered:
                    offers = self._offers((*position[:-1], chunk, position[-1]))
                    cells[some, span] = offers[*own[:players], :, *own[players:-1]]
                else:
                    found = self._chunk((*position, chunk))
                    cells[some, span, 0] = found[*own[:players], :, *own[players:]]
        return cells, line

    def _past_goal(
        self, over: Handover, seat: int, chasers: int, is_last: int, top: Integers
    ) -> tuple[Floats, Integers]:
        """The same for the banks that reach the goal, or in a last turn the top score."""
        if not chasers:  # only a last turn can end level
            leads = 1 - over.passing if is_last else 0 * top + 1
            signed = level_line(self.rules, int((top + leads).max()) + 1).repeat(self.hands)
            return self._as_cells(signed), leads * self.hands
        *others, own = scores = self.grid.index(np.array(over.banked.scores))
        goal, counts = self.grid.scores, np.array(over.banked.farkles[:chasers])
        if self._by_hand and self._columns == 1:
            signed, origins = self.problem.offered_past_goal(over.banked, int(top.max()) + 1)
            return signed[:, None], origins
        examples, line = distinct(*others[:chasers], *counts, own * self._by_hand)
        tops, counts = np.arange(goal, (own + top).max() + 1), counts[:, examples]
        if self._columns == 1:
            cells = self.problem.last_round.last_turn(
                seat + 1, scores[:1, examples].T, counts.T, tops
            )
        else:
            before = own[examples] if self._by_hand else None
            cells = self.last_rounds(seat, scores[:chasers, examples], len(tops), counts, before)
        return cells.reshape(-1, self._columns), (line * len(tops) + own - goal) * self.hands

    def last_rounds(
        self, seat: int, chasers: Integers, count: int, farkles: Integers, before: Integers | None
    ) -> Floats:
        """`LastRound.lines` with a column for every player, once this seat holds the top score."""
        lines = self.problem.last_round.lines(
            seat + 1, chasers, count, before=before, farkles=farkles, read=self._slab
        )
        return np.insert(lines, [-1] * (self._columns - lines.shape[-1]), 0.0, axis=-1)

    def hopes(self, after: Slab) -> Floats:
        """[top, hand] the signed chance of not winning, on taking the top score before these."""
        return handed_on(self.problem.last_round.build(after._replace(of_lengths=False))[0, -1])

    def _as_cells(self, signed: Floats) -> Floats:
        """Where the player who has just played is the only one who can have won."""
        if self._columns == 1:
            return signed[:, None]
        return np.pad(to_lose(signed)[:, None], [(0, 0), (self._columns - 1, 0)])

    def _dropped_out(
        self, over: Handover, seat: int, chasers: int, top: Integers
    ) -> tuple[Floats, Integers]:
        """The cells after last turns that do not pass the top score, and the least row that counts.

        That score stays with whoever got there first. Any lower bank is no better than a farkle.
        """
        if self._columns == 1:
            return np.full((len(top), 1), -0.0), np.maximum(over.least, over.passing - 1)
        cells = np.eye(self._columns)[0 * top - 1]
        if chasers:
            *others, own = self.grid.index(np.array(over.banked.scores))
            above, counts = own - self.grid.scores, np.array(over.banked.farkles[:chasers])
            later, count = np.array(others[:chasers]), int((above + top).max()) + 1
            lines = self.last_rounds(seat, later, count, counts, None)
            cells = lines[np.arange(len(top)), above + over.passing - 1, 0]
        held, cells[:, -1] = cells[:, -1].copy(), 0.0
        cells[np.arange(len(cells)), np.argmax(over.banked.scores[:-1], axis=0)] = held
        return cells, np.maximum(over.least, over.passing)


def in_own_frames(ends: Ends) -> Turns:
    """Each turn in the frame that suits its farkle."""
    farkled = handed_on(ends.farkled)
    return in_frames(ends.turns, farkled, 1.0 - np.signbit(farkled))
