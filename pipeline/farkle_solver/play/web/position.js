// Reading a position from a form or from the address, and writing it back there.

/** @import { Game } from "./game.js" */
import { points } from "./words.js";

// A longer turn would keep a phone busy for seconds.
const MOST_STEPS_PAST_GOAL = 10_000;

/** Its message says what to change. */
export class BadInput extends Error {
  /**
   * @param {string} message
   * @param {string} field
   */
  constructor(message, field = "") {
    super(message);
    this.field = field;
  }
}

/** @typedef {{min: number, max: number, step: number}} Range */

/**
 * The values that each field can have.
 * @param {Game} game
 * @returns {Record<Field, Range>}
 */
export function ranges({ rules }) {
  const { floor, goal, step } = rules;
  const far = goal + MOST_STEPS_PAST_GOAL * step;
  const streak = { min: 0, max: rules.farkles - 1, step: 1 };
  return {
    score: { min: floor, max: goal - step, step },
    opponent: { min: floor, max: rules.chased[0] ? far : goal - step, step },
    turn: { min: 0, max: Math.max(far - floor, rules.entry), step },
    dice: { min: 1, max: rules.dice, step: 1 },
    farkles: streak,
    opponent_farkles: streak,
    seat: { min: 0, max: rules.seats - 1, step: 1 },
  };
}

/**
 * @param {string} text
 * @param {Range} range
 * @param {string} label
 * @param {string} field
 */
export function readNumber(text, { min, max, step }, label, field = "") {
  const typed = text.trim().replace("−", "-");
  /** @param {string} advice */
  const bad = (advice) => new BadInput(`${label}: ${advice}.`, field);
  if (!/^-?(\d+|[1-9]\d{0,2}([,. ]\d{3})+)$/.test(typed)) throw bad("give a whole number");
  const value = Number(typed.replace(/[,. ]/g, "")) + 0; // adding 0 makes -0 plain
  if (value < min || value > max) {
    throw bad(min === max ? `use ${min}` : `use ${points(min)} to ${points(max)}`);
  }
  if (value % step) {
    const below = Math.floor(value / step) * step;
    throw bad(`points go in ${points(step)}s, so use ${points(below)} or ${points(below + step)}`);
  }
  return value;
}

/**
 * The state with these fields, and the rest as at the opening.
 * @param {Game} game
 * @param {Field[]} fields that may be given
 * @param {URLSearchParams} given
 * @param {Partial<Record<Field, string>>} labels what a message calls each field
 */
export function readState(game, fields, given, labels = {}) {
  const state = { ...game.opening };
  const allowed = ranges(game);
  for (const [name, text] of given) {
    const field = fields.find((known) => known === name);
    if (!field) throw new BadInput(`“${name}” is not one of ${fields.join(", ")}.`);
    state[field] = readNumber(text, allowed[field], labels[field] ?? `Its ${field}`, field);
  }
  if (game.isLastTurn(state) && game.rules.seats === 2) {
    if (given.has("seat") && state.seat === 0) {
      const advice = `give the opponent less than ${points(game.rules.goal)}, or move second`;
      throw new BadInput(`Only the second player has a last turn: ${advice}.`, "opponent");
    }
    state.seat = 1;
  }
  return state;
}

/**
 * The address of a view at a position. It leaves out what `readState` would assume.
 * @param {string} view
 * @param {Game} game
 * @param {Field[]} fields
 * @param {State} state
 */
export function addressOf(view, game, fields, state) {
  const stated = fields.filter(
    (field) => field === "score" || field === "opponent" || state[field] !== game.opening[field],
  );
  return `#${view}?${stated.map((field) => `${field}=${state[field]}`).join("&")}`;
}
