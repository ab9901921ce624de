"""Refuses rules that make no game: nobody can bank, or a turn or the game need never end.

The checks walk the graph of hands, where a keep leads from one number of dice to another.
Every keep shrinks the hand or refills it, so each cycle passes through the full hand.
"""

from fractions import Fraction

from farkle_solver.errors import InputError
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.scoring import farkle_chance, options, score_sets


def check_playable(rules: StatedRules) -> None:
    if reason := _why_nobody_banks(rules):
        raise InputError(f"no turn can ever be banked: {reason}")
    if (cause := _why_turns_pass_the_goal(rules)) and can_roll_for_ever(rules):
        raise InputError(
            "a player can roll for ever with no risk of a farkle, and the goal does not end the "
            f"turn under {cause}. Change that key, or let some roll score nothing"
        )
    if reason := _why_nobody_finishes(rules):
        raise InputError(f"level players may both prefer never to finish the game: {reason}")


def can_roll_for_ever(rules: StatedRules) -> bool:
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


def _why_turns_pass_the_goal(rules: StatedRules) -> str | None:
    if rules.end.rule != "first":
        return f'end.rule = "{rules.end.rule}"'
    return "turn.must_roll_hot_dice" if rules.turn.must_roll_hot_dice else None


def _why_nobody_banks(rules: StatedRules) -> str | None:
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


def _why_nobody_finishes(rules: StatedRules) -> str | None:
    """A player can always pass, by rolling on to a farkle. If both gain by it, no value is right.

    Where turn totals have no cap, a high enough one is worth nearly a win, so finishing pays. With
    a cap, a player who is ahead wins for sure by banking it. That leaves players who are level.
    A penalty makes passing cost something, but not at the floor, so it earns no exception.
    """
    if (rules.end.rule, rules.end.tie) != ("final_turn", "chaser"):
        return None
    if rules.dice in _richest_arrivals(rules):
        return None
    most, chance = _richest_turn(rules)
    if chance <= Fraction(1, 2):
        return None
    return (
        f"a turn gathers at most {most} points, and a chaser matches that with a chance of "
        f'{float(chance):.0%} and wins the tie. Set end.tie to "leader" or "split"'
    )


def _richest_turn(rules: StatedRules) -> tuple[int, Fraction]:
    """The most that a turn without hot dice can gather, and the best chance of gathering it."""
    best: dict[int, tuple[int, Fraction]] = {}
    for dice in sorted({*_richest_arrivals(rules), rules.dice}):
        sets = score_sets(rules, dice)
        ends = [max((p + best[left][0], best[left][1]) for p, left in s.options) for s in sets]
        most = max((total for total, _ in ends), default=0)
        ways = [s.chance * end[1] for s, end in zip(sets, ends, strict=True) if end[0] == most]
        best[dice] = most, sum(ways, Fraction(0)) if sets else Fraction(1)
    return best[rules.dice]


def _richest_arrivals(rules: StatedRules) -> dict[int, int]:
    """The highest turn total with which keeps lead to each hand, up to the first hot dice."""
    richest = {}
    for points, dice_left in sorted(options(rules, rules.dice)):
        richest[dice_left] = points
    for dice in range(rules.dice - 1, 0, -1):
        if dice in richest:
            for points, dice_left in options(rules, dice):
                richest[dice_left] = max(richest.get(dice_left, 0), richest[dice] + points)
    return richest
