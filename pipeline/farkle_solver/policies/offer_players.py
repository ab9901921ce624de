"""Each kind of policy playing many turns at once under piggybacking, with dice."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np

from farkle_kernels.offers.throwing import play_best, play_thresholds
from farkle_kernels.offers.turn import new_tables
from farkle_kernels.simd import Integers
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.winning import WON
from farkle_solver.policies.functions import FunctionPolicy
from farkle_solver.policies.optimal import BestPlay
from farkle_solver.policies.policy import Policy
from farkle_solver.policies.rolls import packed_rolls
from farkle_solver.policies.thresholds import ThresholdPolicy
from farkle_solver.policies.turn_players import play_turn
from farkle_solver.policies.turn_starts import TurnStarts
from farkle_solver.solver.offer_banks import Scores
from farkle_solver.solver.offer_reader import OfferReader
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Problem

_CACHE_BYTES = 1_500_000_000  # games stray all over the plane, so all offers are held if they fit

# Plays one turn from each start. The last argument is the `states` of `offers.throwing`.
_Play = Callable[[TurnStarts, np.random.Generator, Integers], None]


def offer_player(policy: Policy) -> Callable[..., Integers]:
    """A `TurnPlayer` that also takes `offers` [game, 2], and puts its own in their place."""
    play: _Play
    if isinstance(policy, BestPlay):
        play = partial(_play_best, OfferReader(policy.starts, _CACHE_BYTES))
    elif isinstance(policy, ThresholdPolicy):
        play = partial(_play_thresholds, policy)
    else:
        assert isinstance(policy, FunctionPolicy)
        play = partial(_play_function, policy)
    return partial(_play, policy.rules, play)


def _play(
    rules: Rules, play: _Play, starts: TurnStarts, generator: np.random.Generator, offers: Integers
) -> Integers:
    offers[:, 0] *= flow.may_take(rules, starts.score)
    play(starts, generator, offers)
    return flow.banked(rules, offers[:, 0])


def _play_best(
    offers: OfferReader, starts: TurnStarts, generator: np.random.Generator, states: Integers
) -> None:
    rules, grid, extra = offers.rules, Grid.of(offers.rules), Problem(offers.rules).rows_past_goal
    own, other = ((points - grid.floor) // grid.step for points in (starts.score, starts.opponent))
    every = Scores(starts.seat, own, other, starts.farkles, starts.opponent_farkles)
    # Turns of about one length stand together, since a pass costs as much as its longest.
    order = np.argsort(flow.needed(rules, starts.score, starts.opponent), kind="stable")
    is_last, sets = flow.is_last_turn(rules, starts.opponent[order]), packed_sets(rules)
    for places, find in ((order[~is_last], offers.turns), (order[is_last], offers.last_turns)):
        if len(places):
            own = states[places]
            turns = find(every.where(places), own[:, 0], extra)
            tables = new_tables(sets, turns.banks)
            play_best(sets, packed_rolls(rules), turns, tables, generator, own)
            states[places] = own


def _play_thresholds(
    policy: ThresholdPolicy, starts: TurnStarts, generator: np.random.Generator, states: Integers
) -> None:
    thresholds = policy.thresholds(starts)
    states[:, 0] *= policy.takes_offers(thresholds, np.arange(len(states)), *states.T)
    play_thresholds(packed_rolls(policy.rules), thresholds, generator, states)


def _play_function(
    policy: FunctionPolicy, starts: TurnStarts, generator: np.random.Generator, states: Integers
) -> None:
    rules, dice = policy.rules, random.Random(int(generator.integers(2**63)))
    for state, (fields, others) in zip(states, policy.turns(starts), strict=True):
        offer = int(state[0]) * rules.step, int(state[1]) + 1
        taken = offer if offer[0] and policy.offer_asker(fields)(*offer) else None
        ask = policy.asker(fields, others)
        banked, left = play_turn(policy, 0, ask, fields["needed"], dice, taken)
        state[:] = WON if banked == WON else banked // rules.step, left - 1
