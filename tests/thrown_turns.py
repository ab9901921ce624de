"""One turn start played many times by `optimal`, as the simulator plays it."""

import numpy as np

import farkle_solver as fs
from farkle_solver.game.starts import Starts
from farkle_solver.policies.throwing import turn_player


def banked_points(solution, games, score, others, seat=0):
    """[game], with 0 for a farkle."""
    zeros, states = np.zeros(games, np.int64), np.zeros((games, 2), np.int64)
    scores = tuple(zeros + each for each in (score, *others))
    play = turn_player(fs.Policy.of("optimal", solution))
    play(Starts(zeros + seat, scores, (zeros,) * len(scores)), states, np.random.default_rng(1))
    return states[:, 0] * solution.rules.step
