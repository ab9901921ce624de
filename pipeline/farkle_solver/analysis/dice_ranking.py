"""`rank_dice`: which of the dice that a player owns to bring to the table."""

import math
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np
from distributed import Future

from farkle_kernels.signed import to_lose, to_win
from farkle_kernels.simd import Floats
from farkle_solver.analysis.screening import screen
from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.cluster.session import session
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.dice import Hand, at_seat, kinds_of, spelt_kinds
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import FAIR
from farkle_solver.game.loading import Kinds, filled_up, load_rules
from farkle_solver.game.names import known_kinds
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.rules import Rules, with_floor
from farkle_solver.game.stalling import check_banks_often_enough
from farkle_solver.game.typed_input import as_int, read_kinds
from farkle_solver.game.winning import for_points
from farkle_solver.points.table import expected_totals
from farkle_solver.solution.solving import RulesName
from farkle_solver.solver.in_memory import solve_in_one_task
from farkle_solver.solver.plan import layout_in_memory
from farkle_solver.solver.problem import Problem
from farkle_solver.spelling import option

if TYPE_CHECKING:
    import pandas as pd

MOST_SETS, MOST_TOP = 100_000, 1_000
PATIENCE = 8  # the search ends once so many solved sets in a row have missed the top


class _Solved(NamedTuple):
    kinds: Hand
    expected: float
    win_moving_first: float
    win_moving_second: float
    lose: float  # over both seats, and precise however small


class _Entrant(NamedTuple):
    """A task's games are made beforehand, since no worker can ask a variant about new dice."""

    kinds: Hand
    games: list[Rules]  # with this set first and, if the ending tells the seats apart, second


def rank_dice(
    rules: RulesName, own: Kinds, against: Kinds | None = None, top: int = 5, **where: Unpack[Where]
) -> "pd.DataFrame":
    """The best dice sets that can be made of your own dice and fair ones, best first.

    Every set is screened by the turns that it needs to reach the goal alone. The sets are then
    solved in that order, until eight in a row miss the top.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path. Its dice sets are ignored.
        own: The kinds that you own, such as `"odd*3,lucky"`.
        against: The opponent's kinds, filled up with fair dice.
        top: How many sets to return.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        For each set its sorted `dice`, the most `expected` points of a turn, the exact chances
        `win_moving_first` and `win_moving_second` with best play on both sides, and its `turns`.
        `attrs` counts the `sets` and those `solved`.

    Example:
        >>> ranking = fs.rank_dice(fs.load_rules("kingdom-come-2", goal=500), "weighted")
        >>> ranking["dice"][0]
        ['fair', 'fair', 'fair', 'fair', 'fair', 'weighted']
    """
    import pandas as pd

    choice = ClusterChoice.of("rank_dice", where)
    rules = load_rules(rules)
    check_command("dice", rules)
    if type(count := as_int(top)) is not int or not 1 <= count <= MOST_TOP:
        raise InputError(
            f"{option('top')} must be a whole number from 1 to {MOST_TOP:,}, not {top!r}."
        )
    sets, theirs = possible_sets(rules, own), filled_up(rules, FAIR if against is None else against)
    _check_sets(rules, sets)
    # Each thread holds both seats of a game. One that is too large is refused here.
    layout_in_memory(_game(rules, theirs, theirs), 2 * choice.expected_threads(), choice)
    with session(choice) as executor:
        turns = screen(rules, sets, executor)
        sets.sort(key=turns.__getitem__)
        solved = _solve_in_order(rules, sets, theirs, count, executor)
    rows = [(list(each.kinds), *each[1:4], turns[each.kinds]) for each in solved[:count]]
    df = pd.DataFrame(rows, columns=["dice", *_Solved._fields[1:4], "turns"])
    df.attrs = {"sets": len(sets), "solved": len(solved)}
    return df


