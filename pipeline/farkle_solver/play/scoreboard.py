"""What the terminal game says between turns: whose turn it is, the scores and the chances."""

import textwrap
from collections.abc import Sequence

from farkle_solver.game import flow
from farkle_solver.game.describing import title
from farkle_solver.game.grid import Grid
from farkle_solver.game.referee import Referee
from farkle_solver.play import terminal_text as text
from farkle_solver.play.seating import YOU, Player
from farkle_solver.solution.answers import Answers
from farkle_solver.solution.estimating import TableEstimate
from farkle_solver.solution.solution import questions_of

_TIES = {0: "loses", 1: "wins", 0.5: "is a draw"}
_ESTIMATED = (
    "Win chances, hints and the review are estimated from the game of two. In the last round they "
    "are exact."
)


class Scoreboard:
    """One person against one policy gets a line. Any other table gets a row for each seat."""

    def __init__(
        self, referee: Referee, players: Sequence[Player], solution: Answers | None
    ) -> None:
        self._referee, self._rules, self._solution = referee, referee.rules, solution
        self._names = [player.name for player in players]
        self.people = [seat for seat, player in enumerate(players) if not player.policy]
        self._you = self.people[0] if [self._names[s] for s in self.people] == [YOU] else None
        is_duel = len(players) == 2 and self._you is not None
        self._duel = (self.people[0], 1 - self.people[0]) if is_duel else None

    def opening(self) -> str:
        seats = self._duel or range(self._rules.players)
        names = (" against " if len(seats) == 2 else ", ").join(self._names[s] for s in seats)
        lines = [f"{title(self._rules)}. {names}."]
        if self._solution and len(seats) == 2:
            lines.append("Win chances assume perfect play by both sides from then on.")
        elif isinstance(self._solution, TableEstimate):
            lines.append(textwrap.fill(_ESTIMATED, text.WIDTH))
        elif self._solution:
            lines.append("Win chances assume that everyone plays as solved from then on.")
        return "\n".join([*lines, "", text.help_for(self._rules)] if self.people else lines)

    def turn_start(self) -> str:
        seat, chances = self._referee.seat, self._chances()
        whose = "Your" if seat == self._you else "Their" if self._duel else f"{self._names[seat]}'s"
        last = " last" * self._referee.state.is_last_turn(self._rules)
        lines = ["", f"{f'── {whose}{last} turn ':─<{text.WIDTH}}"]
        if self._duel:
            yours = f" Your win chance: {chances[self._duel[0]]}." if self._solution else ""
            lines.append(f"{self._scores(streaks=True)}.{yours}")
        else:
            lines += self._rows(chances)
        return "\n".join([*lines, self._chase()] if last else lines)

    def result(self) -> str:
        if not self._referee.is_over:
            result = "You left the game."
        elif (winner := self._referee.winner) is None:
            result = "It is a draw."
        elif winner == self._you:
            result = "You win!"
        else:
            result = "You lose." if self._duel else f"{self._names[winner]} wins."
        return f"{result} {self._scores()}."

    def _chances(self) -> list[str]:
        """By seat."""
        if not self._solution:
            return [""] * self._rules.players
        questions = questions_of(self._solution)
        state = self._referee.state
        offer = self._referee.offer
        if offer and questions.offer(offer).action == "take":
            chances = questions.chances_on_taking(offer)
        else:
            chances = questions.chances(state)
        return [text.percent(chances[seat - state.seat]) for seat in range(len(chances))]

    def _rows(self, chances: Sequence[str]) -> list[str]:
        width = max(map(len, self._names))
        return [
            f"{'>' if seat == self._referee.seat else ' '} {name:<{width}} "
            f"{self._referee.scores[seat]:>7,} {chances[seat]:>8}{self._streak(seat)}".rstrip()
            for seat, name in enumerate(self._names)
        ]

    def _scores(self, *, streaks: bool = False) -> str:
        return ", ".join(
            f"{self._names[seat]} {self._referee.scores[seat]:,}{self._streak(seat) * streaks}"
            for seat in self._duel or range(self._rules.players)
        )

    def _streak(self, seat: int) -> str:
        count = self._referee.farkles[seat]
        return f" (farkles: {count} of {Grid.of(self._rules).farkles})" if count else ""

    def _chase(self) -> str:
        state = self._referee.state
        to_come = flow.chasers_to_come(self._rules, state.seat, state.others)
        more = "takes the lead" if to_come else "wins"
        gap, tie = state.opponent - state.score, _TIES[flow.tie_share(self._rules)]
        return f"The gap is {gap:,}. Banking more {more}, and banking just that {tie}."
