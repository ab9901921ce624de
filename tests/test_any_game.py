"""Any command, on any tiny game, agrees with the plain solver or is in the table of refusals."""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from distributed import Client

import farkle_solver as fs
from examples.read_export import Export
from farkle_solver.game.combining import refusals
from farkle_solver.game.dice import spelt_kinds
from farkle_solver.game.hands import Hands
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.winning import for_points
from marking import slow_but
from plain_solver import PlainRules, TooSlow
from plain_table import PlainTable
from random_any_game import (
    draw_policy,
    draw_roll,
    draw_rules,
    draw_state,
    features_of,
    has_twin_keeps,
    is_quick,
    loaded,
)

BUDGET = 6e8  # of PlainTable.work, so that a seed has one game on any machine
WITHIN = 1e-8  # what a match promises, and more than a solve does
GAMES, LONGEST_GAME = 2000, 60


def near(expected):
    return pytest.approx(expected, abs=WITHIN, rel=0)


@dataclass
class Trial:
    """One drawn game. A check asks the plain solver first, which may find the game TooSlow."""

    stated: dict
    rules: fs.Rules
    rng: random.Random
    client: Client
    folder: Path

    def plain(self, policies=None, tally=None, **changes):
        rules = self.stated | changes
        if changes and not is_quick(rules):
            raise TooSlow
        plain = PlainTable(rules, policies, tally=tally, budget=BUDGET)
        if plain.unstable:  # such a game has no one right answer
            raise TooSlow
        if plain.players > 2 and plain.penalty_steps and not tally:  # each penalty costs a sweep
            counted = PlainTable(rules, policies, tally=count_turns, budget=BUDGET)
            if counted.starts[..., -1].max() > LONGEST_GAME:
                raise TooSlow
        return plain

    def solve(self, rules=None, name="game", **options):
        return fs.solve(rules or self.rules, self.folder / name, client=self.client, **options)

    def deeper(self):
        """The penalty, with a floor that is two steps lower."""
        return self.stated["penalty"] | {"floor": self.rules.floor - 2 * self.rules.step}

    def policies(self, count, may_solve=True):
        """For the product, and for the plain solver."""
        plain = PlainRules(self.stated)
        if has_twin_keeps(plain):
            raise TooSlow
        drawn = [draw_policy(plain, self.rng) for _ in range(count)]
        if may_solve and self.rng.random() < 0.3:
            drawn[self.rng.randrange(count)] = "optimal", self.plain()
        return [list(each) for each in zip(*drawn, strict=True)]

    def exact_policies(self, count):
        """No exact result follows a given policy's offers from chaser to chaser."""
        if features_of(self.rules) >= {MANY, "piggybacking", "a last turn"}:
            raise TooSlow
        return self.policies(count)

    def played(self, habits):
        """The opening's chances, then its turns before the last round and in it, and `weight`s."""

        def tally(seat, is_last, scores, farkles):
            counts = farkles.T if len(habits) == 2 or self.rules.penalty.points else ()
            return np.column_stack([~is_last, is_last, ~is_last * weight(seat, *scores.T, *counts)])

        plain = self.plain(habits, tally)
        if plain.starts[..., -3].max() > LONGEST_GAME:
            raise TooSlow
        return np.split(plain.worths().best, [len(habits)])


def count_turns(seat, *_):
    return np.ones((len(seat), 1))


def weight(*coordinates):
    """A number for each turn start, so that one sum tests all the visits."""
    return np.cos(sum(axis * (place + 2) ** 0.5 for place, axis in enumerate(coordinates)))


def check_starts(solution, plain):
    stored = xr.open_zarr(solution.store)
    if plain.players == 2:
        found = np.stack([stored.start_win, stored.start_lose], axis=-1)
    else:
        found = stored.start_chance.squeeze(
            [d for d in stored.dims if "farkles" in d and stored.sizes[d] == 1]
        ).values
    np.testing.assert_allclose(*np.broadcast_arrays(found, plain.starts), atol=WITHIN, rtol=0)


