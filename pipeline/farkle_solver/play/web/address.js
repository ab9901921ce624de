// A position as the part of an address after its "?", and back. docs/page.md lists the fields.

/** @import { Game } from "./game.js" */
import { LEVELS } from "./opponents.js";
import { MOST_PLAYERS, Position } from "./position.js";
import { below, limits, need, readNumber } from "./typed_input.js";
import { FACES, points } from "./words.js";

export const LONGEST_NAME = 20;

const TURN_START = ["score", "opponent", "farkles", "opponent_farkles", "seat"];
const HAND = ["dice", "hand", "open_set", "memory", "then"];
const IN_A_TURN = [...TURN_START, "mover", "turn", ...HAND, "roll"];
const FIELDS = {
  explore: [...TURN_START, "turn", ...HAND],
  advise: [...IN_A_TURN, "others", "name"],
  play: [...IN_A_TURN, "held", "way", "level", "seed", "thrown"],
};
const MOST_THROWN = 10 ** 9;

/** @typedef {keyof typeof FIELDS} ViewName */

/**
 * The address, less what `readAddress` would assume.
 * @param {Position} position
 */
export function addressOf(position) {
  const { game, players, mover, turn, roll, held, match, diceSet } = position;
  const [you, ...others] = players;
  const hand = diceSet.hands[position.hand];
  const isFull = position.hand === diceSet.full;
  const fields = {
    ...match,
    thrown: match?.thrown || "",
    score: you.score,
    [others.length > 1 ? "others" : "opponent"]: others.map((other) => other.score).join(),
    turn: turn || "",
    dice: isFull ? "" : roll.length,
    hand: isFull || !hand.dice[0].name ? "" : hand.dice.map((kind) => kind.name).join(),
    open_set: hand.open_set.join(""),
    memory: hand.remembers,
    then: hand.then === "choose" ? "" : hand.then,
    farkles: you.farkles || "",
    opponent_farkles: others.some((o) => o.farkles) ? others.map((o) => o.farkles).join() : "",
    seat: position.seat || (game.endsWithTheRound && position.isGoalBanked ? 0 : ""),
    mover: mover || "",
    roll: roll.some(Boolean) ? roll.map((face) => FACES[face]).join("") : "",
    held: held.join(),
    way: position.way || "",
  };
  const stated = Object.entries(fields).filter(([, value]) => value !== "");
  const names = players.some(({ name }) => name) ? players.map(({ name }) => ["name", name]) : [];
  const pairs = [...stated, ...names].map(([field, value]) => [`${field}`, `${value}`]);
  return `${new URLSearchParams(pairs)}`.replaceAll("%2C", ",");
}

/**
 * The position with these fields, and the rest as at the opening.
 * @param {Game} game
 * @param {ViewName} view
 * @param {string} address
 */
export function readAddress(game, view, address) {
  const given = new URLSearchParams(address);
  for (const [field] of given) {
    need(FIELDS[view].includes(field), `“${field}” is not one of ${FIELDS[view].join(", ")}.`);
  }
  const players = readPlayers(game, given, view === "advise" ? game.players : 2);
  const mover = numberIn(given, "mover", below(players.length));
  const isChaser =
    game.endsWithTheRound && players.slice(1).some((p) => p.score >= game.rules.goal);
  const seats = below(game.endsWithTheRound ? players.length : game.seats);
  const seat = numberIn(given, "seat", seats, isChaser ? seats.max : 0);
  const match = view === "play" ? readMatch(given) : null;
  const start = Position.start(game, { players, seat, mover, match });
  if (start.isOver) return start;
  const turn = numberIn(given, "turn", limits(game).turn);
  return checked(readDice(start.with({ turn }), given, view));
}

/**
 * @param {URLSearchParams} given
 * @param {string} field
 * @param {Limits} range
 */
function numberIn(given, field, range, otherwise = 0) {
  const text = given.get(field);
  return text === null ? otherwise : readNumber(text, range, `Its ${field}`);
}

/**
 * @param {Game} game
 * @param {URLSearchParams} given
 * @param {number} usual the number of players, if no opponent is given
 * @returns {Player[]}
 */
function readPlayers(game, given, usual) {
  need(!(given.has("others") && given.has("opponent")), "Give opponent or others, not both.");
  const opponent = given.get("opponent");
  const alone = opponent === null ? Array(usual - 1).fill("0") : [opponent];
  const others = given.get("others")?.split(",") ?? alone;
  const scores = [given.get("score") ?? "0", ...others];
  const streaks = [given.get("farkles"), ...(given.get("opponent_farkles")?.split(",") ?? [])];
  const names = given.getAll("name").map((name) => name.trim());
  need(scores.length <= mostPlayers(game), `This page seats up to ${mostPlayers(game)} players.`);
  need(names.length <= scores.length, "It has more names than scores.");
  need(streaks.length <= scores.length, "It has more farkle counts than scores.");
  const isShort = (/** @type {string} */ name) => name.length <= LONGEST_NAME;
  need(names.every(isShort), `A name has up to ${LONGEST_NAME} letters.`);
  return scores.map((score, player) => ({
    name: names[player] ?? "",
    score: readNumber(score, limits(game).score, player ? "An opponent’s score" : "Your score"),
    farkles: readNumber(streaks[player] ?? "0", limits(game).farkles, "Farkles in a row"),
  }));
}

