"""The page's graded opponents, as the thresholds of the policies that have their names."""

import contextlib
from dataclasses import replace
from typing import Any

from farkle_solver.errors import InputError
from farkle_solver.game.dice import seats_with_a_set
from farkle_solver.game.rules import Rules
from farkle_solver.game.state_checks import check_state
from farkle_solver.play.exporting import floats_text


def levels(rules: Rules) -> dict[str, list[list[dict[str, Any]]]]:
    """[level][dice set][whether the score is above 0] how a turn that is not the last is played.

    `bank_from` [hand] is the first total to bank, and `bonuses` [total, hand] what rolling on is
    thought to add. Both are in steps.
    """
    found = {}
    for level in ("easy", "medium", "hard"):
        # Where farkles are very rare, the strategy for points is refused. The page does without.
        with contextlib.suppress(InputError):
            found[level] = _tables(rules, level)
    return found


def _tables(rules: Rules, level: str) -> list[list[dict[str, Any]]]:
    from farkle_kernels.turns.thresholds import FROM
    from farkle_solver.game.starts import Starts
    from farkle_solver.policies.named.thresholds import ThresholdPolicy, rows_followed
    from farkle_solver.policies.policy import Policy

    policy = Policy.of(level, rules)
    assert isinstance(policy, ThresholdPolicy)

    def table(seat: int, score: int) -> dict[str, Any]:
        found = policy.thresholds(
            Starts.of(replace(check_state(rules), score=score)).listed(), seat
        )
        return {
            "bank_from": found.totals[0, :, FROM].tolist(),
            "bonuses": floats_text(found.bonuses[found.tables[0], : rows_followed(rules)]),
        }

    return [[table(seat, score) for score in (0, rules.step)] for seat in seats_with_a_set(rules)]
