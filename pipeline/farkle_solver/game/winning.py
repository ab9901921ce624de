"""Winning at once: by a roll that shows a winning group, or by landing just on the goal."""

from collections import Counter
from functools import lru_cache

from farkle_solver.game.dotted_keys import apply_settings
from farkle_solver.game.groups import Faces
from farkle_solver.game.keys import Model, StatedRules

# A winning roll counts as a keep of so many steps or points, which is more than any turn gathers.
# It thus leads to the last row of any table, and that row is worth a certain win.
WON = 2**56


def shown_win(rules: StatedRules, roll: Faces) -> Faces:
    """The winning group among a roll's faces, or none. A joker is no part of any."""
    groups = (tuple(map(int, group)) for group in rules.scoring.wins)
    return next((group for group in groups if Counter(group) <= Counter(roll)), ())


def for_points(rules: Model) -> Model:
    """The rules with no way to win at once, for questions about the points that a turn gathers."""
    may_win = rules.scoring.wins or rules.end.exact or rules.tables.can_win
    return _without_wins(type(rules), rules) if may_win else rules  # type: ignore[return-value]


@lru_cache(maxsize=32)
def _without_wins(model: type[StatedRules], rules: StatedRules) -> StatedRules:
    changes: dict[str, object] = {"scoring.wins": [], "end.exact": False}
    changes |= {"variant.may_win": False} if rules.variant else {}
    return model.model_validate(apply_settings(rules.to_dict(), changes))
