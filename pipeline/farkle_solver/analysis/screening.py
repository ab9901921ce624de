"""A quick figure for each of thousands of dice sets: the turns that it needs to reach the goal.

This is the solitaire game: the player is alone, plays for the fewest turns on average, and has no
penalty, and no variant moves the score. Sets of one *shape*, with as many dice of each kind and
their jokers on the same sides, offer the same choices. So one `TurnModel` serves them all, and each
has only chances of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.solitaire import Chances, Solitaire, after_die, expected_turns
from farkle_solver.cluster.executor import Executor
from farkle_solver.game import flow
from farkle_solver.game.counting import AGAIN, FARKLE
from farkle_solver.game.dice import DiceSet, Die, Hand, kinds_of
from farkle_solver.game.dotted_keys import apply_settings
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.validation import validated
from farkle_solver.game.winning import WON

Shape = tuple[tuple[int, int], ...]  # each kind's count, and its joker's side or 0
Batch = tuple[Rules, list[list[Die]]]  # a shape's `_fair`, and each set's kinds in its order

_SETS_A_TASK = 32  # whole vectors on any CPU. Only a worker knows how many lanes its own have
_MOST_FORCED_ROLLS = 5000


class _Hand(NamedTuple):
    kinds: list[int]  # [die] places in the shape
    throws: list[Integers]  # [die] as `HandSets.throws` gives them, but every farkle is plain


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
    fair = {shape: _fair(rules, shape) for shape in by_shape}
    batches = [(fair[shape], [dice for _, dice in group]) for shape, group in groups]
    found = executor.map(_turns, batches, len(batches), "screening")
    return {
        kinds: turns
        for (_, group), results in zip(groups, found, strict=True)
        for (kinds, _), turns in zip(group, results, strict=True)
    }


def _joker(die: Die) -> int:
    return die.faces.index(JOKER) + 1 if JOKER in die.faces else 0


def _fair(rules: Rules, shape: Shape) -> Rules:
    """With fair dice of this shape. A variant must be asked about all that those can show."""
    settings = {
        "penalty.floor": 0,
        "kinds": {str(kind): {"joker": side or None} for kind, (_, side) in enumerate(shape)},
        "dice_sets": [[str(kind) for kind, (count, _) in enumerate(shape) for _ in range(count)]],
    }
    if rules.variant:
        return rules.with_settings(settings)
    return validated(Rules, apply_settings(rules.to_dict(), settings))


def _turns(batch: Batch) -> list[float]:
    rules, sets = batch
    vectors = (sets[first : first + LANES] for first in range(0, len(sets), LANES))
    return [turns for some in vectors for turns in _lanes_turns(rules, some)[: len(some)]]


def _lanes_turns(rules: Rules, sets: list[list[Die]]) -> list[float]:
    """The last set also fills any lanes that are left."""
    model, hands, order, game = _shared(rules)
    lanes = [sets[min(lane, len(sets) - 1)] for lane in range(LANES)]
    sides = np.array([[die.chances for die in dice] for dice in lanes]).transpose(1, 2, 0).copy()
    scoring, farkle = zip(*(_chances(hand, sides) for hand in hands), strict=True)
    at_goal = np.zeros((2, len(hands), LANES))
    if flow.is_exact(rules):
        at_goal[1] = 1.0  # such a keep is illegal, and no legal one is worth less than a farkle
    else:
        at_goal[:] = _forced_risks(model, scoring, farkle)
    chances = Chances(np.vstack(scoring)[order], np.array(farkle), at_goal)
    return list(expected_turns(game, chances).tolist())


def _forced_risks(model: TurnModel, scoring: Sequence[Floats], farkle: Sequence[Floats]) -> Floats:
    """[hand, lane] the least chance that it farkles before it wins or leaves one that may bank."""
    risks = np.outer(~model.may_bank, np.ones(LANES))
    forced = [hand for hand in np.flatnonzero(~model.may_bank).tolist() if model.sets(hand)]
    for _ in range(_MOST_FORCED_ROLLS):
        before = risks.copy()
        for hand in forced:
            firsts = model.first_option[model.first_set[hand] : model.first_set[hand + 1] + 1]
            options = slice(firsts[0], firsts[-1])
            after = risks[model.next_hand[options]] * (model.steps[options, None] != WON)
            least = np.minimum.reduceat(after, firsts[:-1] - firsts[0])
            risks[hand] = farkle[hand] + (least * scoring[hand]).sum(axis=0)
        if np.allclose(risks, before, rtol=0, atol=1e-9):
            break
    return risks


def _chances(hand: _Hand, sides: Floats) -> tuple[Floats, Floats]:
    """Of each [set, lane] and of a farkle [lane], from those of sides[kind, side, lane]."""
    chances = np.ones((1, LANES))
    for kind, leads_to in zip(*hand, strict=True):
        chances = after_die(leads_to, chances, sides[kind])
    chances[FARKLE, chances[AGAIN] == 1] = 1.0  # dice that are only ever rolled again never score
    chances /= chances[:AGAIN].sum(axis=0) + chances[FARKLE]
    return chances[:AGAIN], chances[FARKLE]


@lru_cache(maxsize=4)
def _shared(fair: Rules) -> tuple[TurnModel, list[_Hand], Integers, Solitaire]:
    """What the sets of a shape share, with the model's score sets in the kernel's order."""
    model = TurnModel.of(fair)
    hands = [
        _Hand(list(map(int, kinds)), [np.where(t < AGAIN, FARKLE, t) for t in counted.throws()])
        for kinds, counted in zip(DiceSet.of(fair).hands, model.counted, strict=True)
    ]
    sizes, richest = np.diff(model.first_option), model.steps[model.first_option[:-1]]
    order = np.lexsort((sizes, richest, model.hands.repeat(np.diff(model.first_set))))
    return model, hands, order, _solitaire(fair, model, order)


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
    hot_dice *= not rules.tables.rolls  # a variant's poorer keeps may be better
    no_poorer = np.add.reduceat(model.steps >= hot_dice.repeat(sizes), starts)
    first_option = np.cumsum(sizes[order]) - sizes[order]
    return Solitaire(
        model.may_bank,
        model.order,
        model.reachable(int(top.max())),
        model.first_set,
        first_option,
        first_option + np.array([sizes[order], no_poorer[order]]),
        (steps * len(model.hands) + model.next_hand)[options],
        flow.least_row(rules, scores),
        top,
        past_goal,
    )
