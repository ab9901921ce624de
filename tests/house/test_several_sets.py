"""Adding to sets with more than six dice, against a brute force that never drops a set."""

import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import pytest

import farkle_solver as fs
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.odds import score_sets
from farkle_solver.game.scoring import hand_after
from farkle_solver.game.state_checks import check_state
from farkle_solver.game.turn_model import TurnModel
from in_process import as_json, run
from marking import slow_but

FACES = (1, 2, 3)
NONE = (0, 0, 0)
JOINS = "--rules", "kingdom-come", "--set", "turn.add_to_sets=true"


class BruteForce:
    """For dice with three faces. Rolls, keeps and open sets are each a count for every face."""

    def __init__(self, dice, larger, *, triples=(3, 2, 4), two_triplets=0, take_all=False, goal=50):
        self.dice, self.take_all, self.two_triplets = dice, take_all, two_triplets
        self.alike = [{3: triple} | dict(zip((4, 5, 6), larger, strict=True)) for triple in triples]
        scoring = {"triples": [*triples, 0, 0, 0], "larger_sets": list(larger)}
        self.rules = fs.Rules.from_dict(
            {
                "goal": goal,
                "dice": dice,
                "weights": [1, 2, 2, 0, 0, 0],
                "scoring": scoring | {"singles": {"1": 1}, "two_triplets": two_triplets},
                "turn": {"add_to_sets": True, "must_take_all": take_all},
            }
        )
        self.points, self.options = cache(self.points), cache(self.options)

    def points(self, kept, sets):
        """Of the best division into groups, in which each set is joined at most once."""
        if kept == NONE:
            return 0
        found = [-math.inf]
        for at in range(3):
            for count in range(1, kept[at] + 1):
                rest, worth = put(kept, at, kept[at] - count), self.alike[at]
                if alone := 1 if (at, count) == (0, 1) else worth.get(count):
                    found.append(alone + self.points(rest, sets))
                if (
                    sets[at]
                    and (gain := worth.get(sets[at] + count, 0) - worth.get(sets[at], 0)) > 0
                ):
                    found.append(gain + self.points(rest, put(sets, at, 0)))
            if self.two_triplets and min(kept[at], kept[at - 1]) >= 3:
                rest = put(put(kept, at, kept[at] - 3), at - 1, kept[at - 1] - 3)
                found.append(self.two_triplets + self.points(rest, sets))
        return max(found)

    def options(self, roll, sets):
        """{kept: (points, dice to roll next, sets then)}"""
        keeps = [k for k in product(*(range(n + 1) for n in roll)) if self.points(k, sets) > 0]
        if self.take_all and keeps:
            keeps = [max(keeps, key=lambda k: (sum(k), self.points(k, sets), k))]
        found = {}
        for kept in keeps:
            sizes = [b if a + b > 6 else a + b for a, b in zip(sets, kept, strict=True)]
            after = tuple(size * (size >= 3) for size in sizes)
            left = sum(roll) - sum(kept)
            found[kept] = self.points(kept, sets), *((left, after) if left else (self.dice, NONE))
        return found

    def states(self):
        for sets in product((0, *range(3, self.dice)), repeat=3):
            yield from ((dice, sets) for dice in range(1, self.dice - sum(sets) + 1))


def put(counts, at, count):
    changed = list(counts)
    changed[at] = count
    return tuple(changed)


def faces(counts):
    return tuple(face for face, count in zip(FACES, counts, strict=True) for _ in range(count))


@cache
def rolls(dice):
    found = {}
    for roll in combinations_with_replacement(FACES, dice):
        counts = tuple(map(roll.count, FACES))
        orders = math.factorial(dice) // math.prod(map(math.factorial, counts))
        found[counts] = Fraction(orders * 2 ** (dice - counts[0]), 5**dice)
    return found


def drawn(seed):
    """Larger sets may be worth nothing, or less than smaller ones."""
    rng = random.Random(seed)
    return BruteForce(
        7 + seed % 4,
        rng.choices([0, 3, 5, 5, 8, 12], k=3),
        triples=rng.choices([0, 2, 3, 4, 6], k=3),
        two_triplets=rng.choice([0, 9]),
        take_all=rng.random() < 0.25,
    )


GAMES = {
    "every set grows": lambda: BruteForce(8, (5, 8, 12)),
    "only a triple grows": lambda: BruteForce(8, (5, 5, 5)),
    **{f"seed {seed}": lambda seed=seed: drawn(seed) for seed in range(8)},
}


