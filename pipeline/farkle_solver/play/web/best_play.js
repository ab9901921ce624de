// The best play of one turn, by what its ends are worth. It knows nothing of the game around it.
//
// With B(t) the worth of banking t steps, F that of a farkle and W that of a win, rolling hand h
// is worth
//
//   R(t, h) = P(farkle) F + P(win) W + sum over score sets of chance * max of V(t + steps, next)
//
// and V(t, h) = max(B(t), R(t, h)). Every total from the last row up is worth that row's B. Under
// an exact finish no keep may pass that row, and a set with no other option is a farkle.
//
// A variant may give each cause of a farkle its own F, and make a hand bank wherever it may.

/** @import { TurnPass } from "./turn_pass.js" */

export class BestPlay {
  #turn;
  #bank;
  #farkles;
  #ends;
  #values;
  #rolled;
  #picks;
  #picksInARow;
  /** The highest row that is not worked out. */
  #row;

  /**
   * @param {TurnPass} turn
   * @param {{bank: Float64Array, farkles: number[], win: number}} worths a barred bank's is -∞
   * @param {boolean} [isFollowed] whether `endings` will be asked, which needs every row's picks
   */
  constructor(turn, { bank, farkles, win }, isFollowed = false) {
    this.#turn = turn;
    this.#bank = bank;
    this.#farkles = farkles;
    this.#ends = turn.sets.map((each) => each.ending(farkles, win));
    this.#values = new Float64Array(bank.length * turn.sets.length + 1);
    this.#rolled = new Float64Array(this.#values.length);
    this.#picksInARow = isFollowed ? turn.setCount : 0;
    this.#picks = new Int32Array(this.#top * this.#picksInARow + turn.setCount);
    this.#row = this.#top;
  }

  get #top() {
    return this.#bank.length - 1;
  }

  /**
   * Change what a bank is worth. The rows above it stay as they were worked out.
   * @param {number} row
   * @param {number} worth
   */
  setBank(row, worth) {
    if (this.#bank[row] !== worth) this.#row = Math.max(this.#row, row);
    this.#bank[row] = worth;
  }

  /**
   * The worth of rolling. Only the rows from this one up are worked out.
   * @param {number} anyRow
   * @param {number} hand
   */
  rolling(anyRow, hand) {
    const row = Math.min(anyRow, this.#top);
    while (this.#row >= row) this.#workOut(this.#row--);
    return this.#rolled[row * this.#turn.sets.length + hand];
  }

  /**
   * How the turn ends after rolling.
   * @param {number} anyRow
   * @param {number} rolledHand
   * @returns {Endings}
   */
  endings(anyRow, rolledHand) {
    this.rolling(anyRow, rolledHand);
    const [{ sets, backwards }, top, picks] = [this.#turn, this.#top, this.#picks];
    const [first, stride, width] = [Math.min(anyRow, top), this.#picksInARow, sets.length];
    const reached = new Float64Array(top * width + 1);
    const banks = new Float64Array(top + 1);
    const endings = { banks, farkles: this.#farkles.map(() => 0), won: 0 };
    sets[rolledHand].spread(1, reached, first * width, picks, first * stride, endings);
    for (let row = first; row < top; row++) {
      for (const hand of backwards) {
        const chance = reached[row * width + hand];
        if (!chance) continue;
        if (this.#banks(row, hand)) banks[row] += chance;
        else sets[hand].spread(chance, reached, row * width, picks, row * stride, endings);
      }
    }
    if (this.#bank[top] > -Infinity) banks[top] = reached[top * width];
    else endings.farkles[0] += reached[top * width];
    return endings;
  }

  /** @param {number} row */
  #workOut(row) {
    const { sets, order, exact } = this.#turn;
    const [values, bank, farkle] = [this.#values, this.#bank[row], this.#farkles[0]];
    const start = row * sets.length;
    if (row === this.#top) {
      values.fill(bank > -Infinity ? bank : farkle, start);
      if (exact) values[values.length - 1] = -Infinity;
    }
    for (const hand of order) {
      const kept = sets[hand].choose(values, start, farkle, this.#picks, row * this.#picksInARow);
      const rolling = this.#ends[hand] + kept;
      this.#rolled[start + hand] = rolling;
      if (row < this.#top) values[start + hand] = this.#banks(row, hand) ? bank : rolling;
    }
  }

  /**
   * @param {number} row
   * @param {number} hand
   */
  #banks(row, hand) {
    const { sets } = this.#turn;
    const { may_bank, then } = sets[hand].hand;
    const least = then === "bank" ? -Number.MAX_VALUE : this.#rolled[row * sets.length + hand];
    return may_bank && this.#bank[row] >= least;
  }
}
