"""Seeded tiny games with a variant, in which everything that one can do may meet every key."""

import random
from dataclasses import dataclass, replace

import farkle_solver as fs

STEP = 100

# How often each is drawn where it is not asked for.
DEEDS = {
    **dict.fromkeys(("memories", "must roll", "must bank", "causes"), 0.25),
    **dict.fromkeys(("no points", "twins", "barred", "other gains"), 0.2),
    **dict.fromkeys(("wins", "loses", "half steps", "moved by any farkle"), 0.12),
    **dict.fromkeys(("barred past the goal", "other gains past the goal", "falling banks"), 0.12),
}
KEYS = {
    **dict.fromkeys(("three players", "a penalty", "a last turn"), 0.25),
    **dict.fromkeys(("entry", "min_bank", "piggybacking"), 0.2),
    **dict.fromkeys(("must_take_all", "forced hot dice", "exact", "dice sets"), 0.12),
    **dict.fromkeys(("open sets", "winning groups", "last pair", "four players"), 0.04),
}


@dataclass
class RandomVariant(fs.Variant):
    """It does each of its `deeds` to a few rolls or scores, which the seed picks."""

    seed: int
    deeds: tuple[str, ...]
    goal: int
    memory = 0

    def options(self, roll, memory, usual):
        rng = random.Random(f"{self.seed} {[*map(int, roll)]} {memory}")

        def does(deed, chance):
            return rng.random() < chance and deed in self.deeds

        def changed(option):
            then = "roll" if does("must roll", 0.3) else option.then
            then = "bank" if does("must bank", 0.3) else then
            points = option.points + STEP // 2 * does("half steps", 0.4)
            after = rng.randrange(3) if does("memories", 0.7) else option.memory
            return replace(option, points=points, memory=after, then=then)

        if any(option.then == "win" for option in usual):
            return usual
        if does("causes", 0.15 if usual else 0.6):
            return fs.Farkle(rng.choice(["down", "up", "wiped"]))
        usual = sorted(usual, key=lambda option: option.keep)
        found = [
            changed(option) if option.points else option
            for option in usual
            if not (memory and does("memories", 0.25))
        ]
        for option in usual:
            if does("twins", 0.5):
                found.append(replace(option, points=option.points + STEP, memory=2, then="bank"))
        some = tuple(sorted(rng.sample(roll, rng.choice([0, 0, 1, len(roll)]))))
        if does("no points", 0.3) and memory < 2:
            found.append(fs.Option(some, 0, memory + 1, rng.choice(["choose", "roll", "bank"])))
        ends = [then for then in ("win", "lose") if does(f"{then}s", 0.1)]
        return found + [fs.Option(some, STEP, memory, then) for then in ends]

    def after_bank(self, score, total):
        new, luck = score + total, hash((self.seed, score, total)) // 8 % 100
        reach = " past the goal" * (new >= self.goal)
        is_always = reach and self.seed % 3 == 0 and new > self.goal + STEP
        if f"barred{reach}" in self.deeds and (luck < 30 or is_always):
            return None
        if "falling banks" in self.deeds and luck >= 75 and (not reach or self.seed % 2):
            return score - STEP * (luck % 4)
        halved = score + -(-total // (2 * STEP)) * STEP
        other = [new + total, halved, min(new, self.goal), new + STEP * (luck % 3)][self.seed % 4]
        if "other gains past the goal" in self.deeds:
            return other
        if "other gains" in self.deeds and not reach:
            return min([halved, new + STEP][luck % 2], self.goal - STEP)
        return new

    def after_farkle(self, score, cause):
        if cause == "farkle" and "moved by any farkle" in self.deeds:
            cause = ["down", "up", "farkle"][hash((self.seed, score * (self.seed % 2))) // 8 % 3]
        higher = max(min(score + STEP * (1 + self.seed % 2), self.goal - STEP), score)
        return {"down": score - STEP, "up": higher, "wiped": 0, "farkle": score}[cause]


def draw(rng, wanted):
    """A dict shaped like a rule file, and a variant. They have the `wanted` deeds and keys."""
    has = {name for name, chance in (DEEDS | KEYS).items() if rng.random() < chance} | set(wanted)
    players = 4 if "four players" in has else 3 if "three players" in has else 2
    goal = STEP * rng.choice({2: [3, 4, 5, 6], 3: [3, 4], 4: [2]}[players])
    dice = (
        4 if "open sets" in has else rng.choice([2, 2, 3] if "last pair" in has else [1, 2, 2, 3])
    )
    scoring = {"singles": {"1": STEP, "5": STEP * rng.choice([1, 2])}}
    turn = {key: STEP * rng.randint(2, 4) for key in ("entry", "min_bank") if key in has}
    turn |= {
        "must_take_all": "must_take_all" in has,
        "must_roll_hot_dice": "forced hot dice" in has,
    }
    rules = {"goal": goal, "players": players, "scoring": scoring, "turn": turn}
    rules["end"] = {"exact": "exact" in has}
    if "open sets" in has:
        turn["add_to_sets"] = True
        scoring |= {"singles": {"1": STEP}, "triples": [3 * STEP, *[2 * STEP] * 5]}
        scoring["larger_sets"] = "double"
    if "winning groups" in has:
        scoring["wins"] = ["23"]
    if "last pair" in has:
        scoring["last_pair"] = STEP * rng.choice([0, 0, 1])
    if "piggybacking" in has:
        turn["piggyback"] = rng.choice([True, True, "on_board"])
    if "a last turn" in has:
        rules["end"]["rule"] = rng.choice(["final_turn", "equal_turns"])
        rules["end"]["tie"] = (
            rng.choice(["leader", "split", "chaser"]) if players == 2 else "leader"
        )
    if "a penalty" in has:
        rules["penalty"] = {"points": STEP * rng.randint(1, 3), "farkles": rng.choice([1, 2, 2])}
        rules["penalty"]["floor"] = -STEP * rng.randint(0, 2 if players == 2 else 1)
    weights = [[1, 2, 2, 0, 1, 0], [2, 3, 0, 3, 1, 0]] if dice < 4 else [[1, 2, 2, 2, 0, 0]] * 2
    if "dice sets" in has:
        rules["kinds"] = {"a": {"weights": weights[0]}, "z": {"weights": weights[1], "joker": 4}}
        scoring.setdefault("triples", [2 * STEP, 0, 0, 0, 3 * STEP, 0])
        sets = range(rng.choice([1, players]))
        rules["dice_sets"] = [rng.choices("aaz", k=max(dice, 2)) for _ in sets]
    else:
        rules |= {"dice": dice, "weights": rng.choice(weights)}
    deeds = tuple(deed for deed in DEEDS if deed in has)
    return rules, RandomVariant(rng.randrange(10**6), deeds, goal)


def draw_turn(plain, rng):
    """The keywords of a turn's start, which may be a last turn."""
    keys, players = plain.keys, plain.players
    seat, (score, *others) = rng.randrange(players), rng.choices(plain.scores, k=players)
    earliest = {"first": players, "final_turn": 0, "equal_turns": players - 1 - seat}[keys.ending]
    if earliest < len(others) and rng.random() < 0.4:
        others[rng.randrange(earliest, len(others))] = plain.scores.stop + STEP * rng.randrange(2)
    farkles, *counts = (rng.randrange(keys.streak) for _ in range(players))
    scores = {"seat": seat, "score": score, "others": others}
    return scores | {"farkles": farkles, "opponent_farkles": counts}


def named(hand):
    """A plain solver's hand, as the keywords of a state."""
    state = {"dice": len(hand.kinds), "memory": hand.memory, "then": hand.then}
    state |= {"hand": hand.kinds} if all(hand.kinds) else {}
    return state | ({"open_set": hand.open_set} if hand.open_set else {})