@pytest.mark.parametrize("game", slow_but(GAMES, ["every set grows", "only a triple grows"]))
def test_every_state_has_the_keeps_and_the_odds_of_the_hand_that_stands_for_it(game):
    brute = GAMES[game]()
    rules, dice_set, model = brute.rules, DiceSet.of(brute.rules), TurnModel.of(brute.rules)

    @cache
    def state(dice, sets):
        return check_state(rules, dice=dice, open_set=faces(sets))

    for dice, sets in brute.states():
        expected, hand = Counter(), state(dice, sets).hand_number(rules)
        for roll, chance in rolls(dice).items():
            options = {
                faces(kept): (points, state(*after).hand_number(rules))
                for kept, (points, *after) in brute.options(roll, sets).items()
            }
            keeps = state(dice, sets).keeps(rules, faces(roll))
            assert {k.faces: (k.points, hand_after(dice_set, k)) for k in keeps} == options
            expected[frozenset(options.values())] += chance
        assert model.farkle[hand - 1] == float(expected.pop(frozenset(), 0))
        assert {frozenset(s.options): s.chance for s in score_sets(rules, hand)} == expected
        assert {
            frozenset((steps, left + 1) for steps, left in model.options(found)): model.chances[
                found
            ]
            for found in model.sets(hand - 1)
        } == {options: float(chance) for options, chance in expected.items()}


@pytest.mark.slow
def test_a_solved_game_has_the_chances_of_the_brute_force(solved):
    goal = 14
    brute, starts = BruteForce(8, (5, 5, 7), goal=goal), defaultdict(lambda: 0.5)

    @cache
    def win(score, opponent, turn, dice, sets):
        if score + turn >= goal:
            return 1
        farkle, roll_on = 1 - starts[opponent, score], 0
        for roll, chance in rolls(dice).items():
            after = brute.options(roll, sets).values()
            worths = [win(score, opponent, turn + points, *hand) for points, *hand in after]
            roll_on += float(chance) * max(worths, default=farkle)
        return max(roll_on, 1 - starts[opponent, score + turn]) if turn else roll_on

    for score, opponent in sorted(product(range(goal), repeat=2), key=sum, reverse=True):
        for pair in [(score, opponent), (opponent, score)] * 7 * (score <= opponent):
            win.cache_clear()
            starts[pair] = win(*pair, 0, brute.dice, NONE)
    win.cache_clear()
    solution = solved(brute.rules)
    for (dice, sets), turn in product(brute.states(), (1, 6)):
        found = solution.win(score=1, opponent=3, turn=turn, dice=dice, open_set=faces(sets))
        assert found == pytest.approx(win(1, 3, turn, dice, sets), rel=1e-8)
    assert solution.opening == pytest.approx(starts[0, 0], rel=1e-8)
    run("verify", "--store", solution.store)
    shown = run("table", "--store", solution.store, "--open-set", 3332222).stdout
    assert shown == run("table", "--store", solution.store, "--open-set", 333).stdout


@pytest.mark.parametrize(
    ("roll", "open_set", "keep", "points", "after"),
    [
        ("2224446336", "", "222444", 600, "222444"),
        ("2463", "444222", "24", 600, "22224444"),
        ("4442366", "444", "444", 2800, ""),
        ("444236", "4444", "444", 400, "444"),
        ("4444444236", "", "4444444", 1200, ""),
        ("3332", "222444", "333", 300, "222333444"),
    ],
)
def test_what_a_keep_of_ten_dice_leaves_open(roll, open_set, keep, points, after):
    rows = as_json("score", roll, *JOINS, "--set", "dice=10", "--open-set", open_set)
    (row,) = (row for row in rows if row["keep"] == list(map(int, keep)))
    assert (row["points"], row["open_set"]) == (points, after)


@pytest.mark.parametrize(("dice", "hands"), [(6, 42), (8, 140), (10, 408)])
def test_only_sets_that_can_grow_make_hands_of_their_own(dice, hands):
    rules = fs.load_rules("kingdom-come", settings={"dice": dice, "turn.add_to_sets": True})
    assert DiceSet.of(rules).full == hands


def test_the_hands_of_six_dice_are_numbered_by_size_face_and_length():
    dice_set = DiceSet.of(fs.load_rules("kingdom-come", settings={"turn.add_to_sets": True}))
    assert [dice_set.name(number) for number in dice_set.numbers] == [
        name
        for left in range(1, 7)
        for name in [*(f"{left} with {f * n}" for f in "123456" for n in range(3, 7 - left)), left]
    ]


def test_open_sets_count_toward_the_limit_on_ways_to_keep():
    mixed = {"dice_sets": ["odd*2"], "settings": {"dice": 10}}
    rules = fs.load_rules("kingdom-come-2", **mixed)
    with pytest.raises(fs.InputError, match="with their open sets; the limit is 50,000,000"):
        rules.with_settings({"turn.add_to_sets": True})
