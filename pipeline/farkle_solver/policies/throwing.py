"""Each kind of policy playing many turns at once, with dice."""

import random
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from farkle_kernels.simd import Integers
from farkle_kernels.turns.plays import THRESHOLDS, Play
from farkle_kernels.turns.throw import throw_turns
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.referee import roll_hand
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import cause_of, hand_after, keeps, within_reach
from farkle_solver.game.starts import Starts
from farkle_solver.game.winning import WON
from farkle_solver.policies.named.functions import FunctionPolicy
from farkle_solver.policies.named.optimal import BestPlay
from farkle_solver.policies.named.thresholds import ThresholdPolicy
from farkle_solver.policies.policy import Policy
from farkle_solver.solver.solved.choosers import BySolved
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.grouping import distinct, groups
from farkle_solver.solver.turns.packing import packed_rolls, packed_sets
from farkle_solver.solver.turns.ways import NO_TURNS

MOST_ROLLS = 100_000  # in one turn
_CACHE_BYTES = 1_500_000_000  # games stray all over the scores, so all is held if it fits
_CUTOFF = 1e-9  # the chance of a turn so long that it is cut short, past the goal

# Plays one turn from each of one seat's starts. The array is the `states` of `throw_turns`: it
# holds any offers, and gets what is banked. A winning roll banks `WON` steps.
TurnPlayer = Callable[[Starts, Integers, np.random.Generator], object]


def turn_player(policy: Policy) -> TurnPlayer:
    if isinstance(policy, BestPlay):
        held = cache(lambda chooser: chooser.holding(_CACHE_BYTES))
        return partial(_play_best, policy.rules, [*map(held, policy.choosers)])
    if isinstance(policy, ThresholdPolicy):
        return partial(play_thresholds, policy)
    assert isinstance(policy, FunctionPolicy)
    return partial(_play_function, policy)


def play_thresholds(
    policy: ThresholdPolicy,
    starts: Starts,
    states: Integers,
    generator: np.random.Generator,
    most_logged: int = 0,
) -> Integers:
    """Returns the log of `throw_turns`."""
    rules, seat, games = policy.rules, int(starts.seat[0]), np.arange(len(states) + 1)
    play = Play(THRESHOLDS, NO_TURNS, games, policy.thresholds(starts, seat))
    sets, rolls = packed_sets(rules, seat, True), packed_rolls(rules, seat)
    return throw_turns(sets, rolls, play, games, states, generator, most_logged)


def _play_best(
    rules: Rules,
    choosers: list[BySolved],
    starts: Starts,
    states: Integers,
    generator: np.random.Generator,
) -> None:
    chooser = choosers[int(starts.seat[0])]
    for (is_chasing,), some in groups(chooser.is_chasing(starts)):
        own = chooser.chasing if is_chasing and chooser.chasing else chooser
        states[some] = _played_by(rules, own, starts.where(some), states[some], generator)


def _played_by(
    rules: Rules,
    chooser: BySolved,
    starts: Starts,
    states: Integers,
    generator: np.random.Generator,
) -> Integers:
    """The next `states`. Games that are at one start share its table."""
    seat, seen = int(starts.seat[0]), chooser.seen(starts)
    sets, rolls = packed_sets(rules, seat, True), packed_rolls(rules, seat)
    examples, turn_of = distinct(
        seen.seat, *(each // rules.step for each in seen.scores), *seen.farkles
    )
    pieces = list(chooser.pieces(starts.where(examples)))
    turn_of = np.argsort(np.concatenate(pieces))[turn_of]
    games, edges = np.argsort(turn_of, kind="stable"), np.append(0, np.bincount(turn_of).cumsum())
    played, first = states[games], 0
    for some in pieces:
        own, firsts = starts.where(examples[some]), edges[first : first + len(some) + 1]
        offered = np.maximum.reduceat(played[: firsts[-1], 0], firsts[:-1])
        top = last_rows(chooser.solved.rules, chooser.seen(own), offered + 1, _CUTOFF)
        throw_turns(sets, rolls, chooser.play(own, top), firsts, played, generator)
        first += len(some)
    states[games] = played
    return states


def _play_function(
    policy: FunctionPolicy, starts: Starts, states: Integers, generator: np.random.Generator
) -> None:
    dice = random.Random(int(generator.integers(2**63)))
    turns = zip(policy.turns(starts), states.tolist(), strict=True)
    states[:] = [_play_turn(policy, *turn, total, hand, dice) for turn, (total, hand) in turns]


def _play_turn(
    policy: FunctionPolicy,
    fields: dict[str, int],
    others: tuple[int, ...],
    offered: int,
    left: int,
    generator: random.Random,
) -> tuple[int, int]:
    """From one of the `states` to the next."""
    rules, seat = policy.rules, fields["seat"]
    dice_set, ask = DiceSet.of(rules, seat), policy.asker(seat, fields, others)
    turn, number = offered * rules.step, left + 1
    if not (turn and policy.offer_asker(seat, fields, others)(turn, number)):
        turn, number = 0, dice_set.full
    for _ in range(MOST_ROLLS):
        (dice, hand, open_set), memory = dice_set.parts(number), dice_set.recalls[number - 1].memory
        roll = roll_hand(rules, seat, dice, hand, generator)
        found = keeps(rules, roll, hand, seat, open_set, memory)
        if not (legal := within_reach(rules, found, fields["needed"] - turn)):
            return 0, cause_of(rules, roll, open_set, memory) if rules.tables.causes > 1 else 0
        keep, action = ask(turn, number, roll, legal)
        turn, number = turn + keep.points, hand_after(dice_set, keep)
        if keep.wins:
            return WON, number - 1
        if action == "bank":
            is_barred = policy.bar(fields, turn, keep)
            return (0, 0) if is_barred else (turn // rules.step, dice_set.handed(number) - 1)
    raise policy.endless(turn)
