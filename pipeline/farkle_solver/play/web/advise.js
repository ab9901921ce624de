// The Advise view: it follows a game played with real dice, and ranks each roll's plays.

/** @import { Solution } from "./solution.js" */
import { certain, flipped } from "./chance.js";
import { dice, die } from "./dice.js";
import { button, byId, enable, html, onPress } from "./dom.js";
import { showChance } from "./headline.js";
import { playList } from "./play_list.js";
import { addressOf, BadInput, ranges, readNumber, readState } from "./position.js";
import { PositionForm, pointsInput } from "./position_form.js";
import { diceCount, farkleNews, points, verdict } from "./words.js";

/** @type {Field[]} */
const FIELDS = ["score", "opponent", "turn", "dice", "farkles", "opponent_farkles", "seat"];

/**
 * What Undo goes back to.
 * @typedef {object} Moment
 * @property {State} state as you see it
 * @property {number[]} roll the dice tapped so far
 * @property {string} [news] what just happened
 * @property {boolean} [waiting] whether the opponent has the dice
 * @property {number} [result] your share of the win, once the game is over
 */

/** @implements {View} */
export class Advise {
  #solution;
  #game;
  #form;
  #keys;
  /** @type {Moment} */
  #now;
  /** @type {Moment[]} */
  #past = [];
  #formIsValid = true;