def check_advice(solution, plain, state, roll):
    faces, kinds = zip(*roll, strict=True)
    open_set, best = tuple(map(int, state.get("open_set", ""))), {}
    base = {key: state[key] for key in state.keys() - {"dice", "hand", "open_set"}}
    for part, points in plain.own_keeps(roll, open_set).items():
        after = base | {"turn": state["turn"] + points}
        if left := plain.after_keep(kinds, open_set, part):
            after |= {"dice": len(left[0]), "hand": left[0], "open_set": left[1]}
        if not plain.exact or after["score"] + after["turn"] <= plain.goal_steps * plain.step:
            best[points] = max(best.get(points, 0), plain.win(**after))
    advice = solution.advise([face if face <= 6 else "J" for face in faces], **state)
    if plain.shows_win(faces):
        assert advice["win"][0] == 1
    elif best:
        assert advice.groupby("points")["win"].max().to_dict() == near(best), (state, roll)
    else:
        assert advice["points"].fillna(0).tolist() == [0], (state, roll)


def check_offer(solution, plain, state):
    counts = [*np.ravel(state["opponent_farkles"]).tolist()[:-1], 0]
    offer = state | {"turn": max(state["turn"], plain.step), "opponent_farkles": counts}
    fresh = {key: offer[key] for key in offer.keys() - {"turn", "dice", "hand", "open_set"}}
    found = solution.offer(**offer)
    assert (found.take, found.fresh) == near((plain.roll_worth(**offer), plain.win(**fresh))), offer


def check_solve(trial):
    plain, solution = trial.plain(), trial.solve(chunk_steps=trial.rng.choice([2, 3, None]))
    check_starts(solution, plain)
    for state in (draw_state(plain, trial.rng) for _ in range(4)):
        worths, value = plain.worths(**state), solution.value(**state)
        assert solution.chances(**state) == near(worths.best), state
        assert (value.win, value.lose) == near((worths.best[0], worths.best[1:].sum())), state
        if worths.bank is None or abs(worths.bank[0] - worths.roll[0]) > WITHIN:
            assert value.action == ("bank" if worths.banks else "roll"), state
        check_advice(solution, plain, state, draw_roll(plain, state, trial.rng))
        if plain.piggyback and plain.may_take(state["score"]):
            check_offer(solution, plain, state)


def check_full(trial):
    plain = trial.plain()
    win = xr.open_zarr(trial.solve(full=True).store).win.load()
    if plain.dice_sets:
        win = win.assign_coords(hand=Hands.of(trial.rules).names)
    for state in (draw_state(plain, trial.rng, is_stored=True) for _ in range(8)):
        cell = state | {"seat": state["seat"] % win.sizes["seat"]}
        if plain.dice_sets:
            cell["hand"] = spelt_kinds(cell["hand"])
            del cell["dice"]
        assert win.sel(cell).item() == near(plain.win(**state)), state


def check_verify(trial):
    plain, solution = trial.plain(), trial.solve()
    check_starts(solution, plain)
    assert fs.verify(solution, client=trial.client).problems == ()


def check_match(trial):
    policies, habits = trial.exact_policies(trial.rules.players)
    chances, _ = trial.played(habits)
    if len(policies) == 2:
        swapped, _ = trial.played(habits[::-1])
        found = fs.match(*policies, trial.rules, client=trial.client)
        assert (found.win_moving_first, found.win_moving_second) == near((chances[0], swapped[1]))
    else:
        assert fs.match(policies, trial.rules, client=trial.client).chances == near(chances)


def check_exploit(trial):
    players = trial.rules.players
    (policy,), (habit,) = trial.exact_policies(1)
    trial.played([habit] * players)
    seat = trial.rng.randrange(players)
    best = trial.plain([None if each == seat else habit for each in range(players)]).chances()[seat]
    found = fs.exploit(policy, trial.rules, client=trial.client)
    chances = (found.win_moving_first, found.win_moving_second) if players == 2 else found.chances
    assert chances[seat] == near(best)


