"""A slow solver for any game: any players, dice and offers, with best or given play in each seat.

It shares no code with the product and prunes nothing. Rules are a nested dict shaped like a rule
file. The public names speak in points; inside, scores and turn totals count steps.

A *turn* is a row of whole numbers: the seat, how many last turns are left (0 until someone banks
the goal), every score and every farkle count. A *worth* is every player's chance, and then any
tallies. Both run from the player with the dice. Nothing is subtracted from 1, so tiny chances keep
their digits.
"""

import math
from collections import namedtuple

import numpy as np

from plain_solver import TOLERANCE, PlainRules, TooSlow, relative_change

NEGLIGIBLE = 1e-13
MOST_ROUNDS, MOST_SWEEPS, MOST_TRIES = 30, 2000, 1000
CHASER_SHARE = {"leader": 0.0, "split": 0.5, "chaser": 1.0}

# A given way to play. It keeps the most points or the fewest, and among equals the last hand or the
# first, by size and kinds. It banks from `wanted(score, opponent, farkles, seat, needed)` on, which
# is at most `needed`, and takes an offer if `takes(turn, dice)`. Both get arrays of points.
Habit = namedtuple("Habit", "is_greedy wanted takes")

# By [total, hand, turn]: how much a keep that leads there is liked, and what is done there.
Play = namedtuple("Play", "liking banks takes")
# Where the ends of some turns lead: the next turn's place, or -1 and everyone's share of the game.
Exits = namedtuple("Exits", "places shares")
Worths = namedtuple("Worths", "best roll bank banks")


class Dice:
    """One seat's score sets as arrays. The hands count from 0, and the full one is last."""

    def __init__(self, by_hand, names):
        sets = sorted({options for hand in by_hand.values() for options in hand} - {()})
        width = max(map(len, sets))
        padded = [[*options[::-1], *options[:1] * (width - len(options))] for options in sets]
        self.steps, self.left = np.moveaxis(np.array(padded) - [0, 1], -1, 0)
        self.chances = np.array([[float(h.get(s, 0)) for s in sets] for h in by_hand.values()])
        self.farkles = np.array([float(hand.get((), 0)) for hand in by_hand.values()])
        self.wins = np.array([float(1 - sum(hand.values())) for hand in by_hand.values()])
        self.sizes, self.count = np.array([len(kinds) for kinds in names]), len(names)
        by_size = sorted(set(names), key=lambda kinds: (len(kinds), kinds))
        self.order = np.array([by_size.index(kinds) for kinds in names])

    def longest_turn(self, rows):
        """The most steps that a turn gains, but for a negligible chance. 0 if past `rows`."""
        reach = np.zeros((rows + 1, self.count))  # [steps still to gain, hand]
        reach[0] = 1.0
        for gap in range(1, rows + 1):
            for _ in range(1 if self.steps.min() else 40):
                reach[gap] = self.chances @ reach[(gap - self.steps).clip(0), self.left].max(axis=1)
            if reach[gap].max() < NEGLIGIBLE:
                return gap
        return 0


