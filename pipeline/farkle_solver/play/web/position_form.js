// The fields in which a position is typed. It has only those that matter under the rules.

/** @import { Game } from "./game.js" */
/** @import { Range } from "./position.js" */
import { html } from "./dom.js";
import { BadInput, ranges, readState } from "./position.js";

/** @type {Record<Field, string>} */
const LABELS = {
  score: "Your score",
  opponent: "Opponent",
  turn: "Turn total",
  dice: "Dice to roll",
  farkles: "Your farkles",
  opponent_farkles: "Their farkles",
  seat: "You moved",
};

/** @type {Field[]} */
const IN_POINTS = ["score", "opponent", "turn"];

export class PositionForm {
  /** @type {Map<Field, HTMLInputElement | HTMLSelectElement>} */
  #controls = new Map();
  #problem = html("p", { class: "problem", role: "status" });

  /**
   * @param {HTMLElement} place
   * @param {Game} game
   * @param {Field[]} fields
   * @param {(state: State | null) => void} onChange gets null while the fields hold no position
   */
  constructor(place, game, fields, onChange) {
    const allowed = ranges(game);
    for (const field of fields) {
      const range = allowed[field];
      if (IN_POINTS.includes(field)) this.#controls.set(field, pointsInput(range));
      else if (range.max > range.min) this.#controls.set(field, countSelect(field, range));
    }
    const labels = [...this.#controls].map(([field, control]) => {
      control.id = `${place.id}-${field}`;
      return html("div", {}, html("label", { for: control.id }, LABELS[field]), control);
    });
    place.append(html("div", { class: "fields" }, ...labels), this.#problem);
    place.addEventListener("input", () => onChange(this.#read(game, fields)));
  }

  /** @param {State} state */
  show(state) {
    for (const [field, control] of this.#controls) control.value = `${state[field]}`;
    this.#mark(null);
  }

  /**
   * @param {Game} game
   * @param {Field[]} fields
   */
  #read(game, fields) {
    const typed = [...this.#controls].map(([field, control]) => [field, control.value]);
    try {
      const state = readState(game, fields, new URLSearchParams(typed), LABELS);
      this.#mark(null);
      return state;
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      this.#mark(error);
      return null;
    }
  }

  /** @param {BadInput | null} problem */
  #mark(problem) {
    this.#problem.textContent = problem?.message ?? "";
    for (const [field, control] of this.#controls) {
      control.setAttribute("aria-invalid", `${field === problem?.field}`);
    }
  }
}

/** @param {Range} range */
export function pointsInput(range) {
  const input = html("input", { type: "number", ...range });
  // The digits-only keypad of some phones has no minus.
  if (range.min >= 0) input.inputMode = "numeric";
  input.addEventListener("focus", () => input.select());
  return input;
}

/**
 * @param {Field} field
 * @param {Range} range
 */
function countSelect(field, { min, max }) {
  const options = Array.from({ length: max - min + 1 }, (_, index) => {
    const value = min + index;
    return html("option", { value }, field === "seat" ? ["first", "second"][value] : `${value}`);
  });
  const select = html("select", {}, ...options);
  if (field.endsWith("farkles")) select.title = "Turns in a row that ended in a farkle";
  return select;
}
