// Every way in which a position changes. Each move refuses what the rules forbid, so a saved game
// is checked by making its moves again.

/** @import { Position } from "./position.js" */
import { readAddress } from "./address.js";
import { spelt } from "./dice_set.js";
import { nextRoll } from "./seeded_dice.js";
import { BadInput, farthest, need, readNumber } from "./typed_input.js";
import { leastBank, points } from "./words.js";

/**
 * @typedef {["begin", string] | ["correct", string] | ["tap", number] | ["clear", number]
 *   | ["throw"] | ["hold", number[], number?] | ["keep", number[], Action, number?]
 *   | ["bank", string] | ["farkle", number?]} Move
 */

const FORBIDDEN = "The rules do not allow that now.";

/**
 * @param {Position} position
 * @param {Move} move
 * @returns {Position}
 */
export function after(position, move) {
  const isRevision = ["begin", "correct", "clear"].includes(move[0]);
  need(isRevision || !position.isOver, "The game is over.");
  switch (move[0]) {
    case "begin":
      return readAddress(position.game, position.match ? "play" : "advise", move[1]);
    case "correct":
      return correct(position, move[1]);
    case "tap":
      return tap(position, move[1]);
    case "clear":
      return clear(position, move[1]);
    case "throw":
      return throwDice(position);
    case "hold":
      return hold(position, move[1], move[2]);
    case "keep":
      return keep(position, move[1], move[2], move[3]);
    case "bank":
      return bankTyped(position, move[1]);
    case "farkle":
      return farkle(position, move[1]);
    default:
      throw new BadInput("There is no such move.");
  }
}

/**
 * The keeps that the dice in these places make. Only a variant has more than one.
 * @param {{dice: Die[], keeps: Keep[]}} position
 * @param {number[]} places
 */
export function keepsAt({ dice, keeps }, places) {
  const picked = spelt(dice.filter((_, place) => places.includes(place)));
  return keeps.filter((each) => spelt(each.dice) === picked);
}

/**
 * @param {{dice: Die[], keeps: Keep[]}} position
 * @param {number[]} places
 */
export function keepAt(position, places, way = 0) {
  return keepsAt(position, places).find((each) => each.way === way);
}

/**
 * The position once the mover has banked this turn total.
 * @param {Position} position
 * @param {number} total
 */
export function banked(position, total) {
  const score = position.game.afterBank(position.state, total);
  need(score !== null, `Banking ${points(total)} is barred at this score.`);
  return endTurn(position, { cause: "bank", total }, { score, farkles: 0 });
}

/**
 * The position once the mover has farkled.
 * @param {Position} position
 */
export function farkled(position, cause = 0) {
  const { game, state, turn } = position;
  const outcome = game.afterFarkle(state, cause);
  return endTurn(
    position,
    { cause: "farkle", lost: turn, isPenalised: game.isAtRisk(state) },
    outcome,
  );
}

/**
 * Take the scores and the turn from an address, and keep the game's past.
 * @param {Position} position
 * @param {string} address
 */
function correct(position, address) {
  const next = readAddress(position.game, "advise", address);
  need(!position.match && next.players.length === position.players.length, FORBIDDEN);
  /** @type {Entry[]} */
  const changes = next.players.flatMap(({ score: after }, player) => {
    const before = position.players[player].score;
    return after === before ? [] : { player, cause: "correction", before, after, rolls: [] };
  });
  const isHandedOver = next.turn === position.turn && next.diceSet === position.diceSet;
  const rolls = next.mover === position.mover || isHandedOver ? position.rolls : [];
  return next.with({ rolls, entries: [...position.entries, ...changes] });
}

/**
 * Say what the first blank die shows.
 * @param {Position} position
 * @param {number} face
 */
function tap(position, face) {
  const place = position.roll.indexOf(0);
  need(!position.match && position.dice[place]?.kind.faces.includes(face), FORBIDDEN);
  return position.with({ roll: position.roll.with(place, face) });
}

