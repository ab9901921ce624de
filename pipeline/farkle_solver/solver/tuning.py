"""The constants that decide how quickly sweeps converge. None of them bears on the error.

`make bench ONLY=tuning` switches each off in turn. A constant's figure is the rows that a solve
passes without it, as a multiple of those with it, in the benchmark's game where it matters most.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Early sweeps need few digits. A pass may be off by this share of the change that it expects.
    roughness: float = 1e-3  # 1.54, in zilch
    # The bound on that error is for a player who never banks. True errors were seen to go with it
    # to the power of 1.5 or more, so a pair that gains quickly raises its precision to this one.
    likely_power: float = 0.8  # 1.06, in zilch
    # Under piggybacking, the first sweep cuts a turn off where it has this chance to get so far.
    short_cutoff: float = 1e-7  # 1.38
    # Whether a batch takes over the far rows of the table before it.
    slides: bool = True  # 1.07, in zilch

    # A pair rests once its next change is likely to be under this share of the tolerance. It is
    # not trusted to fall faster than the usual rate: an error is small while it changes its sign.
    rest: float = 0.1  # with twice that, goal 100,000 fails its whole sweep, and takes four more
    usual_rate: float = 0.05  # 1.06, in the article's game

    # Within so many penalties of the goal, errors vary too fast with the score to be predicted.
    rough_penalties: int = 3  # 1.16, in the swinging game
    # Of the smaller chance, by prediction. A player far behind owes that chance to the leader's
    # penalties, so a prediction that is too high would feed on itself from shell to shell.
    most_growth: float = 4.0  # it matters only in long games
    # Prediction goes on while every three sweeps gain so much, once the first guess has worn off:
    # it lasts while the residual is above a figure, for so many sweeps at most.
    least_gain: float = 10.0  # without it, the swinging game is unsolved after thrice the sweeps
    worn_off: float = 0.05  # at goal 20,000, the first sweeps gain less than `least_gain`
    longest_guess: int = 20
    # The share of its old values that a slow pair then keeps, to end a swing.
    damping: float = 0.2  # the swinging game needs it as it does `least_gain`

    # At a larger table, sweeps prune on trust until one has changed no chance by so much of itself.
    rough_above: float = 1e-3
    # There, plays are watched from this sweep on. One is held once it has gone back to
    # the play before so many times, each with this share or more of the last change in its player's
    # chance. From a later sweep on, any change of play counts as going back.
    hold_from: int = 4
    swing: float = 0.5
    returns: int = 2
    hold_all_from: int = 30
    # A hold's bias starts at so many times that change, and grows for as long as the play changes.
    first_bias: float = 16.0
    bias_growth: float = 4.0
