"""The estimate for a table of any size, and the mark that its answers bear."""

from typing import Unpack

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.describing import label, title
from farkle_solver.game.loading import load_rules
from farkle_solver.game.referee import Action
from farkle_solver.game.rules import Rules, at_floor
from farkle_solver.game.state import State
from farkle_solver.game.winning import WON
from farkle_solver.solution.answers import Answers, Deeper
from farkle_solver.solution.questions import Kind, Offer, Play, Questions, TableRow, Value, extended
from farkle_solver.solution.solution import solved_of
from farkle_solver.solution.solving import DeeperSolve, RulesName, floor_for, solution_of
from farkle_solver.solver.solved.estimated import Estimated, all_pairs
from farkle_solver.solver.solved.game import Solved


class TableEstimate(Answers):
    """From `estimate`. It answers as a `Solution` does, with the field `estimated` besides."""

    def __init__(self, game: Rules, solved: Solved, deeper: Deeper | None) -> None:
        self._solved = solved
        super().__init__(game, _MarkedQuestions(solved), deeper)

    def __repr__(self) -> str:
        return f"<Estimate of {label(self.rules)!r}>"

    def _shown(self) -> dict[str, object]:
        return {"rules": title(self.rules)}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TableEstimate, (self._game, self._solved, self._deeper)


def estimate(rules: RulesName, **where: Unpack[Where]) -> TableEstimate:
    """Estimate a game of any number of players, from the game of two. The last round is exact.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        client, workers, memory_limit, scheduler, cluster: Where the game of two is solved, if the
            user's own folder lacks it, as for `solve`.

    Returns:
        An object with the `rules` and the questions of a `Solution`: `value`, `win`, `lose`,
        `chances`, `table`, `table_rows`, `bank_ranges`, `advise`, `plays` and `offer`. Their
        records and rows also have `estimated`. That is false where the chance is exact: with two
        players, in a last turn, and where the play banks the goal at once.

    Example:
        >>> table = fs.estimate(fs.load_rules("basic", goal=1000, players=6))
        >>> found = table.value(others=[0, 500, 0, 0, 300], turn=400, dice=2)
        >>> round(found.win, 3), found.action, found.estimated
        (0.223, 'roll', True)
    """
    choice = ClusterChoice.of("estimate", where)
    return estimate_of(load_rules(rules), choice)


def estimate_of(rules: Rules, where: ClusterChoice | None = None, lowest: int = 0) -> TableEstimate:
    """As `solution_of`. With no floor it has that of its games of two, to share their stores."""
    check_command("estimate", rules)
    deeper = _DeeperEstimate(rules, where or ClusterChoice()) if rules.has_no_floor else None
    game, pairs = at_floor(rules, deeper.floor(lowest)) if deeper else rules, {}
    for asked, pair in zip(all_pairs(rules), all_pairs(game), strict=True):
        is_own_floor = floor_for(asked, lowest) == game.floor
        pairs[pair] = solved_of(solution_of(asked if is_own_floor else pair, where, lowest))
    solved = Estimated(game, pairs) if rules.players > 2 else pairs.popitem()[1]
    return TableEstimate(game, solved, deeper)


class _DeeperEstimate(DeeperSolve):
    def floor(self, lowest: int) -> int:
        return min(floor_for(pair, lowest) for pair in all_pairs(self.rules))

    def __call__(self, lowest: int) -> Answers:
        return estimate_of(self.rules, self.where, lowest)


class _MarkedQuestions(Questions):
    def value(self, state: State) -> Value:
        found = super().value(state)
        return self._marked(found, state, state.turn, found.action)

    def offer(self, state: State) -> Offer:
        return self._marked(super().offer(state), state)

    def table(self, state: State, up_to: int | None = None) -> list[TableRow]:
        return [
            self._marked(row, state, row.turn, row.action) for row in super().table(state, up_to)
        ]

    def plays(self, state: State, roll: tuple[int, ...]) -> list[Play]:
        return [
            self._marked(play, state, WON if keep.wins else state.turn + keep.points, play.action)
            for keep, play in self.keeps(state, roll)
        ] or [self._marked(super().plays(state, roll)[0], state)]

    def _marked(
        self, answer: Kind, state: State, total: int = 0, action: Action | None = None
    ) -> Kind:
        """The answer about an action at this total of the state's turn."""
        rules = self._rules
        reached, _ = flow.after_bank(rules, state.score, total)
        banks_goal = action == "bank" and reached >= rules.goal
        is_exact = banks_goal or rules.players == 2 or state.is_last_turn(rules)
        return extended(answer, estimated=not is_exact)