def check_course(trial):
    policies, habits = trial.exact_policies(trial.rules.players)
    _, (turns, last_turns, weights) = trial.played(habits)
    seated = policies if len(policies) == 2 else [policies]
    found = fs.course(*seated, trial.rules, client=trial.client)
    assert (found.turns, found.last_turns) == near((turns + last_turns, last_turns))
    assert float((found.length * found.length.turns).sum()) == near(turns + last_turns)
    by_start = weight(*(found.visits[axis] for axis in found.visits.dims))
    assert (float(found.visits.sum()), float((found.visits * by_start).sum())) == near(
        (turns, weights)
    )


def check_simulate(trial):
    """Within five standard errors, and a few games for a chance near 0 or 1."""
    policies, habits = trial.policies(trial.rules.players, not refusals("solve", trial.rules))
    chances, (turns, last_turns, _) = trial.played(habits)
    options = {"games": GAMES, "seed": 1, "each_game": True, "client": trial.client}
    found = fs.simulate(policies, trial.rules, **options)
    errors = np.abs([seat.win for seat in found.seats] - chances)
    assert np.all(errors <= 5 * np.sqrt(abs(chances * (1 - chances)) / GAMES) + 3 / GAMES), chances
    lengths = found.rows["turns"]
    assert abs(lengths.mean() - turns - last_turns) <= 5 * lengths.sem() + 3 / GAMES


def check_compare(trial):
    """The largest deviation is at least that of the turn starts, and at most that of any state."""
    shallow, deep = trial.plain(), trial.plain(penalty=trial.deeper())
    totals = 2 * len(deep.scores) + deep.entry_steps
    gaps, players = [], shallow.players
    for seat in range(shallow.seats):
        ours = shallow.every_win(seat, totals)
        theirs = deep.every_win(seat, totals)[:, :, *[slice(2, None)] * players]
        gap = 2 * abs(ours - theirs) / np.maximum(ours + theirs, 1e-300)
        gaps.append(gap.reshape(*gap.shape[: 2 + players], *[shallow.streak] * players))
    other = trial.rules.with_settings({"penalty.floor": trial.deeper()["floor"]})
    table = fs.compare(trial.solve(), trial.solve(other, "deep"), client=trial.client)
    assert len(table) == len(shallow.scores) * shallow.streak
    for row in table.itertuples():
        scores, counts = (
            slice(shallow.scores.index(row.min_score), None),
            slice(row.max_farkles + 1),
        )
        within = [each[:, :, *[scores] * players, *[counts] * players] for each in gaps]
        least, most = max(each[0, -1].max() for each in within), max(map(np.max, within))
        assert least - WITHIN <= row.max_relative_deviation <= most + WITHIN, row


def check_bounds(trial):
    """They hold for every deeper floor. With no penalty they meet."""
    has_floor = bool(trial.rules.penalty.points)
    plain = trial.plain(penalty=trial.deeper()) if has_floor else trial.plain()
    state = draw_state(PlainRules(trial.stated), trial.rng)
    floor = {"floor": trial.rules.floor} if has_floor else {}
    found = fs.bounds(trial.rules, **floor, **state, client=trial.client)
    assert found.lower - 1e-12 <= plain.win(**state) <= found.upper + 1e-12, state
    assert has_floor or found.upper - found.lower < 1e-6


