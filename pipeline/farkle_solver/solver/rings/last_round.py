"""Everyone's chances once a player has banked the goal.

Each chaser in turn either passes the top score, and then holds it, or drops out. One who passes it
may roll on, since others follow. So the chances are built from the last chaser back.
"""

from collections.abc import Sequence

import numpy as np

from farkle_kernels.rings.choosing import Turns
from farkle_kernels.rings.tables import turn_chances
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.rules import Rules
from farkle_solver.solver.endings import least_rows, rows_past_goal
from farkle_solver.solver.packing import packed_sets


def last_round(rules: Rules, chasers: Sequence[range], tops: range) -> Floats:
    """[each chaser's score..., top score, player], for the chasers in order and then the holder.

    Scores are in steps. Chasers are followed only as far as the highest of `tops`, so those must
    run `rows_past_goal` beyond the ones that are wanted, as the rows of a turn do.
    """
    if not chasers:
        return np.ones((len(tops), 1))
    own = np.array(chasers[0])[:, None, None]
    targets = np.maximum(np.array(tops) + 1, own + least_rows(rules, own))  # the least that pass
    highest = max(targets.max(), targets[..., 0].max() + rows_past_goal(rules))
    later = last_round(rules, chasers[1:], range(tops.start, int(highest) + 1))
    later = later.reshape(-1, *later.shape[-2:])
    chances = _chase(rules, chasers, later, tops.start, targets)
    drops_out = chances[..., -2:-1] * later[:, : len(tops)]
    drops_out[..., :-1] += chances[..., :-2]
    by_player = np.concatenate([chances[..., -1:], drops_out], axis=-1)
    return by_player.reshape(*map(len, chasers), len(tops), -1)


def _chase(
    rules: Rules, chasers: Sequence[range], later: Floats, lowest: int, targets: Integers
) -> Floats:
    """The first chaser's turn, as [own score, later scores, top score, outcome].

    The outcomes are that the top is passed and each later chaser wins, that it is not passed, and
    that this chaser wins. `later` is [later scores, top score from `lowest`, player].
    """
    own, (lines, length, count) = chasers[0], later.shape
    every = np.arange(targets.min(), targets.max() + 1)
    # A turn that starts farther from its target is the same turn with more rows below, so one table
    # serves all whose later chasers are as far from that target.
    kinds = _kinds(rules, chasers[1:], every)
    _, examples, table = np.unique(kinds.ravel(), return_index=True, return_inverse=True)
    target_row = np.zeros(len(examples), np.int64)
    np.maximum.at(target_row, table, np.tile(every - own.start, lines))
    line, target = np.divmod(examples, len(every))
    turns = Turns(
        np.insert(later, count - 1, 0.0, axis=2).reshape(-1, count + 1),
        line * length + every[target] - lowest - target_row,
        target_row,
        target_row + lowest + length - 1 - every[target],
        np.zeros(len(examples), bool),
        np.zeros(len(examples)),
    )
    table = table.reshape(kinds.shape)[np.arange(lines)[:, None], targets - every[0]]
    rows = target_row[table] - (targets - np.array(own)[:, None, None])
    chances = turn_chances(packed_sets(rules), turns, np.eye(count + 1)[-2], rows.max() + 1, 1)
    return np.asarray(chances[table, rows, 0])


def _kinds(rules: Rules, chasers: Sequence[range], targets: Integers) -> Integers:
    """[these chasers' scores, target] a number, alike where their gaps and least banks are."""
    kinds = np.zeros((1, len(targets)), np.int64)
    for span in chasers:
        scores = np.array(span)[:, None]
        must_enter = least_rows(rules, scores) != least_rows(rules, scores + 1)
        kind = 2 * (targets - scores - (targets[0] - span[-1])) + must_enter
        # Numbered afresh for each chaser, so that the numbers cannot overflow.
        both = (kinds[:, None] * (kind.max() + 1) + kind).ravel()
        kinds = np.unique(both, return_inverse=True)[1].reshape(-1, len(targets))
    return kinds
