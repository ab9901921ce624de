"""A rule set in plain words."""

import re
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import repeat
from typing import Any

from farkle_configs import presets
from farkle_solver.game import flow, open_sets
from farkle_solver.game.dice import DiceSet, dice_sets, seats_with_a_set, spelt_kinds
from farkle_solver.game.dotted_keys import dotted
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import FACES
from farkle_solver.game.keys import KEYS, StatedRules
from farkle_solver.game.odds import farkle_chance
from farkle_solver.game.playable import arrivals
from farkle_solver.game.rule_files import read_rule_file, toml_value
from farkle_solver.game.rules import FAIR_DICE, LABELS, Rules, changed_keys

SIZE_KEYS = ("goal", "penalty.floor")

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_LARGER_SETS = {"add": "2, 3 and 4 times the triple", "double": "2, 4 and 8 times the triple"}
_TIES = {
    "leader": "A tie goes to the leader.",
    "chaser": "A tie goes to the chaser.",
    "split": "A tie counts as half a win for each.",
}
_LONGEST_DENOMINATOR = 10**6  # past this, a fraction tells a reader less than its decimal


def label(rules: Rules, *, name: str | None = None, besides: Collection[str] = ()) -> str:
    """The name with what was changed since, such as "Zilch (turn.entry=500)", on one line.

    Use it wherever rules are named. `name` stands in for their own, and `besides` are the keys
    whose values are shown anyway.
    """
    values = _in_force(rules, rules)
    idle = [] if rules.penalty.points and not rules.has_no_floor else ["penalty.floor"]
    idle += ["dice"] if rules.dice_sets else ["kinds"]
    keys = [key for key in _changes(rules) if key not in (*LABELS, *besides, *idle, "variant")]
    changes = ", ".join(
        _dice_sets(rules)
        if key == "dice_sets" and rules.dice_sets
        else f"{key}={toml_value(values[key])}"
        for key in keys
    )
    shown = one_line(rules.name if name is None else name) or "Unnamed rules"
    shown += f" with {one_line(rules.variant.name)}" if rules.variant else ""
    return f"{shown} ({changes})" if changes else shown


def title(rules: Rules) -> str:
    """One line for headings and lists, such as "Facebook Farkle, goal 10,000, floor -2,500"."""
    floor = f", floor {rules.floor:,}" if rules.penalty.points else ""
    players = f", {rules.players} players" if rules.players > 2 else ""
    return f"{label(rules, besides=(*SIZE_KEYS, 'players'))}{players}, goal {rules.goal:,}{floor}"


def named_floor(rules: Rules) -> int | None:
    """The floor that is a rule of the game, if it has one."""
    return rules.penalty.floor if rules.penalty.points else None


def one_line(text: str) -> str:
    """A user's text with its control characters spelt out, so that no terminal obeys them."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", " ".join(text.split()))


def kept_dice(faces: Iterable[object], kinds: Collection[str]) -> str:
    """Each kind with the faces that it shows, such as "fair 1 5, odd 1", or else just "1 1 5"."""
    shown: dict[str, list[str]] = {}
    for face, kind in zip(faces, kinds or repeat(""), strict=bool(kinds)):
        shown.setdefault(kind, []).append(str(face))
    return ", ".join(" ".join([kind, *shown[kind]]) for kind in sorted(shown)).lstrip() or "none"


def farkle_text(rules: Rules, cause: int, plain: str) -> str:
    """A sentence on a farkle of this cause, with the words for a `plain` one."""
    if flow.loses(rules, cause):
        return "This roll loses the game."
    if cause and rules.variant:
        return f"Farkle: {one_line(rules.variant.causes[cause])}."
    return f"Farkle: {plain}{' without passing the goal' * flow.is_exact(rules)}."


def describe(rules: Rules) -> str:
    """The whole rule set and its farkle odds, as lines of text."""
    source = [f"Source: {one_line(rules.source)}"] if rules.source else []
    labels = [label(rules, besides=SIZE_KEYS), *source]
    sections = {
        "Game": _game(rules),
        **({"Kinds of dice": _kinds(rules)} if rules.kinds else {}),
        "Scoring": _scoring(rules),
        "A turn": _turn(rules),
        **_variant(rules),
        "Chance of a farkle": _odds(rules),
    }
    paragraphs = ("\n  ".join([heading, *lines]) for heading, lines in sections.items())
    return "\n\n".join(["\n".join(labels), *paragraphs])


def differences(rules: StatedRules, other: StatedRules) -> dict[str, tuple[object, object]]:
    """Both values of each dotted key in which two games differ."""
    first, second = (_in_force(each, rules) for each in (rules, other))
    found = {
        key: (first[key], second[key])
        for key in KEYS
        if key not in LABELS and first[key] != second[key]
    }
    if rules.variant and other.variant and rules.variant.name == other.variant.name:
        names = f"one {rules.variant.name}", "another, with other answers"
    else:
        names = tuple(each.variant.name if each.variant else "none" for each in (rules, other))  # type: ignore[assignment]
    return found | ({"variant": names} if rules.tables.digest != other.tables.digest else {})


def _variant(rules: Rules) -> dict[str, list[str]]:
    """Its own words, under a heading."""
    if not rules.variant:
        return {}
    lines = [one_line(line) for line in rules.variant.doc.splitlines() if line.strip()]
    heading = f"The variant {one_line(rules.variant.name)}, which comes before the rules above"
    return {heading: lines or ["Its class has no docstring."]}


def _in_force(rules: StatedRules, game: StatedRules) -> dict[str, Any]:
    return dotted(rules) | {"penalty.floor": rules.floor, "kinds": _kinds_in_use(rules, game)}


def _kinds_in_use(rules: StatedRules, game: StatedRules) -> dict[str, object]:
    """Those of the rules' kinds that a game's dice sets name. The others make no difference."""
    named = {kind for kinds in game.dice_sets for kind in kinds}
    return {name: kind for name, kind in dotted(rules)["kinds"].items() if name in named}


def _dice_sets(rules: Rules) -> str:
    return " against ".join(spelt_kinds(each.stated) for each in dice_sets(rules))


def _changes(rules: Rules) -> Iterable[str]:
    """A preset's name stands for the preset, even in an edited copy of its file."""
    preset = _presets_by_name().get(rules.name.removesuffix(FAIR_DICE))
    return differences(rules, preset) if preset else changed_keys(rules)