  /** @param {Solution} solution */
  constructor(solution) {
    this.#solution = solution;
    this.#game = solution.game;
    this.#now = { state: this.#game.opening, roll: [] };
    this.#form = new PositionForm(byId("advise-form"), this.#game, FIELDS, (state) => {
      this.#formIsValid = state !== null;
      if (state) this.#now = { state, roll: this.#now.roll.slice(0, state.dice) };
      this.#draw();
    });
    this.#keys = this.#game.faces.map((face) =>
      button({ "aria-label": `Rolled a ${face}` }, () => this.#tap(face), die(face)),
    );
    byId("keypad").append(...this.#keys);
    onPress(byId("undo"), () => this.#undo());
    onPress(byId("advise-restart"), () => {
      this.#go({ state: { ...this.#game.opening, seat: this.#now.state.seat }, roll: [] });
    });
  }

  /** @param {URLSearchParams} address */
  open(address) {
    if (`${address}` && `#advise?${address}` !== this.#address()) {
      this.#now = { state: readState(this.#game, FIELDS, address), roll: [] };
    }
    this.#show(this.#now);
  }

  /** @param {string} key */
  press(key) {
    const target = key === "Backspace" ? byId("undo") : this.#keys[this.#game.faces.indexOf(+key)];
    target?.click();
    return Boolean(target);
  }

  /** @param {number} face */
  #tap(face) {
    const { state, roll } = this.#now;
    this.#now = { state, roll: [...roll, face] };
    this.#draw();
    this.#focus();
  }

  #undo() {
    const { state, roll } = this.#now;
    this.#show(roll.length ? { state, roll: roll.slice(0, -1) } : (this.#past.pop() ?? this.#now));
    this.#focus();
  }

  /** @param {Moment} next */
  #go(next) {
    this.#past.push(this.#now);
    this.#show(next);
    byId("advise-news").focus();
  }

  /** @param {Moment} moment */
  #show(moment) {
    this.#now = moment;
    this.#formIsValid = true;
    this.#form.show(moment.state);
    this.#draw();
  }

  /** Once the roll is whole, Enter takes the best play. */
  #focus() {
    const { state, roll } = this.#now;
    const best = byId("advice").querySelector("button.primary");
    if (roll.length === state.dice && best instanceof HTMLElement) best.focus();
    else if (document.activeElement === document.body) byId("advise-news").focus();
  }

  /**
   * @param {Play} play
   * @param {Action} action
   */
  #choose({ state }, action) {
    if (action === "bank") {
      this.#endYourTurn(this.#game.bank(state), `You banked ${points(state.turn)}.`);
    } else {
      this.#go({ state, roll: [], news: `${points(state.turn)} so far.` });
    }
  }

  /**
   * @param {Handover} handover
   * @param {string} news
   */
  #endYourTurn({ next, result }, news) {
    const state = this.#game.otherSide(next);
    this.#go({ state, roll: [], news, ...(result === null ? { waiting: true } : { result }) });
  }

  /**
   * @param {Handover} handover
   * @param {string} news
   */
  #endTheirTurn({ next, result }, news) {
    this.#go({ state: next, roll: [], news, result: result === null ? undefined : 1 - result });
  }

  #address() {
    return addressOf("advise", this.#game, FIELDS, this.#now.state);
  }

  #draw() {
    const { state, roll, news, result } = this.#now;
    const hasTurns = result === undefined && state.score < this.#game.rules.goal;
    for (const key of this.#keys) {
      enable(key, this.#formIsValid && hasTurns && roll.length < state.dice);
    }
    enable(byId("undo"), roll.length + this.#past.length > 0);
    byId("tapped").replaceChildren(
      dice(Array.from({ length: state.dice }, (_, index) => roll[index] ?? 0)),
    );
    const { chance, prompt, choices } = this.#advice();
    showChance(byId("advise-chance"), chance);
    byId("advise-news").textContent = news && this.#formIsValid ? `${news} ${prompt}` : prompt;
    byId("advice").replaceChildren(choices ?? "");
    // A reload, which phones do unasked, then comes back to this position.
    const address = hasTurns ? this.#address() : "#advise";
    if (location.hash !== address) history.replaceState(null, "", address);
  }

  /** @returns {{chance: Chance | null, prompt: string, choices?: Node}} */
  #advice() {
    const { state, roll, waiting, result } = this.#now;
    if (!this.#formIsValid) return { chance: null, prompt: "" };
    if (result !== undefined) return { chance: certain(result), prompt: verdict(result) };
    if (waiting) return this.#whileWaiting(this.#game.otherSide(state));
    if (roll.length < state.dice) return this.#beforeRoll(state);
    const plays = this.#solution.plays(state, roll);
    if (!plays.length) return this.#onFarkle(state);
    const choices = playList(plays, (play, action) => this.#choose(play, action));
    return { chance: plays[0].best, prompt: "Tap the play that you make.", choices };
  }

  /** @param {State} state */
  #beforeRoll(state) {
    const { action, best, roll } = this.#solution.value(state);
    const last = this.#game.isLastTurn(state) ? "This is your last turn. " : "";
    const tap = `the ${diceCount(state.dice)} that you rolled.`;
    if (action === "roll" || this.#now.roll.length) {
      return { chance: roll, prompt: `${last}Tap ${tap}` };
    }
    const news = `You banked ${points(state.turn)}.`;
    const bank = () => this.#endYourTurn(this.#game.bank(state), news);
    const choices = button({ class: "primary wide" }, bank, `Bank ${points(state.turn)}`);
    return { chance: best, prompt: `${last}Banking is best. Or tap ${tap}`, choices };
  }

  /** @param {State} state */
  #onFarkle(state) {
    const handover = this.#game.farkle(state);
    const end = () => this.#endYourTurn(handover, farkleNews("You", state, handover));
    const choices = button({ class: "primary wide" }, end, "End the turn");
    return { chance: this.#solution.after(handover), prompt: "Farkle: nothing scores.", choices };
  }

  /** @param {State} theirs */
  #whileWaiting(theirs) {
    const game = this.#game;
    const range = { ...ranges(game).turn, min: game.least(theirs) };
    const input = pointsInput(range);
    const problem = html("p", { class: "problem", role: "status" });
    const farkle = game.farkle(theirs);
    const choices = html(
      "form",
      { class: "their-turn", novalidate: true },
      html("label", {}, "Points banked", input),
      html("button", { class: "primary" }, "Add"),
      button({}, () => this.#endTheirTurn(farkle, farkleNews("They", theirs, farkle)), "Farkle"),
      problem,
    );
    choices.addEventListener("submit", (event) => {
      event.preventDefault();
      try {
        const turn = readNumber(input.value, range, "Points banked");
        this.#endTheirTurn(game.bank({ ...theirs, turn }), `They banked ${points(turn)}.`);
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
        problem.textContent = error.message;
      }
    });
    const prompt = `How does the opponent’s ${game.isLastTurn(theirs) ? "last " : ""}turn end?`;
    return { chance: flipped(this.#solution.start(theirs)), prompt, choices };
  }
}
