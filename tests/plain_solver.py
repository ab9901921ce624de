"""The rules, and a slow solver for two players with no offers, to check the product against.

They share no code with it and prune nothing. `plain_table` solves any game from the same rules, but
too slowly for the presets.

Rules are a nested dict shaped like a rule file. The public names speak in points; inside,
scores and turn totals count steps.

A worth is the pair (chance of winning, minus the chance of losing). More is better in both
halves, so one maximum serves both, and nothing is subtracted from 1, so tiny chances keep
their digits. Arrays of worths end in the axes (half, turn being played).
"""

import functools
import itertools
import math
from collections import Counter, defaultdict, namedtuple
from fractions import Fraction

import numpy as np

TOLERANCE = 1e-13
MOST_SWEEPS = 20_000
BLOCK = 256  # turns played side by side; more would fall out of the CPU's cache
FACES, JOKER = range(1, 7), 7

WIN = np.array([[1.0], [0.0]])
LOSS = np.array([[0.0], [-1.0]])
LEVEL = {"leader": LOSS, "chaser": WIN, "split": (WIN + LOSS) / 2}  # a tie, to the chaser

Keep = namedtuple("Keep", "keep points dice_left")
Turns = namedtuple("Turns", "seat score opponent farkles opponent_farkles")


class TooSlow(Exception):
    """The game did not converge within the work allowed."""


def scoring_groups(scoring):
    """Every group of dice that scores on its own, as {sorted faces: points}."""
    found = [((int(face),), points) for face, points in scoring.get("singles", {}).items()]
    for face, triple in zip(FACES, scoring.get("triples", [0] * 6), strict=True):
        values = [triple, *larger_sets(scoring, triple)]
        found += [((face,) * count, points) for count, points in enumerate(values, start=3)]
    shapes = {
        (1, 1, 1, 1, 1, 1): scoring.get("straight", 0),
        (2, 2, 2): scoring.get("three_pairs", 0),
        (2, 4): scoring.get("four_and_pair", 0),
        (3, 3): scoring.get("two_triplets", 0),
    }
    for faces in itertools.combinations_with_replacement(FACES, 6):
        found.append((faces, shapes.get(tuple(sorted(Counter(faces).values())), 0)))
    for digits, points in scoring.get("combos", {}).items():
        found.append((tuple(sorted(map(int, str(digits)))), points))
    # Sorted, so that the richest entry for a group is the one that stays.
    return {faces: points for faces, points in sorted(found) if points > 0}


def larger_sets(scoring, triple):
    """The points for four, five and six of a face whose triple is worth `triple`."""
    rule = scoring.get("larger_sets", "none")
    if not isinstance(rule, str):
        return rule
    factors = {"none": (0, 0, 0), "add": (2, 3, 4), "double": (2, 4, 8)}[rule]
    return [factor * triple for factor in factors]


def best_divisions(groups, dice):
    """The points of all faces that divide wholly into groups, at their best division."""
    by_size = [{(): 0}]
    for size in range(1, dice + 1):
        best = {}
        for group, points in groups.items():
            if len(group) <= size:
                for rest, rest_points in by_size[size - len(group)].items():
                    faces = tuple(sorted(group + rest))
                    best[faces] = max(best.get(faces, 0), points + rest_points)
        by_size.append(best)
    return {faces: points for best in by_size[1:] for faces, points in best.items()}


def joker_points(groups):
    """A function for the points of sorted faces, jokers among them. 0 if they cannot score."""

    def as_one_group(faces):
        plain = [face for face in faces if face != JOKER]
        if len(plain) < len(faces) and (len(faces) < 3 or not plain):
            return 0
        stand_ins = itertools.combinations_with_replacement(FACES, len(faces) - len(plain))
        return max(groups.get(tuple(sorted([*plain, *others])), 0) for others in stand_ins)

    @functools.cache
    def points(faces):
        best = as_one_group(faces)
        for size in range(1, len(faces)):
            for part in set(itertools.combinations(faces, size)):
                if points(part) and points(without(faces, part)):
                    best = max(best, points(part) + points(without(faces, part)))
        return best

    return points


def without(whole, part):
    return tuple(sorted((Counter(whole) - Counter(part)).elements()))


