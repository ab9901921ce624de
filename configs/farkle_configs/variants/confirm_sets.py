from dataclasses import replace

import farkle_solver as fs


class ConfirmSets(fs.Variant):
    """After a keep that holds three or more of one face, the player must roll."""

    def options(
        self, roll: tuple[int, ...], memory: None, usual: list[fs.Option]
    ) -> list[fs.Option]:
        return [replace(option, then="roll") if has_set(option) else option for option in usual]


def has_set(option: fs.Option) -> bool:
    is_set = any(option.keep.count(face) >= 3 for face in option.keep)
    return is_set and option.then == "choose"  # a roll that wins still wins
