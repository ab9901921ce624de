"""A variant that changes nothing."""

import farkle_solver as fs


class Idle(fs.Variant):
    """It has all three methods, so that it is asked about everything."""

    def options(self, roll, memory, usual):
        return usual

    def after_bank(self, score, total):
        return score + total

    def after_farkle(self, score, cause):
        return score