def check_study(trial):
    rules = trial.rules
    if can_roll_for_ever(for_points(rules)):  # there is no strategy for points to set beside it
        raise TooSlow
    if rules.penalty.points:
        other, series = (
            {"penalty": trial.deeper()},
            {"floors": [trial.deeper()["floor"], rules.floor]},
        )
    else:
        other, series = (
            {"goal": rules.goal + rules.step},
            {"goals": [rules.goal + rules.step, rules.goal]},
        )
    games = trial.plain(), trial.plain(**other)
    found = fs.study(rules, **series, client=trial.client)
    assert found.games["win"].tolist() == near([plain.win() for plain in games])
    for solution, plain in zip(found.solutions, games, strict=True):
        check_starts(solution, plain)


def check_dice(trial):
    """With one die of its own, there are two sets to rank."""
    rules, even = trial.rules, [1] * 6
    fair, own = ["fair"] * rules.dice, ["a", *["fair"] * (rules.dice - 1)]
    is_wild = rules.turn.add_to_sets and rules.kinds["a"].joker
    if rules.dice > 4 or is_wild:
        raise TooSlow
    seatings = [fair], [own, fair], [fair, own]
    alike, first, second = (trial.plain(dice_sets=sets, weights=even) for sets in seatings)
    ranking = fs.rank_dice(rules.with_settings({"weights": even}), "a", client=trial.client)
    expected = {"fair": (alike.win(), alike.lose()), "a": (first.win(), second.lose())}
    assert len(ranking) == 2
    for row in ranking.itertuples():
        assert (row.win_moving_first, row.win_moving_second) == near(expected[row.dice[0]])


def check_sheet(trial):
    """No page beats the best play, and the page's own figures are those of its policy."""
    trial.played([None, None])  # so that games are short enough for an exact match
    plain, solution = trial.plain(), trial.solve()
    found = fs.sheet(solution, client=trial.client)
    assert found.match.win_moving_first <= plain.win() + WITHIN
    assert found.match.win_moving_second <= plain.lose() + WITHIN
    played = fs.simulate(found.policy, "optimal", solution, games=GAMES, seed=1)
    assert abs(played.moving_first.win - found.match.win_moving_first) < 5 * (GAMES * 2) ** -0.5


def check_export(trial, write=fs.export):
    plain, path = trial.plain(), trial.folder / "game.json"
    write(trial.solve(), path)
    export = Export(path)
    for state in (draw_state(plain, trial.rng) for _ in range(3)):
        asked = state | {"open_set": list(map(int, state.get("open_set", "")))}
        assert export.value(**asked)[0] == near(plain.win(**state)), state


def check_page(trial):
    if trial.rules.players > 2:  # it holds the game of two, and tests/web has its estimate
        page = fs.page(fs.estimate(trial.rules), trial.folder / "game.html").read_text("utf-8")
        assert f'"players": {trial.rules.players}' in page
        return

    def write(solution, path):
        page = Path(fs.page(solution, trial.folder / "game.html")).read_text("utf-8")
        path.write_text(re.search(r'id="export">(.*?)</script>', page, re.DOTALL)[1], "utf-8")

    check_export(trial, write)


def seated(trial):
    return ["easy"] * trial.rules.players, trial.rules


# Each command's check, and the bare call that is to be refused if the table says so.
COMMANDS = {
    "solve": (check_solve, Trial.solve),
    "solve --full": (check_full, lambda trial: trial.solve(full=True)),
    "verify": (check_verify, lambda trial: fs.verify(trial.solve())),
    "match": (check_match, lambda trial: fs.match(*seated(trial))),
    "exploit": (check_exploit, lambda trial: fs.exploit("easy", trial.rules)),
    "course": (check_course, lambda trial: fs.course(*seated(trial))),
    "simulate": (check_simulate, lambda trial: fs.simulate(*seated(trial))),
    "compare": (check_compare, lambda trial: fs.compare(trial.solve(), trial.solve())),
    "bounds": (check_bounds, lambda trial: fs.bounds(trial.rules)),
    "study": (check_study, lambda trial: fs.study(trial.rules, goals=[trial.rules.goal])),
    "dice": (check_dice, lambda trial: fs.rank_dice(trial.rules, "a")),
    "sheet": (check_sheet, lambda trial: fs.sheet(trial.rules)),
    "export": (check_export, lambda trial: fs.export(trial.solve(), trial.folder / "game.json")),
    "page": (check_page, lambda trial: fs.page(trial.solve(), trial.folder / "game.html")),
}

