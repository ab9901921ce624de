"""Refuses a variant under which a player can be left with no way to end the game."""

import numpy as np

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import seats_with_a_set
from farkle_solver.game.dotted_keys import apply_settings
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.turn_model import Integers, TurnModel

_WIDEST = 1000  # steps. Where no score is moved, those farther from the goal are all alike


class StuckError(InputError):
    """After its message come the fault, a score that cannot finish, and any total to bank there."""

    def __str__(self) -> str:
        return str(self.args[0])


def check_ends(rules: StatedRules, name: str) -> None:
    floor = {"penalty.floor": rules.tables.lowest}
    rules = StatedRules.model_validate(apply_settings(rules.to_dict(), floor))
    for seat in seats_with_a_set(rules):
        model, grid = TurnModel.of(rules, seat), Grid.of(rules)
        causes = np.flatnonzero(model.causes[model.occurs].any(axis=0))
        if model.can_win or flow.loses(rules, causes).any():
            continue
        count = grid.scores if rules.tables.moves_scores else min(grid.scores, _WIDEST)
        states = model.reachable(count + min(grid.entry_steps + 4 * model.richest, 4 * _WIDEST))
        totals = np.flatnonzero((states & model.may_bank).any(axis=1)) * grid.step
        lands = np.asarray(states.any(axis=1)) & flow.is_exact(rules)
        # Scores join those that can finish, from the goal down, until no more do.
        stuck, ends = [*range(grid.scores - count, grid.scores)], np.arange(grid.scores + 1) < 0
        ends[-1], before = True, 0
        while len(stuck) not in (0, before):
            for index in reversed(stuck):
                after = grid.index(_next_scores(rules, grid.points(index), totals, causes))
                ends[index] = lands[grid.scores - index] or ends[after.clip(max=grid.scores)].any()
            stuck, before = [index for index in stuck if not ends[index]], len(stuck)
        if stuck:
            score = grid.points(stuck[-1])
            allowed = totals[totals >= flow.least_bank(rules, score)].tolist()
            fault = f"the game cannot end: from a score of {score:,}, no turns reach the goal"
            raise StuckError(f"Under the variant {name} {fault}.", fault, score, allowed[:1])


def _next_scores(rules: StatedRules, score: int, totals: Integers, causes: Integers) -> Integers:
    is_legal = flow.may_bank(rules, 0 * totals + score, totals)
    if flow.is_exact(rules):
        is_legal &= score + totals < rules.goal
    banked, _ = flow.after_bank(rules, 0 * totals[is_legal] + score, totals[is_legal])
    return np.append(banked, flow.after_farkle(rules, 0 * causes + score, 0 * causes, causes)[0])