/**
 * Where each of two seats has its own dice, there are none for a third. Nor does a losing roll
 * say which of the others would win.
 * @param {Game} game
 */
export function mostPlayers(game) {
  return game.diceSets.length > 1 || game.causes.some((cause) => cause.loses) ? 2 : MOST_PLAYERS;
}

/**
 * @param {URLSearchParams} given
 * @returns {Match}
 */
function readMatch(given) {
  const level = given.get("level") ?? LEVELS[0];
  need(LEVELS.includes(level), `The levels are ${LEVELS.join(", ")}.`);
  const seed = numberIn(given, "seed", below(2 ** 32), anySeed());
  return { seed, level, thrown: numberIn(given, "thrown", below(MOST_THROWN)) };
}

export function anySeed() {
  return crypto.getRandomValues(new Uint32Array(1))[0];
}

/**
 * @param {Position} start with the full hand
 * @param {URLSearchParams} given
 * @param {ViewName} view
 */
function readDice(start, given, view) {
  const all = start.dice.map((die) => die.kind.name);
  const named = given.get("hand")?.split(",");
  const count = numberIn(
    given,
    "dice",
    { min: 1, max: all.length, step: 1 },
    (named ?? all).length,
  );
  const isMixed = new Set(all).size > 1;
  need(named || !isMixed || count === all.length, "These dice differ, so give the hand too.");
  const kinds = named ?? all.slice(0, count);
  const carried = {
    open_set: [...(given.get("open_set") ?? "")].map(Number).sort(),
    memory: readMemory(start.game, given.get("memory")),
  };
  const then = given.get("then") ?? "choose";
  // Explore also has columns for the hands that cannot roll.
  const thens = ["choose", "roll", ...(view === "explore" ? ["bank"] : [])];
  need(thens.includes(then), `Its then: use ${thens.join(" or ")}.`);
  const find = (/** @type {string} */ then) => start.diceSet.find(kinds, { ...carried, then });
  const hand = find(then) ?? (given.has("then") ? undefined : find("roll"));
  need(hand !== undefined && kinds.length === count, "No such hand can be left of these dice.");
  const typed = [...(given.get("roll") ?? "").toUpperCase()];
  need(typed.length <= count, `Its roll: give up to ${count} faces.`);
  // The faces follow the hand as it was given, and a position has its kinds sorted.
  const order = [...kinds.keys()].sort((a, b) => +(kinds[a] > kinds[b]) - +(kinds[a] < kinds[b]));
  const roll = order.map((place) => FACES.indexOf(typed[place] ?? FACES[0]));
  const places = given.get("held")?.split(",") ?? [];
  const held = [...new Set(places.map((place) => readNumber(place, below(count), "Its held")))];
  const ways = start.with({ hand, roll }).keeps.map((keep) => keep.ways);
  const way = numberIn(given, "way", below(Math.max(1, ...ways)));
  return start.with({ hand, roll, held, way });
}

/**
 * A memory's number, from its text. Spaces, and the quotes around a string, may be left out.
 * @param {Game} game
 * @param {string | null} typed
 */
function readMemory({ memories }, typed) {
  if (typed === null) return 0;
  const bare = (/** @type {string} */ text) => text.replace(/\s|^'|'$/g, "");
  const same = memories.indexOf(typed);
  const memory = same < 0 ? memories.map(bare).indexOf(bare(typed)) : same;
  need(memory >= 0, "No turn has this memory.");
  return memory;
}

/** @param {Position} position that is not played out */
function checked(position) {
  const { game, players, mover, turn, roll, isWhole } = position;
  const { goal, exact } = game.rules;
  const isPossible = position.dice.every(({ face, kind }) => !face || kind.faces.includes(face));
  need(isPossible, "Its roll has a face that its die cannot show.");
  need(isWhole || !(position.match && roll.some(Boolean)), "Its roll: give every die’s face.");
  need(isWhole || !position.held.length, "Only the dice of a roll can be held.");
  const room = goal - players[mover].score;
  need(!exact || turn < room, `The goal is exact, so keep the turn total under ${points(room)}.`);
  const most = game.reach - players[mover].score;
  need(turn <= most, `The variant’s banks are known for a turn total of up to ${points(most)}.`);
  need(
    !position.isOverdue,
    `Whoever is still to play in this round has less than ${points(goal)}: change a score, or who moved first.`,
  );
  return position;
}
