"""Fitting the numbers of a sheet or a card to a solved game.

Games against `optimal` give the turns that the sheet meets, and the solved tables what each answer
to each roll in them costs. One number at a time then moves to where the cost is least, and at
last whatever hardly lowers it is left out. The dice are seeded, so one game always gives one sheet.
"""

import time

import numpy as np

from farkle_kernels.simd import Integers
from farkle_kernels.turns.decisions import decisions_of, total_cost
from farkle_kernels.turns.tables import turn_values
from farkle_kernels.turns.throw import SET
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.policies.named.optimal import Optimal
from farkle_solver.policies.policy import FindSolution, maker
from farkle_solver.policies.sheet.policy import BANK_AT, CardPolicy, Column, Numbers, SheetPolicy
from farkle_solver.policies.simulated.simulation import play_games
from farkle_solver.policies.throwing import TurnPlayer, play_thresholds, turn_player
from farkle_solver.solution.solution import Solution, solved_of
from farkle_solver.solver.solved.choosers import BySolved
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.packing import packed_rolls, packed_sets

# The turns of each round. The first only finds the way, and the second settles the numbers.
_TURNS = (12_000, 50_000)
_PASSES = 2
_PILOT_GAMES, _ROOM_PER_TURN = 32, 8
# What a turn's chance of winning must gain for a number to move, for one to differ from the plain
# number in its place, and for a column to be printed.
_WORTH_A_MOVE, _WORTH_A_NUMBER, _WORTH_A_COLUMN = 1e-7, 1e-6, 1e-5
_CLEAR_RISE = 2e-6  # in a turn's cost: no longer move is tried


@maker("sheet", needs_solution=True)
def _sheet(rules: Rules, solution: FindSolution) -> SheetPolicy:
    return _fitted(SheetPolicy(rules, _first_numbers(rules)), solution(rules))


@maker("card", needs_solution=True)
def _card(rules: Rules, solution: FindSolution) -> SheetPolicy:
    check_command("sheet", rules)
    first = _first_numbers(rules)
    numbers = {key: number for key, number in first.items() if key[0] in BANK_AT[:3]}
    numbers |= {(column, 0): 0 for column in (Column.THREAT, Column.LEAD) if (column, 1) in first}
    numbers[Column.SPARE, 0] = (rules.dice + 1) // 2
    return _fitted(CardPolicy(rules, numbers), solution(rules))


def _fitted(sheet: SheetPolicy, solution: Solution) -> SheetPolicy:
    generator, began = np.random.default_rng(0), time.monotonic()
    solved, optimal = BySolved(solved_of(solution)), turn_player(Optimal(solution))
    # Keeps go first. Otherwise thresholds rise to make up for them, and neither can move back.
    keys = sorted(sheet.numbers, key=lambda k: (k[0] not in (Column.BONUS, Column.SPARE), -k[1]))
    done = 0.0
    for turns in _TURNS:
        sample = _Sample(sheet, solved, _turns_met(sheet, optimal, turns, generator), generator)
        for key in keys * _PASSES:
            sheet = _moved(sheet, *key, sample)
            done = min(done + turns / sum(_TURNS) / len(keys) / _PASSES, 1.0)
            stage, seconds = f"fitting the {sheet.name}", time.monotonic() - began
            report(Progress(stage, done, seconds, milestone=key == keys[-1]))
    return _pruned(sheet, sample)


