"""Turning a variant into its tables. It is the only place where a variant's code is run."""

import contextlib
import inspect
import math
from collections.abc import Hashable, Iterator
from typing import Any

from farkle_solver.errors import InputError
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.validation import validated
from farkle_solver.game.variant_endings import StuckError
from farkle_solver.game.variant_tables import Asked, Tables, spelt_memory
from farkle_solver.game.variants.calls import Call, Caller
from farkle_solver.game.variants.classes import Variant
from farkle_solver.game.variants.rolls import LOSES, Rolls
from farkle_solver.game.variants.scores import OffStepError, Scores


def ask(variant: Variant, rules: StatedRules) -> dict[str, Any]:
    """An `Asked`, as plain data. The rules are plain, and name their floor."""
    caller = Caller(variant, rules)
    if not _is_hashable(variant.memory):
        raise InputError(
            f"In the variant {caller.name}, memory = {variant.memory!r:.80} cannot be hashed. Use "
            "a tuple in place of a list, and a frozenset in place of a set."
        )
    with caller.timed():
        rolls = Rolls(caller, rules)
        if caller.has("options"):
            rolls.ask()
        answers = () if rolls.is_usual else rolls.answers.values()
        points = (each.points for found in answers if not isinstance(found, int) for each in found)
        step = math.gcd(rules.step, *points)
        finer: Call | None = None
        while True:
            try:
                return _asked(caller, rules, rolls, step, finer).model_dump(mode="json")
            except OffStepError as error:
                step, finer = error.step, error.call


@contextlib.contextmanager
def blaming(variant: Variant, rules: StatedRules) -> Iterator[None]:
    """A game that cannot end is traced to a call that is likely to be at fault."""
    try:
        yield
    except StuckError as error:
        (_, fault, score, totals), caller = error.args, Caller(variant, rules)
        if totals and caller.has("after_bank"):
            call = Call("after_bank", (score, *totals))
            cure = "Let some banks raise that score. Returning None bars a bank"
        else:
            call = Rolls(caller, rules).first_call()
            cure = "Let options gain enough points to bank, with a hand that may"
        raise caller.slip(f"is among the answers by which {fault}. {cure}", call) from None


def _asked(
    caller: Caller, rules: StatedRules, rolls: Rolls, step: int, finer: Call | None
) -> Asked:
    """Causes that do the same to every score become one, whose number is that of what they do."""
    doc, is_usual = inspect.cleandoc(type(caller.variant).__doc__ or ""), rolls.is_usual
    memories = tuple(map(spelt_memory, rolls.memories))[: 1 if is_usual else None]

    def held(tables: Tables, causes: tuple[str, ...] = (), reach: int = 0) -> Asked:
        labels = {"name": caller.name, "doc": doc, "memories": memories, "causes": causes}
        return Asked(**labels, reach=reach, packed=tables.packed())  # type: ignore[arg-type]

    def of_rolls(numbers: list[int]) -> Tables:
        answers = [(k, numbers[v] if isinstance(v, int) else v) for k, v in rolls.answers.items()]
        if is_usual:
            return Tables(step=step * (step != rules.step))
        return Tables(step=step, nodes=(*sorted(rolls.nodes),), rolls=(*sorted(answers),))

    so_far = held(of_rolls([0] * len(rolls.causes))).model_dump()
    scores = Scores(caller, validated(StatedRules, {**rules.to_dict(), "variant": so_far}), finer)
    by_cause, banks = scores.farkles(list(rolls.causes)), scores.banks()
    effects = list(dict.fromkeys(by_cause))
    names = [*rolls.causes]
    causes = tuple(_cause_name(names[by_cause.index(effect)]) for effect in effects)
    tables = of_rolls([effects.index(each) for each in by_cause])
    if banks or effects != [()]:
        unmoved = (0,) * -((rules.floor - rules.goal) // step)
        farkles = () if effects == [()] else [unmoved if e == () else e for e in effects]
        moves = {"step": step, "lowest": rules.floor, "banks": banks, "farkles": tuple(farkles)}
        tables = tables.model_copy(update=moves)
    return held(tables, causes, scores.reach)


def _cause_name(cause: Hashable) -> str:
    return "a losing roll" if cause is LOSES else str(cause)


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
