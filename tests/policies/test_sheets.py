import base64
import html
import math
import random
import re
from types import SimpleNamespace

import pytest
from selenium.webdriver.common.print_page_options import PrintOptions

import farkle_solver as fs
from benchmarks.browser import lacking, started
from farkle_solver.cluster.progress import listening
from farkle_solver.game.grid import Grid
from farkle_solver.game.referee import roll_dice
from farkle_solver.game.scoring import keeps
from farkle_solver.game.state_checks import check_state
from farkle_solver.policies.sheet.card import card_html
from farkle_solver.policies.sheet.policy import BANK_AT, CardPolicy, Column, SheetPolicy
from farkle_solver.policies.sheet.text import page_text
from in_process import as_json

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
        lead = state.score - state.opponent
        if -lead >= (self.number(r"(?:trails|Behind) by (\S+) or more") or math.inf):
            return "Behind"
        is_ahead = lead >= (self.number(r"(?:leads|Ahead) by (\S+) or more") or math.inf)
        return "Ahead" if is_ahead else "Level"


class CardReader(Reader):
    """Takes the card's steps in their order."""

    def __init__(self, text, dice):
        def words(markup):
            return " ".join(html.unescape(re.sub("<.*?>", " ", markup)).split())

        self.words, self.rows = words(text.split("</h1>")[1]), {}
        headings, *rows = (re.findall("<t[hd].*?>(.*?)<", r) for r in text.split("<tr>")[1:])
        headings = [heading.replace("Bank at", "Level") for heading in headings]
        for row in (dict(zip(headings, row, strict=True)) for row in rows):
            hands = row.get("Dice left", str(dice)).split(" to ")
            row["Lead"] = str(self.number(r"at least (\S+) ahead"))
            row["Theirs"] = str(self.number(r"opponent has (\S+) or more") or "-")
            self.rows |= dict.fromkeys(range(int(hands[0]), int(hands[-1]) + 1), row)
        self.goal = self.number(r"to (\S+) points")
        self.spare = self.number(r"leaves (\S+) or more") or (
            1 if "few dice" in self.words else dice
        )

    def move(self, legal, state):
        def rolled(some):
            return [(keep, "roll") for keep in some]

        most = max(keep.dice_left % max(self.rows) for keep in legal)
        steps = (
            [(keep, "bank") for keep in legal if self.finishes(keep, state)],
            rolled(k for k in legal if k.dice_left == max(self.rows) and not self.banks(k, state)),
            [(keep, "bank") for keep in legal if self.banks(keep, state)],
            rolled(keep for keep in legal if keep.dice_left == most >= self.spare),
            rolled(legal),
        )
        return max(next(filter(None, steps)), key=lambda move: (move[0].points, move[0].dice_left))


def check_reading(text, policy, count=1500):
    rules, grid, chance = policy.rules, Grid.of(policy.rules), random.Random(0)
    scores, is_card = range(grid.floor, grid.goal, grid.step), policy.name == "card"
    reader = CardReader(text, rules.dice) if is_card else Reader(text, rules.penalty.farkles)
    for _ in range(count):
        last = rules.end.rule != "first" and chance.random() < 0.1
        state = check_state(
            rules,
            score=chance.choice(scores),
            opponent=grid.goal + 50 * chance.randrange(4) if last else chance.choice(scores),
            turn=grid.step * int(chance.expovariate(1 / 8)),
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
    unused = {Column.AT_RISK: grid.farkles == 1, Column.LEAD: rules.end.rule == "first"}
    columns = [column for column in list(Column)[:-1] if not unused.get(column)]
    for hand in range(1, rules.dice + 1):
        for column in columns:
            least = grid.min_steps if column in BANK_AT else 1
            sign = chance.choice([1, -1]) if column is Column.BONUS else 1
            numbers[column, hand] = sign * (least + chance.randrange(12))
    return SheetPolicy(rules, numbers)


def any_card(rules, spare=3):
    """With every sentence and row that these rules can have."""
    numbers = {key: n for key, n in any_sheet(rules).numbers.items() if key[0] in BANK_AT[:3]}
    numbers |= {(Column.THREAT, 0): 10, (Column.SPARE, 0): spare}
    return CardPolicy(rules, numbers | {(Column.LEAD, 0): 8 * (rules.end.rule != "first")})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "spare"), [*zip(GAMES, (4, 1, 6, 3), strict=True), (fs.load_rules("pig"), 1)]
)
def test_the_policy_plays_what_any_card_says(rules, spare):
    card = any_card(rules, spare)
    check_reading(card_html(card, 0.5), card, 500)


