// The moves made in one view. The position, Undo, the address and the saved game all follow them.

/** @import { Game } from "./game.js" */
/** @import { Move } from "./moves.js" */
/** @import { Position } from "./position.js" */
import { addressOf, readAddress } from "./address.js";
import { after } from "./moves.js";
import { SavedGame } from "./saved_game.js";
import { notify, showAddress, showApart } from "./shell.js";
import { need } from "./typed_input.js";

const VERSION = 1; // of the saved game
const MOVES_KEPT = 2000; // past this, the games before the last two are forgotten

/** @typedef {{move: Move, position: Position}} Step A move, and the position that it led to. */

export class Journal {
  #game;
  #view;
  #draw;
  #saved;
  /** @type {Step[]} the first is a "begin" */
  #steps = [];
  /** @type {Step[] | null} those that were left for the saved game, until it has a move */
  #left = null;
  #isShown = false;

  /**
   * @param {Game} game
   * @param {"advise" | "play"} view
   * @param {string} id of the rules
   * @param {() => void} draw
   */
  constructor(game, view, id, draw) {
    this.#game = game;
    this.#view = view;
    this.#draw = draw;
    this.#saved = new SavedGame(`farkle ${view} ${id}`, () => this.#isShown && this.#showApart());
  }

  get now() {
    return this.#steps[this.#steps.length - 1].position;
  }

  /** The steps of the game that is being played. */
  get steps() {
    return this.#steps.slice(this.#steps.findLastIndex(({ move }) => move[0] === "begin"));
  }

  get isUnderWay() {
    return this.steps.length > 1 && !this.now.isOver;
  }

  get canUndo() {
    return this.#left !== null || this.#lastChoice() > 0;
  }

  /**
   * Go on with the game, unless the address came from elsewhere and holds another.
   * @param {string} address
   * @param {Arrival} arrival
   */
  open(address, arrival) {
    const isWhole = this.#steps.length > 0 || this.#load();
    const isWanted = address ? !(arrival === "page" && isWhole) : !this.#steps.length;
    const linked = isWanted && readAddress(this.#game, this.#view, address);
    let { isApart } = this.#saved;
    if (linked && (arrival === "share" || !this.#isAt(linked))) {
      // A saved game that is under way does not give way to a link's.
      isApart ||= isWhole && this.isUnderWay;
      this.#steps.push({ move: ["begin", addressOf(linked)], position: linked });
      this.#left = null;
    }
    this.#isShown = true;
    this.#saveAndShow(isApart);
  }

  close() {
    this.#isShown = false;
    showApart(null);
  }

  /** @param {Move} move */
  make(...move) {
    this.#steps.push({ move, position: after(this.now, move) });
    this.#changed();
  }

  /**
   * Make moves for as long as there are any, and draw only where they end.
   * @param {(position: Position) => Move | null} next
   */
  makeAll(next) {
    for (let move = next(this.now); move; move = next(this.now)) {
      this.#steps.push({ move, position: after(this.now, move) });
    }
    this.#changed();
  }

  /** Take back your last move, with those that followed from it by themselves. */
  undo() {
    const left = this.#left;
    if (this.canUndo) this.#steps = left ?? this.#steps.slice(0, this.#lastChoice());
    this.#changed(left !== null || this.#saved.isApart);
  }

  #lastChoice() {
    return this.#steps.findLastIndex(
      ({ move }, at) => move[0] === "begin" || !this.#steps[at - 1].position.isAutomatic,
    );
  }

  /** @param {Position} position */
  #isAt(position) {
    return this.#steps.length > 0 && addressOf(position) === addressOf(this.now);
  }

  #goToSaved() {
    this.#left = this.#steps;
    this.#saved.leave();
    notify("");
    this.#load();
    notify("This is your saved game. Undo goes back to the other one.");
    this.#saveAndShow(false);
  }

  #changed(isApart = this.#saved.isApart) {
    notify("");
    this.#left = null;
    this.#saveAndShow(isApart);
  }

  /** @param {boolean} isApart */
  #saveAndShow(isApart) {
    const games = this.#steps.flatMap(({ move }, at) => (move[0] === "begin" ? at : []));
    if (this.#steps.length > MOVES_KEPT) this.#steps.splice(0, games.at(-2) ?? 0);
    const moves = this.#steps.map(({ move }) => move);
    this.#saved.write(JSON.stringify({ version: VERSION, moves }), isApart);
    this.#showApart();
    this.#draw();
    showAddress(this.#view, addressOf(this.now));
  }

  #showApart() {
    const ways = { leave: () => this.#goToSaved(), save: () => this.#changed(false) };
    showApart(this.#saved.isApart ? ways : null);
  }

  /** Make this tab's saved moves again, and say whether that gave a whole game. */
  #load() {
    const saved = this.#saved.read();
    if (!saved) return false;
    /** @type {Step[]} */
    const steps = [];
    try {
      const { version, moves } = JSON.parse(saved);
      need(version === VERSION && moves[0][0] === "begin", "It is no game.");
      let position = readAddress(this.#game, this.#view, "");
      for (const move of moves) {
        position = after(position, move);
        steps.push({ move, position });
      }
      return true;
    } catch {
      notify("The saved game is damaged, so Undo and the record of turns may lack some of it.");
      return false;
    } finally {
      if (steps.length) this.#steps = steps;
    }
  }
}
