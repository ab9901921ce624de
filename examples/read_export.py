"""Reads an export of format 1, 2 or 3, under any rules, with only Python's standard library.

    farkle export --rules basic --output basic.json
    python read_export.py basic.json 653332

A turn is solved backward from its highest total. Each state is worth the better of banking and
rolling, and both banking and a farkle hand the dice to the opponent, at a turn start.

A *worth* is the chance of winning less `frame`, which is 0 or 1. With 0, small chances of winning
are precise. With 1 it is minus the chance of losing, so use that for a player who is far ahead.

A `hand` lists the kinds of the dice to roll. With no dice sets, their number `dice` is enough. An
`open_set` lists the faces that they may join. Under a variant, `memory` (an index into `memories`)
and `then` are those of the last keep. No score is checked for being valid.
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

# What a hand, a keep or a roll has where the file leaves it out.
USUAL = {"memory": 0, "then": "choose", "known": True, "causes": []}


class Export:
    def __init__(self, path):
        data = json.loads(Path(path).read_bytes())
        if data.get("format") != "farkle-solver export":
            raise ValueError("This is not an export of farkle-solver.")
        if (version := data["version"]) not in (1, 2, 3):
            raise ValueError(f"This export has format {version}. The reader knows 1 to 3.")
        data = from_format_1(data) if version == 1 else data
        self.game = SimpleNamespace(**data["game"])
        self._starts = base64.b64decode(data["starts"])
        self._models = [model_of(data, 0), model_of(data, -1)]  # by seat
        self._keeps = [USUAL | keep for keep in data["keeps"]]
        self._rolls = {
            (tuple(roll["roll"]), tuple(roll["open_set"]), roll.get("memory", 0)): roll
            for roll in data["rolls"]
        }
        self._causes = data.get("causes", [{"loses": False, "changes": []}])
        self._banks = data.get("banks")
        self._turn_pass = functools.lru_cache(16)(self._turn_pass)

    def value(self, turn=0, seat=0, frame=0, **state):
        """The state's worth, and the better action. `_find` and `_ends` list the other keywords."""
        bank, farkles = self._ends(turn, seat, frame, **state)
        row, at = turn // self.game.step, self._find(seat, **state)
        worth = self._turn_pass(bank, farkles, seat, frame)[row][at]
        hand = self._models[seat]["hands"][at]
        may_bank = hand["may_bank"] or row == len(bank) - 1
        banks = hand["then"] == "bank" or (may_bank and bank[row] >= worth)
        return worth, "bank" if banks else "roll"

    def advise(self, roll, turn=0, seat=0, frame=0, **state):
        """(worth, action, faces, kinds, next state) for each keep, best first. A farkle has none.

        `roll` has a face for each die of `hand`, and `turn` is the total before it.
        """
        rolled = self._models[seat]["hands"][self._find(seat, **state | {"dice": len(roll)})]
        dice = sorted(zip(roll, state.get("hand") or rolled["dice"], strict=True))
        listed = self._rolls[tuple(sorted(roll)), tuple(rolled["open_set"]), rolled["memory"]]
        if listed["wins"]:
            return [(1 - frame, "win", [], [], None)]
        plays = []
        for keep in (self._keeps[index] for index in listed["keeps"]):
            total = turn + keep["points"]
            if self.game.exact and state.get("score", 0) + total > self.game.goal:
                continue
            carried = {key: keep[key] for key in ("open_set", "memory", "then")}
            for kept, left in ways_to_keep(keep["keep"], dice):
                after = state | carried | {"turn": total, "seat": seat, "hand": left, "dice": 0}
                plays.append((*self.value(**after, frame=frame), keep["keep"], kept, after))
        return sorted(plays, key=lambda play: -play[0])

    def _find(self, seat, dice=0, hand=(), open_set=(), memory=0, then="choose", **_):
        """A hand's index. A set that cannot grow is dropped, and no dice are the full hand."""
        hands, full = self._models[seat]["hands"], self._models[seat]["full"]
        kinds = sorted(hand or [""] * dice)
        if not any(kinds) and len(kinds) in (0, self.game.dice):
            kinds = hands[full]["dice"]
        opened = [each["open_set"] for each in hands if each["dice"] == kinds]
        live = sorted(face for face in open_set if [face] * open_set.count(face) in opened)
        keys = [h["known"] and (h["dice"], h["open_set"], h["memory"], h["then"]) for h in hands]
        if (kinds, live, memory, then) not in keys:
            raise ValueError("No turn has this hand.")
        return keys.index((kinds, live, memory, then))

    def _ends(self, turn, seat, frame, score=0, opponent=0, farkles=0, opponent_farkles=0, **hand):
        """The worths of banking each total, up to one far past `turn`, and of each farkle."""
        if unknown := hand.keys() - {"dice", "hand", "open_set", "memory", "then"}:
            raise TypeError(f"A state has no {unknown.pop()}.")
        game = self.game

        def end(new, streak):  # the worth of ending the turn on this score
            if new is None:
                return -math.inf
            if opponent >= game.goal:
                return self._share(new, opponent) - frame
            if new >= game.goal and not game.chased[seat % game.seats]:
                return 1 - frame
            return -self._start(opponent, new, opponent_farkles, streak, 1 - seat, 1 - frame)

        def farkle(cause):
            change = cause["changes"][self._index(score)] if cause["changes"] else 0
            streak = (farkles + 1) % game.farkles
            new = max(score + change - (0 if streak else game.penalty), game.floor)
            return -frame if cause["loses"] else end(new, streak)

        target = max(game.goal, opponent + game.step)
        to_pass = game.goal - score if game.exact else self._to_reach(score, target)[0]
        totals = range(0, max(to_pass, turn) + game.look_ahead + 1, game.step)
        bank = tuple(end(self._after_bank(score, total), 0) for total in totals)
        return bank, tuple(map(farkle, self._causes))

    def _start(self, score, opponent, farkles, opponent_farkles, seat, frame):
        game = self.game
        if opponent >= game.goal:
            return self._last_turn(score, opponent, seat, frame)
        n, i, j = map(self._index, (game.goal, score, opponent))
        index = ((((seat % game.seats) * n + i) * n + j) * game.farkles + farkles) * game.farkles
        (signed,) = struct.unpack_from("<d", self._starts, 8 * (index + opponent_farkles))
        return signed + ((math.copysign(1, signed) < 0) - frame)

    def _last_turn(self, score, opponent, seat, frame):
        """One table serves for any points still needed: the turn starts that far below `level`."""
        step, (first, settled) = self.game.step, self._to_reach(score, opponent)
        totals = range(first, settled + 2 * step, step)
        shares = [self._share(self._after_bank(score, total), opponent) for total in totals]
        while len(shares) > 1 and shares[-2] == shares[-1]:
            shares.pop()
        level = max(256, 1 << (first // step).bit_length())
        wins = [0] * level + shares + shares[-1:] * (self.game.look_ahead // step)
        farkles = (-frame,) * len(self._causes)
        table = self._turn_pass(tuple(win - frame for win in wins), farkles, seat, frame)
        return table[level - first // step][self._models[seat]["full"]]

    def _turn_pass(self, bank, farkles, seat, frame):
        """Worths by [row][hand], from those of banking in each row and of each farkle."""
        hands, (farkle, *others) = self._models[seat]["hands"], farkles
        table = [[farkle if worth == -math.inf else worth] * len(hands) for worth in bank]
        past = [-math.inf] * len(hands) if self.game.exact else table[-1]  # no keep passes the goal
        for row in reversed(range(len(bank) - 1)):
            for at in self._models[seat]["order"]:
                hand = hands[at]
                ahead = ((row + points // self.game.step, left) for points, left in hand["options"])
                after = [(table[to] if to < len(bank) else past)[left] for to, left in ahead]
                roll = hand["farkle"] * farkle + hand["wins"] * (1 - frame)
                for chance, worth in zip(hand["causes"], others, strict=True):
                    roll += chance * worth
                for chance, *options in hand["sets"]:
                    best = max(after[option] for option in options)
                    roll += chance * (farkle if best == -math.inf else best)
                may_bank = hand["may_bank"] and bank[row] > -math.inf
                banks = may_bank and (hand["then"] == "bank" or bank[row] > roll)
                table[row][at] = bank[row] if banks else roll
        return table

    def _after_bank(self, score, total):
        """The new score, or None if this total may not be banked."""
        game, extras = self.game, self._extras(score)
        if game.exact and score + total == game.goal:  # which wins, whatever the least bank
            return game.goal
        extra = extras[min(total // game.step, len(extras) - 1)]
        if extra is None or total < self._least_bank(score):
            return None
        return max(score + total + extra, game.floor)

    def _to_reach(self, score, target):
        """The first total whose bank reaches a score, and one from which all do, or none does."""
        step, extras = self.game.step, self._extras(score)
        listed = range(0, len(extras) * step, step)
        settled = max(listed[-1], self._least_bank(score), target - score - (extras[-1] or 0))
        reaching = (total for total in listed if (self._after_bank(score, total) or 0) >= target)
        return next(reaching, settled), settled

    def _share(self, score, opponent):
        """The chaser's share of the win. A bank that is not allowed is as bad as any loss."""
        return self.game.tie if score == opponent else int((score or 0) > opponent)

    def _extras(self, score):
        return self._banks[self._index(score)] if self._banks else [0]

    def _least_bank(self, score):
        return self.game.min_bank if score > 0 else self.game.entry

    def _index(self, score):
        return (score - self.game.floor) // self.game.step


def model_of(data, which):
    """With all that the file leaves out. With no variant, 0 points lead only to the full hand."""
    full, hands = data["models"][which]["full"], data["models"][which]["hands"]
    usual = [*dict.fromkeys([full, *range(len(hands))])]
    order = data.get("orders", [usual])[which]
    return {"full": full, "hands": [USUAL | hand for hand in hands], "order": order}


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
    for win, action, faces, kinds, _ in export.advise([int(face) for face in sys.argv[2]]):
        named = f" ({', '.join(kinds)})" if any(kinds) else ""
        kept = f"keep {''.join(map(str, faces))}{named} and " if faces else ""
        print(f"{kept}{action}: {win:.6f}")
