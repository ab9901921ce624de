"""Packing a graph of hands into `ScoreSets`, with arrays, since it may have 90,000 options.

While they are pruned, options are single numbers, `steps * columns + column`. A set is a row of
them in rising order, with 0 in front where it has fewer than the longest.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.score_sets import BANK, BEST, FARKLE, NEVER, UNPRUNED, ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers

# A ceiling rounds each roll's points up to one of these quantiles.
_CEILING_QUANTILES = (0.6, 0.9, 0.99)
# Partial prunings drop these shares of the keeps that a whole one does, up to so many steps.
_GRADE_QUANTILES, _HIGHEST_GRADE = (0.55, 0.75, 0.86), 200


class Graph(NamedTuple):
    """Hands are in order of size, from 0. The last is the full one."""

    dice: Integers  # [hand]
    may_bank: NDArray[np.bool_]  # [hand]
    may_roll: NDArray[np.bool_]  # [hand]
    order: Integers  # the hands, each after those that it leads to for no steps
    handed: Integers  # [hand] the one that its bank offers
    causes: Floats  # [hand, cause] the chance of each sort of farkle, from the plain one
    first_set: Integers  # [hand + 1]
    chances: Floats  # [set]
    first_option: Integers  # [set + 1]
    steps: Integers  # [option] each set's from the richest down
    next_hand: Integers  # [option]
    again: float = 0.0


class _Sets(NamedTuple):
    hands: Integers  # [set] the column of its hand
    chances: Floats  # [set]
    options: Integers  # [set, place]


class _Groups(NamedTuple):
    """As in `ScoreSets`, with offsets in columns."""

    hands: Integers  # [group]
    bounds: Integers  # [group, 3]
    gains: Integers  # [group]
    banks: NDArray[np.bool_]  # [group] whether each of its sets ends in a bank
    rest: Floats  # [group]
    options: Integers  # [term] a group's shared ones, and then the richest of each of its sets
    chances: Floats  # [term]


def pack(
    graph: Graph,
    reachable: NDArray[np.bool_],
    *,
    can_win: bool,
    is_exact: bool,
    remembers: bool,
    banks_by_hand: bool,
    may_hurt: bool,
) -> ScoreSets:
    """`reachable` [row, hand] says which of the first states a turn can have.

    Where more points `may_hurt`, it pays to have prunings that spare the richer keeps.
    """
    full = len(graph.dice)
    banks, offers = banks_by_hand * (full + FARKLE), banks_by_hand * (2 * full + FARKLE)
    lost, farkle = max(offers, FARKLE) + full + 1, graph.causes[:, 0]
    columns, is_regular = lost + graph.causes.shape[1] - 1, _is_regular(graph)
    columns |= 1  # rows a power of two apart would evict each other
    # A last pair can make two dice safer than three.
    is_nested = bool(graph.dice[-1] == full and np.all(np.diff(farkle) <= 0))
    dice = np.append(0, graph.dice)
    must_roll = 0 if graph.may_bank[-1] else full
    # A pass that finds a better hand prunes no more, and one that remembers would often be so.
    trusts_hot_dice = not must_roll and not remembers
    hands = np.arange(1, full + 1).repeat(np.diff(graph.first_set))
    options = graph.steps * columns + graph.next_hand + 1
    every = _Sets(hands, graph.chances, _rows(graph, options))
    grouped = [
        _groups(each, columns, False) for each in (_ceilings(graph, columns, is_nested), every)
    ]
    is_richest = _is_richest(graph, trusts_hot_dice)
    grades = _grades(graph.steps[~is_richest]) if may_hurt and not is_exact else []
    prunings = np.full((max(grades, default=1) + 1, full), UNPRUNED)
    for unsafe in [NEVER, *grades] * is_regular:
        places = slice(1) if unsafe == NEVER else slice(unsafe, None)
        prunings[places] = len(grouped) + graph.dice - 1
        kept = _rows(graph, options * (is_richest | (graph.steps >= unsafe)))
        for banking in range(dice[-1]):
            kept = _banked(kept, columns, dice <= banking, must_roll, unsafe)
            grouped.append(_groups(every._replace(options=kept), columns, unsafe == NEVER))
    spans, groups = _joined(grouped, full)
    reach = np.zeros(full + 1, np.int64)
    np.maximum.at(reach, graph.next_hand + 1, graph.steps)
    reach[BANK] = reach.max()
    gaps = np.flatnonzero(~reachable.all(axis=1)).max(initial=-1) + 1
    return ScoreSets(
        full,
        columns * LANES,
        is_regular,
        must_roll,
        is_nested,
        trusts_hot_dice,
        can_win,
        is_exact,
        banks,
        offers,
        lost,
        graph.again,
        float(farkle.min()),
        np.append(0.0, farkle),
        np.pad(graph.causes, [(1, 0), (0, 0)])[:, 1:].copy(),
        np.append(False, graph.may_bank),
        np.append(False, graph.may_roll),
        graph.order + 1,
        graph.handed * banks_by_hand,
        reach,
        np.insert(reachable[:gaps], BANK, False, axis=1),
        prunings,
        spans,
        np.column_stack([groups.bounds, groups.gains * LANES]),
        groups.rest,
        groups.options * LANES,
        groups.chances,
    )


def _is_regular(graph: Graph) -> bool:
    sizes = np.diff(graph.first_option)
    is_alone_to_full = (sizes.repeat(sizes) == 1) & (graph.next_hand == len(graph.dice) - 1)
    hands_are_free = graph.may_roll.all() and graph.may_bank[:-1].all()
    has_one_cause = graph.causes.shape[1] == 1
    return bool(has_one_cause and hands_are_free and is_alone_to_full[graph.steps == 0].all())


def _rows(graph: Graph, options: Integers) -> Integers:
    sizes = np.diff(graph.first_option)
    rows = np.zeros((len(sizes), sizes.max()), np.int64)
    rows[np.arange(sizes.max()) < sizes[:, None]] = options
    return _tidied(rows)


def _tidied(rows: Integers) -> Integers:
    rows.sort()
    return rows[:, rows.any(axis=0).argmax() :]


def _is_richest(graph: Graph, full_is_best: bool) -> NDArray[np.bool_]:
    """[option] whether it can be best, if more points never hurt."""
    full = len(graph.dice) - 1
    sets = np.arange(len(graph.chances)).repeat(np.diff(graph.first_option))
    richest = np.zeros((len(graph.chances), full + 1), np.int64)
    np.maximum.at(richest, (sets, graph.next_hand), graph.steps)
    beats_hot_dice = (graph.next_hand == full) | (graph.steps > richest[sets, full] * full_is_best)
    return np.asarray(beats_hot_dice & (graph.steps == richest[sets, graph.next_hand]))


def _grades(dropped: Integers) -> list[int]:
    """The steps from which on each partial pruning spares a keep, given those of the poor keeps."""
    cuts = np.quantile(np.append(dropped, 1), _GRADE_QUANTILES, method="inverted_cdf")
    return sorted({int(cut) + 1 for cut in cuts if cut < _HIGHEST_GRADE})


def _banked(
    options: Integers, columns: int, banks: NDArray[np.bool_], must_roll: int, spared: int
) -> Integers:
    """Of the keeps into columns that bank, only the richest counts, and only if none is as rich.

    So does any of `spared` steps or more.
    """
    sets, places = np.nonzero(options)
    steps, column = np.divmod(options[sets, places], columns)
    banked, rolled = np.zeros((2, len(options)), np.int64)
    np.maximum.at(banked, sets, steps * banks[column])
    np.maximum.at(rolled, sets, steps * (~banks[column] & (column != must_roll)))
    left = np.column_stack([options, (banked > rolled) * (banked * columns + BANK)])
    left[sets, places] = np.where(
        banks[column], (steps >= spared) * (steps * columns + BANK), options[sets, places]
    )
    left.sort()
    left[:, :-1] *= left[:, :-1] != left[:, 1:]
    return _tidied(left)


def _ceilings(graph: Graph, columns: int, is_nested: bool) -> _Sets:
    """For each hand, a few sets that are worth at least as much as its own.

    Where hands are nested, that holds for those of the smaller hands as well.
    """
    richest = np.maximum(graph.steps[graph.first_option[:-1]], 1)  # a row's own BEST comes last
    best = len(graph.dice) + BEST
    gains = [(richest[a:b], graph.chances[a:b]) for a, b in pairwise(graph.first_set)]
    found: list[tuple[int, float, int]] = []
    for hand, (steps, chances) in enumerate(gains, start=1):
        if len(steps):
            covered = gains[0 if is_nested else hand - 1 : hand]
            quantiles = np.quantile(
                steps, _CEILING_QUANTILES, weights=chances + 1e-300, method="inverted_cdf"
            )
            cuts = np.array([0, *quantiles, max(s.max(initial=0) for s, _ in covered)], np.int64)
            above = np.max([(s > cuts[:, None]) @ c for s, c in covered], axis=0)
            found += zip(
                [hand] * len(cuts), -np.diff(above), cuts[1:] * columns + best, strict=False
            )
    hands, shares, options = map(np.array, zip(*found, strict=True))
    return _Sets(hands, shares, options[:, None])


def _joined(prunings: list[_Groups], full: int) -> tuple[Integers, _Groups]:
    """The spans, and all the prunings' groups in one list."""
    spans, placed, groups, terms = [], [], 0, 0
    for each in prunings:
        edges = groups + np.searchsorted(each.hands, np.arange(full + 2))
        banking = np.bincount(each.hands[each.banks], minlength=full + 1)
        spans.append(np.column_stack([edges[:-1], edges[1:], edges[:-1] + banking]))
        placed.append(each._replace(bounds=each.bounds + terms))
        groups, terms = groups + len(each.hands), terms + len(each.options)
    return np.array(spans), _Groups(*map(np.concatenate, zip(*placed, strict=True)))


