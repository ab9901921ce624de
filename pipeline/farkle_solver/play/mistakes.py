"""What a move costs against the best one, if everyone plays as solved afterwards."""

from dataclasses import dataclass

import numpy as np

from farkle_kernels.signed import to_win
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move, Reply, after_keep
from farkle_solver.game.state import State
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.answers import Answers
from farkle_solver.solution.solution import questions_of

# The solver's own tolerance: a smaller cost may be its error, and not the player's.
LEAST_COST = 1e-9


@dataclass(frozen=True)
class Decision:
    """`cost` is the chance of winning that the move gave up."""

    state: State
    roll: Faces
    move: Move
    best: Move
    cost: float


@dataclass(frozen=True)
class OfferDecision:
    """`state` is that of taking the offer."""

    state: State
    reply: Reply
    cost: float


def judge_offer(solution: Answers, state: State, reply: Reply) -> OfferDecision:
    offer = questions_of(solution).offer(state)
    cost = max(offer.take, offer.fresh) - (offer.take if reply == "take" else offer.fresh)
    return OfferDecision(state, reply, cost if cost > LEAST_COST else 0.0)


def judge(solution: Answers, state: State, roll: Faces, move: Move) -> Decision:
    keep, play = questions_of(solution).keeps(state, roll)[0]
    best = Move(keep, play.action or "roll")
    cost = win_after(solution, state, best) - win_after(solution, state, move)
    return Decision(state, roll, move, best, cost if cost > LEAST_COST else 0.0)


def win_after(solution: Answers, state: State, move: Move) -> float:
    """The chance of winning after this move, even where the other action is better."""
    if move.keep.wins:
        return 1.0
    after = after_keep(state, move)
    table, model = questions_of(solution).turn(after), TurnModel.of(solution.rules, state.seat)
    wins, last = to_win(table.signed), len(table.signed) - 1
    row, hand = min(after.turn // solution.rules.step, last), after.hand_number(solution.rules) - 1
    if after.recall.then == "bank":
        return float(wins[row, hand])
    if move.action == "bank":
        return float(to_win(table.bank[row])[hand])
    rolled = model.roll_worths(
        np.array([row]),
        lambda rows, hands: wins[np.minimum(rows, last), hands],
        to_win(np.array(table.farkles)),
    )
    return float(rolled[0, hand])
