// Numbers and plays as people read them.

/** @import { Game } from "./game.js" */
/** @import { Position } from "./position.js" */

/** Each face as it is typed, from a die that is not known yet to the joker. */
export const FACES = "-123456J";

const POINTS = new Intl.NumberFormat("en-US");
const TWO_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const TINY = 1e-4; // below this, a percentage with two decimals says nothing

/** @param {number} value */
export function points(value) {
  return POINTS.format(value).replace("-", "−");
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

/** @param {number} count */
export function diceCount(count) {
  return counted(count, "die", "dice");
}

/**
 * The chance of winning. Only a certainty reads 0% or 100%.
 * @param {Chance} chance
 */
export function percent({ win, lose }) {
  if (win < TINY) return win ? "<0.01%" : "0%";
  if (lose < TINY) return lose ? ">99.99%" : "100%";
  return `${(100 * win).toFixed(2)}%`;
}

/**
 * `percent`, marked if it is an estimate.
 * @param {Chance} chance
 * @param {boolean} isEstimated
 */
export function markedPercent(chance, isEstimated) {
  return (isEstimated ? "≈" : "") + percent(chance);
}

/**
 * What `percent` hides at either end, or nothing.
 * @param {Chance} chance
 */
export function longOdds({ win, lose }) {
  const small = Math.min(win, lose);
  if (!small || small >= TINY) return "";
  const games = small > 1e-12 ? TWO_DIGITS.format(1 / small) : (1 / small).toExponential(1);
  return `1 ${win < lose ? "win" : "loss"} in ${games}`;
}

/**
 * A difference between chances, on the scale of `percent`.
 * @param {number} gap
 */
export function cost(gap) {
  if (gap >= 1e-3) return `${(100 * gap).toFixed(2)}%`;
  return `${gap >= 1e-7 ? TWO_DIGITS.format(100 * gap) : (100 * gap).toExponential(1)}%`;
}

/**
 * The rule by which a turn total is too low to bank.
 * @param {Game} game
 * @param {State} state
 */
export function leastBank(game, state) {
  const least = points(game.least(state));
  if (game.least(state) === game.rules.min_bank) {
    return { brief: `A bank takes ${least}`, sentence: `Banking takes ${least} in one turn.` };
  }
  return {
    brief: `Getting on the board takes ${least}`,
    sentence: `Getting on the board takes ${least} in one turn.`,
  };
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Such as "1 5", or "1 (odd), 5 (fair)".
 * @param {Die[]} dice
 */
export function diceName(dice) {
  const names = dice.map(({ face, kind }) => FACES[face] + (kind.name && ` (${kind.name})`));
  return dice.length ? names.join(dice[0].kind.name ? ", " : " ") : "no dice";
}

/**
 * Each one's faces, such as "222" and "4444".
 * @param {Hand} hand
 * @returns {string[]}
 */
export function openSets({ open_set }) {
  return open_set.join("").match(/(.)\1*/g) ?? [];
}

/**
 * What a variant adds to a hand, such as "memory 2" and "must roll".
 * @param {Hand} hand
 */
export function handNotes({ remembers, then }) {
  const notes = [remembers && `memory ${remembers}`, then === "choose" ? "" : `must ${then}`];
  return notes.filter(Boolean);
}

/**
 * Such as "3 dice", "2 dice: fair, odd" or "2 dice, open set 4444".
 * @param {Hand} hand
 */
export function handName(hand) {
  const { dice } = hand;
  const kinds = dice[0].name && `: ${dice.map((kind) => kind.name).join(", ")}`;
  return [diceCount(dice.length) + kinds, ...handExtras(hand)].join(", ");
}

/**
 * All that a hand has besides its dice.
 * @param {Hand} hand
 */
export function handExtras(hand) {
  return [...openSets(hand).map((alike) => `open set ${alike}`), ...handNotes(hand)];
}

/**
 * A keep's points, with whatever else tells it from the other ways to keep its dice.
 * @param {Position} position before the keep
 * @param {Keep} keep
 */
export function wayName({ diceSet }, keep) {
  const notes = keep.ways > 1 ? handNotes(diceSet.hands[keep.next]) : [];
  return `for ${points(keep.points)}${notes.length ? ` (${notes.join(", ")})` : ""}`;
}

/**
 * Such as "roll 4 dice" or "bank 1,050", or "farkle" where a bank is forced and not allowed.
 * @param {Position} position before the keep
 * @param {Keep} keep
 * @param {Action} action
 */
export function actionName({ game, state }, keep, action) {
  const next = game.afterKeep(state, keep);
  if (action === "roll") return `roll ${diceCount(game.hand(next).dice.length)}`;
  return game.allows(next, "roll") || game.mayBank(next) ? `bank ${points(next.turn)}` : "farkle";
}

/**
 * Such as "keep 1 5 and roll 4 dice".
 * @param {Position} position before the keep
 * @param {Keep} keep
 * @param {Action} action
 */
export function playName(position, keep, action) {
  const way = keep.ways > 1 ? ` ${wayName(position, keep)}` : "";
  return `keep ${diceName(keep.dice)}${way} and ${actionName(position, keep, action)}`;
}

/**
 * @param {Pick<Position, "players" | "match">} position
 * @param {number} player
 */
export function playerName({ players, match }, player) {
  if (players[player].name || player === 0) return players[player].name || "You";
  if (match) return `${capitalised(match.level)} player`;
  return players.length === 2 ? "Opponent" : `Player ${player + 1}`;
}