def _groups(sets: _Sets, columns: int, may_stop: bool) -> _Groups:
    """Groups that gain alike are in order of length, so that the CPU foresees their loops' ends."""
    banks = (sets.options[:, -1] % columns == BANK) & ~sets.options[:, :-1].any(axis=1)
    keys = np.column_stack([banks, sets.hands, sets.options[:, :-1]])
    _, firsts, group = np.unique(keys.view(f"V{keys[0].nbytes}").ravel(), True, True)
    richest, rank = np.unique(sets.options[:, -1], return_inverse=True)
    ends, end = np.unique(group * len(richest) + rank, return_inverse=True)
    end_group, end_rank = np.divmod(ends, len(richest))
    counts = np.column_stack([np.count_nonzero(keys[firsts, 2:], axis=1), np.bincount(end_group)])
    poorest, banks = richest[end_rank[np.cumsum(counts[:, 1]) - counts[:, 1]]], banks[firsts]
    gains = poorest // columns * columns * (may_stop & ~banks)
    order = np.lexsort((counts[:, 1], counts[:, 0], gains, ~banks, sets.hands[firsts]))
    end_order = np.argsort(np.argsort(order)[end_group], kind="stable")
    hands = sets.hands[firsts[order]]
    shared = keys[firsts[order], 2:]
    counts = counts[order].ravel()
    edges = np.append(0, np.cumsum(counts))
    is_end = np.tile([False, True], len(order)).repeat(counts)
    options, chances = np.empty(edges[-1], np.int64), np.zeros(edges[-1])
    options[~is_end], options[is_end] = shared[shared > 0], richest[end_rank[end_order]]
    chances[is_end] = np.bincount(end, sets.chances)[end_order]
    by_hand = np.split(np.bincount(group, sets.chances)[order], np.flatnonzero(np.diff(hands)) + 1)
    rest = np.concatenate([np.cumsum(shares[::-1], dtype=np.float64)[::-1] for shares in by_hand])
    bounds = np.column_stack([edges[:-1:2], edges[1::2], edges[2::2]])
    return _Groups(hands, bounds, gains[order], banks[order], rest, options, chances)
