// The browser's storage, which it may block.

import { notify } from "./shell.js";

let isAllowed = true;

/** One text in the storage that all tabs share, or in that of this tab alone. */
export class Stored {
  #area;

  /**
   * @param {"localStorage" | "sessionStorage"} area
   * @param {string} key
   */
  constructor(area, key) {
    this.#area = area;
    this.key = key;
  }

  /** @returns {string | null} */
  get text() {
    return this.#using((storage) => storage.getItem(this.key));
  }

  set text(text) {
    const { key } = this;
    this.#using((storage) =>
      text === null ? storage.removeItem(key) : storage.setItem(key, text),
    );
  }

  /**
   * @template T
   * @param {(storage: Storage) => T} use
   */
  #using(use) {
    if (!isAllowed) return null;
    try {
      return use(window[this.#area]);
    } catch {
      isAllowed = false;
      notify("This browser does not let the page save. A reload keeps only the position.");
      return null;
    }
  }
}
