// Reading the numbers that people type, in a field or in the address.

/** @import { Game } from "./game.js" */
import { points } from "./words.js";

// A longer turn would keep a phone busy for seconds.
const MOST_STEPS_PAST_GOAL = 10_000;

/** Its message says what to change. */
export class BadInput extends Error {}

/**
 * @param {unknown} condition
 * @param {string} message
 * @returns {asserts condition}
 */
export function need(condition, message) {
  if (!condition) throw new BadInput(message);
}

/**
 * Do something, and give the message of its `BadInput`, or nothing.
 * @param {() => void} act
 */
export function problemWith(act) {
  try {
    act();
    return "";
  } catch (error) {
    if (error instanceof BadInput) return error.message;
    throw error;
  }
}

/**
 * @param {number} count
 * @returns {Limits} from 0, to one less than the count
 */
export function below(count) {
  return { min: 0, max: count - 1, step: 1 };
}

/**
 * The most that a score and its turn total may add up to.
 * @param {Game} game
 */
export function farthest({ rules: { goal, step, exact }, reach }) {
  return exact ? goal : Math.min(goal + MOST_STEPS_PAST_GOAL * step, reach);
}

/**
 * @param {Game} game
 * @returns {Record<"score" | "turn" | "farkles", Limits>}
 */
export function limits(game) {
  const { rules } = game;
  const { floor, step } = rules;
  const far = farthest(game);
  return {
    score: { min: floor, max: far + game.mostExtra, step },
    turn: { min: 0, max: Math.max(far - floor, rules.entry), step },
    farkles: below(rules.farkles),
  };
}

/**
 * @param {string} text
 * @param {Limits} limits
 * @param {string} label what a message calls it
 */
export function readNumber(text, { min, max, step }, label) {
  const typed = text.trim().replace("−", "-");
  need(/^-?(\d+|[1-9]\d{0,2}([,. ]\d{3})+)$/.test(typed), `${label}: give a whole number.`);
  const value = Number(typed.replace(/[,. ]/g, "")) + 0; // adding 0 makes -0 plain
  const range = min === max ? points(min) : `${points(min)} to ${points(max)}`;
  need(min <= value && value <= max, `${label}: use ${range}.`);
  const lower = Math.floor(value / step) * step;
  const nearest = `${points(lower)} or ${points(lower + step)}`;
  need(value === lower, `${label}: points go in ${points(step)}s, so use ${nearest}.`);
  return value;
}
