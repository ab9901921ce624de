"""A one-page strategy for a rule set, with its exact result against perfect play."""

import html
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.display import Shown
from farkle_solver.files import FileName, check_output, write_output
from farkle_solver.policies.exact.matches import Match, exact_match
from farkle_solver.policies.policy import GameName, Policy, checked_game, policies_of
from farkle_solver.policies.sheet.card import card_html
from farkle_solver.policies.sheet.policy import CardPolicy, SheetPolicy
from farkle_solver.policies.sheet.text import MARK, name_of, page_text

_NUMERAL = re.compile(r"\d+(?:[,.]\d+)*")
_MARKUP = re.compile(r"<head>.*</head>|<.*?>", re.DOTALL)


@dataclass(frozen=True)
class Sheet(Shown):
    """The page, the policy that plays it, and how that fares against `optimal`."""

    text: str = field(repr=False)
    policy: Policy
    match: Match
    path: Path | None  # where it was written

    @property
    def numbers(self) -> int:
        """Every numeral after the rules' name, in headings and labels too."""
        is_card = isinstance(self.policy, CardPolicy)
        words = html.unescape(_MARKUP.sub(" ", self.text)) if is_card else self.text
        return len(_NUMERAL.findall(words)) - len(_NUMERAL.findall(name_of(self.policy.rules)))

    def _shown(self) -> dict[str, object]:
        return {"text": self.text, "match": self.match, "path": self.path}

    def __str__(self) -> str:
        return self.text


def sheet(
    game: GameName = "facebook",
    output: FileName | None = None,
    *,
    force: bool = False,
    **where: Unpack[Where],
) -> Sheet:
    """Fit a strategy that takes one printed page, and match it against the best play.

    Args:
        game: A `Solution`, a `Rules`, a preset's name or a rule file's path.
        output: A file to write the page to. One that ends in `.html` gets a card to print, whose
            strategy is simpler and takes no sums.
        force: Whether to replace a file that is not an earlier sheet.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        The page's `text`, the `policy` that follows it, and its `match` against `optimal`.

    Example:
        >>> fitted = fs.sheet(fs.load_rules("basic", goal=1000))
        >>> round(fitted.match.win, 2)
        0.5
    """
    choice = ClusterChoice.of("sheet", where)
    game = checked_game("sheet", game)
    if output is not None:
        check_output(output, MARK, force=force)
    is_card = output is not None and Path(output).suffix.lower() in (".html", ".htm")
    fitted, optimal = policies_of(["card" if is_card else "sheet", "optimal"], game, choice)
    assert isinstance(fitted, SheetPolicy)
    result = exact_match([fitted, optimal], choice)
    text = (card_html if is_card else page_text)(fitted, result.win)
    path = None if output is None else write_output(output, text, MARK, force=force)
    return Sheet(text, fitted, result, path)
