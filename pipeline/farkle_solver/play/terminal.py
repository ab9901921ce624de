"""A game in the terminal against a policy."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.describing import describe, title
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move, Referee, roll_dice
from farkle_solver.game.scoring import Keep, keeps
from farkle_solver.game.state import State
from farkle_solver.play import terminal_text as text
from farkle_solver.play.mistakes import Decision, judge
from farkle_solver.play.typed_moves import may_bank, read_move, spelt
from farkle_solver.policies.policy import Policy
from farkle_solver.solution.solution import Solution, questions_of

# Whole words only: q is next to the 1, and a slip must never end the game.
_QUIT = ("quit", "exit")


@dataclass(frozen=True)
class Terminal:
    say: Callable[[str], None]
    ask: Callable[[str], str]  # raises EOFError when the input ends
    pause: Callable[[], None]


class TerminalGame:
    def __init__(
        self, solution: Solution, opponent: Policy, terminal: Terminal, *, seat: int, seed: int
    ) -> None:
        self._solution, self._rules, self._opponent = solution, solution.rules, opponent
        self._terminal, self._say, self._seat, self._seed = terminal, terminal.say, seat, seed
        self._referee = Referee(solution.rules)
        self._decisions: list[Decision] = []

    def run(self) -> None:
        """Play until the game ends or the player leaves, and then review their moves."""
        try:
            self._say(
                f"{title(self._rules)}. You against {self._opponent.name}.\n"
                f"Win chances assume perfect play by both sides from then on.\n\n{text.HELP}"
            )
            for number in itertools.count():
                # Each turn has its own dice, so other choices in one turn leave the next the same.
                self._turn(random.Random(f"{self._seed} {number}"))
                if self._referee.is_over:
                    break
        except EOFError:
            self._finish()
        except KeyboardInterrupt:
            self._say("")
            self._finish()
            raise
        else:
            self._finish()

    @property
    def _is_yours(self) -> bool:
        return self._referee.seat == self._seat

    def _turn(self, generator: random.Random) -> None:
        self._announce()
        while True:
            state = self._referee.state
            roll = roll_dice(self._rules, state.dice, generator)
            move = self._your_move(state, roll) if self._is_yours else self._their_move(state, roll)
            if move is None:
                self._farkle(state)
                return
            self._referee.play(move)
            if move.action == "bank":
                return

    def _announce(self) -> None:
        state = self._referee.state
        value = questions_of(self._solution).value(state)
        whose = "Your" if self._is_yours else "Their"
        last = " last" if state.is_last_turn(self._rules) else ""
        self._say(f"\n{f'── {whose}{last} turn ':─<{text.WIDTH}}")
        chance = text.percent(value.win if self._is_yours else value.lose)
        self._say(f"{self._scores(streaks=True)}. Your win chance: {chance}.")
        if last:
            gap = state.opponent - state.score
            tie = {0: "loses", 1: "wins", 0.5: "is a draw"}[flow.tie_share(self._rules)]
            self._say(f"The gap is {gap:,}. Banking more wins, and banking just that {tie}.")

    def _their_move(self, state: State, roll: Faces) -> Move | None:
        self._terminal.pause()
        shown = " ".join(f"[{face}]" for face in roll)
        if not keeps(self._rules, roll):
            self._say(f"  {shown}")
            return None
        move = self._opponent.choose(state, roll)
        risked = f" with {state.turn + move.keep.points:,}" if move.action == "roll" else ""
        self._say(f"  {shown:<{4 * self._rules.dice}} They {text.move_made(state, move)}{risked}.")
        return move

    def _your_move(self, state: State, roll: Faces) -> Move | None:
        self._terminal.pause()
        self._say(text.drawn(roll))
        options = keeps(self._rules, roll)
        if not options:
            return None
        chance = text.percent(questions_of(self._solution).plays(state, roll)[0].win)
        self._say(f"This turn: {state.turn:,}. Your win chance: {chance}.")
        self._say(text.keeps_offered(options))
        move = self._ask_move(state, roll, options[0] if len(options) == 1 else None)
        if len(options) > 1 or may_bank(self._rules, state, options[0]):
            self._decisions.append(judge(self._solution, state, roll, move))
        is_hot = move.keep.dice_left == self._rules.dice
        self._say(f"{'Hot dice! ' * is_hot}You {text.move_made(state, move)}.")
        return move

    def _ask_move(self, state: State, roll: Faces, kept: Keep | None) -> Move:
        while True:
            line = self._terminal.ask(self._prompt(state, kept)).strip().lower()
            if line in _QUIT:
                raise EOFError
            if answer := self._answer(state, roll, line):
                self._say(answer)
                continue
            try:
                found = read_move(self._rules, state, roll, line, kept)
            except InputError as error:
                self._say(f"Try again: {error}.")
                continue
            if isinstance(found, Move):
                return found
            kept = found

    def _prompt(self, state: State, kept: Keep | None) -> str:
        if kept is None:
            return "Keep which? > "
        roll = f"Keep {spelt(kept.faces)}: roll {text.dice_count(kept.dice_left)}"
        if may_bank(self._rules, state, kept):
            total = state.turn + kept.points
            is_short = state.is_last_turn(self._rules) and state.score + total < state.opponent
            return f"{roll} (r) or bank {total:,}{' and lose' * is_short} (b)? > "
        return f"{roll} (Enter) > "

    def _answer(self, state: State, roll: Faces, line: str) -> str | None:
        match line:
            case "hint" | "h" | "?":
                return text.hint(state, questions_of(self._solution).plays(state, roll))
            case "help":
                return text.HELP
            case "rules":
                return describe(self._rules)
            case "q":
                return "To end the game, type quit."
        return None

    def _farkle(self, state: State) -> None:
        who = "You" if self._is_yours else "They"
        lost = f" {who} lose this turn's {state.turn:,}." if state.turn else ""
        taken = self._referee.farkle()
        penalty = f" The penalty takes {taken:,} off the score." if taken else ""
        self._say(f"Farkle!{lost}{penalty}")

    def _scores(self, *, streaks: bool = False) -> str:
        sides = []
        for name, seat in (("You", self._seat), (self._opponent.name, 1 - self._seat)):
            count = self._referee.farkles[seat] * streaks
            streak = f" (farkles: {count} of {Grid.of(self._rules).farkles})" if count else ""
            sides.append(f"{name} {self._referee.scores[seat]:,}{streak}")
        return ", ".join(sides)

    def _finish(self) -> None:
        result = "You left the game."
        if self._referee.is_over:
            results = {self._seat: "You win!", None: "It is a draw."}
            result = results.get(self._referee.winner, "You lose.")
        self._say(f"\n{result} {self._scores()}.\n{text.review(self._decisions)}")
        self._say(f"--seed {self._seed} repeats these dice.")
