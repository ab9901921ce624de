"""Policies under a variant: exact work, the dice and the referee must all agree."""

import pytest

import farkle_solver as fs
from farkle_solver.game.referee import after_keep
from farkle_solver.policies.named.functions import as_function
from nasty_variants import Nasty, Scores, nasty
from refereed_games import PENALTY, RefereedGame

slow = pytest.mark.slow
KINDS = {"kinds.a.weights": [1, 3, 0, 0, 1, 0], "kinds.b.weights": [1, 4, 0, 0, 3, 0]}
OF_TWO = {
    "plain": {},
    "final turn": {"end.rule": "final_turn", "end.tie": "split"},
    "penalty": PENALTY | {"goal": 200},
    "exact": {"end.exact": True},
    "piggyback": {"turn.piggyback": True},
    "piggyback, last turn": {"turn.piggyback": True, "end.rule": "equal_turns", "end.tie": "split"},
    "dice sets": {"weights": [1] * 6, **KINDS, "dice_sets": [["a", "b"], ["b", "b"]]},
}
OF_THREE = {
    "three": {"players": 3},
    "three, final turn": {"players": 3, "end.rule": "final_turn"},
    "three, piggyback": {"players": 3, "turn.piggyback": True},
}
GAMES = 6000


ALL = OF_TWO | OF_THREE


def games(*names):
    return pytest.mark.parametrize("settings", [ALL[name] for name in names], ids=names)


def mindful(keeps, memory, turn, score, least, offered):
    if offered:
        return "take" if memory == "last" or turn == 100 else "fresh"
    keep = keeps[-1] if memory is None and not turn else keeps[0]
    total = turn + keep.points
    may_bank = total >= least and score + total != 200 and keep.recall.then != "roll"
    return keep, "bank" if may_bank else "roll"


class Watched:
    """A policy whose every move must be legal."""

    def __init__(self, policy):
        self.takes, self._policy = policy.takes, policy

    def choose(self, state, roll):
        move, rules = self._policy.choose(state, roll), self._policy.rules
        assert move.keep in state.keeps(rules, roll)
        assert move.keep.wins or move.action in after_keep(state, move).actions(rules)
        return move


def assert_the_dice_agree(seated, game, client):
    chances = fs.match(seated, game, client=client).chances
    course = fs.course(seated, game, client=client)
    played = fs.simulate(seated, game, games=GAMES, seed=1, each_game=True)
    assert [seat.win for seat in played.seats] == pytest.approx(chances, abs=2 / GAMES**0.5)
    assert float(course.length.sum()) == pytest.approx(1, abs=1e-12)
    turns, scores = played.rows["turns"], played.rows.filter(like="score")
    assert turns.mean() == pytest.approx(course.turns, abs=4 * turns.sem())
    assert scores.abs().max(axis=None) < 10_000
    return chances


@slow
@games("plain", "exact", "piggyback, last turn")
def test_exact_work_is_what_the_referee_finds(settings, client):
    rules = nasty(**settings)
    seated = [fs.Policy.of(name, rules) for name in (mindful, "points")]
    refereed = RefereedGame(rules, *map(Watched, seated))
    chances = fs.match(seated, rules, client=client).chances
    assert chances[0] == pytest.approx(refereed.opening(), abs=1e-8)
    course, (length, visits) = fs.course(seated, rules, client=client), refereed.course()
    count = min(len(length), len(course.length))
    assert course.length.values[:count] == pytest.approx(length[:count], abs=1e-9)
    for (seat, score, opponent, *farkles), met in visits.items():
        if opponent < rules.goal:
            found = course.visits.sel(seat=seat, score=score, opponent=opponent)
            assert found.values[*farkles] == pytest.approx(met, abs=1e-9)


@slow
@games("final turn", "penalty", "piggyback", "dice sets", *OF_THREE)
def test_thresholds_and_functions_agree_with_the_dice(settings, client):
    rules = nasty(**settings)
    assert_the_dice_agree(["medium", mindful, "bank-at:200"][: rules.players], rules, client)


