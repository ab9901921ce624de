"""A quick figure for each of thousands of dice sets: the turns that it needs to reach the goal.

This is the solitaire game: the player is alone, plays for the fewest turns on average, and has no
penalty. Sets of one *shape*, with as many dice of each kind and their jokers on the same sides,
offer the same choices. So one `TurnModel` serves them all, and each has only chances of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.solitaire import Chances, Solitaire, after_die, expected_turns
from farkle_solver.cluster.executor import Executor
from farkle_solver.game import flow
from farkle_solver.game.counting import AGAIN, FARKLE
from farkle_solver.game.dice import DiceSet, Die, Hand, kinds_of
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import apply_settings
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.validation import validated
from farkle_solver.game.winning import WON

Shape = tuple[tuple[int, int], ...]  # each kind's count, and its joker's side or 0
Batch = tuple[Shape, list[list[Die]]]  # with each set's kinds, in the shape's order

_SETS_A_TASK = 32  # whole vectors on any CPU. Only a worker knows how many lanes its own have


class _Hand(NamedTuple):
    kinds: list[int]  # [die] places in the shape
    throws: list[Integers]  # [die] as `HandSets.throws` gives them


def screen(rules: Rules, sets: Sequence[Hand], executor: Executor) -> dict[Hand, float]:
    """Each set's expected turns."""
    known, by_shape = kinds_of(rules), defaultdict(list)
    for kinds in sets:
        counts = Counter(known[kind] for kind in kinds)
        dice = sorted(counts, key=lambda die: (counts[die], _joker(die)))
        by_shape[tuple((counts[die], _joker(die)) for die in dice)].append((kinds, dice))
    groups = [
        (shape, alike[first : first + _SETS_A_TASK])
        for shape, alike in sorted(by_shape.items())
        for first in range(0, len(alike), _SETS_A_TASK)
    ]
    batches = [(shape, [dice for _, dice in group]) for shape, group in groups]
    found = executor.map(partial(_turns, rules), batches, len(batches), "screening")
    return {
        kinds: turns
        for (_, group), results in zip(groups, found, strict=True)
        for (kinds, _), turns in zip(group, results, strict=True)
    }


def _joker(die: Die) -> int:
    return die.faces.index(JOKER) + 1 if JOKER in die.faces else 0


def _turns(rules: Rules, batch: Batch) -> list[float]:
    shape, sets = batch
    vectors = (sets[first : first + LANES] for first in range(0, len(sets), LANES))
    return [turns for some in vectors for turns in _lanes_turns(rules, shape, some)[: len(some)]]


def _lanes_turns(rules: Rules, shape: Shape, sets: list[list[Die]]) -> list[float]:
    """The last set also fills any lanes that are left."""
    model, hands, order, game = _shared(rules, shape)
    lanes = [sets[min(lane, len(sets) - 1)] for lane in range(LANES)]
    sides = np.array([[die.chances for die in dice] for dice in lanes]).transpose(1, 2, 0).copy()
    scoring, farkle = zip(*(_chances(hand, sides) for hand in hands), strict=True)
    at_goal = np.zeros((2, len(hands), LANES))
    if flow.is_exact(rules):
        at_goal[1] = 1.0  # such a keep is illegal, and no legal one is worth less than a farkle
    elif not model.may_bank[model.full]:
        at_goal[:, model.full] = _forced_risk(model, scoring[model.full], farkle[model.full])
    chances = Chances(np.vstack(scoring)[order], np.array(farkle), at_goal)
    return list(expected_turns(game, chances).tolist())


def _forced_risk(model: TurnModel, scoring: Floats, farkle: Floats) -> Floats:
    """[lane] the chance that a full hand farkles before it wins or leaves one that may bank."""
    frees = model.may_bank[model.next_hand] | (model.steps == WON)
    freed = np.logical_or.reduceat(frees, model.first_option[:-1])[model.sets(model.full)] @ scoring
    return np.divide(farkle, farkle + freed, out=np.ones(LANES), where=freed > 0)


def _chances(hand: _Hand, sides: Floats) -> tuple[Floats, Floats]:
    """Of each [set, lane] and of a farkle [lane], from those of sides[kind, side, lane]."""
    chances = np.ones((1, LANES))
    for kind, leads_to in zip(*hand, strict=True):
        chances = after_die(leads_to, chances, sides[kind])
    chances[FARKLE, chances[AGAIN] == 1] = 1.0  # dice that are only ever rolled again never score
    chances /= chances[:AGAIN].sum(axis=0) + chances[FARKLE]
    return chances[:AGAIN], chances[FARKLE]


@lru_cache(maxsize=4)
def _shared(rules: Rules, shape: Shape) -> tuple[TurnModel, list[_Hand], Integers, Solitaire]:
    """What the sets of a shape share, with the model's score sets in the kernel's order."""
    data = apply_settings(rules.to_dict(), {"penalty.floor": 0}) | {
        "kinds": {str(kind): {"joker": side or None} for kind, (_, side) in enumerate(shape)},
        "dice_sets": [[str(kind) for kind, (count, _) in enumerate(shape) for _ in range(count)]],
    }
    fair = validated(Rules, data)
    model = TurnModel.of(fair)
    hands = [
        _Hand(list(map(int, kinds)), counted.throws())
        for kinds, counted in zip(DiceSet.of(fair).hands, model.counted, strict=True)
    ]
    sizes, richest = np.diff(model.first_option), model.steps[model.first_option[:-1]]
    order = np.lexsort((sizes, richest, model.hands.repeat(np.diff(model.first_set))))
    return model, hands, order, _solitaire(rules, model, order)


def _solitaire(rules: Rules, model: TurnModel, order: Integers) -> Solitaire:
    scores = np.arange(0, rules.goal, rules.step)
    top = flow.goal_row(rules, scores, 0 * scores)
    beyond = int(top.max()) + 1  # so many steps pass the goal from anywhere
    is_risky = flow.is_exact(rules) or not model.may_bank.all()
    past_goal = is_risky * (min(model.richest, beyond) + 1)
    steps = np.where(model.steps == WON, beyond + past_goal, np.minimum(model.steps, beyond))
    sizes, starts = np.diff(model.first_option), model.first_option[:-1]
    options = np.argsort(np.argsort(order).repeat(sizes), kind="stable")
    hot_dice = np.maximum.reduceat(np.where(model.next_hand == model.full, model.steps, 0), starts)
    no_poorer = np.add.reduceat(model.steps >= hot_dice.repeat(sizes), starts)
    first_option = np.cumsum(sizes[order]) - sizes[order]
    return Solitaire(
        model.may_bank,
        model.reachable(int(top.max())),
        model.first_set,
        first_option,
        first_option + np.array([sizes[order], no_poorer[order]]),
        (steps * len(model.hands) + model.next_hand)[options],
        flow.least_row(rules, scores),
        top,
        past_goal,
    )