class PlainTable(PlainRules):
    """A solved game. `starts` is [seat, *scores, *farkles, player], with no farkles if none count.

    `policies` has for each seat None for the best play, a Habit, or a PlainTable whose best play is
    copied. `tally(seat, is_last_turn, scores, farkles)` gives some numbers for each turn, whose
    expected sums over the rest of the game follow the chances in every worth.

    `unstable` counts the turn starts of three or more players whose play never settled. Having no
    one right answer, they take their chances from `unsettled`, if given. Under a penalty all turn
    starts then do, so that the worths are those of one best reply. `budget` caps `work`, a count
    that follows the running time at about 1e9 to the second.
    """

    def __init__(self, rules, policies=None, *, tally=None, unsettled=None, budget=math.inf):
        super().__init__(rules)
        self.seats = self.players if policies else self.seats
        self.unstable, self.work, self._budget = 0, 0, budget
        self._policies, self._unsettled = policies or [None] * self.seats, unsettled
        self._tally = tally or (lambda seat, *_: np.zeros((len(seat), 0)))
        self._dice = seated_dice(self) * self.seats
        self._margin = self._rows_past_goal()
        self._places, self._answers = {}, {}
        self._solve()
        self._budget = math.inf

    def worths(self, score=0, opponent=None, turn=0, dice=None, *, others=None, seat=0, **more):
        """The worths of the play, of rolling and of banking (or None), and whether it banks."""
        others = others or [opponent or 0] * (self.players - 1)
        counts = np.broadcast_to(more.pop("opponent_farkles", 0), len(others)).tolist()
        farkles = [more.pop("farkles", 0), *counts]
        scores = [points // self.step for points in (score, *others)]
        at_goal = [each >= self.goal_steps for each in scores]
        left = min(at_goal.index(True), 1 + self._chasers(seat)) if any(at_goal) else 0
        start, total = (seat % self.seats, left, *scores, *farkles), turn // self.step
        turns = np.array([start])
        rows = max(self._rows(turns), total + 2 + self._margin)
        if (start, rows) not in self._answers:
            self._answers[start, rows] = *self._tables(turns, rows), self._may_bank(turns, rows)
        hand = self.hand_number(seat, dice, **more) - 1
        best, roll, bank, banks, may = (t[total, hand, 0] for t in self._answers[start, rows])
        return Worths(best, roll, bank if may else None, bool(banks))

    def every_win(self, seat, totals):
        """[total, hand, *scores, *farkles] for this seat, and so many turn totals from 0."""
        turns = self._turns[self._turns[:, 0] == seat]
        best, *_ = self._tables(turns, max(self._rows(turns), totals + self._margin))
        return best[:totals, ..., 0].reshape(totals, -1, *self.starts.shape[1:-1])

    def chances(self, **state):
        return self.worths(**state).best[: self.players]

    def win(self, **state):
        return self.chances(**state)[0]

    def lose(self, **state):
        return self.chances(**state)[1:].sum()

    def roll_worth(self, **state):
        return self.worths(**state).roll[0]

    def bank_worth(self, **state):
        """The chance of winning by banking now, or None where that is not allowed."""
        bank = self.worths(**state).bank
        return None if bank is None else bank[0]

    def may_take(self, score):
        return (score > 0) | (self.piggyback != "on_board")

    def is_chased(self, seat):
        return self._chasers(seat % self.players) > 0

    # The game between turns

    def _chasers(self, seat):
        every = self.players - 1
        return {"first": 0, "final_turn": every, "equal_turns": every - seat}[self.ending]

    def _parts(self, turns):
        scores, farkles = np.split(turns[..., 2:], 2, axis=-1)
        return turns[..., 0], turns[..., 1], scores, farkles

    def _exits(self, turns, rows):
        """[total, turn]. No one banks 0, so that total stands for a farkle."""
        self._spend(50 * rows * turns.size)
        seat, left, scores, farkles = self._parts(np.repeat(turns[None], rows + 1, axis=0))
        own, count = scores[..., 0], farkles[..., 0]
        own += np.arange(rows + 1)[:, None]
        count[0], count[1:] = (count[0] + 1) % self.streak, 0
        own[0] = np.maximum(own[0] - self.penalty_steps * (count[0] == 0), self.floor_steps)

        is_ending = (left > 0) | (own >= self.goal_steps)
        left = np.where(left > 0, left - 1, is_ending * self._chasers(seat))
        # Of equal scores, the earliest after this player's was the first to get there.
        holder = np.arange(self.players) == 1 + scores[..., 1:].argmax(axis=-1)[..., None]
        lead, mover = own - scores[..., 1:].max(axis=-1), np.eye(self.players)[0]
        share = np.where(lead == 0, CHASER_SHARE[self.tie], lead > 0)[..., None]

        # The last round forgets every score but the top one and those of the chasers to come.
        matters = np.where((lead > 0)[..., None], mover > 0, holder)
        matters[..., 1:] |= np.arange(self.players - 1) < left[..., None]
        scores[is_ending[..., None] & ~matters], farkles[is_ending] = 0, 0
        following = np.dstack(
            [(seat + 1) % self.seats, left, np.roll(scores, -1, -1), np.roll(farkles, -1, -1)]
        )
        places, goes_on = np.full(own.shape, -1), ~is_ending | (left > 0)
        places[goes_on] = self._find(following[goes_on])
        return Exits(places, share * mover + (1 - share) * holder)

    def _worth_of(self, exits, totals, hands):
        """To the player whose turn ends: [total, hand, turn, worth], or [turn, worth] for one."""
        places, shares = exits.places[totals], exits.shares[totals]
        if np.ndim(totals):
            places, shares, hands = places[:, None], shares[:, None], hands[:, None]
            totals = totals[:, None, None]
        is_offer = bool(self.piggyback) & (places >= 0)
        worths = self._worths[places + is_offer * totals, is_offer * hands][..., self._turned]
        ended = np.zeros((*shares.shape[:-1], worths.shape[-1]))
        ended[..., : self.players] = shares
        return np.where((places < 0)[..., None], ended, worths)

    # Solving

    def _solve(self):
        shape = self.seats, 1, *[len(self.scores)] * self.players, *[self.streak] * self.players
        self._spend(math.prod(shape) * 1000)
        turns = self._turns = np.indices(shape).reshape(len(shape), -1).T
        turns[:, 2 : 2 + self.players] += self.floor_steps
        width = self._tallies(turns[:1]).shape[1]
        self._turned = np.r_[np.roll(np.arange(self.players), 1), self.players : width]
        self._worths = np.zeros((0, self._dice[0].count if self.piggyback else 1, width))
        places, exits = self._add(turns), self._exits(turns, self._rows(turns))
        # With no penalty, a turn leads only to its own sum of scores or to a higher one.
        sums = self._parts(turns)[2].sum(axis=1) * (self.penalty_steps == 0)
        for level in np.unique(sums)[::-1]:
            own = np.flatnonzero(sums == level)
            self._settle(turns[own], places[own], Exits(*(each[:, own] for each in exits)))
        kept = shape[: 2 + self.players * (1 + (self.players == 2 or self.streak > 1))]
        self.starts = self._worths[places, 0].reshape(self.seats, *kept[2:], width)
        self.start_win, self.start_lose = self.starts[..., 0], self.starts[..., 1]

    def _add(self, turns):
        """Room for new turns' worths: afresh, and then if offered each total and hand."""
        depth = self._depth(turns)
        self._spend(20 * len(turns) * depth * math.prod(self._worths.shape[1:]))
        places = len(self._worths) + depth * np.arange(len(turns))
        self._places.update(zip(map(tuple, turns.tolist()), places.tolist(), strict=True))
        guess = np.zeros((len(turns) * depth, *self._worths.shape[1:]))
        guess[..., 0] = 1.0
        self._worths = np.concatenate([self._worths, guess])
        return places

    def _find(self, turns):
        """The turns' places. Last turns are solved when first met, and never lead back."""
        if not len(turns):
            return []
        shifted = (turns - turns.min(axis=0)).T
        keys = np.ravel_multi_index(shifted, shifted.max(axis=1) + 1)
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        distinct = list(map(tuple, turns[firsts].tolist()))
        for left in sorted({turn[1] for turn in distinct}):
            new = np.array([t for t in distinct if t[1] == left and t not in self._places])
            if len(new):
                exits = self._exits(new, self._rows(new))
                self._improve(new, self._add(new), exits)
        return np.array([self._places[turn] for turn in distinct])[which]

    def _settle(self, turns, places, exits):
        if self.penalty_steps and self._unsettled is not None:
            self._worths[places, 0] = self._unsettled.reshape(len(turns), -1)
            return
        after = np.searchsorted(places, exits.places[0])
        cells = places[:, None] + np.arange(self._depth(turns))
        may_swing = self.players > 2 and not self.penalty_steps
        for _ in range(MOST_ROUNDS if may_swing else MOST_SWEEPS):
            before = self._worths[cells]
            self._improve(turns, places, exits, after)
            if relative_change(before, self._worths[cells]) < TOLERANCE:
                return
        if not may_swing:
            raise TooSlow
        moved = ~np.isclose(before, self._worths[cells], rtol=1e-12, atol=0).all(axis=(1, 2, 3))
        for _ in range(self.players):
            moved |= moved[after]
        self.unstable += int(moved.sum())
        if self._unsettled is not None:
            seat, _, scores, _ = self._parts(turns[moved])
            self._worths[places[moved], 0] = self._unsettled[seat, *scores.T]

    def _improve(self, turns, places, exits, after=None):
        """Play each turn once. `after` says which of them a farkle leads to, if it leads to any."""
        count, depth = len(turns), self._depth(turns)
        rolls = np.empty((depth, self._worths.shape[1], count, self._worths.shape[2] + 1))
        takes = np.zeros(rolls.shape[:-1], bool)
        is_alike = not self.dice_sets[1:] and not any(self._policies)
        seats = turns[:, 0] * (not is_alike)
        for own in (np.flatnonzero(seats == seat) for seat in np.unique(seats)):
            _, roll, _, play = self._pass(turns[own], Exits(*(each[:, own] for each in exits)))
            rolls[:, :, own] = roll[:depth, -rolls.shape[1] :]
            takes[:, :, own] = play.takes[:depth, -rolls.shape[1] :]
        rolls[..., :-1] += self._tallies(turns)
        if after is not None:
            self._worths[places, 0] = self._through_farkles(rolls[0, -1], places, after)
        worths = rolls[..., :-1] + rolls[..., -1:] * self._worth_of(exits, 0, 0)
        worths = np.where(takes[..., None], worths, worths[0, -1])
        self._worths[places + np.arange(depth)[:, None]] = worths.swapaxes(1, 2)

    def _through_farkles(self, outcomes, places, after):
        """The turns' worths if they are played so for a billion farkles in a row."""
        banked, farkle, turned = outcomes[:, :-1], outcomes[:, -1:], self._turned
        for _ in range(30):
            if not farkle.any():
                break
            banked, farkle = banked + farkle * banked[after][:, turned], farkle * farkle[after]
            after, turned = after[after], turned[turned]
        return banked + farkle * self._worths[places[after], 0][:, turned]

    def _tallies(self, turns):
        seat, left, scores, farkles = self._parts(turns)
        counted = self._tally(seat, left > 0, scores * self.step, farkles)
        return np.pad(counted, [(0, 0), (self.players, 0)])

    def _spend(self, work):
        self.work += work
        if self.work > self._budget:
            raise TooSlow

    # One turn

    def _highest(self, turns):
        """The total that takes the lowest score of the game past the goal and the top score."""
        return max(self.goal_steps, self._parts(turns)[2].max()) + 1 - self.floor_steps

    def _depth(self, turns):
        """How many totals these turns may be offered, with 0 for none."""
        return self._highest(turns) if self.piggyback else 1

    def _rows(self, turns):
        """The total at which these turns are cut short by a bank."""
        is_over_at_goal = np.all(turns[:, 1] == 1) and not self.must_roll_hot_dice
        return max(self._highest(turns), self.entry_steps) + (
            0 if is_over_at_goal else self._margin
        )

    def _rows_past_goal(self):
        if self.exact or (self.ending == "first" and not self.must_roll_hot_dice):
            return 0
        rows = 64
        while not all(longest := [dice.longest_turn(rows) for dice in set(self._dice)]):
            self._spend(rows * 30_000)
            rows *= 2
        return max(longest)

    def _tables(self, turns, rows):
        """The parts of Worths, by [total, hand, turn]."""
        exits = self._exits(turns, rows)
        *outcomes, play = self._pass(turns, exits)
        farkle, own = self._worth_of(exits, 0, 0), self._tallies(turns)
        return *(own + each[..., :-1] + each[..., -1:] * farkle for each in outcomes), play.banks

    def _may_bank(self, turns, rows):
        """[total, hand, turn]."""
        totals, hands = np.ogrid[: rows + 1, : self._dice[turns[0, 0]].count]
        is_forced = (hands == hands.max()) & self.must_roll_hot_dice
        return (totals >= self.least_bank(turns[:, 2]))[:, None] & ~is_forced[..., None]

    def _pass(self, turns, exits):
        """The outcomes of the seat's play, of rolling and of banking, and the Play.

        Each is [total, hand, turn, outcome]. An outcome is the worth that comes of banks and of
        winning rolls, and then the chance of a farkle.
        """
        dice, top, each = self._dice[turns[0, 0]], len(exits.places) - 1, np.arange(len(turns))
        tries = 1 if dice.steps.min() else MOST_TRIES
        cells = dice.steps.size + (len(dice.steps) + 3 * dice.count) * self._worths.shape[2]
        row_work = 8 * len(turns) * cells + 100_000
        self._spend(top * row_work)
        farkle = self._worth_of(exits, 0, 0)
        bank = self._worth_of(exits, np.arange(top + 1), np.arange(dice.count))
        bank = np.concatenate([bank, 0 * bank[..., :1]], axis=-1)
        won, lost = np.eye(bank.shape[-1])[[0, -1]]
        unplayed = (dice.wins[:, None] * won + dice.farkles[:, None] * lost)[:, None]
        may_bank, given = self._may_bank(turns, top), self._given(turns, top)
        to_go = self.goal_steps - turns[:, 2]
        # A chaser with no hope rolls on, and so leaves the next one no offer.
        to_pass = (turns[:, 1] > 1) * (self._parts(turns)[2][:, 1:].max(axis=1) + 1 - turns[:, 2])

        def odds(outcomes):
            chances = outcomes[..., : self.players] + outcomes[..., -1:] * farkle[:, : self.players]
            with np.errstate(divide="ignore", over="ignore"):
                return chances[..., 0] / chances[..., 1:].sum(axis=-1)

        best, roll, bank_odds = bank.copy(), np.zeros_like(bank), odds(bank)
        liking, banks = bank_odds.copy(), np.ones(may_bank.shape, bool)
        for total in range(top, -1, -1):
            arrivals = np.minimum(total + dice.steps, top) * dice.count + dice.left
            # A keep for no points leads to its own row, which is tried until it holds.
            for _ in range(tries):
                before = best[total].copy()
                if total < top:
                    taken = liking.reshape(-1, len(turns))[arrivals].argmax(axis=1)
                    reached = np.take_along_axis(arrivals, taken, axis=1) * len(turns) + each
                    outcomes = best.reshape(-1, len(won))[reached].reshape(len(arrivals), -1)
                    roll[total] = (dice.chances @ outcomes).reshape(before.shape) + unplayed
                    roll_odds = odds(roll[total])
                    pays = (bank_odds[total] >= roll_odds) & (total >= to_pass)
                    wants = given.banks[total] if given else pays
                    banks[total] = may_bank[total] & wants
                    best[total] = np.where(banks[total, ..., None], bank[total], roll[total])
                    liking[total] = np.where(banks[total], bank_odds[total], roll_odds)
                if given:
                    liking[total] = given.liking[total]
                if self.exact:  # just the goal wins, and a keep that passes it is as a farkle
                    hits, passes = total == to_go, total > to_go
                    best[total, :, hits], liking[total, :, hits] = won, np.inf
                    best[total, :, passes], liking[total, :, passes] = lost, -np.inf
                if tries == 1 or relative_change(before, best[total]) < 1e-15:
                    break
                self._spend(row_work)
        takes = np.zeros_like(banks)
        if self.piggyback:
            takes[1:top] = given.takes[1:top] if given else odds(roll[1:top]) > odds(roll[0, -1])
            takes &= self.may_take(turns[:, 2])
        return best, roll, bank, Play(liking, banks, takes)

    def _given(self, turns, rows):
        """The seat's Play, or None if it plays its best."""
        policy, dice = self._policies[turns[0, 0]], self._dice[turns[0, 0]]
        if isinstance(policy, PlainTable):
            theirs = np.column_stack([turns[:, 0] % policy.seats, turns[:, 1:]])
            work = policy.work
            play = policy._pass(theirs, policy._exits(theirs, rows))[-1]
            self._spend(policy.work - work)
            return play
        if policy is None:
            return None
        seat, left, scores, farkles = self._parts(turns)
        score, opponent = scores[:, 0], scores[:, 1:].max(axis=1)
        target = np.where(left > 0, opponent + (self.tie != "chaser"), self.goal_steps)
        needed = np.maximum(target - score, self.least_bank(score)) * self.step
        wanted = policy.wanted(score * self.step, opponent * self.step, farkles[:, 0], seat, needed)
        totals = np.arange(rows + 1)[:, None, None]
        liking = (totals * dice.count + dice.order[:, None]) * (1 if policy.is_greedy else -1)
        takes = policy.takes(totals * self.step, dice.sizes[:, None])
        return Play(*np.broadcast_arrays(liking, totals * self.step >= wanted, takes))


def seated_dice(plain):
    """The Dice of each seat that has its own, from PlainRules."""
    alike = [[("",) * dice for dice in range(1, plain.dice + 1)]]
    names = [[kinds for kinds, _ in hands] for hands in plain.open_hands] or alike
    return list(map(Dice, plain.sets_by_seat, names))
