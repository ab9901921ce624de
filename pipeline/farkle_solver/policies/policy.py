"""The one interface of every way to play, and finding a policy by its name."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game.combining import check_command
from farkle_solver.game.describing import label, title
from farkle_solver.game.dice import in_order
from farkle_solver.game.floors import deep_enough
from farkle_solver.game.groups import Faces
from farkle_solver.game.loading import load_rules, preset_names
from farkle_solver.game.referee import Move, Reply
from farkle_solver.game.rules import Rules, at_floor, with_floor
from farkle_solver.game.state import State
from farkle_solver.game.state_checks import StateFields, check_offer, check_roll
from farkle_solver.game.typed_input import read_roll
from farkle_solver.solution.answers import Answers
from farkle_solver.solution.solution import Solution, as_stored
from farkle_solver.solution.solving import RulesName, solution_of
from farkle_solver.spelling import either

if TYPE_CHECKING:
    from farkle_solver.cluster.executor import Executor

GameName = RulesName | Answers
FindSolution = Callable[[Rules], Solution]

OWN = "FILE.py:FUNCTION or MODULE:FUNCTION"  # its maker also takes functions and `Policy` objects


class Policy(Shown, ABC):
    """A way to play one rule set. Get one with `Policy.of`, and ask it with `move`.

    Example:
        >>> policy = fs.Policy.of("bank-at:350", "basic")
        >>> policy.name, policy.rules.goal
        ('bank-at:350', 10000)
    """

    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.rules = name, rules
        self.recipe: Recipe | None = None  # if it was asked for in a game with no floor

    def __repr__(self) -> str:
        return f"<Policy {self.name} for {label(self.rules)!r}>"

    def _shown(self) -> dict[str, object]:
        return {"name": self.name, "rules": title(self.rules)}

    @staticmethod
    def of(policy: "PolicyName", game: GameName = "facebook", **where: Unpack[Where]) -> "Policy":
        """The policy with this name, or that plays as this function does.

        Args:
            policy: A name such as `"optimal"`, `"points"` or `"bank-at:350"`, a function of your
                own, or a `Policy`. An `optimal` one may be of another game with the same dice,
                scoring, goal and players.
            game: A `Solution`, a `Rules`, a preset's name or a rule file's path. Without a
                `Solution`, a policy that needs one uses that in the user's own folder, and solves
                the game if it is missing.
            client, workers, memory_limit, scheduler, cluster: Where that runs, as for `solve`.

        Example:
            >>> fs.Policy.of("points", "basic").move("653332").keep.faces
            (3, 3, 3, 5)
        """
        choice = ClusterChoice.of("Policy.of", where)
        made, rules = policies_of([policy], game, choice)[0], rules_of(game)
        if rules.has_no_floor and not isinstance(policy, Policy):
            made.recipe = Recipe(
                policy, rules, replace(choice, client=None), {made.rules.floor: made}
            )
        return made

    def move(self, roll: str | Sequence[int | str], **state: Unpack[StateFields]) -> Move | None:
        """What the policy does with a roll.

        Args:
            roll: The faces, as text such as `"653332"` or as a list.
            **state: The state, by the keywords that `Solution` lists. `turn` is the total before
                the roll.

        Returns:
            The `keep`, with its `faces` and `points`, and the `action` after it. None for a farkle.

        Example:
            >>> policy = fs.Policy.of("bank-at:350", "basic")
            >>> move = policy.move("155", turn=200)
            >>> move.keep.points, move.action
            (200, 'bank')
        """
        typed = read_roll(roll)
        checked = check_roll(self._game, typed, **state)
        faces, hand = in_order(typed, checked.hand)
        checked = replace(checked, hand=hand)
        return (
            self._at(checked).choose(checked, faces) if checked.keeps(self.rules, faces) else None
        )

    def offer(self, **state: Unpack[StateFields]) -> Reply:
        """What the policy does with an offer, under piggybacking.

        Args:
            **state: The state, as for `Solution.offer`.

        Returns:
            `"take"` or `"fresh"`.

        Example:
            >>> rules = fs.load_rules("basic", settings={"turn.piggyback": True})
            >>> fs.Policy.of("points", rules).offer(opponent=1000, turn=1000, dice=3)
            'take'
        """
        checked = check_offer(self._game, **state)
        return "take" if self._at(checked).takes(checked) else "fresh"

    @property
    def _game(self) -> Rules:
        return self.recipe.rules if self.recipe else self.rules

    def _at(self, state: State) -> "Policy":
        """Itself or, where the state is too near its floor, the same policy for a deeper one."""
        if not self.recipe:
            return self
        policy, rules, choice, made = self.recipe
        floor = deep_enough(rules, min(state.lowest_score, 0))
        if floor not in made:
            (made[floor],) = policies_of([policy], at_floor(rules, floor), choice)
        return made[floor]

    def takes(self, state: State) -> bool:
        """`offer`, for a checked state. Unless a policy says otherwise, it starts fresh."""
        return False

    @abstractmethod
    def choose(self, state: State, roll: Faces) -> Move:
        """`move`, for a checked state and a scoring roll `in_order`. The move is always legal."""


PolicyName = str | Callable[..., Any] | Policy
Make = TypeVar("Make", bound=Callable[..., Policy])


class Recipe(NamedTuple):
    """What it takes to make a policy again, at any floor."""

    policy: PolicyName
    rules: Rules
    choice: ClusterChoice
    by_floor: dict[int | None, Policy]


class _Maker(NamedTuple):
    make: Callable[..., Policy]
    needs_solution: bool


# A policy or, if making it takes sweeps, its maker's name and anything typed after it.
_Unsolved = Policy | tuple[Any, ...]

_MAKERS: dict[str, _Maker] = {}
_OF_A_POLICY = ":POLICY"
_NEED_NO_TABLE = "The policies `estimate`, `against-leader` and `points` do not need it solved."


def maker(name: str, *, needs_solution: bool = False) -> Callable[[Make], Make]:
    """Decorates the class or function that makes the policy of this name.

    It is given the rules and, if it needs a solution, a function that finds one for any rules.
    Where the name has a colon, as in `bank-at:N`, it is also given what the user typed after it.
    If the name ends in `:POLICY`, that is given as a policy, with the cluster to work on.
    """

    def register(make: Make) -> Make:
        _MAKERS[name] = _Maker(make, needs_solution)
        return make

    return register


def rules_of(game: GameName) -> Rules:
    return game.rules if isinstance(game, Answers) else load_rules(game)


def policies_of(
    policies: Sequence[PolicyName], game: GameName, where: "ClusterChoice | Executor | None" = None
) -> list[Policy]:
    """Several policies for one game, which is solved on `where` if one of them needs that.

    A slip in any name is found before a solve or a fit. A policy plays by the floor of a solve.
    """
    check_command("simulate", rules_of(game))
    rules = with_floor(rules_of(game))
    found = [_unsolved(policy, rules) for policy in policies]

    @cache
    def solved(wanted: Rules) -> Solution:
        if isinstance(game, Solution) and wanted == rules:
            return as_stored(game)
        return solution_or_else(wanted, _NEED_NO_TABLE, where)

    @cache
    def made(each: _Unsolved) -> Policy:
        if isinstance(each, Policy):
            return each
        name, *typed = each
        if name.endswith(_OF_A_POLICY):
            return _MAKERS[name].make(rules, made(*typed), where)
        return _MAKERS[name].make(rules, solved, *typed)

    return [made(each) for each in found]


def solution_or_else(
    rules: Rules, remedy: str, where: "ClusterChoice | Executor | None" = None
) -> Solution:
    """`solution_of`. Larger tables are often too large, so their refusals end in the remedy."""
    try:
        return solution_of(rules, where)
    except InputError as error:
        if rules.players == 2:
            raise
        raise InputError(f"{error}\n{remedy}") from None


def checked_game(command: str, game: GameName) -> Rules | Solution:
    """The game, loaded, if this command takes its rules."""
    game = game if isinstance(game, Solution) else rules_of(game)
    check_command(command, rules_of(game))
    return game


def _unsolved(policy: PolicyName, rules: Rules) -> _Unsolved:
    if isinstance(policy, Policy) or callable(policy):
        return _MAKERS[OWN].make(rules, policy)
    given = str(policy).strip()
    word, colon, rest = given.partition(":")
    word = re.sub(r"[\s_-]+", "-", word.strip().lower())
    names = sorted(_MAKERS.keys() - {OWN}, key=lambda name: (name != "optimal", ":" in name, name))
    for name in names:
        typed = [rest] if name.startswith(f"{word}:") else []
        if typed or (name == word and not colon):
            check_command(word, rules)
            if name.endswith(_OF_A_POLICY):
                if not rest.strip():
                    raise InputError(f"{word} needs a policy, as in {word}:bank-at:350.")
                return name, _unsolved(rest, rules)
            make, needs_solution = _MAKERS[name]
            return (name, *typed) if needs_solution else make(rules, *typed)
    if colon:
        return _MAKERS[OWN].make(rules, given)
    as_game = either(command=f"--rules {word}", python=f"game={word!r}")
    close = [as_game] if word in preset_names() else get_close_matches(word, names)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise InputError(f"There is no policy {given!r}. {hint}Give {', '.join(names)}, {OWN}.")
