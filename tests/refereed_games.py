"""Every position that the referee can reach in a tiny game, as a graph. It uses no kernel."""

import copy
from collections import Counter

import numpy as np

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from farkle_solver.game.referee import Move, Referee, after_keep

PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -50}
RARE_HOT_DICE = {"goal": 150, "weights": [1, 10, 0, 0, 1, 0]}  # for turns that go past the goal
WINS_AND_HOT_DICE = {"scoring.wins": ["55"], "turn.must_roll_hot_dice": True, **RARE_HOT_DICE}
KINDS = {"kinds.a.weights": [2, 1, 0, 0, 0, 0], "kinds.b.weights": [1, 2, 0, 0, 3, 0]}
JOKER = KINDS | {"kinds.j.weights": [1, 1, 0, 0, 0, 1], "kinds.j.joker": 6}
THREE_DICE = {"dice": 3, "scoring.triples": [0, 100, 0, 0, 150, 0]}

GAMES = {
    "penalty": PENALTY,
    "entry": {"turn.entry": 150, "turn.min_bank": 100, **THREE_DICE},
    "forced hot dice": {"turn.must_roll_hot_dice": True, **RARE_HOT_DICE},
    "final turn": {"end.rule": "final_turn", "end.tie": "split", **RARE_HOT_DICE},
    "equal turns": {"end.rule": "equal_turns", "end.tie": "chaser", **RARE_HOT_DICE},
    "dice sets": {"weights": [1] * 6, **KINDS, "dice_sets": [["a", "b"], ["b", "b"]]},
    "exact": {"end.exact": True, "turn.must_roll_hot_dice": True, **PENALTY},
    "exact with wins": {"end.exact": True, "scoring.wins": ["22"]},
    "wins in a last turn": {"end.rule": "final_turn", "scoring.wins": ["55"], **RARE_HOT_DICE},
    "last pair": {"scoring.last_pair": 0, **THREE_DICE},
    "open sets": {"turn.add_to_sets": True, "goal": 400, "dice": 4},
    "one die": {"dice": 1},
    "ten dice": {
        "dice": 10,
        "goal": 300,
        "weights": [1, 9, 0, 0, 0, 0],
        "scoring.triples": [0] * 6,
    },
    "jokers": {"weights": [1] * 6, **THREE_DICE, **JOKER, "dice_sets": [["a", "b", "j"]]},
    "piggyback": {"turn.piggyback": True, **THREE_DICE},
    "piggyback on board": {"turn.piggyback": "on_board", **PENALTY},
    "piggyback, exact": {"turn.piggyback": True, "end.exact": True, "scoring.wins": ["22"]},
    "piggyback, last turn": {"turn.piggyback": True, "end.rule": "equal_turns", **RARE_HOT_DICE},
    "piggyback, last pair": {"turn.piggyback": True, "scoring.last_pair": 0},
    "piggyback, wins": {"turn.piggyback": True, "end.rule": "final_turn", **WINS_AND_HOT_DICE},
}

_HIGHEST_TOTAL = 1800  # with rare hot dice, a turn gets there once in 1e12


def tiny(**settings):
    usual = {"goal": 250, "dice": 2, "weights": [2, 1, 0, 0, 2, 0]}
    return fs.load_rules("basic", settings=usual | settings)


def moody(keeps, turn, score, opponent, farkles, seat, least, rules, offered):
    """It plays the worse the further it leads, so that more points can hurt its opponent."""
    if offered:
        return "take" if turn + 50 * seat != 100 else "fresh"
    keep = keeps[-(score > opponent)]
    must_roll = rules.turn.must_roll_hot_dice and keep.dice_left == rules.dice
    wanted = max(least, min(100 + score - opponent - 50 * farkles + 50 * seat, 200))
    return keep, "bank" if keep.wins or (turn + keep.points >= wanted and not must_roll) else "roll"


class RefereedGame:
    """A seat with no policy may make any legal move.

    Each position has some *events*, which are its rolls or its offer. Each event has a chance and
    some *options*. Positions 0, 1 and 2 are finished games, in which seat 0 has 0, 1/2 and 1.
    """

    def __init__(self, rules, *policies):
        self._policies, self._numbers = policies, {}
        self._waiting = [None, None, None]
        self._number(Referee(rules))
        events, options = [], []
        for number, referee in enumerate(self._waiting):
            for chance, afters in self._events(referee) if referee else ():
                events.append((number, chance, len(options), referee.seat))
                options += [(self._number(a), a.is_over or a.seat != referee.seat) for a in afters]
        self._sources, self._chances, self._firsts, self._seats = map(
            np.array, zip(*events, strict=True)
        )
        self._targets, self._ends_turn = map(np.array, zip(*options, strict=True))

    def opening(self):
        """Seat 0's chance, when a seat with a choice plays its best."""
        values, change = np.zeros(len(self._waiting)), 1.0
        while change > 1e-15:
            high, low = (
                f.reduceat(values[self._targets], self._firsts) for f in (np.maximum, np.minimum)
            )
            new = np.bincount(self._sources, self._chances * np.where(self._seats, low, high))
            new[:3] = 0.0, 0.5, 1.0
            values, change = new, abs(new - values).max()
        return values[3]

    def course(self):
        """The chance of each length, and the visits by seat, scores and farkle counts."""
        count, length = len(self._waiting), []
        starts, visits = np.eye(1, count, 3)[0], np.zeros(count)
        while starts.sum() > 1e-15:
            visits, rolling, starts = visits + starts, starts, np.zeros(count)
            while rolling.sum() > 1e-25:
                moved = rolling[self._sources] * self._chances
                starts += np.bincount(self._targets, moved * self._ends_turn, count)
                rolling = np.bincount(self._targets, moved * ~self._ends_turn, count)
            length.append(starts[:3].sum())
            starts[:3] = 0.0
        by_start = Counter()
        for (s, _), number in self._numbers.items():
            by_start[s.seat, s.score, s.opponent, s.farkles, s.opponent_farkles] += visits[number]
        return np.array(length), by_start

    def _number(self, referee):
        if referee.is_over:
            return {1: 0, None: 1, 0: 2}[referee.winner]
        number = self._numbers.setdefault((referee.state, referee.offer), len(self._waiting))
        if number == len(self._waiting):
            self._waiting.append(referee)
        return number

    def _events(self, referee):
        rules, state, policy = referee.rules, referee.state, self._policies[referee.seat]
        if referee.offer:
            takes = [policy.takes(referee.offer)] if policy else [False, True]
            yield 1.0, [_after(referee, Referee.take if take else _decline) for take in takes]
            return
        for roll, chance in rolls(rules, state.hand_number(rules), state.seat):
            keeps = state.keeps(rules, roll) if state.turn < _HIGHEST_TOTAL else ()
            moves = (
                [policy.choose(state, roll)] if policy and keeps else _legal(rules, state, keeps)
            )
            afters = [_after(referee, Referee.play, move) for move in moves]
            yield (
                float(chance),
                afters or [_after(referee, Referee.farkle, state.cause(rules, roll))],
            )


def _legal(rules, state, keeps):
    afters = {keep: after_keep(state, Move(keep, "roll")) for keep in keeps}
    return [Move(keep, action) for keep in keeps for action in afters[keep].actions(rules)]


def _decline(referee):
    referee.offer = None


def _after(referee, action, *arguments):
    after = copy.copy(referee)
    after.scores, after.farkles = list(referee.scores), list(referee.farkles)
    action(after, *arguments)
    return after
