"""A slow solver for any game with a variant, which it asks through the three methods themselves.

Of the product it takes only the classes that a variant is written with. Rules are a nested dict
shaped like a rule file. The public names speak in points; inside, totals count steps and scores are
places in `scores`. A *worth* is every player's chance, from the one with the dice.
"""

import functools
import itertools
import math
from collections import Counter, defaultdict, namedtuple

import numpy as np

import farkle_solver as fs
from plain_solver import JOKER, PlainRules, TooSlow
from plain_table import CHASER_SHARE

NEGLIGIBLE, TOLERANCE = 1e-11, 1e-12
MOST_ROWS, MOST_PASSES, MOST_TRIES, MIXED = 100, 80, 30, 12
ROUNDS = 5  # within which half the games must end, from any start. Longer ones take many sweeps
WIN, LOSE = object(), object()

Hand = namedtuple("Hand", "kinds open_set memory then")
# By [total, hand, turn, player]: of the best play, of rolling, and of banking if that were allowed.
# `farkles` is by [cause, turn, player].
Worths = namedtuple("Worths", "best roll bank farkles")


class Dice:
    """One seat's hands, from the full one. Its farkles are numbered in `causes`."""

    def __init__(self, keys, variant, kinds, step, causes):
        self._keys, self._variant, self._step, self._causes = keys, variant, step, causes
        self.hands, self.handed, by_hand = (
            [Hand(tuple(kinds), (), variant.memory, "choose")],
            [],
            [],
        )
        for hand in self.hands:  # which grows meanwhile
            by_hand.append(self._outcomes(hand))
            self.handed.append(self._number(hand._replace(then="choose")) if keys.piggyback else 0)
        sets = sorted({each for found in by_hand for each in found if isinstance(each, tuple)})
        width = max(map(len, sets))
        padded = np.array([[*options, *options[:1] * (width - len(options))] for options in sets])
        self.steps, self.left = np.moveaxis(padded, -1, 0)
        self.chances = np.array([[found[each] for each in sets] for found in by_hand])
        self.wins, self._by_hand = np.array([found[WIN] for found in by_hand]), by_hand
        self.must_bank = np.array([hand.then == "bank" for hand in self.hands])
        is_hot = [keys.must_roll_hot_dice and len(hand.kinds) == keys.dice for hand in self.hands]
        self.may_bank = np.array([hand.then != "roll" for hand in self.hands]) & ~np.array(is_hot)
        # A keep for no points leads to its own row, which is then tried once more.
        self.tries, free = 0, np.ones(len(self.hands), bool)
        while free.any() and self.tries < MOST_TRIES:
            self.tries += 1
            free = self.chances @ ((self.steps == 0) & free[self.left]).any(axis=1) > 0

    def outcome(self, hand, roll):
        """Of sorted (face, kind) pairs: WIN, a cause's number, or some (steps, next hand)."""
        faces = _faces(roll)
        keeps = {_faces(part): p for part, p in self._keys.own_keeps(roll, hand.open_set).items()}
        usual = [fs.Option(keep, points, hand.memory) for keep, points in keeps.items()]
        for group in (group for group in self._keys.wins if group <= Counter(faces)):
            usual = [fs.Option(tuple(sorted(group.elements())), 0, hand.memory, "win")]
        found = self._variant.options(faces, hand.memory, usual) or fs.Farkle()
        if isinstance(found, fs.Farkle) or all(option.then == "lose" for option in found):
            return self._causes.setdefault(getattr(found, "cause", LOSE), len(self._causes))
        if any(option.then == "win" for option in found):
            return WIN
        leads = {
            (_whole(option.points / self._step), self._after(hand, part, option))
            for option in found
            for part in itertools.combinations(roll, len(option.keep))
            if _faces(part) == option.keep and option.then != "lose"
        }
        return tuple(sorted(leads, reverse=True))

    def longest_turn(self):
        """The most steps that a turn gains, but for a negligible chance."""
        reach = np.zeros((MOST_ROWS + 1, len(self.hands)))  # [steps still to gain, hand]
        reach[0] = 1.0
        for gap in range(1, MOST_ROWS + 1):
            for _ in range(self.tries):
                reach[gap] = self.chances @ reach[(gap - self.steps).clip(0), self.left].max(axis=1)
            if reach[gap].max() < NEGLIGIBLE:
                return gap
        raise TooSlow

    def play(self, bank, allowed, farkles, to_go):
        """The Worths of some turns, given whether each [total, turn] may be banked."""
        (rows, _, turns, players), plain = bank.shape, farkles[0]
        won, each, sets = np.eye(players)[0], np.arange(turns), np.arange(len(self.steps))[:, None]
        causes = [[found[cause] for cause in range(len(farkles))] for found in self._by_hand]
        unplayed = np.tensordot(causes, farkles, 1) + self.wins[:, None, None] * won
        best, roll = np.zeros((2, rows, len(self.hands), turns, players))
        best[-1] = np.where(allowed[-1, :, None], bank[-1], plain)
        for row in np.arange(rows - 1)[::-1].repeat(self.tries):
            after = np.minimum(row + self.steps, rows - 1)
            liking = best[after, self.left, :, 0]
            if self._keys.exact:
                liking[row + self.steps[..., None] > to_go] = -np.inf
            chosen = liking.argmax(axis=1)
            taken = best[after[sets, chosen], self.left[sets, chosen], each]
            if self._keys.exact:
                taken = np.where(liking.max(axis=1)[..., None] > -np.inf, taken, plain)
            roll[row] = unplayed + np.tensordot(self.chances, taken, 1)
            wants = self.must_bank[:, None] | (bank[row, ..., 0] >= roll[row, ..., 0])
            banks = self.may_bank[:, None] & allowed[row] & wants
            best[row] = np.where(banks[..., None], bank[row], roll[row])
            if self._keys.exact:
                best[row, :, row == to_go] = won
        return Worths(best, roll, np.broadcast_to(bank, best.shape), farkles)

    def _outcomes(self, hand):
        """{outcome: its chance}. A hand that must bank and cannot has a plain farkle."""
        if hand.then == "bank":
            return defaultdict(float, {0: 1.0})
        rolls, found = defaultdict(float), defaultdict(float)
        for sides in itertools.product(*map(self._keys._sides, hand.kinds)):
            dice, chances = zip(*sides, strict=True)
            rolls[tuple(sorted(dice))] += math.prod(map(float, chances))
        for roll, chance in rolls.items():
            found[self.outcome(hand, roll)] += chance
        return found

    def _after(self, hand, part, option):
        left = self._keys.after_keep(hand.kinds, hand.open_set, part) or self.hands[0][:2]
        return self._number(Hand(*left, option.memory, option.then))

    def _number(self, hand):
        if hand not in self.hands:
            self.hands.append(hand)
        return self.hands.index(hand)


