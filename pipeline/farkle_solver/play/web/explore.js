// The Explore view: a point on the heat map, and the table of the turn that starts there.

/** @import { Solution } from "./solution.js" */
import { addressOf, readAddress } from "./address.js";
import { byId, onPress, say } from "./dom.js";
import { choiceField, pointsField, relist, streakField } from "./fields.js";
import { showChance } from "./headline.js";
import { HeatMap } from "./heat_map.js";
import { Position } from "./position.js";
import { notify, showAddress } from "./shell.js";
import { columnGroups, rowCount, turnTable } from "./turn_table.js";
import { limits, need, problemWith } from "./typed_input.js";
import { handName, points } from "./words.js";

// Laying out a whole turn's table would be the slowest part of a tap.
const FIRST_ROWS = 31;
const MORE_ROWS = 100;

/** @implements {View} */
export class Explore {
  #solution;
  #state;
  #fields;
  #map;
  #columns = choiceField("Hands", [], 0);
  #rows = FIRST_ROWS;

  /** @param {Solution} solution */
  constructor(solution) {
    const { game } = solution;
    this.#solution = solution;
    this.#state = this.#read("");
    const below = { ...limits(game).score, max: game.rules.goal - game.rules.step };
    const seats = game.endsWithTheRound
      ? choiceField("You moved", ["first", "second"], 0)
      : choiceField(
          "Your dice",
          game.diceSets.map(({ hands, full }) => handName(hands[full])),
          0,
        );
    this.#fields = Object.entries({
      score: pointsField("Your score", below, 0),
      opponent: pointsField("Opponent", game.hasLastTurn ? limits(game).score : below, 0),
      farkles: streakField("Your farkles", game.rules, 0),
      opponent_farkles: streakField("Their farkles", game.rules, 0),
      seat: seats,
    });
    const form = byId("explore-form");
    form.append(...this.#fields.map(([, field]) => field.label));
    // Half a number is no mistake, so a problem is shown only once a field is left or accepted.
    form.addEventListener("input", () => this.#typed() || say("explore-problem"));
    form.addEventListener("change", () => say("explore-problem", this.#typed()));
    form.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
      say("explore-problem", this.#typed());
      if (!byId("explore-problem").textContent) byId("explore-chance").focus();
    });
    // Browsers limit how often the address may change, so a drag writes it only at its end.
    const move = (/** @type {State} */ state) => this.#move(state);
    this.#map = new HeatMap(solution, this.#state, move, () => this.#rest());
    byId("turn-table").before(this.#columns.label);
    this.#columns.control.addEventListener("change", () => this.#drawTable());
    onPress(byId("more-rows"), () => {
      this.#rows += MORE_ROWS;
      this.#drawTable();
      if (byId("more-rows").hidden) byId("turn-table").focus({ preventScroll: true });
    });
  }

  /** @param {string} address */
  open(address) {
    this.#move(address ? this.#read(address) : this.#state);
    this.#writeAddress();
  }

  /** @param {string} address */
  #read(address) {
    const { game } = this.#solution;
    const { isOver, state } = readAddress(game, "explore", address);
    const chaser = game.endsWithTheRound ? ", and only the second player has a last turn" : "";
    need(!isOver, `That game is over: the goal is ${points(game.rules.goal)}${chaser}.`);
    return state;
  }

  /** Show the position in the fields, or give the problem with it. */
  #typed() {
    return problemWith(() => {
      this.#draw(this.#read(this.#fields.map(([name, { read }]) => `${name}=${read()}`).join("&")));
      this.#rest();
    });
  }

  /** @param {State} state */
  #move(state) {
    for (const [name, { control }] of this.#fields) {
      control.value = `${state[/** @type {keyof State} */ (name)]}`;
    }
    say("explore-problem");
    this.#draw(state);
  }

  #rest() {
    notify("");
    this.#writeAddress();
  }

  #writeAddress() {
    const { score, opponent, farkles, opponent_farkles, seat } = this.#state;
    const players = [
      { name: "", score, farkles },
      { name: "", score: opponent, farkles: opponent_farkles },
    ];
    const position = Position.start(this.#solution.game, { players, seat, mover: 0, match: null });
    showAddress("explore", addressOf(position));
  }

  /** @param {State} state */
  #draw(state) {
    const { game } = this.#solution;
    this.#state = state;
    this.#rows = FIRST_ROWS;
    showChance(byId("explore-chance"), this.#solution.start(state));
    const names = columnGroups(game.diceSet(state.seat)).map((group) => group.name);
    relist(this.#columns, names, this.#columns.read() % names.length);
    this.#map.show(state);
    this.#solution.prepare(state, () => this.#drawTable());
  }

  #drawTable() {
    const [solution, state] = [this.#solution, this.#state];
    const scores = `${points(state.score)} against ${points(state.opponent)}`;
    say("turn-heading", `Your ${solution.game.isLastTurn(state) ? "last " : ""}turn at ${scores}`);
    const all = rowCount(solution, state);
    const { hands } = columnGroups(solution.game.diceSet(state.seat))[this.#columns.read()];
    byId("turn-table").replaceChildren(
      turnTable(solution, state, hands, Math.min(this.#rows, all)),
    );
    byId("more-rows").hidden = this.#rows >= all;
  }
}
