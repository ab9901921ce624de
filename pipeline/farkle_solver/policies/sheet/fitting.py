"""Fitting the sheet's numbers to a solved game.

Games against `optimal` give the turns that the sheet meets, and the solved tables what each answer
to each roll in them costs. One number at a time then moves to where the cost is least. The dice
are seeded, so one game always gives one sheet.
"""

import time
from dataclasses import dataclass

import numpy as np

from farkle_kernels.simd import Integers
from farkle_kernels.turns.decisions import Decisions, decisions_of, total_cost
from farkle_kernels.turns.tables import turn_values
from farkle_kernels.turns.thresholds import Thresholds
from farkle_kernels.turns.throw import SET
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.policies.named.optimal import Optimal
from farkle_solver.policies.policy import FindSolution, maker
from farkle_solver.policies.sheet.policy import (
    BANK_AT,
    Column,
    Numbers,
    SheetPolicy,
    columns_of,
)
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
_LEAST_GAIN = 1e-7  # in a turn's chance of winning: less than this is no reason to move a number
_CLEAR_RISE = 20  # times that


@dataclass(frozen=True)
class _Sample:
    starts: Starts
    decisions: Decisions
    by_dice: list[Integers]  # the decisions with a keep that leaves so many dice; for 0, all


@maker("sheet", needs_solution=True)
def _sheet(rules: Rules, solution: FindSolution) -> SheetPolicy:
    return fit_sheet(solution(rules))


def fit_sheet(solution: Solution) -> SheetPolicy:
    rules, generator, began = solution.rules, np.random.default_rng(0), time.monotonic()
    solved, optimal = BySolved(solved_of(solution)), turn_player(Optimal(solution))
    sheet = SheetPolicy(rules, _first_numbers(rules))
    for done, turns in enumerate(_TURNS):
        report(
            Progress(
                "fitting the sheet", sum(_TURNS[:done]) / sum(_TURNS), time.monotonic() - began
            )
        )
        sample = _sample(sheet, solved, _turns_met(sheet, optimal, turns, generator), generator)
        for _ in range(_PASSES):
            sheet = _improved(sheet, sample)
    return sheet


def _first_numbers(rules: Rules) -> Numbers:
    """The play for points, in a turn cut off far past the goal, so that any rules allow it."""
    grid = Grid.of(rules)
    totals = np.arange(2 * grid.turns + 1.0)
    bank = np.where(totals < grid.min_steps, -np.inf, totals)
    gains = turn_values(packed_sets(rules), bank[None], np.zeros(1))[0] - totals[:, None]
    turn = min(max(round(gains[0, -1]), 1), grid.turns)  # what a turn brings, on average
    numbers = {(gap, 0): min(3 * turn, grid.turns) for gap in (Column.BEHIND, Column.AHEAD)}
    for dice in range(1, rules.dice + 1):
        total = grid.min_steps + int(np.argmax(gains[grid.min_steps :, dice - 1] <= 0))
        first = dict.fromkeys(BANK_AT, min(total, grid.turns))
        first[Column.BONUS] = round(gains[2 * turn // 3, dice - 1])
        first[Column.THREAT] = turn * (total < grid.turns)
        numbers |= {(column, dice): first.get(column, 0) for column in columns_of(rules)}
    return numbers


def _range(rules: Rules, column: Column, dice: int) -> tuple[int, int]:
    grid = Grid.of(rules)
    if column in BANK_AT:
        return grid.min_steps if dice else 1, grid.turns
    return -grid.turns if column is Column.BONUS else 0, grid.turns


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
            play_games(sheet.rules, players, games, generator, ["sheet", "optimal"])
        return sum(each.shape[1] for each in met)

    pilot = play_both_seats(_PILOT_GAMES)
    if turns > pilot:
        play_both_seats(_PILOT_GAMES * turns // pilot)
    seat, score, opponent, *farkles = np.hstack(met)
    return Starts(seat, (score, opponent), tuple(farkles))


def _sample(
    sheet: SheetPolicy, solved: BySolved, starts: Starts, generator: np.random.Generator
) -> _Sample:
    rules, rolls = sheet.rules, packed_rolls(sheet.rules)
    starts = starts.where(np.concatenate([*solved.pieces(starts)]))
    states = np.zeros((len(starts.seat), 2), np.int64)
    turns = solved.play(starts, last_rows(rules, starts)).turns
    met = play_thresholds(sheet, starts, states, generator, _ROOM_PER_TURN * len(states))
    decisions = decisions_of(packed_sets(rules), rolls, turns, met)
    leaves = np.bitwise_or.reduceat(
        1 << rolls.dice[rolls.options[:, 1]] | 1, rolls.first_option[:-1]
    )
    hands = leaves[decisions.met[:, SET]]
    return _Sample(
        starts, decisions, [np.flatnonzero(hands >> h & 1) for h in range(rules.dice + 1)]
    )


def _improved(sheet: SheetPolicy, sample: _Sample) -> SheetPolicy:
    """The sheet after each number has had one chance to move."""
    thresholds = sheet.thresholds(sample.starts)
    # Bonuses go first. Otherwise thresholds rise to make up for them, and neither can move back.
    for column, dice in sorted(sheet.numbers, key=lambda key: (key[0] != Column.BONUS, -key[1])):
        sheet = _moved(sheet, column, dice, thresholds, sample)
        _update(sheet, dice, thresholds, sample)
    return sheet


def _moved(
    sheet: SheetPolicy, column: Column, dice: int, thresholds: Thresholds, sample: _Sample
) -> SheetPolicy:
    """Try ever longer moves of one number, each way until the cost clearly rises."""
    now, (lowest, highest) = sheet.numbers[column, dice], _range(sheet.rules, column, dice)
    rolls, margin = packed_rolls(sheet.rules), _LEAST_GAIN * len(sample.starts.score)
    least = total_cost(rolls, thresholds, sample.decisions, sample.by_dice[dice])
    for sign, room in ((1, highest - now), (-1, now - lowest)):
        for move in sorted({min(2**power, room) for power in range(16)} - {0}):
            trial = SheetPolicy(sheet.rules, {**sheet.numbers, (column, dice): now + sign * move})
            _update(trial, dice, thresholds, sample)
            cost = total_cost(rolls, thresholds, sample.decisions, sample.by_dice[dice])
            if cost < least - margin:
                sheet, least = trial, cost
            elif cost > least + _CLEAR_RISE * margin:
                break
    return sheet


def _update(sheet: SheetPolicy, dice: int, thresholds: Thresholds, sample: _Sample) -> None:
    """Bring `thresholds` up to date for so many dice left, or for all if 0."""
    for changed in [dice] if dice else range(1, sheet.rules.dice + 1):
        thresholds.totals[:, changed - 1] = sheet.totals(sample.starts, changed)
    thresholds.bonuses[:] = sheet.bonuses()
