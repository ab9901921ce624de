"""Seating policies at a table, and at a floor that is deep enough for them if the game has none."""

from collections.abc import Sequence
from itertools import permutations, product
from typing import Any

import numpy as np

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.errors import InputError
from farkle_solver.game import floors
from farkle_solver.game.dice import seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import DEFAULT_PRESET
from farkle_solver.game.rules import Rules, at_floor, at_floor_of
from farkle_solver.game.starts import Starts
from farkle_solver.notes import log
from farkle_solver.policies.named.optimal import BestPlay
from farkle_solver.policies.policy import (
    GameName,
    Policy,
    PolicyName,
    checked_game,
    policies_of,
    rules_of,
)
from farkle_solver.policies.throwing import turn_player
from farkle_solver.spelling import option

_TURNS = 2000  # that are played for each count of farkles


def seat_policies(
    command: str, policy: Any, opponent: Any, game: GameName, choice: ClusterChoice
) -> tuple[list[Policy], bool]:
    """From `(policy, opponent, game)` or `([policy, ...], game)`. Says if it is the list."""
    is_list = isinstance(policy, list | tuple)
    if is_list and opponent is not None and game != DEFAULT_PRESET:
        raise InputError("A list of policies is followed by the game alone, with no opponent.")
    game = checked_game(command, opponent if is_list and opponent is not None else game)
    names, players = policy if is_list else [policy, opponent], rules_of(game).players
    if not is_list and (opponent is None or isinstance(opponent, list | tuple) or players > 2):
        raise InputError(
            "Give a list with a policy for each seat, and then the game, as in "
            f'{command}(["optimal", "points", "points"], rules). Two players may also be given as '
            f"{command}(policy, opponent, rules)."
        )
    if len(names) != players:
        change = f", or give the rules {option('players', len(names))}" * (len(names) > 1)
        raise InputError(
            f"These rules have {players} players, so give {players} policies, one for each seat, "
            f"and not {len(names)}{change}."
        )
    return opposed(names, game, choice), is_list


def opposed(policies: Sequence[PolicyName], game: GameName, choice: ClusterChoice) -> list[Policy]:
    """`policies_of`, for games among them. A lone one meets its best reply.

    A policy that farkles more often than the best play also falls farther. A `Policy` that was
    made for one floor keeps the game there.
    """
    rules = rules_of(game)
    if not rules.has_no_floor:
        return policies_of(policies, game, choice)
    own = [each for each in policies if isinstance(each, Policy) and _is_for(each, rules)]
    fixed = [each for each in own if not each.recipe]
    unmade = [_unmade(each) if each in own else each for each in policies]
    if fixed and fixed[0].rules.floor < rules.floor:
        return policies_of(unmade, at_floor_of(rules, fixed[0].rules), choice)
    found = policies_of(policies, game, choice)
    if fixed or all(isinstance(each, BestPlay) for each in found):
        return found
    walks = [*map(_walks, found), floors.walks_for_points(rules)][: max(len(found), 2)]
    meetings = [each for pair in permutations(walks, 2) for each in product(*pair)]
    deeper = at_floor(rules, floors.deep_enough_for(rules, meetings))
    if deeper.floor >= rules.floor:
        return found
    log.info("This game has no floor. For these policies, %s stands in.", f"{deeper.floor:,}")
    return policies_of(unmade, deeper, choice)


def _is_for(policy: Policy, rules: Rules) -> bool:
    """Whether it was made for these rules at some floor, and not for another game."""
    return at_floor_of(rules, policy.rules).identity == policy.rules.identity


def _unmade(policy: PolicyName) -> PolicyName:
    return policy.recipe.policy if isinstance(policy, Policy) and policy.recipe else policy


def _walks(policy: Policy) -> list[floors.Walk]:
    """With each dice set."""
    if isinstance(policy, BestPlay):
        return floors.walks_for_points(policy.rules)
    return [_walk(policy, seat) for seat in seats_with_a_set(policy.rules)]


def _walk(policy: Policy, seat: int) -> floors.Walk:
    """As it plays with all scores halfway down to the floor."""
    rules, play, dice = policy.rules, turn_player(policy), np.random.default_rng(0)
    grid, zeros = Grid.of(rules), np.zeros(_TURNS, np.int64)
    level, totals = zeros + grid.points(grid.index(0) // 2), []
    for farkles in range(grid.farkles):
        counts = (zeros + farkles, *[zeros] * (rules.players - 1))
        states = np.zeros((_TURNS, 2), np.int64)
        play(Starts(zeros + seat, (level,) * rules.players, counts), states, dice)
        rows = np.minimum(states[:, 0], grid.turns)
        # One more farkle, since a sample with none does not show that there are none.
        totals.append(np.bincount(np.append(rows, 0)) / (_TURNS + 1))
    return floors.Walk.of(rules, totals)
