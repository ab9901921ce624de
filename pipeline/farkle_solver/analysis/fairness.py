"""What each seat is worth and, for two players, the head start that best evens them."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import ENDINGS
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.notes import log
from farkle_solver.solution.solution import Solution, solved_of
from farkle_solver.solution.solving import RulesName, solution_of

FAIR_WITHIN = 0.01  # of an even chance


@dataclass(frozen=True)
class Fairness(Shown):
    """Both wins are the first player's. Only a game of two has a head start."""

    ending: str
    win: float
    head_start: int | None  # the second player's. If it is negative, the first player's
    win_with_head_start: float | None
    waives_entry: bool  # a head start is a banked score above 0, so no entry applies to it
    chances: tuple[float, ...]  # by seat

    @property
    def lacks_fair_head_start(self) -> bool:
        win = self.win_with_head_start
        return win is not None and abs(win - 0.5) > FAIR_WITHIN


def fairness(game: RulesName | Solution = "facebook", **where: Unpack[Where]) -> Fairness:
    """What each seat is worth and, for two players, the head start that best evens them.

    Args:
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path. Rules are solved into
            the user's own folder, unless they are there.
        client, workers, memory_limit, scheduler, cluster: Where that runs, as for `solve`.

    Returns:
        The `chances` by seat, and the first of them as `win`. For two players, the second one's
        `head_start`, the first one's `win_with_head_start`, and whether it `waives_entry`.

    Example:
        >>> found = fs.fairness(fs.load_rules("basic", goal=1000))
        >>> [round(chance, 4) for chance in found.chances]
        [0.6024, 0.3976]
    """
    choice = ClusterChoice.of("fairness", where)
    solution = game if isinstance(game, Solution) else solution_of(load_rules(game), choice)
    if solution.rules.players == 2:
        return _with_head_start(solution)
    chances = solution.chances()
    return Fairness(flow.ending(solution.rules), chances[0], None, None, False, chances)


def _with_head_start(solution: Solution) -> Fairness:
    """Try every head start for either player: with a last turn, more points need not be better."""
    grid, chances = Grid.of(solution.rules), solved_of(solution).chances
    zero = range(grid.index(0), grid.index(0) + 1)
    ahead = range(zero.start, grid.scores)
    wins = np.stack(
        [chances(zero, ahead)[0, 0, :, 0, 0, 0], chances(ahead, zero)[0, :, 0, 0, 0, 0]]
    )
    # Of head starts that are equally fair, the smallest comes first.
    steps, to_first = divmod(int(np.argmin(np.abs(wins.T - 0.5))), 2)
    return Fairness(
        ending=flow.ending(solution.rules),
        win=float(wins[0, 0]),
        head_start=steps * grid.step * (-1 if to_first else 1),
        win_with_head_start=float(wins[to_first, steps]),
        waives_entry=steps > 0 and grid.entry_steps > grid.min_steps,
        chances=(float(wins[0, 0]), float(1 - wins[0, 0])),
    )


def with_each_ending(rules: Rules) -> list[Rules]:
    """These rules under each ending. One that makes no game of them is left out, with a note."""
    games = []
    for ending in ENDINGS:
        try:
            check_command("solve", game := rules.with_settings({"end.rule": ending}))
            games.append(game)
        except InputError as error:
            log.warning("Left out %s: %s.", ending, error)
    return games
