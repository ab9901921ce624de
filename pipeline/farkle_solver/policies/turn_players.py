"""Each kind of policy playing many turns at once, with dice."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np

from farkle_kernels.batch import new_scratch
from farkle_kernels.policies.best_turns import BestTurns
from farkle_kernels.policies.throwing import play_best, play_thresholds
from farkle_kernels.simd import Integers
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import roll_hand
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps, within_reach
from farkle_solver.game.winning import WON
from farkle_solver.policies.against_leader import AgainstLeader
from farkle_solver.policies.functions import Ask, FunctionPolicy
from farkle_solver.policies.optimal import BestPlay, Optimal
from farkle_solver.policies.policy import Policy
from farkle_solver.policies.ring_play import RingPlayer
from farkle_solver.policies.rolls import packed_rolls
from farkle_solver.policies.solved_turns import SolvedGame
from farkle_solver.policies.thresholds import ThresholdPolicy
from farkle_solver.policies.turn_starts import TurnStarts
from farkle_solver.solver.packing import packed_sets

MOST_ROLLS = 100_000  # in one turn

# Plays one turn from each of one seat's starts, and gives the points banked: 0 for a farkle, and
# `WON` for a winning roll.
TurnPlayer = Callable[[TurnStarts, np.random.Generator], Integers]


def turn_player(policy: Policy) -> TurnPlayer:
    if isinstance(policy, Optimal) and policy.rules.players > 2:
        return partial(_play_rings, RingPlayer(policy.solution))
    if isinstance(policy, BestPlay):
        return partial(_play_best, policy.rules, SolvedGame(policy.starts))
    if isinstance(policy, AgainstLeader):
        return partial(_play_against_leader, policy, turn_player(policy.pair))
    if isinstance(policy, ThresholdPolicy):
        return partial(_play_thresholds, policy)
    assert isinstance(policy, FunctionPolicy)
    return partial(_play_function, policy)


def _play_rings(player: RingPlayer, starts: TurnStarts, generator: np.random.Generator) -> Integers:
    return player(int(starts.seat[0]), np.column_stack([starts.score, starts.others]), generator)


def _play_against_leader(
    policy: AgainstLeader, pair: TurnPlayer, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    starts = starts._replace(seat=policy.seats_in_pair(starts))
    order = np.lexsort((starts.seat, starts.opponent, starts.score))  # like turns share a pass
    banked = np.empty_like(order)
    banked[order] = pair(starts.where(order), generator)
    return banked


def _play_best(
    rules: Rules, solved: SolvedGame, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    banked = np.empty(len(starts.score), np.int64)
    sets, rolls = packed_sets(rules, _seat(starts)), packed_rolls(rules, _seat(starts))
    for places, best in solved.groups(starts):
        steps, scratch = np.zeros(len(places), np.int64), new_scratch(int(best.top.max()), sets)
        distinct, first_game = _runs(best)
        play_best(sets, rolls, distinct, scratch, first_game, generator, steps)
        banked[places] = flow.banked(rules, steps)
    return banked


def _runs(best: BestTurns) -> tuple[BestTurns, Integers]:
    """One turn for each run of equal ones, and the edges of those runs."""
    slices, *by_turn = best
    changes = np.any([field[1:] != field[:-1] for field in by_turn], axis=0)
    edges = np.flatnonzero(np.concatenate([[True], changes, [True]]))
    return BestTurns._make([slices, *(field[edges[:-1]] for field in by_turn)]), edges


def _play_thresholds(
    policy: ThresholdPolicy, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    steps = np.zeros(len(starts.score), np.int64)
    rolls, thresholds = (
        packed_rolls(policy.rules, _seat(starts)),
        policy.thresholds(starts, _seat(starts)),
    )
    play_thresholds(rolls, thresholds, generator, steps)
    return flow.banked(policy.rules, steps)


def _play_function(
    policy: FunctionPolicy, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    dice = random.Random(int(generator.integers(2**63)))
    needed = flow.needed(policy.rules, starts.score, starts.opponent).tolist()
    turns = zip(policy.askers(starts), needed, strict=True)
    return np.array([play_turn(policy, _seat(starts), *turn, dice)[0] for turn in turns])


def _seat(starts: TurnStarts) -> int:
    return int(starts.seat[0])


def play_turn(
    policy: FunctionPolicy,
    seat: int,
    ask: Ask,
    needed: int,
    generator: random.Random,
    offer: tuple[int, int] | None = None,
) -> tuple[int, int]:
    """The points banked and the dice left. The turn starts from those of an `offer`, if any."""
    rules, dice_set = policy.rules, DiceSet.of(policy.rules, seat)
    (turn, dice), hand = offer or (0, rules.dice), dice_set.named(dice_set.full)
    open_set: Faces = ()
    for _ in range(MOST_ROLLS):
        roll = roll_hand(rules, seat, dice, hand, generator)
        if not (
            legal := within_reach(rules, keeps(rules, roll, hand, seat, open_set), needed - turn)
        ):
            return 0, dice
        keep, action = ask(turn, hand, roll, legal, open_set)
        open_set = keep.open_set
        turn, dice, hand = turn + keep.points, keep.dice_left, keep.hand_left
        if action == "bank":
            return WON if keep.wins else turn, dice
    raise policy.endless(turn)
