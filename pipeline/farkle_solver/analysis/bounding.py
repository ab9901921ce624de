"""Proven bounds for the game with no floor. docs/studies.md#bounds has the argument."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Unpack, overload

import numpy as np

from farkle_kernels.simd import Floats
from farkle_solver.analysis.states import Fields, States, labels, read_states
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.display import Shown
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.dice import DiceSet, at_seat, seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import MOST_POINTS
from farkle_solver.game.loading import load_rules
from farkle_solver.game.odds import score_sets
from farkle_solver.game.rules import Rules, at_floor, derived
from farkle_solver.game.stalling import check_banks_often_enough
from farkle_solver.game.state import State
from farkle_solver.game.state_checks import StateFields, check_state
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.notes import log
from farkle_solver.solution.questions import Questions
from farkle_solver.solution.solving import RulesName
from farkle_solver.solver import limits
from farkle_solver.solver.convergence import BRISK, Summary, Trend
from farkle_solver.solver.in_memory import solve_in_memory
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.too_large import check_size
from farkle_solver.solver.turns import endings

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

# A digit past the solver's own, so that the iteration leaves well under 1e-9 between the bounds.
BOUNDS_TOL = 1e-10

_WORSE_OFF = 0  # the lower bound
_EPSILON = float(np.finfo(np.float64).eps)
_CLOSE = 1e-9


@dataclass(frozen=True)
class Bounds(Shown):
    """A state's chance of winning, in the game with no floor, is from `lower` to `upper`."""

    lower: float
    upper: float
    floor: int | None  # where the computation was cut off; None with no penalty
    sweeps: int
    rounding: float  # by which each bound has been moved outward


@overload
def bounds(rules: RulesName, *, states: None = None, **options: Any) -> Bounds: ...


@overload
def bounds(rules: RulesName, *, states: States, **options: Any) -> "pd.DataFrame": ...


def bounds(  # type: ignore[misc]
    rules: RulesName,
    *,
    states: States | None = None,
    floor: int | None = None,
    tol: float = BOUNDS_TOL,
    client: "Client | None" = None,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
    cluster: str | os.PathLike[str] | None = None,
    **state: Unpack[StateFields],
) -> "Bounds | pd.DataFrame":
    """Prove bounds on a state's chance of winning under these rules with their floor taken away.

    They hold for any `floor` and `tol`, and a deeper and a smaller one bring them closer.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        states: Many states, as for `study`, which one computation bounds together.
        floor: The score at which the computation is cut off, in points. By default the rules' own,
            lowered by as much as any score is below 0.
        tol: How near each bound comes to the closest that this floor allows, as a share of itself.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.
        **state: The state, by the keywords that `Solution` lists. With `states`, what they share.

    Returns:
        The chances `lower` and `upper`. With `states`, a DataFrame with a row for each.

    Example:
        >>> found = fs.bounds(fs.load_rules("facebook", goal=500), floor=-500)
        >>> round(found.lower, 6), round(found.upper, 6)
        (0.698154, 0.698177)
    """
    choice = ClusterChoice(client, workers, memory_limit, scheduler, cluster)
    listed = [{}] if states is None else read_states(states)
    asked = [{**state, **each} for each in listed]
    found = bounds_of(load_rules(rules, floor=floor), asked, choice, tol, is_cut=floor is not None)
    if states is None:
        return found[0]
    import pandas as pd  # late, since one state needs none

    rows = zip(labels(listed, state), map(asdict, found), strict=True)
    return pd.DataFrame([label | row for label, row in rows])


