// The Explore view: a point on the heat map, and the table of the turn that starts there.

/** @import { Solution } from "./solution.js" */
import { addressOf, readAddress } from "./address.js";
import { byId, onPress, say } from "./dom.js";
import { choiceField, pointsField, relist, show, streakField } from "./fields.js";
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
  /** The turn that is shown. Its hand says which group of hands, and its total which cell. */
  #state;
  /** The one to go back to, while a field holds no valid number. */
  #accepted;
  #fields;
  #map;
  #columns = choiceField("Hands", [], 0);
  #rows = FIRST_ROWS;

  /** @param {Solution} solution */
  constructor(solution) {
    const { game } = solution;
    this.#solution = solution;
    this.#state = this.#accepted = this.#read("");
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
    form.addEventListener("change", () => this.#accept());
    form.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
      this.#accept();
      if (!byId("explore-problem").textContent) byId("explore-chance").focus();
    });
    // Browsers limit how often the address may change, so a drag writes it only at its end.
    const move = (/** @type {State} */ state) => this.#move({ ...state, turn: 0 });
    this.#map = new HeatMap(solution, this.#state, move, () => this.#rest());
    byId("turn-table").before(this.#columns.label);
    this.#columns.control.addEventListener("change", () => {
      const [hand] = this.#groups[this.#columns.read()].hands;
      this.#move({ ...this.#state, turn: 0, hand });
      this.#rest();
    });
    onPress(byId("more-rows"), () => {
      this.#rows += MORE_ROWS;
      this.#drawTable();
      if (byId("more-rows").hidden) byId("turn-table").focus({ preventScroll: true });
    });
  }

  /**
   * @param {string} address
   * @param {Arrival} arrival
   */
  open(address, arrival) {
    this.#move(address ? this.#read(address) : this.#state, Boolean(address) && arrival !== "page");
    this.#writeAddress();
  }

  get #groups() {
    return columnGroups(this.#solution.game.diceSet(this.#state.seat));
  }

  /** @param {string} address */
  #read(address) {
    const { game } = this.#solution;
    const { isOver, state } = readAddress(game, "explore", address);
    const chaser = game.endsWithTheRound ? ", and only the second player has a last turn" : "";
    need(!isOver, `That game is over: the goal is ${points(game.rules.goal)}${chaser}.`);
    return state;
  }

  /** Show the position in the fields, or else the last accepted one, and give any problem. */
  #typed() {
    const problem = problemWith(() => {
      const typed = this.#read(
        this.#fields.map(([name, { read }]) => `${name}=${read()}`).join("&"),
      );
      const { game } = this.#solution;
      const hasSameDice = game.diceSet(typed.seat) === game.diceSet(this.#state.seat);
      this.#draw(hasSameDice ? { ...typed, hand: this.#state.hand } : typed);
    });
    // On its way to 10000, a field has held 1000.
    if (problem) this.#draw(this.#accepted);
    this.#rest();
    return problem;
  }

  #accept() {
    say("explore-problem", this.#typed());
    this.#accepted = this.#state;
  }

  /** @param {State} state */
  #move(state, goesToCell = false) {
    for (const [name, field] of this.#fields) {
      show(field, Number(state[/** @type {keyof State} */ (name)]));
    }
    say("explore-problem");
    this.#accepted = state;
    this.#draw(state, goesToCell);
  }

  #rest() {
    notify("");
    this.#writeAddress();
  }

  #writeAddress() {
    const { score, opponent, farkles, opponent_farkles, seat, turn, hand } = this.#state;
    const players = [
      { name: "", score, farkles },
      { name: "", score: opponent, farkles: opponent_farkles },
    ];
    const position = Position.start(this.#solution.game, { players, seat, mover: 0, match: null });
    showAddress("explore", addressOf(position.with({ turn }).withHand(hand)));
  }

  /** @param {State} state */
  #draw(state, goesToCell = false) {
    const { game } = this.#solution;
    this.#state = state;
    this.#rows = FIRST_ROWS + state.turn / game.rules.step;
    const chances = [this.#solution.start(state)];
    showChance(byId("explore-chance"), { chances, isEstimated: false });
    const names = this.#groups.map((group) => group.name);
    relist(
      this.#columns,
      names,
      this.#groups.findIndex(({ hands }) => hands.includes(state.hand)),
    );
    this.#map.show(state);
    this.#solution.prepare({ ...state, turn: 0 }, () => {
      this.#drawTable();
      if (goesToCell) goToCell();
    });
  }

  #drawTable() {
    const [solution, state] = [this.#solution, this.#state];
    const scores = `${points(state.score)} against ${points(state.opponent)}`;
    say("turn-heading", `Your ${solution.game.isLastTurn(state) ? "last " : ""}turn at ${scores}`);
    const all = Math.max(rowCount(solution, state), state.turn / solution.game.rules.step + 1);
    const { hands } = this.#groups[this.#columns.read()];
    byId("turn-table").replaceChildren(
      turnTable(solution, state, hands, Math.min(this.#rows, all)),
    );
    byId("more-rows").hidden = this.#rows >= all;
  }
}

/** Bring the turn's heading and its marked cell into view, if it has one. */
function goToCell() {
  const [cell, box] = [document.getElementById("marked"), byId("turn-table")];
  if (!cell) return;
  byId("turn").scrollIntoView();
  const above = (box.clientHeight + (box.querySelector("thead")?.offsetHeight ?? 0)) / 2;
  box.scrollTo(
    cell.offsetLeft - box.clientWidth / 2,
    cell.offsetTop + cell.offsetHeight / 2 - above,
  );
  cell.focus({ preventScroll: true });
}