/**
 * @param {Position} position
 * @param {number} place
 */
function clear(position, place) {
  need(!position.match && position.roll[place] > 0, FORBIDDEN);
  return position.with({ roll: position.roll.with(place, 0) });
}

/** @param {Position} position */
function throwDice(position) {
  const { match, diceSet, hand } = position;
  need(match && !position.isWhole, FORBIDDEN);
  const roll = nextRoll(match, diceSet.hands[hand].dice);
  const next = position.with({ roll, match: { ...match, thrown: match.thrown + roll.length } });
  const { keeps } = next;
  return hold(next, keeps.length === 1 ? keeps[0].places : []);
}

/**
 * @param {Position} position
 * @param {number[]} places
 * @param {number} [way] by default, the first that is legal
 */
function hold(position, places, way) {
  need(position.match && position.isWhole, FORBIDDEN);
  need(way === undefined || keepAt(position, places, way), FORBIDDEN);
  const held = [...position.roll.keys()].filter((at) => places.includes(at));
  return position.with({ held, way: way ?? keepsAt(position, held)[0]?.way ?? 0 });
}

/**
 * Set dice aside, and bank or roll on. In a match, rolling on throws the dice.
 * @param {Position} position
 * @param {number[]} places
 * @param {Action} action
 */
function keep(position, places, action, way = 0) {
  const { game, state, dice } = position;
  const found = keepAt(position, places, way);
  need(found && ["roll", "bank"].includes(action), FORBIDDEN);
  const { turn, hand } = game.afterKeep(state, found);
  need(game.allows({ ...state, turn, hand }, action), FORBIDDEN);
  const rolls = [...position.rolls, { dice, keep: { ...found, places } }];
  const next = position.with({ turn, rolls }).withHand(hand);
  if (action === "bank") return game.mayBank(next.state) ? banked(next, turn) : farkled(next);
  return next.match ? throwDice(next) : next;
}

/**
 * End the turn on a total that was typed, whatever dice led to it.
 * @param {Position} position
 * @param {string} typed
 */
function bankTyped(position, typed) {
  const { game, state } = position;
  need(!position.match && !position.isWhole, FORBIDDEN);
  const { step, exact } = game.rules;
  const total = readNumber(typed, { min: 0, max: Infinity, step }, "Points banked");
  const max = farthest(game) - state.score;
  const limit = exact ? "That would pass the goal" : "That is past what this page knows";
  need(total <= max, `${limit}: bank ${points(max)} at most.`);
  // An exact goal may be nearer than the least bank.
  need(total >= Math.min(game.least(state), max), leastBank(game, state).sentence);
  const least = state.turn + (game.allows(state, "bank") ? 0 : step);
  need(
    total >= least,
    `With the ${points(state.turn)} kept so far, bank ${points(least)} or more.`,
  );
  return banked(position, total);
}

/**
 * @param {Position} position
 * @param {number} stated the cause, unless the dice show it. One that loses needs its dice
 */
function farkle(position, stated = 0) {
  const { game, isWhole, keeps, cause, match, dice, rolls } = position;
  need(isWhole ? !keeps.length : !match && game.causes[stated]?.loses === false, FORBIDDEN);
  if (!isWhole) return farkled(position, stated);
  return farkled(position.with({ rolls: [...rolls, { dice, keep: null }] }), cause);
}

/**
 * @param {Position} position
 * @param {Pick<Entry, "cause" | "total" | "lost" | "isPenalised">} how
 * @param {{score: number, farkles: number}} outcome
 */
function endTurn(position, how, outcome) {
  const { mover, players, entries, rolls, order } = position;
  const entry = {
    player: mover,
    ...how,
    before: players[mover].score,
    after: outcome.score,
    rolls,
  };
  const scored = players.with(mover, { ...players[mover], ...outcome });
  return position.with({ players: scored, entries: [...entries, entry] }).passedTo(order[1]);
}
