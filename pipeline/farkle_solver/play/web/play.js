// The Play view: the table at which you meet perfect play.

/** @import { Solution } from "./solution.js" */
import { die } from "./dice.js";
import { button, byId, enable, html, onPress } from "./dom.js";
import { showChance } from "./headline.js";
import { Match } from "./match.js";
import { BadInput, readNumber } from "./position.js";
import { drawChart, drawMistakes } from "./review.js";
import { actionName, counted, farkleNews, playName, points, verdict } from "./words.js";

const PAUSE_MS = 1400; // to see a roll that needs nothing from you
const SEEDS = { min: 0, max: 2 ** 32 - 1, step: 1 };
/** @type {Record<string, string>} */
const SHORTCUTS = { r: "roll", b: "bank", h: "hint" };

/** @implements {View} */
export class PlayView {
  #solution;
  #game;
  #match;
  /** @type {number[]} the dice on the table, which stay there after a turn ends */
  #shown = [];
  /** @type {Set<number>} the places of those that are set aside */
  #held = new Set();
  #news = "";
  #timer = 0;
  /** @type {number | null} */
  #seed = null;

  /** @param {Solution} solution */
  constructor(solution) {
    this.#solution = solution;
    this.#game = solution.game;
    this.#match = new Match(solution, true, anySeed());
    onPress(byId("roll"), () => (this.#isWatching() ? this.#skip() : this.#act("roll")));
    onPress(byId("bank"), () => this.#act("bank"));
    onPress(byId("hint"), () => this.#hint());
    onPress(byId("start-first"), () => this.#restart(true));
    onPress(byId("start-second"), () => this.#restart(false));
  }

  /** @param {URLSearchParams} address */
  open(address) {
    for (const [name, text] of address) {
      if (name !== "seed") throw new BadInput(`Play takes a seed, not “${name}”.`);
      const seed = readNumber(text, SEEDS, "The seed");
      if (seed === this.#seed) continue;
      this.#seed = seed;
      this.#begin(new Match(this.#solution, true, seed));
    }
    this.#draw();
  }

  /** @param {string} key */
  press(key) {
    const id = SHORTCUTS[key.toLowerCase()];
    if (id) byId(id).click();
    else if (/^[1-6]$/.test(key) && this.#isChoosing()) this.#holdNext(Number(key));
    else return false;
    return true;
  }

  /** @param {boolean} youStart */
  #restart(youStart) {
    this.#begin(new Match(this.#solution, youStart, anySeed()));
    this.#draw();
    byId("roll").focus();
  }

  /** @param {Match} match */
  #begin(match) {
    this.#match = match;
    this.#shown = [];
    this.#news = "";
    this.#goOn();
  }

  #isChoosing() {
    return this.#match.yours && this.#match.plays.length > 0;
  }

  /** Whether the game moves on by itself: in the opponent's turn, and after your farkle. */
  #isWatching() {
    const { yours, roll, plays, result } = this.#match;
    return result === null && (!yours || (roll.length > 0 && !plays.length));
  }

  /** The play that the held dice make, if they make one. */
  #heldPlay() {
    const faces = this.#shown.filter((_, place) => this.#held.has(place)).join();
    return this.#match.plays.find((play) => play.keep.join() === faces);
  }

  /** @param {number[]} faces */
  #hold(faces) {
    // Both lists are sorted, so like faces lie side by side.
    const places = faces.map((face, at) => this.#shown.indexOf(face) + at - faces.indexOf(face));
    this.#held = new Set(places);
  }

  /** @param {number} face Hold one more of these, or let them all go if none is left. */
  #holdNext(face) {
    const places = [...this.#shown.keys()].filter((place) => this.#shown[place] === face);
    const free = places.find((place) => !this.#held.has(place));
    this.#toggle(free === undefined ? places : [free]);
  }

  /** @param {number[]} places */
  #toggle(places) {
    for (const place of places) if (!this.#held.delete(place)) this.#held.add(place);
    this.#news = "";
    this.#drawControls();
  }

  #hint() {
    const [best] = this.#match.plays;
    this.#hold(best.keep);
    this.#news = `Best: ${playName(best, best.action)}.`;
    this.#drawControls();
  }

  /** @param {Action} action */
  #act(action) {
    const play = this.#heldPlay();
    if (play) this.#match.choose(play, action);
    if (play && action === "bank") this.#news = `You banked ${points(play.state.turn)}.`;
    else this.#throw();
    this.#goOn();
    this.#draw();
  }

  #throw() {
    const match = this.#match;
    match.throwDice();
    this.#shown = match.roll;
    const [best] = match.plays;
    // The opponent's choice is shown at once, and so is a keep of yours that has no rival.
    this.#hold(best && (!match.yours || match.plays.length === 1) ? best.keep : []);
    const who = match.yours ? "You" : "They";
    if (!best) this.#news = farkleNews(who, match.state, this.#game.farkle(match.state));
    else this.#news = match.yours ? "" : `They ${playName(best, best.action)}.`;
  }

  /** Carry out what is on the table, and make the opponent's next roll if they have one. */
  #step() {
    const match = this.#match;
    const [best] = match.plays;
    if (best) match.choose(best, best.action);
    else if (match.roll.length) match.handOver(this.#game.farkle(match.state));
    if (best?.action === "bank") this.#news = `They banked ${points(best.state.turn)}.`;
    if (this.#isWatching()) this.#throw();
  }

  #goOn() {
    clearTimeout(this.#timer);
    if (!this.#isWatching()) return;
    this.#timer = setTimeout(() => {
      this.#step();
      this.#goOn();
      this.#draw();
    }, PAUSE_MS);
  }

  #skip() {
    clearTimeout(this.#timer);
    while (this.#isWatching()) this.#step();
    this.#draw();
  }

  #draw() {
    const match = this.#match;
    const yours = match.yours ? match.state : this.#game.otherSide(match.state);
    this.#drawPlayer("you", yours.score, yours.farkles, match.yours);
    this.#drawPlayer("them", yours.opponent, yours.opponent_farkles, !match.yours);
    this.#drawDice();
    this.#drawControls();
    showChance(byId("play-chance"), match.chances[match.chances.length - 1]);
    drawChart(match);
    drawMistakes(this.#game, match);
  }

  /**
   * @param {string} id
   * @param {number} score
   * @param {number} farkles
   * @param {boolean} hasDice
   */
  #drawPlayer(id, score, farkles, hasDice) {
    const { state, result } = this.#match;
    const playing = hasDice && result === null;
    const lines = [
      playing ? `▶ ${points(state.turn)} this turn` : "",
      farkles ? `${counted(farkles, "farkle")} in a row` : "",
    ];
    byId(id).classList.toggle("playing", playing);
    byId(`${id}-score`).textContent = points(score);
    byId(`${id}-detail`).textContent = lines.filter(Boolean).join("\n");
  }

  #drawDice() {
    const table = byId("table-dice");
    if (table.contains(document.activeElement)) byId("roll").focus();
    const dice = this.#shown.map((face, place) => {
      const toggle = () => this.#toggle([place]);
      const element = button({ "aria-label": `Die showing ${face}` }, toggle, die(face));
      element.toggleAttribute("disabled", !this.#isChoosing());
      return element;
    });
    const blanks = Array.from({ length: this.#game.rules.dice }, () => html("span", {}, die(0)));
    table.replaceChildren(...(dice.length ? dice : blanks));
  }

  #drawControls() {
    const { state, result } = this.#match;
    const choosing = this.#isChoosing();
    const play = choosing ? this.#heldPlay() : undefined;
    byId("table-dice")
      .querySelectorAll("button")
      .forEach((element, place) => {
        element.setAttribute("aria-pressed", `${this.#held.has(place)}`);
      });
    const next = choosing ? play?.state : state;
    const rolling = next && result === null ? actionName(next, "roll") : "Roll";
    byId("roll").textContent = this.#isWatching() ? "Skip ahead" : rolling;
    byId("bank").textContent = play ? actionName(play.state, "bank") : "Bank";
    enable(byId("roll"), result === null && Boolean(next));
    enable(byId("bank"), Boolean(play?.bank));
    enable(byId("hint"), choosing);
    byId("play-news").textContent = `${this.#news} ${this.#prompt(play)}`.trim();
  }

  /** @param {Play | undefined} play */
  #prompt(play) {
    const { state, result } = this.#match;
    if (result !== null) return verdict(result);
    if (this.#isWatching()) return "";
    if (!this.#isChoosing()) {
      const last = this.#game.isLastTurn(state);
      return last ? `Last turn: bank ${points(this.#game.toFinish(state))} to win.` : "Your turn.";
    }
    if (!play) return this.#held.size ? "Those dice are no legal keep." : "Pick the dice to keep.";
    const worth = `These score ${points(play.points)}.`;
    if (play.bank) return worth;
    const least = this.#game.least(state);
    const short = play.state.turn < least;
    return `${worth} ${short ? `Banking takes ${points(least)}.` : "Hot dice must be rolled."}`;
  }
}

function anySeed() {
  return crypto.getRandomValues(new Uint32Array(1))[0];
}
