// Why a rule bites: what it forbids, what it lets a keep do, and what it makes a farkle cost.

/** @import { Game } from "./game.js" */
/** @import { Position } from "./position.js" */
import { keepAt } from "./moves.js";
import { farkleMark } from "./news.js";
import { diceName, FACES, leastBank, openSets, points } from "./words.js";

const LARGEST_SET = 6;

/**
 * What takes away the choice between rolling and banking, if anything does.
 * @param {Game} game
 * @param {State} state
 * @returns {{brief: string, sentence: string} | null}
 */
export function constraint(game, state) {
  const [{ then, may_bank }, total] = [game.hand(state), points(state.turn)];
  if (game.hasLanded(state)) return null;
  if (then === "bank") {
    const end = game.mayBank(state) ? "with a bank" : `in a farkle: ${total} cannot be banked`;
    return { brief: "The turn ends", sentence: `That ends the turn, ${end}.` };
  }
  if (then === "roll") {
    return {
      brief: "Must roll on",
      sentence: "The next roll must be made, with no bank before it.",
    };
  }
  if (state.turn < game.least(state)) return leastBank(game, state);
  if (!may_bank) return { brief: "Hot dice must roll", sentence: "Hot dice must be rolled." };
  if (game.mayBank(state)) return null;
  return { brief: "Bank is barred", sentence: `Banking ${total} is barred at this score.` };
}

/**
 * How a keep comes by points that its faces do not show, or nothing.
 * @param {Position} position before the keep
 * @param {Keep} keep
 */
export function keepReason({ game, state }, keep) {
  const faces = keep.dice.map((die) => die.face).sort();
  const [worth, ...stood] = game.jokers[faces.map((face) => FACES[face]).join("")] ?? [];
  if (worth === keep.points) {
    return `The ${stood.length > 1 ? "jokers stand for" : "joker stands for a"} ${stood.join(" ")}.`;
  }
  const joins = openSets(game.hand(state)).flatMap((alike) => {
    const added = faces.filter((face) => FACES[face] === alike[0]);
    if (!added.length || alike.length + added.length > LARGEST_SET) return [];
    const verb = added.length > 1 ? "join" : "joins";
    return `The ${added.join(" ")} ${verb} the set ${[...alike].join(" ")}.`;
  });
  return joins.join(" ");
}

/**
 * The keeps of a roll that an exact goal forbids, in a sentence, or nothing.
 * @param {Position} position
 */
export function overshoots({ game, state, diceSet, hand, roll }) {
  if (!game.rules.exact) return "";
  const room = game.room(state);
  const over = diceSet.keeps(hand, roll).filter((keep) => keep.points > room);
  const least = over.at(-1);
  if (!least) return "";
  const more = over.length > 1 ? ", or more," : "";
  return `Keeping ${diceName(least.dice)} for ${points(least.points)}${more} would pass the goal.`;
}

/** @param {Position} position whose held dice make no keep */
export function whyNoKeep({ game, state, held, keeps, diceSet, hand, roll }) {
  if (game.rules.must_take_all && !game.hasVariant) {
    return `These rules make you keep every die that scores: ${diceName(keeps[0].dice)}.`;
  }
  if (!held.length) return "Tap the dice to keep.";
  const over = keepAt({ dice: diceSet.dice(hand, roll), keeps: diceSet.keeps(hand, roll) }, held);
  if (over) {
    return `Those dice make ${points(over.points)}, which would pass the goal: you need exactly ${points(game.room(state))}.`;
  }
  if (game.hasVariant) return "These rules do not let you keep just those dice.";
  return "Every die that you keep must score.";
}

/**
 * Why a roll has no keep, and what that loses.
 * @param {Position} position
 */
export function farkleNews(position) {
  const { game, state, diceSet, hand, roll, cause, turn } = position;
  const plain = game.hasVariant ? "no keep is allowed" : "nothing scores";
  const scores = diceSet.keeps(hand, roll).length > 0;
  const why = scores ? "every keep would pass the goal" : cause ? game.causes[cause].name : plain;
  const { farkles } = game.rules;
  const streak = game.isAtRisk(state) && farkles > 1 && `That is ${farkles} in a row, which`;
  const mark = farkleMark(position, cause);
  const sentences = [
    `Farkle: ${why}.`,
    turn && `This turn’s ${points(turn)} is lost.`,
    mark && `${streak || "It"} ${mark}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * A warning of the penalty that the next farkle would bring, or nothing.
 * @param {Position} position
 */
export function risk(position) {
  const { game, state } = position;
  const mark = state.farkles > 0 && game.isAtRisk(state) && farkleMark(position);
  return mark ? `One more farkle ${mark}.` : "";
}
