"""Refuses rules that make no game: nobody can bank, or a turn or the game need never end.

The checks walk each seat's graph of hands, and no farther than they must.
"""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, seats_with_a_set, spelt_kinds
from farkle_solver.game.gaps import check_gaps
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.odds import farkle_chance, offers, score_sets
from farkle_solver.game.variant_tables import NO_TABLES
from farkle_solver.game.winning import for_points

# Of keeping any dice from any roll of any hand. Counting them all takes some seconds.
MOST_WAYS = 50_000_000


def check_playable(rules: StatedRules) -> None:
    for seat in seats_with_a_set(rules):
        _check_ways(DiceSet.of(rules, seat))
    if rules.variant and rules.tables is not NO_TABLES:
        from farkle_solver.game.variant_endings import check_ends  # late, since it needs NumPy

        check_ends(rules, rules.variant.name)
    else:
        _check_keys(rules)
    if (cause := _why_turns_pass_the_goal(rules)) and can_roll_for_ever(rules):
        raise InputError(
            "a player can roll for ever with no risk of a farkle, and the goal does not end the "
            f"turn under {cause}. Change that, or let some roll score nothing"
        )


def can_roll_for_ever(rules: StatedRules) -> bool:
    """Whether some seat can get to hands among which it can stay, with no risk of a farkle."""
    for seat in seats_with_a_set(rules):
        dice_set = DiceSet.of(rules, seat)
        # With no variant, every circle of hands passes through the full one.
        if not rules.tables.rolls and farkle_chance(rules, dice_set.full, seat):
            continue
        hands, safe = {dice_set.full, *arrivals(rules, seat)}, set[int]()
        rest = {hand for hand in hands if not farkle_chance(rules, hand, seat)}
        while rest != safe:
            safe, sets = rest, {hand: score_sets(rules, hand, seat) for hand in rest}
            rest = {
                hand
                for hand in safe
                if all(any(left in safe for _, left in each.options) for each in sets[hand])
            }
        if safe:
            return True
    return False


def _check_keys(rules: StatedRules) -> None:
    """With no variant, every keep shrinks the hand or refills it."""
    for seat in seats_with_a_set(rules):
        if reason := _why_nobody_banks(for_points(rules), seat):
            kinds = f" with {spelt_kinds(DiceSet.of(rules, seat).stated)}" * bool(rules.dice_sets)
            raise InputError(f"no turn can ever be banked{kinds}: {reason}")
    if reason := _why_nobody_finishes(rules) or _why_nobody_offers_the_goal(rules):
        raise InputError(f"level players may both prefer never to finish the game: {reason}")
    if rules.end.exact:
        check_gaps(rules)


def _check_ways(dice_set: DiceSet) -> None:
    ways = sum(
        math.prod(math.comb(dice + 5, 5) * 2**dice for dice in Counter(hand).values())
        for hand in dice_set.hands
    )
    if ways > MOST_WAYS:
        raise InputError(
            f"the dice {spelt_kinds(dice_set.stated)} can be rolled and kept in {ways:,} ways"
            f"{' with their open sets' * bool(dice_set.growing)}; the limit is {MOST_WAYS:,}. "
            f"Use fewer dice, or fewer kinds{' or memories' * bool(dice_set.nodes)}"
        )


def _why_turns_pass_the_goal(rules: StatedRules) -> str | None:
    if rules.end.exact:
        return None
    if rules.end.rule != "first":
        return f'end.rule = "{rules.end.rule}"'
    if rules.turn.must_roll_hot_dice:
        return "turn.must_roll_hot_dice"
    return (
        f"the variant {rules.variant.name}"
        if rules.variant and flow.goes_past_goal(rules)
        else None
    )


def _why_nobody_banks(rules: StatedRules, seat: int) -> str | None:
    full = DiceSet.of(rules, seat).full
    if not any(arrivals(rules, seat)):
        dice = " or the dice set" if rules.dice_sets else ", dice or weights"
        return f"no roll of these {rules.dice} dice scores. Change [scoring]{dice}"
    if _has_hot_dice(rules, seat):  # then every hand is reached with totals as high as one likes
        if rules.turn.must_roll_hot_dice and all(left == full for left in arrivals(rules, seat)):
            return "every keep gives hot dice, which must be rolled. Unset turn.must_roll_hot_dice"
        return None
    most, _ = _richest_turn(rules, seat)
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
    a cap, a player who is ahead wins for sure by banking it. That leaves players who are level,
    once each has added their cap. A penalty makes passing cost something, but not at the floor, so
    it earns no exception.
    """
    if (rules.end.rule, rules.end.tie) != ("final_turn", "chaser"):
        return None
    if any(_has_hot_dice(rules, seat) for seat in seats_with_a_set(rules)):  # or a winning roll
        return None
    caps, chances = zip(*(_richest_turn(rules, s) for s in seats_with_a_set(rules)), strict=True)
    if (chance := sum(chances) / len(chances)) <= Fraction(1, 2):
        return None
    return (
        f"a turn gathers at most {max(caps)} points, and a chaser matches that with a chance of "
        f'{float(chance):.0%} and wins the tie. Set end.tie to "leader" or "split"'
    )


def _why_nobody_offers_the_goal(rules: StatedRules) -> str | None:
    """A level player who banks the goal wins only if the chaser takes the dice and farkles."""
    if not rules.turn.piggyback or rules.end.rule != "final_turn":
        return None
    if rules.turn.piggyback == "on_board" and rules.steps(rules.goal) == 1:
        return None
    forced = DiceSet.of(rules, 0).full * rules.turn.must_roll_hot_dice
    if any(2 * farkle_chance(rules, hand, 0) > 1 for hand in arrivals(rules, 0) if hand != forced):
        return None
    return (
        "a chaser who piggybacks needs just one roll that scores, and no dice that can be left "
        'farkle more than half the time. Set end.rule to "first" or "equal_turns"'
    )


def _richest_turn(rules: StatedRules, seat: int) -> tuple[int, Fraction]:
    """The most that a turn without hot dice can gather, and the best chance of gathering it."""
    best: dict[int, tuple[int, Fraction]] = {}
    full = DiceSet.of(rules, seat).full
    for hand in sorted({*arrivals(rules, seat), full}):
        sets = score_sets(rules, hand, seat)
        ends = [max((p + best[left][0], best[left][1]) for p, left in s.options) for s in sets]
        most = max((total for total, _ in ends), default=0)
        ways = [s.chance * end[1] for s, end in zip(sets, ends, strict=True) if end[0] == most]
        best[hand] = most, sum(ways, Fraction(0)) if sets else Fraction(1)
    return best[full]


def _has_hot_dice(rules: StatedRules, seat: int) -> bool:
    return DiceSet.of(rules, seat).full in arrivals(rules, seat)


def arrivals(rules: StatedRules, seat: int) -> Iterator[int]:
    """Each hand that keeps lead to, as it is found. Small hands go first, having few rolls."""
    found: set[int] = set()
    full = DiceSet.of(rules, seat).full

    def from_hand(hand: int) -> Iterator[int]:
        for options, _ in offers(rules, hand, seat):
            for left in sorted({left for _, left in options}):
                if left not in found:
                    found.add(left)
                    yield left
                    yield from from_hand(left) if left != full else ()

    return from_hand(full)
