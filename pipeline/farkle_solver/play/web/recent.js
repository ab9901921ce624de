// The few things that were used last, among those that are costly to make.

const KEPT = 16;

/** @template T */
export class Recent {
  /** @type {Map<string, T>} */
  #held = new Map();

  /**
   * @param {(string | number)[]} name
   * @param {() => T} make
   */
  get(name, make) {
    const key = name.join();
    const found = this.#held.get(key) ?? make();
    this.#held.delete(key);
    this.#held.set(key, found);
    if (this.#held.size > KEPT) this.#held.delete([...this.#held.keys()][0]);
    return found;
  }
}
