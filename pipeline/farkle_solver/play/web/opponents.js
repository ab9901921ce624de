// How the computer plays. The graded levels follow thresholds that the solver's own policies give.

/** @import { Solution } from "./solution.js" */
import { TIE } from "./chance.js";
import { embedded } from "./dom.js";
import { floats } from "./floats.js";

/** @type {Levels} */
const GRADED = embedded("levels");
/** From the gentlest up. */
export const LEVELS = [...Object.keys(GRADED), "perfect"];
/** @type {Record<string, string>} */
export const LEVEL_WAYS = {
  easy: "banks as soon as it may",
  medium: "rolls on while the next roll is worth its risk",
  hard: "plays each turn for the most points",
  perfect: "watches both scores, and never makes a mistake",
};

/** @typedef {{keep: Keep, action: Action}} Choice */

export class Opponents {
  #solution;
  /** @type {WeakMap<object, ReturnType<typeof floats>>} */
  #bonuses = new WeakMap();

  /** @param {Solution} solution */
  constructor(solution) {
    this.#solution = solution;
  }

  /**
   * @param {string} level
   * @param {State} state
   * @param {number[]} roll that has a keep
   * @returns {Choice}
   */
  choose(level, state, roll) {
    if (level !== "perfect") return this.#byThresholds(GRADED[level], state, roll);
    const [keep] = this.#solution.plays(state, roll);
    return { keep, action: keep.action };
  }

  /**
   * The first keep that finishes is banked. Failing that, one that banks is worth its total, one
   * that rolls on is worth a bonus more, and the keep that is worth most is taken. One that must
   * end the turn, and gains nothing by that, is worth least.
   * @param {Levels[string]} tables
   * @param {State} state
   * @param {number[]} roll
   * @returns {Choice}
   */
  #byThresholds(tables, state, roll) {
    const { game } = this.#solution;
    const table = tables[state.seat % tables.length][Number(state.score > 0)];
    const bonuses = this.#bonuses.get(table) ?? floats(table.bonuses);
    this.#bonuses.set(table, bonuses);
    const hands = table.bank_from.length;
    const choices = game.keeps(state, roll).map((keep) => {
      const next = game.afterKeep(state, keep);
      const row = next.turn / game.rules.step;
      const isEnough = !game.isLastTurn(state) && row >= table.bank_from[next.hand];
      const finishes = game.finishes(next);
      const banks = finishes || (isEnough && game.mayBank(next));
      if (!banks && !game.allows(next, "roll")) return { keep, banks: true, worth: -Infinity };
      const cell = Math.min(row * hands, bonuses.length - hands) + next.hand;
      return { keep, finishes, banks, worth: row + (banks ? 0 : bonuses.at(cell)) };
    });
    const { keep, banks } =
      choices.find((choice) => choice.finishes) ??
      choices.reduce((best, choice) => (beats(choice, best) ? choice : best));
    return { keep, action: banks ? "bank" : "roll" };
  }
}

/**
 * Whether a choice displaces an earlier one. Of two that tie, one that banks is taken.
 * @param {{worth: number, banks: boolean}} choice
 * @param {{worth: number, banks: boolean}} earlier
 */
function beats({ worth, banks }, earlier) {
  const margin = TIE * Math.abs(worth);
  return banks && !earlier.banks ? worth + margin >= earlier.worth : worth - margin > earlier.worth;
}
