"""Policies in the form that exact work takes: a `Way` for each seat."""

from functools import cache

import numpy as np

from farkle_kernels.simd import Integers
from farkle_kernels.turns.plays import ENDS, THRESHOLDS, Play
from farkle_kernels.turns.tables import turn_ends
from farkle_kernels.turns.thresholds import NEEDED, NEVER
from farkle_solver.errors import NoExactResultError
from farkle_solver.game import flow
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.grid import Grid
from farkle_solver.game.starts import Starts
from farkle_solver.game.traits import traits
from farkle_solver.policies.exact.asking import Asking
from farkle_solver.policies.named.functions import FunctionPolicy
from farkle_solver.policies.named.optimal import BestPlay
from farkle_solver.policies.named.thresholds import ThresholdPolicy
from farkle_solver.policies.policy import Policy
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.too_large import check_size
from farkle_solver.solver.turns.endings import rows_past_goal
from farkle_solver.solver.turns.grouping import distinct
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ways import NO_TURNS, Tabulated, Way, bare_turns, listed_ends

_INFOSETS_AT_ONCE = 2048


class Ways:
    """Those of some policies at one table. Each is tabulated once for each dice set."""

    def __init__(self, policies: list[Policy]) -> None:
        rules = self.rules = policies[0].rules
        check_size(rules)
        self._have_own_dice = len(dice_sets(rules)) > 1  # a policy sees even their names
        reads_seat = any(
            isinstance(p, FunctionPolicy | BestPlay) and p.reads_seat for p in policies
        )
        self.seats_differ = reads_seat or self._have_own_dice or Grid.of(rules).seats > 1
        self._tabulated = cache(tabulate)

    def of(self, policy: Policy, seat: int) -> Way:
        if isinstance(policy, BestPlay):
            return policy.choosers[seat]
        sharing = range(self.rules.players if self.seats_differ else 1)
        return self._tabulated(policy, range(seat, seat + 1) if self._have_own_dice else sharing)


def tabulate(policy: Policy, seats: range) -> Tabulated:
    """In some seats that have the same dice."""
    assert isinstance(policy, ThresholdPolicy | FunctionPolicy)
    rules, grid, reads = policy.rules, Grid.of(policy.rules), policy.reads
    maker = (
        Asking(policy, seats[0])
        if isinstance(policy, FunctionPolicy)
        else _Listing(policy, seats[0])
    )
    lowest, others = _others(policy, seats)
    others_counted = _others_counted(policy)
    counts = [
        range(grid.farkles if name in reads else 1)
        for name in ("farkles", *["opponent_farkles"] * others_counted)
    ]
    axes = (seats if "seat" in reads else seats[:1]), *others, *counts
    seat, *places = (each.ravel() for each in np.meshgrid(*axes, indexing="ij"))
    scores, (own, *theirs) = places[: len(others)], places[len(others) :]
    # In a last turn the leader has just banked, and the first seat may be one that has none.
    is_last = scores[0] >= grid.scores
    seat = np.maximum(seat, is_last * flow.ends_with_the_round(rules))
    farkles = own, *(each * ~is_last for each in theirs)
    numbers: dict[tuple[int, ...], int] = {}
    infosets = np.empty((grid.scores, len(seat)), np.int64)
    for score in range(grid.scores):
        keys = maker.keys(Starts.at(grid, seat, (score, *scores), farkles))
        examples, alike = distinct(*keys.T)
        found = [
            numbers.setdefault(key, len(numbers)) for key in map(tuple, keys[examples].tolist())
        ]
        infosets[score] = np.array(found)[alike]
        maker.check_infosets(len(numbers))
    offered = np.full(len(numbers), grid.scores - 1)
    np.maximum.at(offered, infosets.ravel(), np.tile(scores[0], grid.scores))
    by_gaps = isinstance(policy, ThresholdPolicy) or not reads & {"score", "opponent"}
    infosets = infosets.reshape(grid.scores, *map(len, axes)).swapaxes(0, 1)
    play = maker.play(np.array([*numbers]), offered)
    return Tabulated(rules, infosets, len(counts), lowest, play, by_gaps)


