"""Reads an export of format 1, under any ending, with only Python's standard library.

    farkle export --rules basic --output basic.json
    python read_export.py basic.json 653332

A turn is solved backward from its highest total. Each state is worth the better of banking and
rolling, and both banking and a farkle hand the dice to the opponent, at a turn start.

A *worth* is the chance of winning less `frame`, which is 0 or 1. With 0, small chances of winning
are precise. With 1 it is minus the chance of losing, so use that for a player who is far ahead.
No state is checked for being valid. docs/export.md has the format.
"""

import base64
import collections
import functools
import json
import math
import struct
import sys
from pathlib import Path
from types import SimpleNamespace


class Export:
    def __init__(self, path):
        data = json.loads(Path(path).read_bytes())
        if data.get("format") != "farkle-solver export":
            raise ValueError("This is not an export of farkle-solver.")
        if data["version"] != 1:
            raise ValueError(f"This export has format {data['version']}. The reader knows only 1.")
        self.game = SimpleNamespace(**data["game"])
        self._starts = base64.b64decode(data["starts"])
        self._keeps = {tuple(roll["roll"]): roll["keeps"] for roll in data["rolls"]}
        self._score_sets = collections.Counter()  # rolls that offer the same options, merged
        for roll in data["rolls"]:
            options = {(k["points"] // self.game.step, k["dice_left"]) for k in roll["keeps"]}
            self._score_sets[len(roll["roll"]), frozenset(options)] += roll["chance"]
        self._turn_pass = functools.lru_cache(16)(self._turn_pass)

    def value(
        self, score=0, opponent=0, turn=0, dice=None, farkles=0, opponent_farkles=0, seat=0, frame=0
    ):
        """The state's worth, and the better action."""
        game = self.game
        dice, least = dice or game.dice, self._least_bank(score)

        def end(total, streak):  # the worth of ending the turn on this score
            if opponent >= game.goal:
                return (game.tie if total == opponent else total > opponent) - frame
            if total >= game.goal and not game.chased[seat % game.seats]:
                return 1 - frame
            other = (seat + 1) % game.seats
            return -self._start(opponent, total, opponent_farkles, streak, other, 1 - frame)

        top = max(max(game.goal, opponent + game.step) - score, least, turn) + game.look_ahead
        totals = range(0, top + 1, game.step)
        bank = tuple(end(score + total, 0) if total >= least else -math.inf for total in totals)
        streak = (farkles + 1) % game.farkles
        farkle = end(score if streak else max(score - game.penalty, game.floor), streak)
        row = turn // game.step
        worth = self._turn_pass(bank, farkle)[row][dice]
        return worth, "bank" if self._may_bank(dice) and bank[row] >= worth else "roll"

    def advise(self, roll, turn=0, **state):
        """(worth, action, keep) for each keep, best first. `turn` is the total before the roll."""
        plays = [
            (*self.value(turn=turn + k["points"], dice=k["dice_left"], **state), k["keep"])
            for k in self._keeps[tuple(sorted(roll))]
        ]
        return sorted(plays, key=lambda play: -play[0])

    def _start(self, score, opponent, farkles, opponent_farkles, seat, frame):
        game = self.game
        if opponent >= game.goal:
            return self._last_turn(score, opponent, frame)
        n, i, j = ((points - game.floor) // game.step for points in (game.goal, score, opponent))
        index = (((seat * n + i) * n + j) * game.farkles + farkles) * game.farkles
        (signed,) = struct.unpack_from("<d", self._starts, 8 * (index + opponent_farkles))
        return signed + ((math.copysign(1, signed) < 0) - frame)

    def _last_turn(self, score, opponent, frame):
        """One table serves for any points still needed: the turn starts that far below `level`."""
        game, least = self.game, self._least_bank(score)
        needed = max(opponent - score, least) // game.step
        tie = game.tie if opponent - score >= least else 1
        level = max(256, 1 << needed.bit_length())
        wins = [0] * level + [tie] + [1] * (game.look_ahead // game.step + 1)
        table = self._turn_pass(tuple(win - frame for win in wins), -frame)
        return table[level - needed][game.dice]

    def _turn_pass(self, bank, farkle):
        """Worths by [row][dice], from those of banking in each row and of a farkle."""
        top, hands = len(bank) - 1, range(self.game.dice + 1)
        table = {top: [bank[top] for _ in hands]}
        for row in reversed(range(top)):
            roll = [0.0 for _ in hands]
            for (dice, options), chance in self._score_sets.items():
                after = (table[min(row + steps, top)][left] for steps, left in options)
                roll[dice] += chance * max(after, default=farkle)
            table[row] = [max(roll[n], bank[row]) if self._may_bank(n) else roll[n] for n in hands]
        return table

    def _may_bank(self, dice):
        return not (self.game.must_roll_hot_dice and dice == self.game.dice)

    def _least_bank(self, score):
        return self.game.min_bank if score > 0 else self.game.entry


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: python read_export.py FILE ROLL")
    try:
        export = Export(sys.argv[1])
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"The first player wins {export.value()[0]:.6f}")
    for win, action, keep in export.advise(map(int, sys.argv[2])):
        print(f"keep {''.join(map(str, keep))} and {action}: {win:.6f}")