MANY, ONE_SET, OWN_SETS = "three or more players", "one dice set", "a dice set for each seat"
# A command and features whose meeting is too rare, or too important, to be left to chance.
MEETINGS = [
    *((command, MANY, OWN_SETS) for command in ("solve", "verify")),
    *((command, MANY) for command in ("match", "exploit", "course", "study")),
    *((command, OWN_SETS) for command in ("solve --full", "compare", "bounds", "study")),
    *((command, "piggybacking", ONE_SET) for command in ("solve", "course")),
    *((command, "piggybacking", "add_to_sets") for command in ("solve", "match")),
    *(
        (command, key)
        for command in ("compare", "study")
        for key in ("piggybacking", "add_to_sets")
    ),
    ("solve", "add_to_sets", "more than six dice"),
    *(("dice", key) for key in ("exact", "wins", "last_pair", "add_to_sets")),
    *(("simulate", MANY, key) for key in ("piggybacking", "a penalty")),
    *((command, MANY, "a penalty") for command in ("solve", "match", "exploit")),
    *((command, MANY, "piggybacking") for command in ("solve", "match", "exploit")),
    *(
        (command, MANY, *keys)
        for command in ("solve", "verify")
        for keys in combinations(("piggybacking", "a penalty", "a last turn"), 2)
    ),
    *((command, MANY, "a penalty") for command in ("compare", "course", "study")),
    *((command, MANY, "piggybacking") for command in ("compare", "course")),
]
CASES = [*((command,) for command in COMMANDS), *MEETINGS]
ROUNDS = 4  # only the last takes rules that are refused
SEEDS = range(ROUNDS * len(CASES))
QUICK = (0, 5, 6)


def draws(seed):
    """Endless (command, stated rules, Rules, generator), with the features of the seed's case."""
    (command, *wanted), rng = CASES[seed % len(CASES)], random.Random(seed)
    wanted += ["a penalty"] * (command == "compare")
    while True:
        stated = draw_rules(rng, wanted)
        rules = loaded(stated)
        if not rules or not features_of(rules) >= set(wanted):
            continue
        if is_quick(stated) if not refusals(command, rules) else seed // len(CASES) == ROUNDS - 1:
            yield command, stated, rules, rng


@pytest.mark.parametrize(
    "seed",
    slow_but(SEEDS, QUICK),
    ids=lambda seed: f"{seed:03} {', '.join(CASES[seed % len(CASES)])}",
)
def test_a_command_agrees_with_the_plain_solver_or_is_in_the_table(seed, client, tmp_path):
    for command, stated, rules, rng in draws(seed):
        trial, (check, call) = Trial(stated, rules, rng, client, tmp_path), COMMANDS[command]
        try:
            if rows := refusals(command, rules):
                with pytest.raises(fs.InputError) as error:
                    call(trial)
                assert any(row.reason in str(error.value) for row in rows), error.value
            else:
                check(trial)
        except TooSlow:
            continue
        except BaseException as error:
            error.add_note(f"`{command}` with the rules {json.dumps(stated)}")
            raise
        return


@pytest.mark.slow
def test_the_draws_reach_every_meeting_and_some_refusals():
    """Each seed's first draw stands for it. A later one has the features of its case too."""
    met, refused = Counter(), set()
    for seed in SEEDS:
        command, _, rules, _ = next(draws(seed))
        refused.update(rows := refusals(command, rules))
        has = set() if rows else {command, *features_of(rules)}
        met.update(case for case in CASES if has >= set(case))
    assert min(met[case] for case in CASES) >= ROUNDS - 1
    assert len(refused) >= 8