def _others_counted(policy: ThresholdPolicy | FunctionPolicy) -> int:
    """How many axes the others' farkles take."""
    if isinstance(policy, FunctionPolicy) and "opponent_farkles" in policy.reads:
        return policy.other_counts
    return 1


def _others(policy: ThresholdPolicy | FunctionPolicy, seats: range) -> tuple[int, list[range]]:
    """The lowest of the others' scores that a policy tells apart, and their axes.

    No policy closes a gap past their end, but with a negligible chance.
    """
    rules, grid = policy.rules, Grid.of(policy.rules)
    chases = flow.has_last_turn(rules) and (seats[-1] > 0 or not flow.ends_with_the_round(rules))
    if chases and _others_counted(policy) > 1:
        raise NoExactResultError(
            f"In a last round {policy.name} can read the farkles of those who have dropped out, "
            "and they are too many. Let it leave out opponent_farkles."
        )
    if "others" in policy.reads:
        if chases:
            raise NoExactResultError(
                f"In a last round {policy.name} can read the scores of those who have dropped "
                "out, and they are too many. Let it read opponent in place of others."
            )
        return 0, [range(grid.scores)] * (rules.players - 1)
    past_goal = Problem(rules).rows_past_goal + 1 + grid.turns * traits(rules).bank_depends_on_hand
    lowest = 0 if "opponent" in policy.reads else grid.scores - 1
    return lowest, [range(lowest, grid.scores + past_goal * chases)]


class _Listing:
    """As `Asking`, for thresholds."""

    def __init__(self, policy: ThresholdPolicy, seat: int) -> None:
        self._policy, self._seat = policy, seat

    def keys(self, starts: Starts) -> Integers:
        self._thresholds = found = self._policy.thresholds(starts, self._seat)
        rules, totals = self._policy.rules, found.totals.reshape(len(found.tables), -1)
        # Where no bank of the goal is changed, all chasers may as well have the highest score.
        are_alike = flow.is_last_turn(rules, starts.opponent) & (not rules.tables.moves_goal)
        scores = np.where(are_alike, max(len(found.gains) - 1, 0), found.scores)
        return np.column_stack([found.tables, scores, totals])

    def check_infosets(self, count: int) -> None:
        """Thresholds cost too little to need a limit."""

    def play(self, keys: Integers, offered: Integers) -> Play:
        """With no offers, a turn's ends are found once and then cost far less than its table."""
        rules, totals = self._policy.rules, keys[:, 2:].reshape(len(keys), -1, 3).copy()
        tables, scores = keys[:, :2].T.copy()
        thresholds = self._thresholds._replace(totals=totals, tables=tables, scores=scores)
        if traits(rules).bank_depends_on_hand:
            return Play(THRESHOLDS, NO_TURNS, thresholds=thresholds)
        needed = totals[..., NEEDED].max(axis=1, where=totals[..., NEEDED] < NEVER, initial=0)
        ends, causes = [], []
        for infosets in np.split(
            np.arange(len(keys)), range(_INFOSETS_AT_ONCE, len(keys), _INFOSETS_AT_ONCE)
        ):
            top = needed[infosets] + rows_past_goal(rules)
            play = Play(THRESHOLDS, bare_turns(needed[infosets], top), infosets, thresholds)
            farkle, won, banks = turn_ends(packed_sets(rules, self._seat), play, int(top.max()) + 1)
            causes.append(farkle[:, 1:])
            banks[:, 0, 0] = won
            lengths = banks.shape[1] - np.argmax(banks[:, ::-1, 0] > 0, axis=1)
            ends += [
                each[:length].copy() for each, length in zip(banks[..., 0], lengths, strict=True)
            ]
        return Play(ENDS, NO_TURNS, lists=listed_ends(ends)._replace(causes=np.vstack(causes)))
