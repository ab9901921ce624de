"""The one interface of every way to play, and finding a policy by its name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any, Unpack

from farkle_solver.errors import InputError
from farkle_solver.game.groups import Faces
from farkle_solver.game.loading import load_rules, preset_names
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps
from farkle_solver.game.state import State, StateFields, check_roll
from farkle_solver.game.typed_input import read_points, read_roll
from farkle_solver.solution.solution import Solution
from farkle_solver.solution.solving import RulesName, solution_of

GameName = RulesName | Solution

_NAMES = "optimal, points, sheet, bank-at:N, FILE.py:FUNCTION or MODULE:FUNCTION"


class Policy(ABC):
    """A way to play one rule set. Get one with `Policy.of`, and ask it with `move`."""

    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.rules = name, rules

    def __repr__(self) -> str:
        return f"<Policy {self.name} for {self.rules.name or 'house rules'!r}>"

    @staticmethod
    def of(policy: "PolicyName", game: GameName = "facebook") -> "Policy":
        """The policy with this name, or that plays as this function does.

        `game` is a `Solution`, or else rules, a preset or a rule file. Then `optimal` and `sheet`
        use the solution in the user's own folder, and solve the game if it is missing.
        """
        return policies_of([policy], game)[0]

    def move(self, roll: str | Sequence[int], **state: Unpack[StateFields]) -> Move | None:
        """The policy's move, or None for a farkle. `turn` is the total before the roll."""
        faces = tuple(sorted(read_roll(roll)))
        checked = check_roll(self.rules, faces, **state)
        return self.choose(checked, faces) if keeps(self.rules, faces) else None

    @abstractmethod
    def choose(self, state: State, roll: Faces) -> Move:
        """`move`, for a checked state and a sorted roll that scores. The move is always legal."""


PolicyName = str | Callable[..., Any] | Policy


def rules_of(game: GameName) -> Rules:
    return game.rules if isinstance(game, Solution) else load_rules(game)


def policies_of(policies: Sequence[PolicyName], game: GameName) -> list[Policy]:
    """Several policies for one game. A slip in any name is found before a solve or a fit."""
    from farkle_solver.policies.optimal import Optimal
    from farkle_solver.policies.sheet.fitting import fit_sheet

    rules = rules_of(game)
    found = [_unsolved(policy, rules) for policy in policies]
    makers: dict[str, Callable[[Solution], Policy]] = {"optimal": Optimal, "sheet": fit_sheet}
    if names := {name for name in found if isinstance(name, str)}:
        solution = game if isinstance(game, Solution) else solution_of(rules)
        made = {name: makers[name](solution) for name in names}
    return [made[policy] if isinstance(policy, str) else policy for policy in found]


def _unsolved(policy: PolicyName, rules: Rules) -> Policy | str:
    """The policy, or its name if it needs the solved game."""
    from farkle_solver.policies.functions import FunctionPolicy, as_function, load_function
    from farkle_solver.policies.optimal import Optimal
    from farkle_solver.policies.planned import BankAt, Planned, Points

    if isinstance(policy, Policy):
        if policy.rules.identity != rules.identity:
            raise InputError(f"{policy!r} was made for other rules. Make it for this game.")
        if isinstance(policy, Optimal | Planned | FunctionPolicy):
            return policy
        return FunctionPolicy(policy.name, rules, as_function(policy))
    if callable(policy):
        return FunctionPolicy(getattr(policy, "__name__", "function"), rules, policy)
    name = str(policy).strip()
    word, colon, rest = name.lower().partition(":")
    if not colon and word in ("optimal", "sheet"):
        return word
    if not colon and word == "points":
        return Points(rules)
    if word in ("bank-at", "bank_at"):
        if not rest or (total := read_points(rest)) < 0:
            raise InputError("bank-at needs a turn total of 0 or more, as in bank-at:350.")
        return BankAt(rules, total)
    if not colon:
        meant = ["optimal", "points", "sheet", "bank-at:N"]
        close = [f"--rules {word}"] if word in preset_names() else get_close_matches(word, meant)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise InputError(f"There is no policy {name!r}. {hint}Give {_NAMES}.")
    return FunctionPolicy(name, rules, load_function(name))
