// The moves made in one view. The position, Undo, the address and the saved game all follow them.

/** @import { Game } from "./game.js" */
/** @import { Move } from "./moves.js" */
/** @import { Position } from "./position.js" */
import { addressOf, readAddress } from "./address.js";
import { after } from "./moves.js";
import { notify, showAddress } from "./shell.js";
import { need } from "./typed_input.js";

const VERSION = 1; // of the saved game
const MOVES_KEPT = 2000; // past this, the games before the last two are forgotten

/** @typedef {{move: Move, position: Position}} Step A move, and the position that it led to. */

export class Journal {
  #game;
  #view;
  #key;
  #draw;
  /** @type {Step[]} the first is a "begin" */
  #steps = [];
  /** Whether the steps are known to reach as far as the game has got. */
  #isCurrent = false;
  #isLoaded = false;
  #isSaving = true;
  #isShown = false;

  /**
   * @param {Game} game
   * @param {"advise" | "play"} view
   * @param {string} id of the rules, since several pages may share one storage
   * @param {() => void} draw
   */
  constructor(game, view, id, draw) {
    this.#game = game;
    this.#view = view;
    this.#key = `farkle ${view} ${id}`;
    this.#draw = draw;
    // Another tab may have gone on with the game.
    addEventListener("storage", ({ key }) => key === this.#key && this.#reload());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#reload());
  }

  get now() {
    return this.#steps[this.#steps.length - 1].position;
  }

  /** The steps of the game that is being played. */
  get steps() {
    return this.#steps.slice(this.#steps.findLastIndex(({ move }) => move[0] === "begin"));
  }

  get canUndo() {
    return this.#lastChoice() > 0;
  }

  /**
   * Go on with the game, unless the address came from elsewhere and holds another position.
   * @param {string} address
   * @param {boolean} isOwn
   */
  open(address, isOwn) {
    if (!this.#isLoaded) this.#load();
    const isWanted = address ? !(isOwn && this.#isCurrent) : !this.#steps.length;
    if (isWanted) this.#follow(readAddress(this.#game, this.#view, address));
    this.#isShown = true;
    this.#show();
  }

  close() {
    this.#isShown = false;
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
    if (this.canUndo) this.#steps.length = this.#lastChoice();
    this.#changed();
  }

  #lastChoice() {
    return this.#steps.findLastIndex(
      ({ move }, at) => move[0] === "begin" || !this.#steps[at - 1].position.isAutomatic,
    );
  }

  /** @param {Position} position */
  #follow(position) {
    const address = addressOf(position);
    if (!this.#steps.length || address !== addressOf(this.now)) {
      if (this.#isCurrent && this.steps.length > 1) {
        notify("This position came from the address. Undo goes back to your own game.");
      }
      this.#steps.push({ move: ["begin", address], position });
    }
    this.#save();
  }

  #changed() {
    notify("");
    this.#save();
    this.#show();
  }

  #show() {
    this.#draw();
    showAddress(this.#view, addressOf(this.now));
  }

  #save() {
    this.#isCurrent = true;
    const games = this.#steps.flatMap(({ move }, at) => (move[0] === "begin" ? at : []));
    if (this.#steps.length > MOVES_KEPT) this.#steps.splice(0, games.at(-2) ?? 0);
    const saved = JSON.stringify({ version: VERSION, moves: this.#steps.map(({ move }) => move) });
    this.#inStorage((storage) => storage.setItem(this.#key, saved));
  }

  #load() {
    this.#isLoaded = true;
    const saved = this.#inStorage((storage) => storage.getItem(this.#key));
    if (!saved) return;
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
      this.#isCurrent = true;
    } catch {
      notify("The saved game is damaged, so Undo and the record of turns may lack some of it.");
    }
    if (steps.length) this.#steps = steps;
  }

  #reload() {
    if (!this.#isLoaded) return;
    this.#load();
    if (this.#isShown) this.#show();
  }

  /**
   * @template T
   * @param {(storage: Storage) => T} use
   */
  #inStorage(use) {
    if (!this.#isSaving) return null;
    try {
      return use(localStorage);
    } catch {
      this.#isSaving = false;
      notify("This browser does not let the page save. A reload keeps only the position.");
      return null;
    }
  }
}