class PlainRules:
    """A rule set with its defaults filled in, its scoring and its odds. Cheap to build."""

    def __init__(self, rules):
        scoring = rules["scoring"]
        turn, penalty, end = (rules.get(table, {}) for table in ("turn", "penalty", "end"))
        groups = scoring_groups(scoring)
        self.dice = rules.get("dice", 6)
        self.weights = [Fraction(weight) for weight in rules.get("weights", [1] * 6)]
        self.nothing = scoring.get("nothing", 0)
        self.must_take_all = turn.get("must_take_all", False)
        self.must_roll_hot_dice = turn.get("must_roll_hot_dice", False)
        self.ending = end.get("rule", "first")
        self.tie = end.get("tie", "leader")
        self.exact, self.add_to_sets = end.get("exact", False), turn.get("add_to_sets", False)
        self.wins = [Counter(map(int, group)) for group in scoring.get("wins", [])]
        self.last_pair, self._groups = scoring.get("last_pair"), groups
        self.kinds = {"fair": {}, **rules.get("kinds", {})}
        self.dice_sets = [sorted(kinds) for kinds in rules.get("dice_sets", [])]
        self.dice = len(self.dice_sets[0]) if self.dice_sets else self.dice
        self.players, self.piggyback = rules.get("players", 2), turn.get("piggyback", False)
        self.seats = self.players if self.ending == "equal_turns" or self.dice_sets[1:] else 1

        others = self.nothing, self.last_pair or 0, penalty.get("points", 0)
        self.step = math.gcd(*groups.values(), *others)
        self.goal_steps = self.steps_up(rules["goal"])
        self.min_bank_steps = max(1, self.steps_up(turn.get("min_bank", 0)))
        self.entry_steps = max(self.min_bank_steps, self.steps_up(turn.get("entry", 0)))
        self.penalty_steps = penalty.get("points", 0) // self.step
        self.floor_steps = penalty.get("floor", -2500) // self.step if self.penalty_steps else 0
        self.streak = penalty.get("farkles", 3) if self.penalty_steps else 1
        self.scores = [self.step * score for score in range(self.floor_steps, self.goal_steps)]

        self._points = best_divisions(groups, self.dice)
        self._joker_points = joker_points(groups)
        # Each seat's hands, and their score sets by their places in that list, from 1.
        self.hands = [self._hands(kinds) for kinds in self.dice_sets]
        if not self.dice_sets and (self.wins or self.add_to_sets or self.last_pair is not None):
            self.kinds[""] = {"weights": self.weights}
            self.hands = [self._hands([""] * self.dice)]
        self.open_hands = [self._with_open_sets(hands) for hands in self.hands]
        self.sets_by_seat = [self._own_score_sets(hands) for hands in self.open_hands] or [
            {dice: self._score_sets(dice) for dice in range(1, self.dice + 1)}
        ]
        self.score_sets = self.sets_by_seat[0]  # what their chances lack is that of a winning roll

    def hand_number(self, seat=0, dice=None, hand=None, open_set=""):
        if not self.hands:
            return self.dice if dice is None else dice
        hands = self.open_hands[seat % len(self.hands)]
        kinds = hands[-1][0][:dice] if hand is None else tuple(sorted(hand))
        return hands.index((kinds, tuple(map(int, open_set)))) + 1

    def shows_win(self, faces):
        return any(group <= Counter(faces) for group in self.wins)

    def steps_up(self, points):
        return -(-points // self.step)

    def least_bank(self, score):
        """The least turn total that may be banked from `score`, both in steps."""
        return np.where(score <= 0, self.entry_steps, self.min_bank_steps)

    def keeps(self, roll):
        """Every legal Keep of a roll (faces, or a string of them), sorted; none for a farkle."""
        roll = tuple(sorted(map(int, roll)))
        sizes = range(1, len(roll) + 1)
        parts = sorted({part for size in sizes for part in itertools.combinations(roll, size)})
        legal = [(part, self._points[part]) for part in parts if part in self._points]
        if not legal and self.nothing and len(roll) == self.dice:
            legal = [(roll, self.nothing)]
        if legal and self.must_take_all:
            legal = [max(legal, key=lambda keep: (len(keep[0]), keep[1]))]
        return [Keep(part, points, len(roll) - len(part) or self.dice) for part, points in legal]

    def _score_sets(self, dice):
        """{the (steps, dice left) that a roll offers: its chance}; a farkle offers ()."""
        weights = dict(zip(FACES, self.weights, strict=True))
        possible = [face for face in FACES if weights[face]]
        chances, total = defaultdict(Fraction), sum(self.weights) ** dice
        for roll in itertools.combinations_with_replacement(possible, dice):
            orders = math.factorial(dice) // math.prod(map(math.factorial, Counter(roll).values()))
            options = {(keep.points // self.step, keep.dice_left) for keep in self.keeps(roll)}
            chances[tuple(sorted(options))] += orders * math.prod(map(weights.get, roll)) / total
        return dict(chances)

    def own_keeps(self, dice, open_set=()):
        """{the kept (face, kind) pairs, sorted: their points} of a roll of such pairs."""
        dice = tuple(sorted(dice))
        parts = (
            part for size in range(len(dice)) for part in itertools.combinations(dice, size + 1)
        )
        legal = {
            part: self._worth(tuple(face for face, _ in part), open_set) for part in set(parts)
        }
        legal = {part: points for part, points in legal.items() if points}
        if not legal and self.nothing and len(dice) == self.dice:
            legal = {dice: self.nothing}
        if self.last_pair is not None and len(dice) == 2 and dice[0][0] == dice[1][0] != JOKER:
            legal[dice] = max(legal.get(dice, 0), self.last_pair)
        if legal and self.must_take_all:
            most = max((len(part), points) for part, points in legal.items())
            legal = {part: points for part, points in legal.items() if (len(part), points) == most}
            legal = legal if self.dice_sets else dict([min(legal.items())])
        return legal

    def _worth(self, faces, open_set):
        """The best way to join some of these faces to the open sets, and score the rest alone."""
        ways = [(0, faces)]
        for face, held in Counter(open_set).items():
            for points, rest in list(ways):
                for count in range(1, rest.count(face) + 1):
                    grown, was = (self._groups.get((face,) * n, 0) for n in (held + count, held))
                    if grown > was:
                        ways.append((points + grown - was, without(rest, [face] * count)))
        alone = [(points, rest, rest and self._joker_points(rest)) for points, rest in ways]
        return max(
            (points + (own or 0) for points, rest, own in alone if own or not rest), default=0
        )

    def _with_open_sets(self, hands):
        """Each hand beside all the sets that could be open with it. The full one stays last."""
        sizes = itertools.product([0, 3, 4, 5] if self.add_to_sets else [0], repeat=6)
        counts = (dict(zip(FACES, each, strict=True)) for each in sizes if sum(each) < self.dice)
        sets = sorted(
            (tuple(Counter(each).elements()) for each in counts), key=lambda s: (len(s), s)
        )
        return [
            (hand, open_set)
            for hand in hands
            for open_set in [*sets[1:], ()]
            if len(hand) + len(open_set) <= self.dice
        ]

    def after_keep(self, hand, open_set, part):
        """The kinds left and the open sets, or None for hot dice."""
        if not (left := without(hand, [kind for _, kind in part])):
            return None
        kept = Counter(face for face, _ in part)
        # Six alike are complete, and dice that would pass six start their set anew.
        sizes = {
            face: n if n <= 6 else kept[face] for face, n in (kept + Counter(open_set)).items()
        }
        grown = Counter({face: n for face, n in sizes.items() if 3 <= n < 6 and self.add_to_sets})
        return left, tuple(sorted(grown.elements()))

    def _hands(self, kinds):
        parts = {
            part for size in range(self.dice) for part in itertools.combinations(kinds, size + 1)
        }
        return sorted(parts, key=len)

    def _sides(self, name):
        """Each side that can come up, as a (face, kind) pair, with its chance."""
        weights, joker = self.kinds[name].get("weights", [1] * 6), self.kinds[name].get("joker")
        return [
            (
                (JOKER if face == joker else face, name),
                Fraction(weight) / sum(map(Fraction, weights)),
            )
            for face, weight in zip(FACES, weights, strict=True)
            if weight
        ]

    def _own_score_sets(self, hands):
        by_hand = {}
        for hand, open_set in hands:
            rolls = {(): Fraction(1)}
            for kind in hand:
                rolls, before = defaultdict(Fraction), rolls
                for (roll, chance), (side, share) in itertools.product(
                    before.items(), self._sides(kind)
                ):
                    rolls[tuple(sorted([*roll, side]))] += chance * share
            chances = by_hand[hands.index((hand, open_set)) + 1] = defaultdict(Fraction)
            for roll, chance in rolls.items():
                if self.shows_win([face for face, _ in roll]):
                    continue
                options = set()
                for part, points in self.own_keeps(roll, open_set).items():
                    left = self.after_keep(hand, open_set, part) or hands[-1]
                    options.add((points // self.step, hands.index(left) + 1))
                chances[tuple(sorted(options))] += chance
        return {number: dict(chances) for number, chances in by_hand.items()}


class TurnPlayer:
    """Plays turns backward from their highest total, knowing nothing of the game around them."""

    def __init__(self, rules, hands):
        self.rules, self.hands = rules, hands
        offered = [option for sets in hands.values() for options in sets for option in options]
        self.option_count = len(offered)
        self.richest = max(steps for steps, _ in offered)
        self.farkle_chance = np.array([[float(sets.get((), 0))] for sets in hands.values()])
        self.win_chance = np.array([[float(1 - sum(sets.values()))] for sets in hands.values()])
        self.has_free_keeps = any(steps == 0 for steps, _ in offered)
        widths = {len(options) for sets in hands.values() for options in sets} - {0}
        self.tables = [self._table(width) for width in sorted(widths)]

    def _table(self, width):
        """The score sets of `width` options: where each option leads, and chances by hand."""
        hands = self.hands.values()
        sets = sorted({options for hand in hands for options in hand if len(options) == width})
        steps, dice_left = np.array(sets).T
        chances = np.array([[float(hand.get(options, 0)) for options in sets] for hand in hands])
        return steps * len(self.hands) + dice_left - 1, chances

    def play(self, bank, farkle, to_go=None):
        """The worths of best play and of rolling, each indexed [turn, dice - 1].

        `bank[turn]` is -inf where the total is too small. In its last `richest` rows, which
        are not returned, the player stops as soon as the rules allow. `to_go` are the totals that
        hit an exact goal.
        """
        dice, rows = len(self.hands), len(bank) - self.richest
        best = np.repeat(bank[:, None], dice, axis=1)
        if self.rules.must_roll_hot_dice:
            best[:rows, -1] = -np.inf
            best[rows:, -1] = self._forced_roll(best[rows:, 0], farkle)
        roll = np.empty_like(best[:rows])
        cells = best.reshape(len(bank) * dice, -1)
        farkled = self.farkle_chance * farkle.ravel()
        farkled += self.win_chance * np.broadcast_to(WIN, farkle.shape).ravel()
        for turn in reversed(range(len(bank))):
            stop, before = best[turn].copy(), None
            if turn < rows:  # a keep for no points leads to this row, which is tried until it holds
                best[turn] = LOSS
            while turn < rows and not np.array_equal(before, best[turn]):
                above, total, before = cells[turn * dice :], farkled.copy(), best[turn].copy()
                for leads_to, chances in self.tables:
                    taken = above.take(leads_to, axis=0).max(axis=0)
                    if to_go is not None:
                        taken = np.where(taken > -np.inf, taken, farkle.ravel())
                    total += chances @ taken
                roll[turn] = total.reshape(dice, 2, -1)
                best[turn] = held_to_goal(np.maximum(stop, roll[turn]), turn, to_go)
                if not self.has_free_keeps:
                    break
            best[turn] = held_to_goal(best[turn], turn, to_go)
        return best[:rows], roll

    def _forced_roll(self, bank, farkle):
        """The worth of rolling a full hand until it farkles or offers a keep that may be banked."""
        dice = len(self.hands)
        sets = self.hands[dice]
        lost, won = sets.get((), 0), 1 - sum(sets.values())
        freed = sum(sets[options] for options in sets if any(left < dice for _, left in options))
        lost, won, freed = (float(each / (lost + won + freed)) for each in (lost, won, freed))
        return lost * farkle + won * WIN + freed * bank


def held_to_goal(worth, turn, to_go):
    """Under an exact finish, just the goal wins, and no keep leads past it."""
    if to_go is None:
        return worth
    return np.where(turn < to_go, worth, np.where(turn > to_go, -np.inf, WIN))


def other_side(worth):
    return -worth[..., ::-1, :]


def relative_change(old, new):
    size = np.maximum(np.abs(old), np.abs(new))
    return np.max(np.abs(new - old) / np.where(size > 0, size, 1))


class PlainGame(PlainRules):
    """A solved game. A state is `score, opponent, turn, dice, farkles, opponent_farkles, seat`.
    With dice sets it has a `hand` of kinds in place of `dice`, and it may have an `open_set`.

    `start_win` and `start_lose` hold every turn start, with the axes of a store's arrays.
    `budget` caps `work`, a count that follows the running time at about 1e9 to the second.
    """

    def __init__(self, rules, budget=math.inf):
        super().__init__(rules)
        self.work, self._budget = 0, budget
        self._players = [TurnPlayer(self, hands) for hands in self.sets_by_seat] * 2
        self._chases = {player: np.empty((0, 2, 2)) for player in self._players}
        self._answers = {}
        shape = (self.seats, len(self.scores), len(self.scores), self.streak, self.streak)
        # From this guess the sweeps of a one-block game fall below and above the truth by turns,
        # so they can only settle where the game has a single value.
        self._starts = np.stack([np.ones(shape), np.zeros(shape)])
        self._solve()
        self._budget = math.inf
        self.start_win, self.start_lose = np.abs(self._starts)

    def win(self, *state, **named):
        return float(self._worths(*state, **named)["best"][0])

    def lose(self, *state, **named):
        return abs(float(self._worths(*state, **named)["best"][1]))

    def roll_worth(self, *state, **named):
        return float(self._worths(*state, **named)["roll"][0])

    def bank_worth(self, *state, **named):
        """The chance of winning by banking now, or None where that is not allowed."""
        win = float(self._worths(*state, **named)["bank"][0])
        return None if win == -math.inf else win

    def is_chased(self, seat):
        """Whether the opponent has a last turn after this seat banks the goal."""
        return (self.ending == "final_turn") | ((self.ending == "equal_turns") & (seat == 0))

    def _margins(self):
        """Ever more rows in which a leader may roll on, to be tried until they change nothing."""
        # A shorter first margin could hide behind one keep, or behind the chaser's minimum.
        first = max(player.richest for player in self._players) + self.entry_steps
        return (first * 2**doublings for doublings in itertools.count())

    def _solve(self):
        if self.ending == "first":
            self._converge(margin=0)
            return
        for margin in self._margins():
            if self._converge(margin) == 1:
                return

    def _converge(self, margin):
        """Sweep until nothing changes, and return how many sweeps that took."""
        cells = np.indices(self._starts.shape[1:]).reshape(5, -1)
        cells = cells[:, np.argsort(-(cells[1] + cells[2]), kind="stable")]
        blocks = np.array_split(cells, math.ceil(cells.shape[1] / BLOCK), axis=1)
        if len(self.dice_sets) == 2:
            blocks = [block[:, block[0] == seat] for block in blocks for seat in (0, 1)]
        for sweeps in range(1, MOST_SWEEPS):
            before = self._starts.copy()
            for block in blocks:
                self._update(block, margin)
            if relative_change(before, self._starts) < TOLERANCE:
                return sweeps
        raise TooSlow

    def _update(self, block, margin):
        seat, score, opponent, *farkles = block
        turns = Turns(seat, score + self.floor_steps, opponent + self.floor_steps, *farkles)
        best, _, _ = self._play(turns, self._deciding_total(turns) + margin)
        self._starts[:, *block] = best[0, -1]

    def _deciding_total(self, turns):
        """A turn total from which each of these turns may bank the goal, and pass the leader."""
        target = np.maximum(self.goal_steps, turns.opponent + 1)
        return max(self.entry_steps, int(np.max(target - turns.score)))

    def _play(self, turns, rows):
        """The worths of best play, rolling and banking, for turn totals below `rows`."""
        player = self._players[turns.seat[0]]
        self._spend(player, turns, rows)
        turn = np.arange(rows + player.richest)[:, None]
        if np.all(turns.opponent >= self.goal_steps):
            bank, farkle = last_bank(turns.score + turn - turns.opponent, LEVEL[self.tie]), LOSS
        else:
            bank, farkle = self._after_bank(turns, turns.score + turn), self._after_farkle(turns)
        bank = np.where((turn >= self.least_bank(turns.score))[:, None], bank, -np.inf)
        to_go = self.goal_steps - turns.score if self.exact else None
        return *player.play(bank, farkle, to_go), bank

    def _spend(self, player, turns, rows):
        # The constant stands for numpy's own cost for a row, whatever its width.
        self.work += rows * (2 * len(turns.score) * player.option_count + 60_000)
        if self.work > self._budget:
            raise TooSlow

    def _hand_over(self, turns, score, farkles):
        """The worth of ending a turn short of the goal with this score and count of farkles."""
        seat, floor = (turns.seat + 1) % self.seats, self.floor_steps
        cell = seat, turns.opponent - floor, score - floor, turns.opponent_farkles, farkles
        return other_side(np.stack([half[cell] for half in self._starts], axis=-2))

    def _after_farkle(self, turns):
        farkles = (turns.farkles + 1) % self.streak
        penalized = np.maximum(self.floor_steps, turns.score - self.penalty_steps)
        return self._hand_over(turns, np.where(farkles == 0, penalized, turns.score), farkles)

    def _after_bank(self, turns, score):
        short = self._hand_over(turns, np.minimum(score, self.goal_steps - 1), 0)
        reached = WIN
        if self.ending != "first":
            chaser, least = self._players[1 - turns.seat[0]], self.least_bank(turns.opponent)
            chase = self._chase_start(chaser, score - turns.opponent, least)
            reached = np.where(self.is_chased(turns.seat), other_side(chase), WIN)
        return np.where((score < self.goal_steps)[:, None], short, reached)

    def _chase_start(self, player, gap, least):
        """The chaser's worth on picking up the dice `gap` behind, with a minimum of `least`."""
        # A chaser who must bank more than the gap wins by just reaching the minimum.
        need, level_wins = np.maximum(gap, least), (least > gap).astype(int)
        if need.max() >= len(self._chases[player]):
            self._chases[player] = self._chase_table(player, 2 * int(need.max()))
        return np.stack([self._chases[player][need, half, level_wins] for half in (0, 1)], axis=-2)

    def _chase_table(self, player, gap):
        """Worths of a full hand by the steps still needed, under the tie rule and if level wins."""
        lead = np.arange(gap + 1 + player.richest)[:, None] - gap
        bank = last_bank(lead, np.hstack([LEVEL[self.tie], WIN]))
        best, _ = player.play(bank, np.hstack([LOSS, LOSS]))
        return best[::-1, -1]

    def _worths(
        self,
        score=0,
        opponent=0,
        turn=0,
        dice=None,
        farkles=0,
        opponent_farkles=0,
        seat=0,
        hand=None,
        open_set="",
    ):
        full = len(self._players[seat % 2].hands)
        dice = self.hand_number(seat, dice, hand, open_set)
        last_turn = opponent >= self.goal_steps * self.step and self.is_chased(1 - seat)
        valid = (
            score in self.scores
            and (opponent in self.scores or (last_turn and opponent % self.step == 0))
            and (turn >= 0 and turn % self.step == 0)
            and (1 <= dice <= full and seat in (0, 1))
            and {farkles, opponent_farkles} <= set(range(self.streak))
        )
        if not valid:
            raise ValueError("not a state of this game")
        score, opponent, turn = score // self.step, opponent // self.step, turn // self.step
        start = seat % self.seats, score, opponent, farkles, opponent_farkles
        best, roll, bank = self._answer(start, turn)
        forced = self.must_roll_hot_dice and dice == full
        return {
            "best": best[turn, dice - 1, :, 0],
            "roll": roll[turn, dice - 1, :, 0],
            "bank": np.full(2, -np.inf) if forced else bank[turn, :, 0],
        }

    def _answer(self, start, turn):
        """One turn's tables, exact at least as far as `turn`."""
        turns = Turns(*np.array(start)[:, None])
        rows = max(turn, self._deciding_total(turns)) + 1
        if (start, rows) not in self._answers:
            self._answers[start, rows] = self._play_out(turns, rows)
        return self._answers[start, rows]

    def _play_out(self, turns, rows):
        tables = self._play(turns, rows)
        if not self.is_chased(turns.seat[0]) or turns.opponent[0] >= self.goal_steps:
            return tables
        for margin in self._margins():
            before, tables = tables, self._play(turns, rows + margin)
            if relative_change(before[1][:rows], tables[1][:rows]) < TOLERANCE:
                break
        return tables


def last_bank(lead, level):
    """The worth of ending the last turn `lead` ahead, given the worth of ending it level."""
    lead = lead[:, None]
    return np.where(lead > 0, WIN, np.where(lead == 0, level, LOSS))
