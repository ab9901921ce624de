from dataclasses import replace

import farkle_solver as fs


class ThreeRolls(fs.Variant):
    """The third roll since the hand was last full ends the turn, unless its keep gives hot dice."""

    memory = 0  # the rolls since the hand was full

    def options(
        self, roll: tuple[int, ...], memory: int, usual: list[fs.Option]
    ) -> list[fs.Option]:
        return [self.counted(option, roll, memory + 1) for option in usual]

    def counted(self, option: fs.Option, roll: tuple[int, ...], rolls: int) -> fs.Option:
        if len(option.keep) == len(roll) or option.then == "win":
            return replace(option, memory=0)
        if rolls == 3:
            return replace(option, memory=0, then="bank")
        return replace(option, memory=rolls)