@pytest.mark.slow
@pytest.mark.parametrize("left_out", [["Bonus", "Yours"], ["Behind", "Theirs", "Lead"], [*Column]])
def test_a_page_says_nothing_of_columns_that_it_leaves_out(left_out):
    policy, left_out = any_sheet(GAMES[2]), {*left_out} - {"Level"}
    for column in left_out:
        policy = policy.without(column)
    text = page_text(policy, 0.5)
    assert not any(column in text for column in left_out)
    check_reading(text, policy, 300)


@pytest.mark.slow
@pytest.mark.skipif(bool(lacking("chromium")), reason="needs Chromium")
def test_any_card_prints_on_one_page_in_large_type(tmp_path):
    name = "<script>document.title = 1</script> W" * 5
    longest = EVERYTHING | {"turn.must_roll_hot_dice": True, "name": name}
    games = [fs.load_rules("zilch", settings=longest | {"dice": dice}) for dice in (6, 10)]
    with started("chromium") as driver:
        for rules in [fs.load_rules("facebook"), fs.load_rules("pig"), *games]:
            (path := tmp_path / f"{rules.identity}.html").write_text(
                card_html(any_card(rules), 0.5)
            )
            driver.get(path.as_uri())
            assert driver.title.startswith(rules.name)
            size = driver.find_element("tag name", "td").value_of_css_property("font-size")
            assert float(size.removesuffix("px")) >= 20
            for paper in (PrintOptions.A4, PrintOptions.LETTER):
                (options := PrintOptions()).set_page_size(paper)
                pdf = base64.b64decode(driver.print_page(options))
                assert len(re.findall(rb"/Type /Page\b", pdf)) == 1, (rules.dice, paper)


@pytest.mark.slow
def test_a_cards_loss_is_that_of_a_player_who_reads_it(solved, client, tmp_path):
    solution = solved(fs.load_rules("basic", goal=600, settings={"dice": 4}))
    options = "--rules", "basic", "--goal", 600, "--set", "dice=4"
    result = as_json("sheet", *options, "--output", tmp_path / "card.html")
    reader = CardReader((tmp_path / "card.html").read_text(), 4)

    def reading(keeps, score, opponent, turn):
        return reader.move(
            keeps, SimpleNamespace(score=score, opponent=opponent, turn=turn, seat=0)
        )

    win = fs.match(reading, "optimal", solution, client=client).win
    assert win == pytest.approx(result["win"], abs=1e-8)
    assert win == as_json("match", "card", "optimal", *options)["win"]
    assert f"wins {win:.2%} of" in reader.words
    assert f"costs you {50 - 100 * win:.2f} games in 100" in reader.words


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "goal"), [("facebook", 2000), ("basic", 1000), ("pig", 30)])
def test_a_fitted_sheet_has_nothing_idle_and_tells_its_progress(preset, goal, solved, client):
    solution, heard = solved(fs.load_rules(preset, goal=goal)), []
    with listening(heard.append):
        policy = fs.Policy.of("sheet", solution, client=client)
    done = [progress.fraction for progress in heard]
    assert len(done) > 20 and done == sorted(done) and done[-1] == pytest.approx(1)
    rows = Reader(page_text(policy, 0.5), 0).rows.values()
    assert all({row[column] for row in rows} != {"-"} for column in policy.columns)
    for row in rows:
        cells = (row[column] for column in BANK_AT[:3] if column in row)
        totals = [float(text.replace(",", "").replace("never", "inf")) for text in cells]
        assert totals == sorted(totals, reverse=True)
        assert all(total < goal or total == math.inf for total in totals)


@pytest.mark.parametrize("rules", GAMES)
def test_the_policy_plays_what_any_page_says(rules):
    policy = any_sheet(rules)
    text = page_text(policy, 0.5)
    after_name = re.split(r",\sto\s", text, maxsplit=1)[1]
    assert len(re.findall(r"\d[\d,.]*", after_name)) <= 60
    assert max(map(len, text.splitlines())) < 80
    assert text.count("\n") < 55
    check_reading(text, policy)


def test_the_policy_plays_what_a_card_with_every_step_says():
    card = any_card(GAMES[2])
    check_reading(card_html(card, 0.5), card, 300)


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
