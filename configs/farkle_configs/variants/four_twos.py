import farkle_solver as fs


class FourTwos(fs.Variant):
    """A roll with four or more 2s is a farkle."""

    def options(
        self, roll: tuple[int, ...], memory: None, usual: list[fs.Option]
    ) -> list[fs.Option] | fs.Farkle:
        return fs.Farkle() if roll.count(2) >= 4 else usual