def bounds_of(
    rules: Rules,
    states: list[Fields],
    where: ClusterChoice | Executor,
    tol: float = BOUNDS_TOL,
    *,
    is_cut: bool = False,
) -> list[Bounds]:
    """If the rules' floor is where it `is_cut`, that is lowered only for a score below it."""
    check_command("bounds", rules)
    deepest = derived(rules, {"penalty.floor": (-MOST_POINTS // rules.step + 1) * rules.step})
    asked = [check_state(deepest, **state) for state in states]
    lowest = min(0, *(state.lowest_score for state in asked))
    if not is_cut or lowest < rules.floor:
        rules = at_floor(rules, rules.floor + lowest)
        check_command("bounds", rules)  # a variant may move only the deeper scores
    limits.check_tol(tol)
    check_size(rules)
    check_banks_often_enough(rules)
    with session(where) as executor:
        found = [*map(Enclosure(rules, tol, executor).bounds, asked)]
    if not flow.penalty(rules):
        log.info("With no penalty the game has no floor: these bounds cover only the iteration.")
    elif any(each.upper - each.lower > _CLOSE for each in found):
        log.info("A floor below %s would bring these bounds closer.", f"{rules.floor:,}")
    return found


def outward(side: str, bound: float, decimals: int) -> str:
    """The `"lower"` or `"upper"` bound as text, rounded so that it is still one."""
    rounding = ROUND_FLOOR if side == "lower" else ROUND_CEILING
    return f"{Decimal(bound).quantize(Decimal(10) ** -decimals, rounding):f}"


@dataclass(frozen=True)
class Handicap(Problem):
    """The floor ends the game for one player and shields the other, so every sweep bounds both."""

    may_predict: ClassVar[bool] = False
    is_plain: ClassVar[bool] = True
    bounds: ClassVar[int] = 2

    @property
    def more_points_never_hurt(self) -> bool:
        """Each sweep must be exact for its inputs, so it prunes only where it has checked."""
        return False

    @property
    def rows_past_goal(self) -> int:
        return endings.rows_past_goal(self.rules, endings.QUERY_CUTOFF)

    def sweeps_to_rest(self, trend: Trend) -> float:
        """The bound on rounding counts on every sweep passing every turn."""
        return np.inf

    def pace(self, last: Summary, residuals: Sequence[float]) -> float:
        """Nobody can wait at a floor that ends the game."""
        return max(last.pace, BRISK) if flow.penalty(self.rules) else last.pace

    def first_guess(self, part: Part) -> Floats:
        certainty = 0.0 if part.bound == _WORSE_OFF else -0.0
        return np.full((len(part.scores), len(part.opponents)), certainty)

    def loses_below_floor(self, bound: int) -> bool:
        return bound == _WORSE_OFF


class Enclosure:
    """One solved `Handicap`, which bounds every state at or above its floor."""

    def __init__(self, rules: Rules, tol: float, executor: Executor) -> None:
        problem = Handicap(rules, tol)
        outcome = solve_in_memory(problem, executor)
        self._questions = Questions(outcome), Questions(outcome.upper())
        self._floor = rules.floor if flow.penalty(rules) else None
        self._sweeps = len(outcome.residuals)
        self._rounding = _longest_chain(rules, self._sweeps) * max(
            _error_of_a_turn(problem, seat) for seat in seats_with_a_set(rules)
        )

    def bounds(self, state: State) -> Bounds:
        lower, upper = (questions.value(state).win for questions in self._questions)
        lower, upper = max(lower - self._rounding, 0.0), min(upper + self._rounding, 1.0)
        return Bounds(lower, upper, self._floor, self._sweeps, self._rounding)


def _longest_chain(rules: Rules, sweeps: int) -> int:
    """The most turns between a question and a first guess, along what each is computed from.

    Each penalty leads back one sweep. Each bank raises the sum of the scores, and only penalties
    lower it. A streak ends in one or the other, but for each player's last.
    """
    grid, penalties = Grid.of(rules), sweeps + 1
    climb = 2 * grid.scores + penalties * min(flow.penalty(rules) // grid.step, grid.scores)
    return grid.farkles * (climb // grid.min_steps + penalties + 2)


def _error_of_a_turn(problem: Problem, seat: int) -> float:
    """The most that one pass adds to the error of its inputs, over any play.

    A roll is a sum with one term for each score set. Each addition errs by at most half an
    epsilon, and a whole one is allowed. The error is passed on with the chance of not farkling.
    """
    rules = at_seat(problem.rules, seat)
    sets = {hand: score_sets(rules, hand) for hand in DiceSet.of(rules).numbers}
    terms = {
        hand: [(float(s.chance), {left for _, left in s.options}) for s in found]
        for hand, found in sets.items()
    }
    error = dict.fromkeys(sets, 0.0)
    rows = Grid.of(rules).turns + problem.rows_past_goal
    for _ in range(rows * (1 + TurnModel.of(rules).free_keeps)):  # a turn's most rolls
        last = error
        error = {
            hand: (len(found) + 4) * _EPSILON
            + sum(chance * max(error[left] for left in hands) for chance, hands in found)
            for hand, found in terms.items()
        }
        if error == last:
            break
    return max(error.values()) + (endings.QUERY_CUTOFF if problem.rows_past_goal else 0.0)