@slow
def test_a_policy_and_its_twin_function_fare_alike(client):
    rules, variant = nasty(), Nasty()
    variant.rules = rules

    def twin(keeps, turn, score, least):
        def ranked(keep):
            total = turn + keep.points
            after = variant.after_bank(score, total)
            banks = after is not None and total >= least and keep.recall.then != "roll"
            if banks and after >= rules.goal:
                return 2, 0, banks
            return (1, total, banks) if banks or keep.recall.then != "bank" else (0, 0, banks)

        keep = max(keeps, key=ranked)
        return keep, "bank" if ranked(keep)[-1] else "roll"

    easy, own = (fs.match([p, "points"], rules, client=client).chances for p in ("easy", twin))
    assert own == pytest.approx(easy, abs=1e-8)


@slow
@games("plain", "final turn", "piggyback", "three")
def test_the_best_play_fares_as_the_solve_says(settings, solved, client):
    solution = solved(nasty(**settings))
    chances = assert_the_dice_agree(["optimal"] * solution.rules.players, solution, client)
    assert chances == pytest.approx(solution.chances(), abs=1e-8)


@slow
def test_a_best_reply_gets_what_the_referee_allows(client):
    rules = nasty(goal=200)
    found = fs.exploit("easy", rules, client=client)
    refereed = RefereedGame(rules, Watched(found.policy), fs.Policy.of("easy", rules))
    assert found.win_moving_first == pytest.approx(refereed.opening(), abs=1e-8)
    best = RefereedGame(rules, None, fs.Policy.of("easy", rules))
    assert found.win_moving_first == pytest.approx(best.opening(), abs=1e-8)


@slow
@games("three, final turn")
def test_the_policies_of_a_large_table_agree_with_the_dice(settings, client):
    rules = nasty(Scores, **settings)
    seated = [fs.Policy.of(name, rules, client=client) for name in ("estimate", "against-leader")]
    assert_the_dice_agree([*seated, "points"], rules, client)


@slow
def test_the_sheet_plays_by_a_variant_that_moves_scores(solved, client):
    solution = solved(nasty(Scores, goal=200))
    sheet = fs.sheet(solution, client=client)
    refereed = RefereedGame(
        solution.rules, Watched(sheet.policy), fs.Policy.of("optimal", solution)
    )
    assert sheet.match.win_moving_first == pytest.approx(refereed.opening(), abs=1e-8)
    assert "variant bars the bank" in sheet.text


def test_a_function_reads_the_memory_and_may_keep_nothing():
    memories = []

    def nothing(keeps, memory):
        memories.append(memory)
        return (), "roll"

    move = fs.Policy.of(nothing, nasty()).move("25")
    assert (move.keep.faces, move.keep.points, move.action) == ((), 0, "roll")
    with pytest.raises(fs.InputError, match=r"kept no dice.*memory again.*legal keeps are 5\."):
        fs.Policy.of(nothing, nasty()).move("25", memory="again")
    assert memories == [None, "again"]


def test_a_policy_as_a_function_is_told_the_memory():
    twin = fs.Policy.of(as_function(fs.Policy.of("easy", nasty())), nasty())
    assert [twin.move("25", memory=each).keep.points for each in (None, "again")] == [100, 50]


def test_a_keep_that_ends_the_turn_is_banked_whatever_a_function_says():
    move = fs.Policy.of(lambda keeps: (keeps[0], "roll"), nasty()).move("25")
    assert (move.keep.points, move.action) == (100, "bank")


@pytest.mark.parametrize(
    ("function", "roll", "message"),
    [
        (lambda keeps: (keeps[0], "bank"), "11", "banked where it must roll"),
        (lambda keeps: (keeps[0], "bank"), "55", "banked 100 at a score of 100.*bars that bank"),
        (lambda keeps: ("5", "roll"), "25", "kept 5, which several keeps have"),
    ],
)
def test_an_illegal_move_is_named(function, roll, message):
    with pytest.raises(fs.InputError, match=message):
        fs.Policy.of(function, nasty()).move(roll, score=100)


def test_a_threshold_policy_avoids_a_forced_bank_that_is_barred():
    policy = fs.Policy.of("easy", nasty())
    points = [policy.move("25", score=score).keep.points for score in (0, 100)]
    assert points == [100, 50]
