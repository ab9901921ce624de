// A position in sentences.

/** @import { Position } from "./position.js" */
import { banked, farkled } from "./moves.js";
import { diceName, openSets, playerName, points } from "./words.js";

const LIST = new Intl.ListFormat("en-US");

/**
 * Such as "You win" or "Ada wins".
 * @param {Position} position
 * @param {number} player
 * @param {string} verb
 */
export function does(position, player, verb) {
  const name = playerName(position, player);
  return `${name} ${verb}${/^(you|i|we|they)$/i.test(name) ? "" : "s"}`;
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
export function turnNews(position, { player, total, lost, isPenalised, before, after }) {
  const [name, change] = [playerName(position, player), after - before];
  if (total) return `${name} banked ${points(total)}${change === total ? "" : `, ${net(change)}`}.`;
  const farkle = `${name} farkled${lost ? ` and lost ${points(lost)}` : ""}`;
  if (change >= 0) return `${farkle}${change ? `, ${net(change)}` : ""}.`;
  const { farkles } = position.game.rules;
  const streak = isPenalised && farkles > 1 ? ` for ${farkles} in a row` : "";
  return `${farkle}, with a penalty of ${points(-change)}${streak}.`;
}

/** @param {number} change in a score */
function net(change) {
  if (!change) return "for no gain";
  return `for a ${change > 0 ? "gain" : "loss"} of ${points(Math.abs(change))}`;
}

/**
 * What the hand carries besides its dice.
 * @param {Position} position
 */
export function carried({ diceSet, hand }) {
  const { remembers } = diceSet.hands[hand];
  const memory = remembers && `The turn remembers ${remembers}.`;
  return [openSet(diceSet.hands[hand]), memory].filter(Boolean).join(" ");
}

/** @param {Hand} hand */
function openSet(hand) {
  const sets = openSets(hand).map((alike) => [...alike].join(" "));
  if (sets.length > 1) return `The sets ${LIST.format(sets)} are open.`;
  return sets.length ? `The set ${sets[0]} is open.` : "";
}

/**
 * What a farkle would do to the score, such as "costs 500", or nothing.
 * @param {Position} position
 */
export function farkleMark(position, cause = 0) {
  const change = farkled(position, cause).players[position.mover].score - position.state.score;
  return change ? changeName(change) : "";
}

/** @param {number} change in a score */
function changeName(change) {
  return change < 0 ? `costs ${points(-change)}` : `adds ${points(change)}`;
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
  if (game.afterBank(state, needed) === null) return "Last turn. No bank can pass the leader.";
  const aim = banked(position, needed).isOver ? "win" : "lead";
  const level = game.toFinish(state, 0);
  const tie = game.afterBank(state, level) === state.opponent ? tieAt(level, game.rules.tie) : "";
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
 * What ending the turn would settle or change, in a word or two, or nothing.
 * @param {Position} position
 * @param {Keep} [keep] that is made first
 */
export function bankMark(position, keep) {
  const { game, state, mover } = position;
  const next = keep ? game.afterKeep(state, keep) : state;
  if (!game.mayBank(next)) return farkleMark(position);
  const { isGoalBanked, isOver, leaders, winners, players } = banked(position, next.turn);
  const change = players[mover].score - state.score;
  if (!isGoalBanked) return change === next.turn ? "" : changeName(change);
  if (!winners.includes(mover)) return leaders.includes(mover) ? "ties and loses" : "loses";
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
  if (position.isLostByRoll) {
    return `${does(position, position.mover, "lose")} at once, by rolling ${diceName(dice)}. ${wins}.`;
  }
  const [top, second] = players.map((player) => player.score).sort((a, b) => b - a);
  if (leaders.length === 1) return `${wins}, ${points(top)} to ${points(second)}.`;
  const names = LIST.format(leaders.toSorted().map((player) => playerName(position, player)));
  const level = `${names} tie at ${points(top)}`;
  if (winners.length > 1) return `${level}, and share the win.`;
  return `${level}. ${wins}, since a tie goes to the ${game.rules.tie ? "chaser" : "leader"}.`;
}
