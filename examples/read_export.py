"""Reads an export of format 1 or 2, under any rules, with only Python's standard library.

    farkle export --rules basic --output basic.json
    python read_export.py basic.json 653332

A turn is solved backward from its highest total. Each state is worth the better of banking and
rolling, and both banking and a farkle hand the dice to the opponent, at a turn start.

A *worth* is the chance of winning less `frame`, which is 0 or 1. With 0, small chances of winning
are precise. With 1 it is minus the chance of losing, so use that for a player who is far ahead.

A `hand` lists the kinds of the dice to roll. With no dice sets, their number `dice` is enough. An
`open_set` lists the faces that they may join. No state is checked for being valid.
docs/export.md has the format.
"""

import base64
import functools
import itertools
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
        if (version := data["version"]) not in (1, 2):
            raise ValueError(f"This export has format {version}. The reader knows 1 and 2.")
        data = from_format_1(data) if version == 1 else data
        self.game = SimpleNamespace(**data["game"])
        self._starts = base64.b64decode(data["starts"])
        self._models = data["models"][0], data["models"][-1]  # by seat
        self._keeps = data["keeps"]
        self._rolls = {(tuple(r["roll"]), tuple(r["open_set"])): r for r in data["rolls"]}
        self._turn_pass = functools.lru_cache(16)(self._turn_pass)

    def value(self, turn=0, dice=None, hand=None, open_set=(), seat=0, frame=0, **scores):
        """The state's worth, and the better action. `_ends` lists the keywords of `scores`."""
        bank, farkle = self._ends(turn, seat, frame, **scores)
        row, at = turn // self.game.step, self._find(seat, hand or [""] * (dice or 0), open_set)
        worth = self._turn_pass(bank, farkle, seat, frame)[row][at]
        may_bank = self._models[seat]["hands"][at]["may_bank"] or row == len(bank) - 1
        return worth, "bank" if may_bank and bank[row] >= worth else "roll"

    def advise(self, roll, turn=0, hand=None, open_set=(), seat=0, frame=0, **scores):
        """(worth, action, faces, kinds) for each keep, best first. A farkle has none.

        `roll` has a face for each die of `hand`, and `turn` is the total before it.
        """
        rolled = self._models[seat]["hands"][self._find(seat, hand or [""] * len(roll), open_set)]
        dice = sorted(zip(roll, hand or rolled["dice"], strict=True))
        listed = self._rolls[tuple(sorted(roll)), tuple(rolled["open_set"])]
        if listed["wins"]:
            return [(1 - frame, "win", [], [])]
        plays = []
        for keep in (self._keeps[index] for index in listed["keeps"]):
            total = turn + keep["points"]
            if self.game.exact and scores.get("score", 0) + total > self.game.goal:
                continue
            for kept, left in ways_to_keep(keep["keep"], dice):
                after = self.value(total, None, left, keep["open_set"], seat, frame, **scores)
                plays.append((*after, keep["keep"], kept))
        return sorted(plays, key=lambda play: -play[0])

    def _find(self, seat, kinds, open_set):
        """A hand's index. A set that cannot grow is dropped, and no dice are the full hand."""
        model = self._models[seat]
        hands = [(hand["dice"], hand["open_set"]) for hand in model["hands"]]
        kinds = sorted(kinds)
        live = sorted(f for f in open_set if (kinds, [f] * open_set.count(f)) in hands)
        return hands.index((kinds, live)) if (kinds, live) in hands else model["full"]

    def _ends(self, turn, seat, frame, score=0, opponent=0, farkles=0, opponent_farkles=0):
        """The worths of banking each total, up to one far enough past `turn`, and of a farkle."""
        game, least = self.game, self._least_bank(score)

        def end(total, streak):  # the worth of ending the turn on this score
            if opponent >= game.goal:
                return (game.tie if total == opponent else total > opponent) - frame
            if total >= game.goal and not game.chased[seat % game.seats]:
                return 1 - frame
            return -self._start(opponent, total, opponent_farkles, streak, 1 - seat, 1 - frame)

        to_pass = max(game.goal, opponent + game.step) - score
        if game.exact:  # landing on the goal wins, whatever the least bank
            least = min(least, to_pass)
        totals = range(0, max(to_pass, least, turn) + game.look_ahead + 1, game.step)
        bank = tuple(end(score + total, 0) if total >= least else -math.inf for total in totals)
        streak = (farkles + 1) % game.farkles
        return bank, end(score if streak else max(score - game.penalty, game.floor), streak)

    def _start(self, score, opponent, farkles, opponent_farkles, seat, frame):
        game = self.game
        if opponent >= game.goal:
            return self._last_turn(score, opponent, seat, frame)
        n, i, j = ((points - game.floor) // game.step for points in (game.goal, score, opponent))
        index = ((((seat % game.seats) * n + i) * n + j) * game.farkles + farkles) * game.farkles
        (signed,) = struct.unpack_from("<d", self._starts, 8 * (index + opponent_farkles))
        return signed + ((math.copysign(1, signed) < 0) - frame)

    def _last_turn(self, score, opponent, seat, frame):
        """One table serves for any points still needed: the turn starts that far below `level`."""
        game, least = self.game, self._least_bank(score)
        needed = max(opponent - score, least) // game.step
        tie = game.tie if opponent - score >= least else 1
        level = max(256, 1 << needed.bit_length())
        wins = [0] * level + [tie] + [1] * (game.look_ahead // game.step + 1)
        table = self._turn_pass(tuple(win - frame for win in wins), -frame, seat, frame)
        return table[level - needed][self._models[seat]["full"]]

    def _turn_pass(self, bank, farkle, seat, frame):
        """Worths by [row][hand], from those of banking in each row and of a farkle."""
        hands, full = self._models[seat]["hands"], self._models[seat]["full"]
        table = [[worth] * len(hands) for worth in bank]
        past = [-math.inf] * len(hands) if self.game.exact else table[-1]  # no keep passes the goal
        for row in reversed(range(len(bank) - 1)):
            for at in dict.fromkeys([full, *range(len(hands))]):  # 0 points may lead to `full`
                hand = hands[at]
                ahead = ((row + points // self.game.step, left) for points, left in hand["options"])
                after = [(table[to] if to < len(bank) else past)[left] for to, left in ahead]
                roll = hand["farkle"] * farkle + hand["wins"] * (1 - frame)
                for chance, *options in hand["sets"]:
                    best = max(after[option] for option in options)
                    roll += chance * (farkle if best == -math.inf else best)
                table[row][at] = max(roll, bank[row]) if hand["may_bank"] else roll
        return table

    def _least_bank(self, score):
        return self.game.min_bank if score > 0 else self.game.entry


def ways_to_keep(faces, dice):
    """The kinds kept and the kinds left, for each choice of (face, kind) that shows these faces."""
    for kept in dict.fromkeys(itertools.combinations(dice, len(faces))):
        if [face for face, _ in kept] == faces:
            left = list(dice)
            for die in kept:
                left.remove(die)
            yield [kind for _, kind in kept], [kind for _, kind in left]


def from_format_1(data):
    """The same game in format 2, with a hand for each number of dice."""
    game, hands, keeps, rolls = data["game"], [], [], []
    for dice in range(1, game["dice"] + 1):
        may_bank = dice < game["dice"] or not game["must_roll_hot_dice"]
        hand = {"dice": [""] * dice, "open_set": [], "may_bank": may_bank, "farkle": 0, "wins": 0}
        hands.append(hand | {"options": [], "sets": []})
    for roll in data["rolls"]:
        hand, indices, options = hands[len(roll["roll"]) - 1], [], []
        for keep in roll["keeps"]:
            indices.append(len(keeps))
            keeps.append(keep | {"open_set": []})
            options.append(len(hand["options"]))
            hand["options"].append([keep["points"], keep["dice_left"] - 1])
        if options:
            hand["sets"].append([roll["chance"], *options])
        else:
            hand["farkle"] += roll["chance"]
        rolls.append({"roll": roll["roll"], "open_set": [], "keeps": indices, "wins": False})
    models = [{"full": game["dice"] - 1, "hands": hands}]
    return data | {
        "game": game | {"exact": False},
        "models": models,
        "keeps": keeps,
        "rolls": rolls,
    }


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: python read_export.py FILE ROLL")
    try:
        export = Export(sys.argv[1])
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"The first player wins {export.value()[0]:.6f}")
    for win, action, faces, kinds in export.advise([int(face) for face in sys.argv[2]]):
        named = f" ({', '.join(kinds)})" if any(kinds) else ""
        kept = f"keep {''.join(map(str, faces))}{named} and " if faces else ""
        print(f"{kept}{action}: {win:.6f}")
