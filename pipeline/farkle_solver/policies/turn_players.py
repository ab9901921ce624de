"""Each kind of policy playing many turns at once, with dice."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np

from farkle_kernels.batch import new_scratch
from farkle_kernels.policies.best_turns import BestTurns
from farkle_kernels.policies.throwing import play_best, play_thresholds
from farkle_kernels.simd import Integers
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.referee import roll_hand
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps
from farkle_solver.policies.against_leader import AgainstLeader
from farkle_solver.policies.functions import Ask, FunctionPolicy
from farkle_solver.policies.optimal import Optimal
from farkle_solver.policies.policy import Policy
from farkle_solver.policies.ring_play import RingPlayer
from farkle_solver.policies.rolls import packed_rolls
from farkle_solver.policies.solved_turns import SolvedGame
from farkle_solver.policies.thresholds import ThresholdPolicy
from farkle_solver.policies.turn_starts import TurnStarts
from farkle_solver.solution.solution import starts_of
from farkle_solver.solver.packing import packed_sets

MOST_ROLLS = 100_000  # in one turn

# Plays one turn from each of one seat's starts, and gives the points banked: 0 for a farkle.
TurnPlayer = Callable[[TurnStarts, np.random.Generator], Integers]


def turn_player(policy: Policy) -> TurnPlayer:
    if isinstance(policy, Optimal) and policy.rules.players > 2:
        return partial(_play_rings, RingPlayer(policy.solution))
    if isinstance(policy, Optimal):
        solved = SolvedGame(policy.rules, starts_of(policy.solution))
        return partial(_play_best, policy.rules, solved)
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
        banked[places] = steps * rules.step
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
    return steps * policy.rules.step


def _play_function(
    policy: FunctionPolicy, starts: TurnStarts, generator: np.random.Generator
) -> Integers:
    dice = random.Random(int(generator.integers(2**63)))
    return np.array([_play_turn(policy, _seat(starts), ask, dice) for ask in policy.askers(starts)])


def _seat(starts: TurnStarts) -> int:
    return int(starts.seat[0])


def _play_turn(policy: FunctionPolicy, seat: int, ask: Ask, generator: random.Random) -> int:
    rules, dice_set = policy.rules, DiceSet.of(policy.rules, seat)
    turn, dice, hand = 0, rules.dice, dice_set.named(dice_set.full)
    for _ in range(MOST_ROLLS):
        roll = roll_hand(rules, seat, dice, hand, generator)
        if not (legal := keeps(rules, roll, hand, seat)):
            return 0
        keep, action = ask(turn, hand, roll, legal)
        turn, dice, hand = turn + keep.points, keep.dice_left, keep.hand_left
        if action == "bank":
            return turn
    raise policy.endless(turn)