class PlainVariant:
    """A solved game, all of whose points are multiples of `step`.

    `starts` is [seat, *scores, *farkles, player]. `budget` caps `work`, a count that follows the
    running time at about 1e9 to the second.
    """

    def __init__(self, rules, variant, step, budget=math.inf):
        self.keys = keys = PlainRules(rules)
        keys.kinds[""] = {"weights": keys.weights}
        self.step, self.players, self.work, self._budget = step, keys.players, 0, budget
        self._rules, self._variant, self._causes = rules, variant, {"farkle": 0}
        self.scores = range(keys.floor_steps * keys.step, rules["goal"], step)
        sets = keys.dice_sets or [[""] * keys.dice]
        self.dice = [
            Dice(keys, variant, kinds, step, self._causes) for kinds in sets
        ] * self.players
        self._ask_about_banks()
        self._shape = *[len(self.scores)] * self.players, *[keys.streak] * self.players
        self._last_turns = functools.cache(self._last_turns)
        self._ends = [self._ends_of(seat) for seat in range(keys.seats)]
        self._solve()

    def worths(self, seat, score, others, farkles, opponent_farkles):
        """The Worths of one turn, with no axis for it. At most one other score is at the goal."""
        scores = [(points - self.scores.start) // self.step for points in (score, *others)]
        holder, count = int(np.argmax(scores)), len(self.scores)
        if scores[holder] < count:
            turn = np.ravel_multi_index((*scores, farkles, *opponent_farkles), self._shape)
            return Worths(*(each[..., turn, :] for each in self._worths[seat % self.keys.seats]))
        left = holder if self.keys.ending == "final_turn" else self.players - seat
        place = (*scores[:left], scores[holder] - count), (*[count] * left, self._tops)
        turn, seated = np.ravel_multi_index(*place), np.eye(self.players)[[*range(left), holder]]
        worths, _ = self._last_turns(seat % self.keys.seats, left)
        return Worths(*(each[..., turn, :] @ seated for each in worths))

    def _ask_about_banks(self):
        """`_banked` is [total, score], and -1 where the bank is not allowed."""
        keys, turn, count = self.keys, self._rules.get("turn", {}), len(self.scores)
        least, entry = max(turn.get("min_bank", 0), 1), turn.get("entry", 0)
        short = max(count, -(-max(least, entry) // self.step)) * (1 + bool(keys.piggyback)) + 6
        rows = short + (0 if keys.exact else max(dice.longest_turn() for dice in set(self.dice)))
        banked = np.full((rows, count), -1)
        for row, (place, score) in itertools.product(range(rows), enumerate(self.scores)):
            if row * self.step >= (least if score > 0 else max(least, entry)):
                new = self._variant.after_bank(score, row * self.step)
                banked[row, place] = -1 if new is None else self._place(new)
        is_forced = not all(dice.may_bank.all() for dice in self.dice)
        is_over = keys.ending == "first" and not is_forced and banked[short - 1 :].min() >= count
        self._banked, self._tops = banked[: short if is_over else rows], banked.max() - count + 4

    def _place(self, points):
        return max(_whole((points - self.scores.start) / self.step), 0)

    def _play(self, seat, score, bank, allowed, farkles):
        """The Worths, and those of being offered [total, hand, turn, player], or nothing at 0."""
        dice, keys = self.dice[seat], self.keys
        cells = dice.steps.size + (len(dice.steps) + 2 * len(dice.hands)) * bank.shape[-1]
        self.work += len(bank) * dice.tries * (6 * cells * len(score) + 60_000)
        if self.work > self._budget:
            raise TooSlow
        worths = dice.play(bank, allowed, farkles, len(self.scores) - score)
        fresh = worths.roll[:1, :1]
        if not keys.piggyback:
            return worths, fresh
        takes = worths.roll[..., :1] > fresh[..., :1]
        takes[0] = False
        takes[:, :, (np.array(self.scores)[score] <= 0) & (keys.piggyback == "on_board")] = False
        return worths, np.where(takes, worths.roll, fresh)

    def _after_banks(self, seat, offered, turns):
        """[total, hand, turn, player] from the next player's worths, and turns[total, turn]."""
        totals = np.arange(len(turns)).clip(max=len(offered) - 1)[:, None, None]
        hands = np.array(self.dice[seat].handed).clip(max=offered.shape[1] - 1)[:, None]
        worths = offered[totals, hands if self.keys.piggyback else hands[:1], turns[:, None]]
        return np.roll(worths, 1, axis=-1)

    def _last_turns(self, seat, left):
        """As `_play`, by each chaser's score and the top one. The holder is the last player."""
        count, tops = len(self.scores), self._tops
        if not left:
            return None, np.ones((1, 1, tops, 1))
        _, later = self._last_turns((seat + 1) % self.keys.seats, left - 1)
        score, rest, top = np.indices((count, count ** (left - 1), tops)).reshape(3, -1)
        new = self._banked[:, score] - count
        passed = self._after_banks(seat, later, rest * tops + new.clip(0))
        passed = np.pad(passed, [(0, 0), (0, 0), (0, 0), (0, 1)])
        dropped = np.pad(later[0, 0, rest * tops + top], [(0, 0), (1, 0)])
        share = (new > top) + (new == top) * CHASER_SHARE[self.keys.tie] * (left == 1)
        bank = share[:, None, :, None] * passed + (1 - share[:, None, :, None]) * dropped
        return self._play(seat, score, bank, share > 0, np.array([dropped] * len(self._causes)))

    def _ends_of(self, seat):
        """The next turns after each bank and each farkle, and the worths of banking the goal."""
        keys, count, penalty = self.keys, len(self.scores), self._rules.get("penalty", {})
        (score, *others), (farkles, *counts) = np.split(
            np.indices(self._shape).reshape(len(self._shape), -1), 2
        )

        def next_turns(new, streak):
            return np.ravel_multi_index((*others, new, *counts, streak), self._shape)

        farkled, farkles = [], (farkles + 1) % keys.streak
        for cause in self._causes:
            moved = [
                s if cause is LOSE else self._variant.after_farkle(s, cause) for s in self.scores
            ]
            lost = (farkles == 0) * (penalty.get("points", 0) // self.step)
            new = np.array([*map(self._place, moved)])[score] - lost
            farkled.append(next_turns(new.clip(0), farkles))
        every, new = self.players - 1, self._banked[:, score]
        left = {"first": 0, "final_turn": every, "equal_turns": every - seat}[keys.ending]
        chase = np.ravel_multi_index(
            (*others[:left], (new - count).clip(0)), (*[count] * left, self._tops)
        )
        past = self._after_banks(seat, self._last_turns((seat + 1) % keys.seats, left)[1], chase)
        past = np.pad(past, [(0, 0), (0, 0), (0, 0), (0, every - left)])
        return score, new, next_turns(new.clip(0, count - 1), 0), np.array(farkled), past

    def _pass(self, offered):
        """Play every turn once, given each seat's last [total, hand, turn, player]."""
        self._worths, found = [], []
        for seat, (score, new, banked, farkled, past) in enumerate(self._ends):
            theirs = offered[(seat + 1) % len(offered)]
            is_past = (new >= len(self.scores))[:, None, :, None]
            bank = np.where(is_past, past, self._after_banks(seat, theirs, banked))
            farkles = np.roll(theirs[0, 0, farkled], 1, axis=-1)
            farkles[[cause is LOSE for cause in self._causes]] = np.eye(self.players)[1]
            worths, own = self._play(seat, score, bank, new >= 0, farkles)
            self._worths.append(worths)
            found.append(own[: len(self.scores)])
        return np.array(found)

    def _solve(self):
        """From no chances at all, so that only games which end can bring their sums to 1.

        Each guess mixes the last few passes so that their changes cancel: Anderson's method.
        """
        guess = np.zeros((self.keys.seats, 1, 1, math.prod(self._shape), self.players))
        for _ in range(ROUNDS * self.players):
            guess = self._pass(guess)
        if guess.sum(axis=-1).min() < 0.5:
            raise TooSlow
        passes, changes = [], []
        for _ in range(MOST_PASSES):
            found = self._pass(guess)
            if np.abs(found - guess).max() < TOLERANCE:
                if np.abs(found.sum(axis=-1) - 1).max() > 100 * TOLERANCE:  # the players wait
                    raise TooSlow
                self.starts = found[:, 0, 0].reshape(-1, *self._shape, self.players)
                return
            passes = [*passes[-MIXED:], found]
            changes = [*changes[-MIXED:], (found - guess)[:, 0, 0].ravel()]
            shares = np.linalg.lstsq(np.diff(changes, axis=0).T, changes[-1])[0]
            guess = (found - np.tensordot(shares, np.diff(passes, axis=0), 1)).clip(0, 1)
        raise TooSlow


def _faces(dice):
    return tuple(fs.JOKER if face == JOKER else face for face, _ in dice)


def _whole(steps):
    assert steps == int(steps), "the step is too large"
    return int(steps)
