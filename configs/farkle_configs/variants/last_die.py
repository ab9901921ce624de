from dataclasses import replace

import farkle_solver as fs


class LastDie(fs.Variant):
    """A single die that fails is thrown again, for three throws in all, with no bank between."""

    memory = 0  # the throws of a single die that have failed

    def options(
        self, roll: tuple[int, ...], memory: int, usual: list[fs.Option]
    ) -> list[fs.Option]:
        if len(roll) == 1 and not usual and memory < 2:
            return [fs.Option(keep=(), points=0, memory=memory + 1, then="roll")]
        return [replace(option, memory=0) for option in usual]
