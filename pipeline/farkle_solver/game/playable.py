"""Refuses rules that make no game: nobody can bank, or a turn need never end.

Both checks walk the graph of hands, where a keep leads from one number of dice to another.
Every keep shrinks the hand or refills it, so each cycle passes through the full hand.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from farkle_solver.errors import InputError
from farkle_solver.game.scoring import farkle_chance, options, score_sets

if TYPE_CHECKING:
    from farkle_solver.game.rules import Rules


def check_playable(rules: Rules) -> None:
    if reason := _why_nobody_banks(rules):
        raise InputError(f"no turn can ever be banked: {reason}")
    if (cause := _why_turns_pass_the_goal(rules)) and can_roll_for_ever(rules):
        raise InputError(
            "a player can roll for ever with no risk of a farkle, and the goal does not end the "
            f"turn under {cause}. Change that key, or let some roll score nothing"
        )


def can_roll_for_ever(rules: Rules) -> bool:
    """Whether some way of keeping is sure to return to a full hand without a farkle."""
    safe = {rules.dice}  # assumed, and then borne out or not by the smaller hands

    def is_safe(dice: int) -> bool:
        return not farkle_chance(rules, dice) and all(
            any(dice_left in safe for _, dice_left in found.options)
            for found in score_sets(rules, dice)
        )

    for dice in range(1, rules.dice):
        if is_safe(dice):
            safe.add(dice)
    return is_safe(rules.dice)


def _why_turns_pass_the_goal(rules: Rules) -> str | None:
    if rules.end.rule != "first":
        return f'end.rule = "{rules.end.rule}"'
    return "turn.must_roll_hot_dice" if rules.turn.must_roll_hot_dice else None


def _why_nobody_banks(rules: Rules) -> str | None:
    richest = _richest_arrivals(rules)
    if not richest:
        return f"no roll of these {rules.dice} dice scores. Change [scoring], dice or weights"
    if rules.dice in richest:  # hot dice: every hand is reached with totals as high as one likes
        if rules.turn.must_roll_hot_dice and len(richest) == 1:
            return "every keep gives hot dice, which must be rolled. Unset turn.must_roll_hot_dice"
        return None
    most = max(richest.values())
    # Players start at 0, so the entry stands in the way of their first bank.
    for key, least in (("min_bank", rules.turn.min_bank), ("entry", rules.turn.entry)):
        if most < least:
            return (
                f"hot dice are impossible and a turn gathers at most {most} points, "
                f"but turn.{key} is {least}. Lower it"
            )
    return None


def _richest_arrivals(rules: Rules) -> dict[int, int]:
    """The highest turn total with which keeps lead to each hand, up to the first hot dice."""
    richest = {}
    for points, dice_left in sorted(options(rules, rules.dice)):
        richest[dice_left] = points
    for dice in range(rules.dice - 1, 0, -1):
        if dice in richest:
            for points, dice_left in options(rules, dice):
                richest[dice_left] = max(richest.get(dice_left, 0), richest[dice] + points)
    return richest
