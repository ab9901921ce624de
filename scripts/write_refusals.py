"""Write the table of refusals in docs/rules.md from the one in game/combining.py."""

import re
from pathlib import Path

from farkle_solver.game.combining import REFUSALS

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
_HEAD = "| Refused by | Rules with | Because |\n|---|---|---|\n"
_STAGES = {"score": "Scoring", "simulate": "Playing", "solve": "Solving"}


def with_the_table(page: str) -> str:
    rows = [
        (
            ", ".join(_STAGES.get(name, f"`{name}`") for name in refusal.commands),
            refusal.rules_with,
            refusal.reason,
        )
        for refusal in REFUSALS
    ]
    before, _, after = page.partition(_HEAD)
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return before + _HEAD + table + re.sub(r"\A(\|.*\n)*", "", after)


if __name__ == "__main__":
    PAGE.write_text(with_the_table(PAGE.read_text("utf-8")), "utf-8")
