import farkle_solver as fs


class CostlyFullHand(fs.Variant):
    """A farkle of the full hand costs 1,000."""

    def options(
        self, roll: tuple[int, ...], memory: None, usual: list[fs.Option]
    ) -> list[fs.Option] | fs.Farkle:
        if not usual and len(roll) == self.rules.dice:
            return fs.Farkle("full hand")
        return usual

    def after_farkle(self, score: int, cause: str) -> int:
        return score - 1000 if cause == "full hand" else score