def _first_numbers(rules: Rules) -> Numbers:
    """The play for points, in a turn cut off far past the goal, so that any rules allow it."""
    grid, never = Grid.of(rules), rules.steps(rules.goal)
    totals = np.arange(2 * grid.turns + 1.0)
    bank = np.where(totals < grid.min_steps, -np.inf, totals)
    gains = turn_values(packed_sets(rules), bank[None], np.zeros(1))[0] - totals[:, None]
    turn = min(max(round(gains[0, -1]), 1), never)  # what a turn brings, on average
    gap = _round(rules, min(3 * turn, (never + 2) // 3))
    numbers = {(Column.BEHIND, 0): gap, (Column.AHEAD, 0): gap}
    for dice in range(1, rules.dice + 1):
        total = grid.min_steps + int(np.argmax(gains[grid.min_steps :, dice - 1] <= 0))
        row = dict.fromkeys(BANK_AT if grid.farkles > 1 else BANK_AT[:3], min(total, never))
        row[Column.BONUS] = round(gains[2 * turn // 3, dice - 1])
        row |= {Column.NEAR: 0, Column.THREAT: turn * (total < never)}
        row |= {Column.LEAD: 0} if flow.has_last_turn(rules) else {}
        numbers |= {(column, dice): number for column, number in row.items()}
    return numbers


def _round(rules: Rules, gap: int) -> int:
    """To one digit in points, so that a glance at the scores tells who is that far ahead."""
    return rules.steps(int(float(f"{gap * rules.step:.1g}")))


def _range(sheet: SheetPolicy, column: Column, dice: int) -> tuple[int, int]:
    if column is Column.SPARE:
        return 1, sheet.rules.dice
    if column in BANK_AT:
        return min(Grid.of(sheet.rules).min_steps, sheet.never) if dice else 1, sheet.never
    return -sheet.never if column is Column.BONUS else 0, sheet.never


def _turns_met(
    sheet: SheetPolicy, optimal: TurnPlayer, turns: int, generator: np.random.Generator
) -> Starts:
    """About this many of the sheet's turns, from whole games in both seats."""
    met: list[Integers] = []
    play = turn_player(sheet)

    def noting(starts: Starts, states: Integers, generator: np.random.Generator) -> None:
        met.append(np.array([starts.seat, *starts.scores, *starts.farkles]))
        play(starts, states, generator)

    def play_both_seats(games: int) -> int:
        for players in ([noting, optimal], [optimal, noting]):
            play_games(sheet.rules, players, games, generator, [sheet.name, "optimal"])
        return sum(each.shape[1] for each in met)

    pilot = play_both_seats(_PILOT_GAMES)
    if turns > pilot:
        play_both_seats(_PILOT_GAMES * turns // pilot)
    seat, score, opponent, *farkles = np.hstack(met)
    return Starts(seat, (score, opponent), tuple(farkles))


class _Sample:
    """The decisions that a sheet meets in some turns, which tell what any sheet like it costs."""

    def __init__(
        self, sheet: SheetPolicy, solved: BySolved, starts: Starts, generator: np.random.Generator
    ) -> None:
        rules, rolls = sheet.rules, packed_rolls(sheet.rules)
        starts = starts.where(np.concatenate([*solved.pieces(starts)]))
        states = np.zeros((len(starts.seat), 2), np.int64)
        turns = solved.play(starts, last_rows(rules, starts)).turns
        met = play_thresholds(sheet, starts, states, generator, _ROOM_PER_TURN * len(states))
        self._decisions = decisions_of(packed_sets(rules), rolls, turns, met)
        leaves = np.bitwise_or.reduceat(
            1 << rolls.dice[rolls.options[:, 1]] | 1, rolls.first_option[:-1]
        )[met[:, SET]]
        self._by_dice = [np.flatnonzero(leaves >> dice & 1) for dice in range(rules.dice + 1)]
        self._starts, self._rolls, self._thresholds = starts, rolls, sheet.thresholds(starts)

    def cost(self, sheet: SheetPolicy, dice: int = 0) -> float:
        """For a turn, over the decisions with a keep that leaves so many dice, or over all for 0.

        The sheet may differ only in that row from the one that was last asked about.
        """
        thresholds = self._thresholds
        for row in [dice] if dice else range(1, sheet.rules.dice + 1):
            thresholds.totals[:, row - 1] = sheet.totals(self._starts, row)
        thresholds.bonuses[:] = sheet.bonuses()
        cost = total_cost(self._rolls, thresholds, self._decisions, self._by_dice[dice])
        return cost / len(self._starts.seat)

    def plainer(
        self, sheet: SheetPolicy, plain: SheetPolicy, allowed: float, dice: int = 0
    ) -> SheetPolicy:
        """The plain one, unless it costs more than is allowed."""
        if self.cost(plain, dice) > self.cost(sheet, dice) + allowed:
            return sheet
        self.cost(plain, dice)
        return plain


def _moved(sheet: SheetPolicy, column: Column, dice: int, sample: _Sample) -> SheetPolicy:
    """Try ever longer moves of one number, each way until the cost clearly rises."""
    best, least = sheet, sample.cost(sheet, dice)
    for end in _range(sheet, column, dice)[::-1]:
        for number in _on_the_way(sheet, column, dice, end):
            cost = sample.cost(trial := sheet.changed(column, dice, number), dice)
            if cost < least - _WORTH_A_MOVE:
                best, least = trial, cost
            elif cost > least + _CLEAR_RISE:
                break
    sample.cost(best, dice)
    return best


def _on_the_way(sheet: SheetPolicy, column: Column, dice: int, end: int) -> list[int]:
    now = sheet.numbers[column, dice]
    numbers = {now + min(max(end - now, -(2**power)), 2**power) for power in range(16)}
    if column in BANK_AT and not dice:
        numbers = {_round(sheet.rules, gap) for gap in numbers}
    return sorted(numbers - {now}, reverse=end < now)


def _pruned(sheet: SheetPolicy, sample: _Sample) -> SheetPolicy:
    """Without what hardly matters: first single numbers, and then whole columns."""
    cells = [(column, dice) for column, dice in sheet.numbers if dice]
    for column, dice in sorted(cells, key=lambda cell: cell[0] is not Column.LEVEL):
        is_by_level = column in BANK_AT and column is not Column.LEVEL
        plain = sheet.number(Column.LEVEL, dice) if is_by_level else 0
        trial = sheet.changed(column, dice, sheet.never if column is Column.LEVEL else plain)
        sheet = sample.plainer(sheet, trial, _WORTH_A_NUMBER, dice)
    for column in reversed(Column):
        if column not in (Column.LEVEL, Column.SPARE):
            sheet = sample.plainer(sheet, sheet.without(column), _WORTH_A_COLUMN)
    return sheet
