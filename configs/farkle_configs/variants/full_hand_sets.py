from dataclasses import replace

import farkle_solver as fs


class FullHandSets(fs.Variant):
    """With less than a full hand, only singles score."""

    def options(
        self, roll: tuple[int, ...], memory: None, usual: list[fs.Option]
    ) -> list[fs.Option]:
        if len(roll) == self.rules.dice:
            return usual
        singles = self.rules.scoring.singles
        return [
            replace(option, points=sum(singles[face] for face in option.keep))
            for option in usual
            if all(singles.get(face) for face in option.keep)
        ]
