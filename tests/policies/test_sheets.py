import random
import re

import pytest

import farkle_solver as fs
from farkle_solver.game.grid import Grid
from farkle_solver.game.referee import roll_dice
from farkle_solver.game.scoring import keeps
from farkle_solver.game.state import check_state
from farkle_solver.policies.sheet.policy import BANK_AT, Column, SheetPolicy, columns_of
from farkle_solver.policies.sheet.text import page_text

EVERYTHING = {"end.rule": "equal_turns", "turn.entry": 500, "end.tie": "chaser"}
GAMES = [
    fs.load_rules("facebook", goal=3000),
    fs.load_rules("playmonster", goal=2990),
    fs.load_rules("zilch", goal=3000, settings=EVERYTHING),
    fs.load_rules("greed", settings={"turn.must_roll_hot_dice": True}),
]


class Reader:
    """Plays from the printed words and numbers, and knows of the rules only how dice score."""

    def __init__(self, text, streak):
        self.words, self.streak = " ".join(text.split()), streak
        lines = [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]
        headings = next(line for line in lines if line[0] == "Dice")
        rows = [line for line in lines if len(line) == len(headings) and line[0].isdigit()]
        self.rows = {int(row[0]): dict(zip(headings, row, strict=True)) for row in rows}
        self.goal = self.number(r"to (\S+) points")

    def number(self, pattern):
        found = re.search(pattern, self.words)
        return int(found[1].rstrip(",.").replace(",", "")) if found else 0

    def cell(self, keep, heading, blank):
        text = self.rows[keep.dice_left].get(heading, "-")
        return blank if text in ("-", "never") else int(text.replace(",", ""))

    def move(self, legal, state):
        finishing = [keep for keep in legal if self.finishes(keep, state)]
        if finishing:
            return max(finishing, key=lambda keep: (keep.points, keep.dice_left)), "bank"

        def order(keep):
            banks = self.banks(keep, state)
            bonus = 0 if banks else self.cell(keep, "Bonus", 0)
            return keep.points + bonus, banks, keep.points, keep.dice_left

        keep = max(legal, key=order)
        return keep, "bank" if self.banks(keep, state) else "roll"

    def must_roll(self, keep, state):
        total = state.turn + keep.points
        return (
            total < self.number(r"below a total of (\S+)")
            or (state.score <= 0 and total < self.number(r"below (\S+) until your banked score"))
            or ("with hot dice" in self.words and keep.dice_left == max(self.rows))
        )

    def finishes(self, keep, state):
        score = state.score + state.turn + keep.points
        lead = score - state.opponent
        if self.must_roll(keep, state):
            return False
        if state.opponent >= self.goal:
            return lead >= 0 if "ties or passes the leader" in self.words else lead > 0
        any_lead = state.seat == 1 and "If you moved second, any lead will do" in self.words
        return score >= self.goal and (any_lead or lead >= self.cell(keep, "Lead", 0))

    def banks(self, keep, state):
        total = state.turn + keep.points
        return (
            not self.must_roll(keep, state)
            and total >= self.cell(keep, self.column(state), float("inf"))
            and state.score + total < min(self.goal, self.cell(keep, "Yours", self.goal))
            and state.opponent < self.cell(keep, "Theirs", self.goal)
        )

    def column(self, state):
        if "At risk" in self.words and state.farkles == self.streak - 1:
            return "At risk"
        if state.opponent - state.score >= self.number(r"trails by (\S+) or more"):
            return "Behind"
        is_ahead = state.score - state.opponent >= self.number(r"leads by (\S+) or more")
        return "Ahead" if is_ahead else "Level"


def check_reading(text, policy, count=1500):
    rules, grid, chance = policy.rules, Grid.of(policy.rules), random.Random(0)
    reader, scores = Reader(text, rules.penalty.farkles), range(grid.floor, grid.goal, grid.step)
    for _ in range(count):
        last = rules.end.rule != "first" and chance.random() < 0.1
        state = check_state(
            rules,
            score=chance.choice(scores),
            opponent=grid.goal + 50 * chance.randrange(4) if last else chance.choice(scores),
            turn=50 * int(chance.expovariate(1 / 8)),
            farkles=chance.randrange(grid.farkles),
            seat=1 if last else chance.randrange(2),
        )
        roll = roll_dice(rules, chance.randint(1, rules.dice), chance)
        if legal := keeps(rules, roll):
            move = policy.choose(state, roll)
            assert (move.keep, move.action) == reader.move(legal, state), (state, roll)


def any_sheet(rules):
    """Every cell holds a number, which makes the longest page that these rules can have."""
    chance, grid = random.Random(1), Grid.of(rules)
    numbers = {(Column.BEHIND, 0): 12, (Column.AHEAD, 0): 7}
    for hand in range(1, rules.dice + 1):
        for column in columns_of(rules):
            least = grid.min_steps if column in BANK_AT else 1
            sign = chance.choice([1, -1]) if column is Column.BONUS else 1
            numbers[column, hand] = sign * (least + chance.randrange(12))
    return SheetPolicy(rules, numbers)


@pytest.mark.parametrize("rules", GAMES)
def test_the_policy_plays_what_any_page_says(rules):
    policy = any_sheet(rules)
    text = page_text(policy, 0.5)
    after_name = re.split(r",\sto\s", text, maxsplit=1)[1]
    assert len(re.findall(r"\d[\d,.]*", after_name)) <= 60
    assert max(map(len, text.splitlines())) < 80
    assert text.count("\n") < 55
    check_reading(text, policy)


def test_a_name_stays_one_line_of_text():
    rules = GAMES[0].with_settings({"name": "Ours\n\x1b[2J*bold*"})
    assert (
        page_text(any_sheet(rules), 0.5).splitlines()[1] == r"Ours \x1b[2J*bold*, to 3,000 points"
    )


def check_sheet(solution, client):
    made = fs.sheet(solution, client=client)
    points = fs.match("points", "optimal", solution, client=client)
    assert points.win < made.match.win < 0.5
    assert f"wins {made.match.win:.2%} of games" in made.text
    assert made.numbers <= 60
    check_reading(made.text, made.policy)
    return made


@pytest.mark.slow
def test_a_fitted_sheet_beats_points_and_is_the_policy_named_sheet(solved, client):
    solution = solved(fs.load_rules("playmonster", goal=1500))
    made = check_sheet(solution, client)
    assert fs.Policy.of("sheet", solution).numbers == made.policy.numbers


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["facebook", "playmonster"])
def test_the_sheet_wins_49_percent(preset, solved, client):
    assert check_sheet(solved(fs.load_rules(preset)), client).match.win >= 0.49
