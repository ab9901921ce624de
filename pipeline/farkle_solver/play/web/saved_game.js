// Where a tab's game is kept, as text. All tabs share one saved game for each view, and only a tab
// that has that very game may change it. Any other is apart, and keeps its game to itself.

import { Stored } from "./storage.js";

export class SavedGame {
  #shared;
  #apart;
  /** @type {string | null} this tab's game */
  #own = null;

  /**
   * @param {string} key
   * @param {() => void} onChange when another tab may have changed the saved game
   */
  constructor(key, onChange) {
    this.#shared = new Stored("localStorage", key);
    this.#apart = new Stored("sessionStorage", key);
    const changed = () => {
      if (this.#own === null) return;
      this.#apart.text = this.isApart ? this.#own : null;
      onChange();
    };
    addEventListener("storage", (event) => event.key === key && changed());
    addEventListener("pageshow", ({ persisted }) => persisted && changed());
  }

  get isApart() {
    return ![null, this.#own].includes(this.#shared.text);
  }

  /** This tab's game. */
  read() {
    this.#own = this.#apart.text ?? this.#shared.text;
    return this.#own;
  }

  /** Leave this tab's game, so that the saved one is read next. */
  leave() {
    this.#apart.text = null;
  }

  /**
   * @param {string} text
   * @param {boolean} isApart whether the saved game is to stay as it is
   */
  write(text, isApart) {
    this.#own = text;
    if (!isApart) this.#shared.text = text;
    this.#apart.text = this.isApart ? text : null;
  }
}
