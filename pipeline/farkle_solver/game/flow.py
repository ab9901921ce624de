"""What happens between turns: the least bank, the penalty, the last round and the end.

Scores and totals are in points, as the player with the dice sees them. Each function takes plain
ints, or NumPy arrays that broadcast together, and answers in kind. `others` are the other players'
scores, in playing order from the next one, and `opponent` is the highest of them.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

from farkle_solver.game.grid import Grid, Ints
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.variant_tables import BARRED, LOST
from farkle_solver.game.winning import WON

Answer = Any  # one truth value or share for ints, and an array of them for arrays


def least_row(rules: StatedRules, score: Ints) -> Ints:
    """The least turn total that may be banked, in steps. An exact goal is always enough."""
    grid = Grid.of(rules)
    least: Ints = _where(score > 0, grid.min_steps, grid.entry_steps)
    return _smaller(least, -((score - grid.goal) // grid.step)) if is_exact(rules) else least


def least_bank(rules: StatedRules, score: Ints) -> Ints:
    return least_row(rules, score) * rules.step


def must_roll(rules: StatedRules, dice: Ints) -> Answer:
    """Whether a player with so many dice to roll may not bank, whatever the total."""
    return (dice == rules.dice) & rules.turn.must_roll_hot_dice


def may_be_forced(rules: StatedRules) -> bool:
    """Whether some hand may not bank."""
    thens = (node.recall.then for node in rules.tables.nodes)
    return rules.turn.must_roll_hot_dice or "roll" in thens


def may_bank(rules: StatedRules, score: Ints, total: Ints) -> Answer:
    """Whether this total may be banked, by a hand that may."""
    return (total >= least_bank(rules, score)) & (_extra(rules, score, total) != BARRED)


def is_exact(rules: StatedRules) -> bool:
    """Whether a keep that lands on the goal wins at once, and one that passes it is illegal."""
    return rules.end.exact


def banked(rules: StatedRules, steps: Ints) -> Ints:
    """The points of a turn that banks so many steps. After a winning roll they are `WON`."""
    return _where(steps >= WON, WON, (steps < WON) * steps * rules.step)  # type: ignore[no-any-return]


def has_won(rules: StatedRules, score: Ints) -> Answer:
    """Whether a score has had `WON` added to it."""
    return score >= WON + rules.floor


def has_lost(rules: StatedRules, score: Ints) -> Answer:
    """Whether a score has had `LOST` added to it."""
    return score < rules.floor + LOST // 2


def after_bank(rules: StatedRules, score: Ints, total: Ints) -> tuple[Ints, Ints]:
    """The banker's score, and farkles in a row."""
    if not rules.tables.banks:
        return score + total, 0 * score
    extra = _extra(rules, score, total) * (total < WON)
    gain = _where(extra == BARRED, 0, total + extra * (extra != BARRED) * rules.step)
    return _larger(score + gain, rules.floor), 0 * score


@lru_cache(maxsize=16)
def gains(rules: StatedRules) -> Any:
    """[score's index, row] the steps that each bank adds, far below 0 if it is not allowed.

    Past the last row they rise as the rows do. It is empty if every bank adds its total.
    """
    import numpy as np  # late, since rules alone need none

    if not rules.tables.banks:
        return np.empty((0, 0), np.int64)
    grid = Grid.of(rules)
    rows = max(rules.tables.extras.shape[1], grid.entry_steps, grid.bank_fall) + grid.bank_fall + 1
    scores, totals = grid.points(np.arange(grid.scores)[:, None]), np.arange(rows) * grid.step
    added = (after_bank(rules, scores, totals)[0] - scores) // grid.step
    return np.where(may_bank(rules, scores, totals), added, BARRED)