@cache
def _presets_by_name() -> dict[str, StatedRules]:
    stated = (StatedRules.model_validate(read_rule_file(preset)) for preset in presets())
    return {rules.name.removesuffix(FAIR_DICE): rules for rules in stated}


def _game(rules: Rules) -> Iterator[str]:
    grid, players = Grid.of(rules), "Two" if rules.players == 2 else rules.players
    if rules.dice_sets:
        yield f"{players} players take turns with {rules.dice} {_dice(rules)}."
        for seat in seats_with_a_set(rules):
            yield f"{_whose(rules, seat)} has {spelt_kinds(DiceSet.of(rules, seat).stated)}."
    elif len(set(rules.weights)) == 1:
        yield f"{players} players take turns with {rules.dice} fair {_dice(rules)}."
    else:
        weights = _weights(rules.weights)
        dice = f"{rules.dice} {_dice(rules)}"
        yield f"{players} players take turns with {dice}. Faces 1 to 6 weigh {weights}."
    if rules.end.exact:
        yield f"A keep that brings the score and the turn total to just {grid.goal:,} wins at once."
        yield "A keep that passes it is not allowed."
    elif rules.end.rule == "first":
        yield f"The first to bank a score of {grid.goal:,} wins."
    else:
        yield from (_last_turn if rules.players == 2 else _last_round)(rules, grid.goal)
    depth = f" down to {grid.floor:,}" * rules.has_no_floor
    yield f"Scores move in steps of {grid.step:,}, and the game has {grid.states:,} states{depth}."


def _dice(rules: Rules) -> str:
    return "die" if rules.dice == 1 else "dice"


def _whose(rules: Rules, seat: int) -> str:
    return "Each player" if len(dice_sets(rules)) == 1 else f"Seat {seat}"


def _weights(weights: Iterable[float]) -> str:
    return _listed(f"{weight:g}" for weight in weights)


def _kinds(rules: Rules) -> Iterator[str]:
    """Those in play or, with no dice sets, all that may be chosen."""
    names = _kinds_in_use(rules, rules) or rules.kinds
    for name in names:
        kind = rules.kinds[name]
        joker = f", and its {kind.joker} is a joker" if kind.joker else ""
        yield f"{name}: faces 1 to 6 weigh {_weights(kind.weights)}{joker}."
    if any(rules.kinds[name].joker for name in names):
        yield "A joker, J, stands for any face in a group of three or more with a plain die in it."


def _last_turn(rules: Rules, goal: int) -> Iterator[str]:
    if rules.end.rule == "final_turn":
        yield f"Once a player has banked {goal:,}, the other has one turn to pass them."
    else:
        yield f"If the first player banks {goal:,}, the second has one turn to pass them."
        yield "If the second player gets there first, that wins."
    yield _TIES[rules.end.tie]


def _last_round(rules: Rules, goal: int) -> Iterator[str]:
    chasers = "every other player" if rules.end.rule == "final_turn" else "each later seat"
    yield f"Once a player has banked {goal:,}, {chasers} has one more turn, in playing order."
    yield "The highest score then wins. A tie goes to whoever reached it first."


