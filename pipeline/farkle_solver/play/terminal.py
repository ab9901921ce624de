"""A game in the terminal, among people and policies."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.describing import describe, farkle_text
from farkle_solver.game.dice import spelt_faces
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move, Referee, Reply, after_keep, roll_hand
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import Keep
from farkle_solver.game.state import State
from farkle_solver.play import terminal_text as text
from farkle_solver.play.mistakes import Decision, OfferDecision, judge, judge_offer
from farkle_solver.play.scoreboard import Scoreboard
from farkle_solver.play.seating import Player
from farkle_solver.play.typed_moves import actions, read_move
from farkle_solver.policies.policy import Policy
from farkle_solver.solution.answers import Answers
from farkle_solver.solution.questions import Questions
from farkle_solver.solution.solution import questions_of

# Whole words only: q is next to the 1, and a slip must never end the game.
_QUIT = ("quit", "exit")
_REPLIES: dict[str, Reply] = {"t": "take", "take": "take", "f": "fresh", "fresh": "fresh"}


@dataclass(frozen=True)
class Terminal:
    say: Callable[[str], None]
    ask: Callable[[str], str]  # raises EOFError when the input ends
    pause: Callable[[], None]


class TerminalGame:
    """With rules in place of a solution there are no chances, hints or reviews."""

    def __init__(
        self, game: Answers | Rules, players: Sequence[Player], terminal: Terminal, *, seed: int
    ) -> None:
        self._solution = game if isinstance(game, Answers) else None
        self._rules = game.rules if isinstance(game, Answers) else game
        self._players, self._seed = players, seed
        self._terminal, self._say = terminal, terminal.say
        self._referee = Referee(self._rules)
        self._board = Scoreboard(self._referee, players, self._solution)
        self._decisions: dict[int, list[Decision | OfferDecision]]
        self._decisions = {seat: [] for seat in self._board.people}

    def run(self) -> None:
        """Play until the game ends or someone leaves, and then review each person's moves."""
        try:
            self._say(self._board.opening())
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

    def _turn(self, generator: random.Random) -> None:
        self._say(self._board.turn_start())
        policy = self._players[self._referee.seat].policy
        if offer := self._referee.offer:
            self._offer(policy, offer)
        while True:
            state = self._referee.state
            roll = roll_hand(self._rules, state.seat, state.dice, state.hand, generator)
            move = self._their_move(policy, state, roll) if policy else self._your_move(state, roll)
            if move is None:
                self._farkle("They" if policy else "You", state, state.cause(self._rules, roll))
                return
            after = after_keep(state, move)
            if move.action == "bank" and not (move.keep.wins or after.may_bank(self._rules)):
                self._say("The turn must end here, and that total cannot be banked.")
                self._farkle("They" if policy else "You", after, 0)
                return
            self._referee.play(move)
            if move.action == "bank":
                if (score := self._referee.scores[state.seat]) != state.score + after.turn:
                    self._say(f"Under these rules, that makes the score {score:,}.")
                return

    def _offer(self, policy: Policy | None, offer: State) -> None:
        if policy:
            reply: Reply = "take" if policy.takes(offer) else "fresh"
        else:
            reply = self._ask_reply(offer)
            if self._solution:
                self._decisions[offer.seat].append(judge_offer(self._solution, offer, reply))
        self._say(f"{'  They' if policy else 'You'} {text.reply_made(offer, reply)}.")
        if reply == "take":
            self._referee.take()

    def _ask_reply(self, offer: State) -> Reply:
        prompt = f"Take {text.offered(offer)} (t), or start fresh (f)? > "
        while (line := self._ask(prompt)) not in _REPLIES:
            answer = self._answer(line, lambda solved: text.offer_hint(solved.offer(offer)))
            self._say(answer or "Try again: type t to take those dice, or f for a fresh hand.")
        return _REPLIES[line]

    def _their_move(self, policy: Policy, state: State, roll: Faces) -> Move | None:
        self._terminal.pause()
        shown = " ".join(f"[{face}]" for face in roll)
        if not state.keeps(self._rules, roll):
            self._say(f"  {shown}")
            return None
        move = policy.choose(state, roll)
        risked = f" with {state.turn + move.keep.points:,}" if move.action == "roll" else ""
        self._say(f"  {shown:<{4 * self._rules.dice}} They {text.move_made(state, move)}{risked}.")
        return move

    def _your_move(self, state: State, roll: Faces) -> Move | None:
        self._terminal.pause()
        self._say(text.drawn(roll, state.hand))
        options = state.keeps(self._rules, roll)
        if not options:
            return None
        if options[0].wins:
            self._say(f"You {text.move_made(state, move := Move(options[0], 'bank'))}.")
            return move
        open_set = f" Open set: {spelt_faces(state.open_set)}." if state.open_set else ""
        to_go = f" To go: {state.to_go(self._rules):,}." if flow.is_exact(self._rules) else ""
        self._say(f"This turn: {state.turn:,}.{open_set}{to_go}{self._chance(state, roll)}")
        self._say(text.keeps_offered(self._rules, options))
        move = self._ask_move(state, roll, options[0] if len(options) == 1 else None)
        if self._solution and len(options) + len(actions(self._rules, state, options[0])) > 2:
            self._decisions[state.seat].append(judge(self._solution, state, roll, move))
        is_hot = move.keep.dice_left == self._rules.dice > 1 and bool(move.keep.faces)
        self._say(f"{'Hot dice! ' * is_hot}You {text.move_made(state, move)}.")
        return move

    def _chance(self, state: State, roll: Faces) -> str:
        if not self._solution:
            return ""
        best = questions_of(self._solution).plays(state, roll)[0]
        return f" Your win chance: {text.percent(best.win)}."

    def _ask_move(self, state: State, roll: Faces, kept: Keep | None) -> Move:
        while True:
            line = self._ask(self._prompt(state, kept))
            if answer := self._answer(line, lambda best: text.hint(state, best.keeps(state, roll))):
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
        roll = f"Keep {text.kept(kept)}: roll {text.dice_count(kept.dice_left)}"
        total, legal = state.turn + kept.points, actions(self._rules, state, kept)
        if "roll" not in legal:
            return f"Keep {text.kept(kept)}: bank {total:,} (Enter) > "
        if "bank" in legal:
            score, _ = flow.after_bank(self._rules, state.score, total)
            is_short = state.is_last_turn(self._rules) and score < state.opponent
            return f"{roll} (r) or bank {total:,}{' and lose' * is_short} (b)? > "
        return f"{roll} (Enter) > "

    def _ask(self, prompt: str) -> str:
        if (line := self._terminal.ask(prompt).strip().lower()) in _QUIT:
            raise EOFError
        return line

    def _answer(self, line: str, hint: Callable[[Questions], str]) -> str | None:
        match line:
            case "hint" | "h" | "?":
                if not self._solution:
                    return "Hints need the solved game: leave out --no-chances."
                return hint(questions_of(self._solution))
            case "help":
                return text.help_for(self._rules)
            case "rules":
                return describe(self._rules)
            case "q":
                return "To end the game, type quit."
        return None

    def _farkle(self, who: str, state: State, cause: int) -> None:
        lost = f" {who} lose this turn's {state.turn:,}." if state.turn else ""
        taken = self._referee.farkle(cause)
        penalty = f" The penalty takes {taken:,} off the score." if taken > 0 else ""
        gift = f" It adds {-taken:,} to the score." if taken < 0 else ""
        self._say(
            f"{farkle_text(self._rules, cause, '') if cause else 'Farkle!'}{lost}{penalty}{gift}"
        )

    def _finish(self) -> None:
        self._say(f"\n{self._board.result()}")
        for seat, decisions in self._decisions.items() if self._solution else ():
            heading = f"{self._players[seat].name}: " * (len(self._decisions) > 1)
            self._say(heading + text.review(decisions))
        self._say(f"--seed {self._seed} repeats these dice.")
