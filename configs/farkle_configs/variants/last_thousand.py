import farkle_solver as fs


class LastThousand(fs.Variant):
    """No bank may leave a score less than 1,000 short of the goal."""

    def after_bank(self, score: int, total: int) -> int | None:
        short = self.rules.goal - (score + total)
        return None if 0 < short < 1000 else score + total