def _scoring(rules: Rules) -> Iterator[str]:
    scoring = rules.scoring
    groups = [
        *((f"Each {face}", points) for face, points in scoring.singles.items()),
        *((f"Three {face}s", scoring.triples[face - 1]) for face in FACES),
        *_larger_sets(rules),
        *_six_dice_shapes(rules),
        *((" ".join(group), points) for group, points in scoring.combos.items()),
        (f"A roll of all {rules.dice} with nothing else", scoring.nothing),
    ]
    for group, worth in groups:
        if worth:
            yield f"{group}: {worth}" if isinstance(worth, str) else f"{group}: {worth:,}"
    if scoring.last_pair is not None:
        yield f"A roll of just two dice that match: {scoring.last_pair:,}, unless they score more"
    for group in scoring.wins:
        yield f"A roll that shows {' '.join(group)}: wins the game at once"


def _larger_sets(rules: Rules) -> list[tuple[str, int | str]]:
    larger_sets = rules.scoring.larger_sets
    if isinstance(larger_sets, str):
        return [("Four, five and six alike", _LARGER_SETS.get(larger_sets, 0))]
    return list(zip(("Four alike", "Five alike", "Six alike"), larger_sets, strict=True))


def _six_dice_shapes(rules: Rules) -> list[tuple[str, int | str]]:
    if rules.dice < 6:
        return []
    return [
        ("A straight, 1 to 6", rules.scoring.straight),
        ("Three different pairs", rules.scoring.three_pairs),
        ("Four alike and a pair", rules.scoring.four_and_pair),
        ("Two triplets", rules.scoring.two_triplets),
    ]


def _turn(rules: Rules) -> Iterator[str]:
    grid = Grid.of(rules)
    if rules.turn.must_take_all:
        yield "After each roll, keep every die that scores. Then bank, or roll the rest."
    else:
        yield "After each roll, keep any scoring groups, at least one. Then bank, or roll the rest."
    if rules.turn.add_to_sets:
        yield "Keeping three or more alike opens that set, until hot dice close it."
        yield "Later dice of its face may join it, for what they add to its worth."
        if rules.dice > open_sets.LARGEST:
            yield "Several sets may be open. Dice that would pass six alike start their set anew."
    hot_dice = "must roll them all again" if rules.turn.must_roll_hot_dice else "may roll them all"
    yield f"A player who has kept every die has hot dice, and {hot_dice}."
    if grid.min_steps > 1:
        yield f"Banking takes a turn total of at least {grid.min_steps * grid.step:,}."
    if grid.entry_steps > grid.min_steps:
        entry = grid.entry_steps * grid.step
        yield f"At a banked score of 0 or less, banking takes at least {entry:,}."
    if rules.turn.piggyback:
        who = " with a score above 0" * (rules.turn.piggyback == "on_board")
        yield f"After a bank, the next player{who} may piggyback: roll the dice that were left,"
        yield "  starting from the total that was banked. The banker keeps those points."
        if rules.turn.add_to_sets:
            yield "Any open set passes with the dice."
    yield "A roll with nothing to keep is a farkle: the turn ends and its points are lost."
    if rules.penalty.points:
        streak = f"{grid.farkles} farkles in a row cost" if grid.farkles > 1 else "It also costs"
        limit = "with no floor" if rules.has_no_floor else f"down to a floor of {grid.floor:,}"
        yield f"{streak} {rules.penalty.points:,} banked points, {limit}."


def _odds(rules: Rules) -> Iterator[str]:
    for seat in seats_with_a_set(rules):
        dice_set = DiceSet.of(rules, seat)
        whose = f"{_whose(rules, seat)}, " * (len(dice_sets(rules)) > 1)
        for dice in range(1, rules.dice + 1):
            hands = [n for n in dice_set.closed if len(dice_set.hands[n - 1]) == dice]
            if rules.tables.nodes:  # those that a turn can have, whatever it remembers
                hands = [n for n in _rolled(rules, seat) if len(dice_set.hands[n - 1]) == dice]
            if not hands:
                continue
            chances = sorted({farkle_chance(rules, hand, seat) for hand in hands})
            size = "1 die: " if dice == 1 else f"{dice} dice:"
            if len(chances) == 1:
                yield f"{whose}{size} {_percent(chances[0])}"
            else:
                low, high = (f"{float(100 * chances[i]):#.4g}%" for i in (0, -1))
                yield f"{whose}{size} {low} to {high}, depending on which"


def _rolled(rules: Rules, seat: int) -> set[int]:
    dice_set = DiceSet.of(rules, seat)
    hands = {dice_set.full, *arrivals(rules, seat)}
    return {hand for hand in hands if dice_set.recalls[hand - 1].then != "bank"}


def _percent(chance: Fraction) -> str:
    if chance in (0, 1):
        return "always" if chance else "never"
    exact = f" ({chance})" if chance.denominator <= _LONGEST_DENOMINATOR else ""
    return f"{float(100 * chance):#.4g}%{exact}"


def _listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}"