def least_gain(rules: StatedRules, score: Ints) -> Ints:
    """No bank adds fewer steps to this score."""
    if not rules.tables.changes_totals:
        return least_row(rules, score)
    return _larger((rules.floor - score) // rules.step, rules.tables.least_gain)


def loses(rules: StatedRules, cause: Any) -> Answer:
    """Whether a farkle of this cause ends the game."""
    return cause == (rules.tables.farkles.index(None) if None in rules.tables.farkles else -1)


def has_offers(rules: StatedRules) -> bool:
    """Whether a bank leaves its total and its dice for the next player to piggyback on."""
    return bool(rules.turn.piggyback)


def may_take(rules: StatedRules, score: Ints) -> Answer:
    """Whether a player with this score may take an offer, in a last turn too."""
    return ((score > 0) | (rules.turn.piggyback != "on_board")) & has_offers(rules)


def is_offered(rules: StatedRules, score: Ints, *others: Ints) -> Answer:
    """Whether the last player's bank is on offer. That of a chaser who has dropped out is not."""
    *earlier, banker = others
    top = highest([*earlier, rules.floor])
    return may_take(rules, score) & ((top < rules.goal) | (banker > top))


def after_farkle(
    rules: StatedRules, score: Ints, farkles: Ints, cause: Any = 0
) -> tuple[Ints, Ints]:
    """The player's score, and farkles in a row. A penalty starts that count afresh."""
    at_risk = is_at_risk(rules, farkles)
    if rules.tables.farkles:
        shifts = rules.tables.shifts
        shift = _plain(shifts[cause, _table_row(rules, score, shifts.shape[1])])
        score = _larger(score + shift * rules.step, rules.floor)
    return (
        _larger(score - at_risk * penalty(rules), rules.floor),
        (farkles + 1) % Grid.of(rules).farkles,
    )


def falls_through_floor(rules: StatedRules, score: Ints, farkles: Ints) -> Answer:
    """Whether the floor is all that keeps a farkle from lowering this score further."""
    return is_at_risk(rules, farkles) & (score - penalty(rules) < rules.floor)


def penalty(rules: StatedRules) -> int:
    """The points that a whole streak of farkles costs, where the floor is no nearer. May be 0."""
    return rules.penalty.points


def is_at_risk(rules: StatedRules, farkles: Ints) -> Answer:
    """Whether one more farkle brings the penalty."""
    return (farkles == rules.penalty.farkles - 1) & (penalty(rules) > 0)


def next_seat(rules: StatedRules, seat: Ints) -> Ints:
    return (seat + 1) % rules.players


def seats_after(rules: StatedRules, seat: int) -> list[int]:
    """The seats of this one's `others`."""
    return [(seat + later) % rules.players for later in range(1, rules.players)]


def highest(others: Sequence[Any]) -> Any:
    return reduce(_larger, others)


def ending(rules: StatedRules) -> str:
    """The ending's name, to show. What it means is for the functions below to say."""
    return rules.end.rule


def chasers(rules: StatedRules, seat: Ints) -> Ints:
    """How many players have a last turn once this seat is the first to bank the goal."""
    every = rules.players - 1 + 0 * seat
    return {"first": 0 * seat, "equal_turns": every - seat, "final_turn": every}[rules.end.rule]


def is_chased(rules: StatedRules, seat: Ints) -> Answer:
    return chasers(rules, seat) > 0


def chasers_to_come(rules: StatedRules, seat: Ints, others: Sequence[Ints]) -> Ints:
    """How many last turns follow this one, if it is a last turn itself or else banks the goal."""
    count: Ints = chasers(rules, seat)
    for place, score in enumerate(others):
        count = _where((score >= rules.goal) & (place < count), place, count)
    return count


def has_last_turn(rules: StatedRules) -> bool:
    """Whether any seat is chased."""
    return bool(is_chased(rules, 0))


def ends_with_the_round(rules: StatedRules) -> bool:
    """Whether only the seats after the first to bank the goal have a last turn."""
    return rules.end.rule == "equal_turns"


def is_last_turn(rules: StatedRules, opponent: Ints) -> Answer:
    """Whether the opponent has banked the goal, so that the player is a chaser."""
    return opponent >= rules.goal


def is_over(rules: StatedRules, seat: Ints, score: Ints, *others: Ints) -> Answer:
    """Whether the game ends with the turn that leaves this seat at this score."""
    is_last_chance = (chasers(rules, seat) == 0) & (_larger(score, highest(others)) >= rules.goal)
    is_sudden = has_won(rules, score) | has_lost(rules, score)
    return is_last_chance | (others[0] >= rules.goal) | is_sudden


def tie_share(rules: StatedRules) -> float:
    """The chaser's share of a game that ends level."""
    return {"leader": 0.0, "split": 0.5, "chaser": 1.0}[rules.end.tie]


def final_share(rules: StatedRules, lead: Ints) -> Answer:
    """The share of a finished game that goes to whoever played last, and leads by so much."""
    return (lead > 0) + (lead == 0) * tie_share(rules)


def final_shares(rules: StatedRules, score: Ints, *others: Ints) -> list[Answer]:
    """Each one's share of a finished game, from whoever played last.

    The others came by their scores in playing order, so a tie among them goes to the earliest.
    """
    top = highest(others)
    shares = [final_share(rules, score - top)]
    for other in others:
        shares.append((1 - sum(shares)) * (other == top))
    return shares


def needed(rules: StatedRules, score: Ints, opponent: Ints) -> Ints:
    """The least turn total that banks the goal or, in a last turn, wins outright."""
    return _to_reach(rules, score, opponent, 0 if tie_share(rules) == 1 else rules.step)


def goal_row(rules: StatedRules, score: Ints, opponent: Ints) -> Ints:
    """The first turn total, in steps, that banks the goal or, in a last turn, passes the leader.

    It is the turn's last row, unless the turn `goes_past_goal`.
    """
    return _to_reach(rules, score, opponent, rules.step) // rules.step


def goes_past_goal(rules: StatedRules, seat: Any = 0, *others: Any) -> Answer:
    """Whether a turn may go on past its `goal_row`. With only the rules: whether any turn may."""
    if is_exact(rules):
        return False
    goes_on = may_be_forced(rules) or rules.tables.moves_goal
    return (chasers_to_come(rules, seat, others) > 0) | goes_on


def _extra(rules: StatedRules, score: Ints, total: Ints) -> Any:
    """The steps that a variant adds to a bank, or `BARRED`."""
    if not rules.tables.banks:
        return 0
    scores, rows = (extras := rules.tables.extras).shape
    return _plain(extras[_table_row(rules, score, scores), _smaller(total // rules.step, rows - 1)])


def _table_row(rules: StatedRules, score: Ints, rows: int) -> Ints:
    """A score's in a variant's tables, or the nearest."""
    return _smaller(_larger((score - rules.tables.lowest) // rules.step, 0), rows - 1)


def _plain(found: Any) -> Any:
    return found if found.ndim else found.item()


def _to_reach(rules: StatedRules, score: Ints, opponent: Ints, lead: int) -> Ints:
    target = _where(is_last_turn(rules, opponent), opponent + lead, Grid.of(rules).goal)
    return _larger(target - score, least_bank(rules, score))  # type: ignore[no-any-return]


def _larger(a: Ints, b: Ints | int) -> Ints:
    return _where(a > b, a, b)  # type: ignore[no-any-return]


def _smaller(a: Ints, b: Ints | int) -> Ints:
    return _where(a < b, a, b)  # type: ignore[no-any-return]


def _where(condition: Any, a: Any, b: Any) -> Any:
    """`np.where` by arithmetic, so that ints stay plain and quick."""
    return b + (a - b) * condition
