// The Explore view: a point on the heat map, and the table of the turn that starts there.

/** @import { Solution } from "./solution.js" */
import { byId, onPress } from "./dom.js";
import { showChance } from "./headline.js";
import { HeatMap } from "./heat_map.js";
import { addressOf, readState } from "./position.js";
import { PositionForm } from "./position_form.js";
import { rowCount, turnTable } from "./turn_table.js";
import { points } from "./words.js";

/** @type {Field[]} */
export const TURN_FIELDS = ["score", "opponent", "farkles", "opponent_farkles", "seat"];

// Laying out a whole turn's table would be the slowest part of a tap.
const FIRST_ROWS = 31;
const MORE_ROWS = 100;

/** @implements {View} */
export class Explore {
  #solution;
  #state;
  #form;
  #map;
  #rows = FIRST_ROWS;

  /** @param {Solution} solution */
  constructor(solution) {
    this.#solution = solution;
    this.#state = solution.game.opening;
    this.#form = new PositionForm(byId("explore-form"), solution.game, TURN_FIELDS, (state) => {
      if (!state) return this.#blank();
      this.#draw(state);
      this.#writeAddress();
    });
    // Browsers limit how often the address may change, so a drag writes it only at its end.
    this.#map = new HeatMap(
      solution,
      (state) => this.#move(state),
      () => this.#writeAddress(),
    );
    onPress(byId("more-rows"), () => {
      this.#rows += MORE_ROWS;
      this.#drawTable();
      if (byId("more-rows").hidden) byId("turn-table").focus({ preventScroll: true });
    });
  }

  /** @param {URLSearchParams} address */
  open(address) {
    this.#move(`${address}` ? readState(this.#solution.game, TURN_FIELDS, address) : this.#state);
    this.#writeAddress();
  }

  /** @param {State} state */
  #move(state) {
    this.#form.show(state);
    this.#draw(state);
  }

  #writeAddress() {
    const address = addressOf("explore", this.#solution.game, TURN_FIELDS, this.#state);
    history.replaceState(null, "", address);
  }

  #blank() {
    showChance(byId("explore-chance"), null);
    byId("turn").hidden = true;
  }

  /** @param {State} state */
  #draw(state) {
    this.#state = state;
    this.#rows = FIRST_ROWS;
    const scores = `${points(state.score)} against ${points(state.opponent)}`;
    showChance(byId("explore-chance"), this.#solution.value(state).best);
    const last = this.#solution.game.isLastTurn(state);
    byId("turn-heading").textContent = `Your ${last ? "last " : ""}turn at ${scores}`;
    byId("turn").hidden = false;
    this.#map.show(state);
    this.#drawTable();
  }

  #drawTable() {
    const all = rowCount(this.#solution, this.#state);
    const table = turnTable(this.#solution, this.#state, Math.min(this.#rows, all));
    byId("turn-table").replaceChildren(table);
    byId("more-rows").hidden = this.#rows >= all;
  }
}
