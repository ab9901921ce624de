import farkle_solver as fs


class TwoDicePig(fs.Variant):
    """A 1 is a farkle, two 1s also wipe the score, and any other roll is kept whole for its sum.

    It is meant for the rules pig, with two dice.
    """

    def options(
        self, roll: tuple[int, ...], memory: None, usual: list[fs.Option]
    ) -> list[fs.Option] | fs.Farkle:
        if roll.count(1) >= 2:
            return fs.Farkle("two 1s")
        if 1 in roll:
            return fs.Farkle()
        return [fs.Option(keep=roll, points=sum(roll))]

    def after_farkle(self, score: int, cause: str) -> int:
        return 0 if cause == "two 1s" else score
