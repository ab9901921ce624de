"""A variant that does everything at once, on two dice that show only 1, 2 and 5."""

from dataclasses import replace

import farkle_solver as fs


class Nasty(fs.Variant):
    """Memories, forced rolls and banks, keeps for nothing, a win, and odd ends of turns."""

    def options(self, roll, memory, usual):
        usual = [replace(option, memory=None) for option in usual]
        if roll == (2, 2):
            is_lost = memory == "again" and self.rules.players == 2
            return [fs.Option((), 0, then="lose")] if is_lost else fs.Farkle("pair")
        if roll == (2, 5) and memory is None:
            return [*usual, fs.Option((), 0, "again", "roll"), fs.Option((5,), 100, then="bank")]
        if roll == (1, 2) and memory is None:
            return [fs.Option((), 0, "again")]
        if roll == (1, 1):
            return [replace(option, then="roll") for option in usual]
        if roll == (5, 5) and memory == "again":
            return [fs.Option(roll, 100, then="win")]
        if roll == (2,) and memory is None:
            return [fs.Option((), 0, "last")]
        return [replace(option, then="bank") for option in usual] if memory == "last" else usual

    def after_bank(self, score, total):
        if score + total == 200:
            return None
        if self.rules.turn.piggyback:
            return score + total
        return score + {150: -50, 200: 250}.get(total, total)

    def after_farkle(self, score, cause):
        return score - 100 if cause == "pair" else score + 50 * (score == 100)


class Turns(Nasty):
    """Only what `Nasty` does within a turn."""

    after_bank, after_farkle = fs.Variant.after_bank, fs.Variant.after_farkle

    def options(self, roll, memory, usual):
        return [] if roll == (2, 2) else super().options(roll, memory, usual)


class Scores(Nasty):
    """Only what `Nasty` does between turns."""

    def options(self, roll, memory, usual):
        return fs.Farkle("pair") if roll == (2, 2) else usual


def nasty(variant=Nasty, **settings):
    usual = {"goal": 250, "dice": 2, "weights": [1, 4, 0, 0, 2, 0], "turn.min_bank": 100}
    return fs.load_rules("basic", settings=usual | settings, variant=variant)