def possible_sets(rules: Rules, own: Kinds) -> list[Hand]:
    """Each is sorted. Of kinds that differ only in name, the first ones owned are taken first."""
    owned, known = known_kinds(rules, read_kinds(own)), kinds_of(rules)
    alike: dict[object, list[str]] = {}
    for kind in owned:
        if known[kind] != known[FAIR]:
            alike.setdefault(known[kind], []).append(kind)
    sets: list[Hand] = [()]
    for kinds in alike.values():
        sets = [
            (*some, *kinds[:count])
            for some in sets
            for count in range(min(len(kinds), rules.dice - len(some)) + 1)
        ]
        if len(sets) > MOST_SETS:
            raise InputError(
                f"These dice make more than {MOST_SETS:,} sets, which is the limit. Leave out "
                "your weakest: 21 different dice are within it."
            )
    return [tuple(sorted(some + (FAIR,) * (rules.dice - len(some)))) for some in sets]


def _check_sets(rules: Rules, sets: Sequence[Hand]) -> None:
    """Refuse at once a kind that the rules do not take, or a set that has too many rolls."""
    most_varied = max(sets, key=lambda kinds: math.prod(n + 1 for n in Counter(kinds).values()))
    for kinds in [*(kinds for kinds in sets if kinds.count(FAIR) == rules.dice - 1), most_varied]:
        with _naming(kinds):
            check_command("dice", _game(rules, kinds))


def _solve_in_order(
    rules: Rules, sets: Sequence[Hand], theirs: Hand, top: int, executor: Executor
) -> list[_Solved]:
    """The sets that were solved, best first. None is started unless the search must get to it."""
    solved: list[_Solved] = []
    waiting: deque[Future[_Solved]] = deque()
    task, entrant = partial(_solve, theirs=theirs), cache(partial(_entrant, rules, theirs=theirs))
    end, began = min(top + PATIENCE, len(sets)), time.monotonic()
    try:
        while len(solved) < end:
            due = sets[len(solved) + len(waiting) : min(end, len(solved) + 2 * executor.threads)]
            waiting += (executor.submit(task, entrant(k), priority=-sets.index(k)) for k in due)
            found = executor.retried(task, entrant(sets[len(solved)]), waiting[0])
            executor.cancel([waiting.popleft()])
            solved = sorted([*solved, found], key=lambda each: each.lose)
            if found in solved[:top]:
                end = min(max(end, len(solved) + PATIENCE), len(sets))
            seconds = time.monotonic() - began
            report(Progress("solving the best", len(solved) / end, seconds, milestone=seconds > 2))
    finally:
        executor.cancel(waiting)
    return solved


def _entrant(rules: Rules, kinds: Hand, theirs: Hand) -> _Entrant:
    orders = [(kinds, theirs), (theirs, kinds)][: 1 + flow.ends_with_the_round(rules)]
    with _naming(kinds, theirs):
        return _Entrant(kinds, [_game(rules, *sets) for sets in orders])


def _solve(entrant: _Entrant, theirs: Hand) -> _Solved:
    """Unless the ending tells the seats apart, one solve also has the opponent moving first."""
    kinds, (game, *swapped) = entrant
    with _naming(kinds, theirs):
        openings = _openings(game)
        first, second = openings[:1], _openings(*swapped)[:1] if swapped else openings[-1:]
    wins = to_win(first).item(), to_lose(second).item()
    lose = (to_lose(first) + to_win(second)).item()
    return _Solved(kinds, _expected(game), *wins, lose)


def _openings(game: Rules) -> Floats:
    """Each seat's signed chance if it has the first turn."""
    game = with_floor(game)
    check_banks_often_enough(game)
    zero = Grid.of(game).index(0)
    return solve_in_one_task(Problem(game)).signed(*[range(zero, zero + 1)] * 2)[:, 0, 0, 0, 0]


@contextmanager
def _naming(*sets: Hand) -> Iterator[None]:
    """A refusal says which sets it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"With {' against '.join(map(spelt_kinds, sets))}: {error}") from None


def _game(rules: Rules, *sets: Hand) -> Rules:
    return rules.with_settings({"dice_sets": sets})


def _expected(game: Rules) -> float:
    """As `expect` gives it. Dice that can roll for ever have no limit."""
    if can_roll_for_ever(rules := for_points(at_seat(game, 0))):
        return float("inf")
    nothing = np.zeros(1)
    return float(expected_totals(rules, flow.least_row(rules, 0), nothing, nothing, 1)[0, 0, -1])
