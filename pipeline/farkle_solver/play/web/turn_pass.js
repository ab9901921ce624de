// One backward pass over a turn, which knows nothing of the game around it.
//
// With B(t) the worth of banking t steps, F that of a farkle and W that of a win, rolling hand h
// is worth
//
//   R(t, h) = P(farkle) F + P(win) W + sum over score sets of chance * max of V(t + steps, next)
//
// and V(t, h) = max(B(t), R(t, h)). Every total from the last row up is worth that row's B. Under
// an exact finish no keep may pass that row, and a set with no other option is a farkle.

/** @import { DiceSet } from "./dice_set.js" */
import { precise } from "./chance.js";

// No table has this many rows, so any richer keep leads past the last row too.
const MOST_STEPS = 2 ** 20;
// Above this, one minus a chance has lost a digit, so the other chance gets a pass of its own.
const NEARLY_CERTAIN = 0.9;

/** A hand's score sets, as flat arrays. */
class ScoreSets {
  /**
   * @param {Hand} hand
   * @param {number} step
   * @param {number} width the cells in a row
   */
  constructor(hand, step, width) {
    this.hand = hand;
    /** Where each option leads, in cells from the start of the current row. */
    this.cells = Int32Array.from(
      hand.options.map(([points, next]) => Math.min(points / step, MOST_STEPS) * width + next),
    );
    this.worths = new Float64Array(this.cells.length);
    this.chances = Float64Array.from(hand.sets.map(([chance]) => chance));
    this.sizes = Int32Array.from(hand.sets.map((set) => set.length - 1));
    this.options = Int32Array.from(hand.sets.flatMap((set) => set.slice(1)));
  }

  /**
   * The worth of rolling, in the row that begins at `start`.
   * @param {Float64Array} values whose last cell stands for all that lie past it
   * @param {number} start
   * @param {number} farkle
   * @param {number} win
   */
  roll(values, start, farkle, win) {
    const { cells, worths, chances, sizes, options } = this;
    for (let option = 0; option < cells.length; option++) {
      worths[option] = values[Math.min(start + cells[option], values.length - 1)];
    }
    let total = this.hand.farkle * farkle + this.hand.wins * win;
    for (let set = 0, at = 0; set < chances.length; set++) {
      let best = -Infinity;
      for (const end = at + sizes[set]; at < end; at++) {
        const worth = worths[options[at]];
        if (worth > best) best = worth;
      }
      total += chances[set] * (best === -Infinity ? farkle : best);
    }
    return total;
  }
}

export class TurnPass {
  /**
   * @param {GameRules} rules
   * @param {DiceSet} diceSet
   */
  constructor({ step, exact }, { hands, full }) {
    this.exact = exact;
    this.full = full;
    this.sets = hands.map((hand) => new ScoreSets(hand, step, hands.length));
    /** Hot dice for no points lead to the full hand of the same row, so that comes first. */
    this.order = [...new Set([full, ...hands.keys()])];
  }

  /**
   * The chance on rolling, by row and hand. Only the rows and the frame asked for are worked out.
   * @param {(Chance | null)[]} bank by row; null where banking is not allowed
   * @param {Chance} farkle
   * @returns {(row: number, hand: number) => Chance}
   */
  run(bank, farkle) {
    const wins = this.#maximise(bank, farkle, (chance) => chance.win);
    const losses = this.#maximise(bank, farkle, (chance) => -chance.lose);
    return (anyRow, hand) => {
      const row = Math.min(anyRow, bank.length - 1);
      const lose = () => Math.abs(losses(row, hand));
      if (farkle.win > 0.5 && lose() < NEARLY_CERTAIN) return precise(1 - lose(), lose());
      const win = wins(row, hand);
      return win < NEARLY_CERTAIN ? precise(win, 1 - win) : precise(1 - lose(), lose());
    };
  }

  /**
   * @param {(Chance | null)[]} banked
   * @param {Chance} farkled
   * @param {(chance: Chance) => number} worth
   * @returns {(row: number, hand: number) => number}
   */
  #maximise(banked, farkled, worth) {
    const { sets, order } = this;
    const bank = banked.map((chance) => (chance ? worth(chance) : -Infinity));
    const [farkle, win] = [farkled, { win: 1, lose: 0 }].map(worth);
    const top = bank.length - 1;
    const values = new Float64Array(bank.length * sets.length + 1).fill(bank[top]);
    if (this.exact) values[values.length - 1] = -Infinity;
    const rolled = new Float64Array(values.length);
    let row = top;
    return (asked, askedHand) => {
      for (; row >= asked; row--) {
        const start = row * sets.length;
        for (const hand of order) {
          const rolling = sets[hand].roll(values, start, farkle, win);
          rolled[start + hand] = rolling;
          const banking = sets[hand].hand.may_bank ? bank[row] : -Infinity;
          if (row < top) values[start + hand] = Math.max(rolling, banking);
        }
      }
      return rolled[asked * sets.length + askedHand];
    };
  }

  /**
   * Whether keeps lead from the turn's start to a row and a hand.
   * @param {number} rows
   * @returns {(row: number, hand: number) => boolean}
   */
  reachable(rows) {
    const width = this.sets.length;
    const reached = new Uint8Array(rows * width);
    reached[this.full] = 1;
    for (let start = 0; start < reached.length; start += width) {
      for (const hand of this.order.filter((each) => reached[start + each])) {
        for (const cell of this.sets[hand].cells) {
          if (start + cell < reached.length) reached[start + cell] = 1;
        }
      }
    }
    return (row, hand) => reached[row * width + hand] === 1;
  }
}
