// A position in sentences.

/** @import { Position } from "./position.js" */
import { banked } from "./moves.js";
import { diceName, openSets, playerName, points } from "./words.js";

const LIST = new Intl.ListFormat("en-US");

/**
 * Such as "You win" or "Ada wins".
 * @param {Position} position
 * @param {number} player
 * @param {string} verb
 */
export function does(position, player, verb) {
  const ending = player === 0 && !position.players[0].name ? "" : "s";
  return `${playerName(position, player)} ${verb}${ending}`;
}

/**
 * How the turn before this one ended, until a die of this one is known.
 * @param {Position} position
 */
export function latestNews(position) {
  const entry = position.entries.at(-1);
  const hasGoneOn = position.turn || position.rolls.length || position.roll.some(Boolean);
  return entry && entry.cause !== "correction" && !hasGoneOn ? turnNews(position, entry) : "";
}

/**
 * @param {Position} position
 * @param {Entry} entry of a turn
 */
export function turnNews(position, { player, cause, before, after }) {
  const name = playerName(position, player);
  if (cause === "bank") return `${name} banked ${points(after - before)}.`;
  return `${name} farkled${after < before ? `, with a penalty of ${points(before - after)}` : ""}.`;
}

/** @param {Position} position */
export function openSet({ diceSet, hand }) {
  const sets = openSets(diceSet.hands[hand]).map((alike) => [...alike].join(" "));
  if (sets.length > 1) return `The sets ${LIST.format(sets)} are open.`;
  return sets.length ? `The set ${sets[0]} is open.` : "";
}

/**
 * Why a roll has no keep.
 * @param {Position} position
 */
export function farkleNews({ diceSet, hand, roll }) {
  const scores = diceSet.keeps(hand, roll).length > 0;
  return scores ? "Farkle: every keep would pass the goal." : "Farkle: nothing scores.";
}

/**
 * What the mover is playing for, once that is more than the goal. It stays in view all turn.
 * @param {Position} position
 */
export function target(position) {
  const { game, state, mover, isOver, isLastRound } = position;
  if (isOver) return "";
  const needed = game.needed(state);
  const needs = `${does(position, mover, "need")} ${game.rules.exact ? "exactly " : ""}`;
  if (game.rules.exact) return `${needs}${points(needed - state.turn)} more.`;
  if (!isLastRound) return "";
  const aim = banked(position, needed).isOver ? "win" : "lead";
  const level = state.opponent - state.score;
  const tie = level < game.least(state) ? "" : tieAt(level, game.rules.tie);
  return `Last turn. ${needs}to bank ${points(needed)} to ${aim}.${tie}`;
}

/**
 * @param {number} total
 * @param {number} share the chaser's
 */
function tieAt(total, share) {
  if (share === 1) return " That ties, and the chaser takes a tie.";
  return ` ${points(total)} ties, ${share ? "and shares the win" : "and the leader keeps a tie"}.`;
}

/**
 * What banking a total would settle, in a word or two, or nothing.
 * @param {Position} position
 * @param {number} total
 */
export function bankMark(position, total) {
  const { isGoalBanked, isOver, leaders, winners } = banked(position, total);
  if (!isGoalBanked) return "";
  if (!winners.includes(position.mover)) {
    return leaders.includes(position.mover) ? "ties and loses" : "loses";
  }
  if (winners.length > 1) return "ties";
  return isOver ? "wins" : "a last turn follows";
}

/**
 * Who won, and by what.
 * @param {Position} position that is over
 */
export function result(position) {
  const { game, players, leaders, winners, dice } = position;
  const wins = does(position, winners[0], "win");
  if (position.isWonByRoll) return `${wins} at once, by rolling ${diceName(dice)}.`;
  const [top, second] = players.map((player) => player.score).sort((a, b) => b - a);
  if (leaders.length === 1) return `${wins}, ${points(top)} to ${points(second)}.`;
  const names = LIST.format(leaders.toSorted().map((player) => playerName(position, player)));
  const level = `${names} tie at ${points(top)}`;
  if (winners.length > 1) return `${level}, and share the win.`;
  return `${level}. ${wins}, since a tie goes to the ${game.rules.tie ? "chaser" : "leader"}.`;
}
