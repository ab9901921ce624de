"""Random taps, reloads and Undo. Python's referee then replays the game that the page holds."""

import random

import pytest

from farkle_solver.game import flow
from farkle_solver.game.referee import Move, Referee, after_keep
from farkle_solver.game.scoring import Keep
from web_games import EQUAL, EXACT, FACEBOOK, GREED, JOINS, OWN_DICE, WINS, slow_past
from web_variants import varied

# Any button at all, be it on or off. Those that move a game on are likelier, so that some end.
TAP = """
const [picks, typed] = args;
const { views } = await probe.load("main.js");
const choose = (pick) => {
  if (probe.pause && pick < 0.3) probe.pause();
  for (const field of probe.all("#advice input")) field.value = typed;
  const onward = probe.all(
    ":is(#advice, #keypad, .answers) button, #actions [aria-disabled=false]");
  const some = pick < 0.8 && onward.length ? onward : probe.all(
    "section button:not(#notes *), form button");
  return some[Math.floor(((1000 * pick) % 1) * some.length)];
};
const plain = ({ face, kind }) => [face, kind.name];
const seen = picks.slice(1).map((pick) => {
  choose(pick).click();
  const { now } = views[location.hash.slice(1).split("?")[0]].journal;
  const past = (rolls, player) => rolls.map(({ dice, keep }) => {
    const next = keep && now.game.diceSet(now.seatOf(player)).hands[keep.next];
    return [dice.map(plain), keep && [keep.dice.map(plain), keep.points, next.memory, next.then]];
  });
  const ended = now.entries.map(
    (e) => [past(e.rolls, e.player), e.cause, e.total, e.after - e.before]);
  return JSON.stringify({
    turns: [...ended, [past(now.rolls, now.mover), null, null, 0]],
    players: now.players, mover: now.mover, turn: now.turn, dice: now.dice.map(plain),
    winners: now.isOver ? now.winners : null,
  });
});
return [[...new Set(seen)].map((each) => JSON.parse(each)), probe.aim(choose(picks[0]))];
"""

GAMES = {
    "a penalty": (FACEBOOK, 2, "advise?score=0"),
    "four players": (GREED.with_settings({"end.tie": "leader"}), 4, "advise?others=0,0,0"),
    "a match": (EQUAL, 2, "play?seed=1&level=medium"),
    "own dice": (OWN_DICE, 2, "play?seed=2&level=hard"),
    "an exact goal": (EXACT, 2, "advise?score=0"),
    "winning rolls": (WINS, 2, "advise?score=0"),
    "open sets": (JOINS, 2, "play?seed=3"),
    "a variant": ("thorny", 2, "advise?score=0"),
    "a match under a variant": ("thorny, a last turn", 2, "play?seed=4&level=easy"),
}


def keeps_of(referee, dice):
    """Python's keeps of some dice, keyed as the page gives them. The dice must be those to roll."""
    state = referee.state
    assert [kind for _, kind in dice] == sorted(state.hand or [""] * state.dice)
    found = state.keeps(referee.rules, [face for face, _ in dice])
    return {
        (tuple(sorted(zip(k.faces, k.kinds or [""] * 10, strict=False))), k.points, *k.recall): k
        for k in found
    }


def replay_turn(referee, rolls, cause, total, change):
    rules, seat, before, sort = referee.rules, referee.seat, referee.scores[referee.seat], 0
    assert not referee.is_over or not (rolls or cause)
    for dice, kept in rolls:
        legal = keeps_of(referee, dice)
        assert bool(kept) == bool(legal)
        if not kept:
            sort = referee.state.cause(rules, [face for face, _ in dice])
            continue
        keep = legal[tuple(sorted(map(tuple, kept[0]))), *kept[1:]]
        if keep.wins or keep.recall.then == "bank":
            after = after_keep(referee.state, Move(keep, "bank"))
            banks = keep.wins or after.may_bank(rules)
            assert (cause, total) == (("bank", after.turn) if banks else ("farkle", None))
            referee.play(Move(keep, "bank"))
            assert referee.scores[seat] == before + change
            return
        referee.play(Move(keep, "roll"))
    if cause == "farkle":
        referee.farkle(sort)
    elif cause == "bank":
        state, typed = referee.state, total - referee.turn
        assert typed >= 0 and flow.may_bank(rules, before, total)
        assert typed or state.may_bank(rules)
        assert not flow.is_exact(rules) or before + total <= rules.goal
        referee.play(Move(Keep((), typed, rules.dice), "bank"))
    assert referee.scores[seat] == before + change


def check(rules, shown):
    referee = Referee(rules)
    for turn in shown["turns"]:
        replay_turn(referee, *turn)
    assert [player["score"] for player in shown["players"]] == referee.scores
    assert [player["farkles"] for player in shown["players"]] == referee.farkles
    if referee.is_over:
        assert shown["winners"] in (
            [[0, 1], [1, 0]] if referee.winner is None else [[referee.winner]]
        )
        return
    assert (shown["mover"], shown["turn"]) == (referee.seat, referee.turn)
    is_whole = all(face for face, _ in shown["dice"])
    wins = is_whole and any(k.wins for k in keeps_of(referee, shown["dice"]).values())
    faces = [face for face, _ in shown["dice"]]
    if is_whole and flow.loses(rules, referee.state.cause(rules, faces)):
        assert shown["winners"] == [1 - referee.seat]
    else:
        assert shown["winners"] == ([referee.seat] if wins and rules.scoring.wins else None)


@pytest.mark.parametrize("game", slow_past(1, GAMES))
def test_no_state_is_reached_that_the_rules_forbid(visit, game):
    rules, players, address = GAMES[game]
    rules = varied(rules) if isinstance(rules, str) else rules
    page, rng = visit(rules, f"#{address}"), random.Random(game)
    # A new game takes its seed from here.
    steady = "crypto.getRandomValues = (numbers) => numbers.fill(args[0])"
    table, longest = rules.with_settings({"players": players}), 0
    for burst in range(6):
        page.run(steady, burst)
        picks, typed = [rng.random() for _ in range(30)], rng.choice([0, 50, 75, 300, 550])
        seen, point = page.run(TAP, picks, typed)
        for shown in seen:
            check(table, shown)
            longest = max(longest, len(shown["turns"]))
        page.touch(point)
        if burst % 2:
            before = page.screen()[2], page.texts(".player")
            page.reload()
            assert (page.screen()[2], page.texts(".player")) == before and not page.notice
    assert longest > 2
