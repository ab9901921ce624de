// One backward pass over a turn, which knows nothing of the game around it.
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
   * What the rolls that end the turn add to the worth of rolling.
   * @param {number[]} farkles by cause
   * @param {number} win
   */
  ending([farkle, ...others], win) {
    const { hand } = this;
    const plain = hand.farkle * farkle + hand.wins * win;
    return hand.causes.reduce((sum, chance, at) => sum + chance * others[at], plain);
  }

  /**
   * The worth of rolling, in the row that begins at `start`.
   * @param {Float64Array} values whose last cell stands for all that lie past it
   * @param {number} start
   * @param {number} farkle a plain one's
   * @param {number} ending
   */
  roll(values, start, farkle, ending) {
    const { cells, worths, chances, sizes, options } = this;
    for (let option = 0; option < cells.length; option++) {
      worths[option] = values[Math.min(start + cells[option], values.length - 1)];
    }
    let total = ending;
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
  constructor({ step, exact }, { hands, full, order }) {
    this.exact = exact;
    this.full = full;
    this.sets = hands.map((hand) => new ScoreSets(hand, step, hands.length));
    this.order = order;
  }

  /**
   * The chance on rolling, by row and hand. Only the rows and the frame asked for are worked out.
   * @param {(Chance | null)[]} bank by row; null where banking is not allowed
   * @param {Chance[]} farkles by cause
   * @returns {(row: number, hand: number) => Chance}
   */
  run(bank, farkles) {
    const wins = this.#maximise(bank, farkles, (chance) => chance.win);
    const losses = this.#maximise(bank, farkles, (chance) => -chance.lose);
    return (anyRow, hand) => {
      const row = Math.min(anyRow, bank.length - 1);
      const lose = () => Math.abs(losses(row, hand));
      if (farkles[0].win > 0.5 && lose() < NEARLY_CERTAIN) return precise(1 - lose(), lose());
      const win = wins(row, hand);
      return win < NEARLY_CERTAIN ? precise(win, 1 - win) : precise(1 - lose(), lose());
    };
  }

  /**
   * @param {(Chance | null)[]} banked
   * @param {Chance[]} farkled
   * @param {(chance: Chance) => number} worth
   * @returns {(row: number, hand: number) => number}
   */
  #maximise(banked, farkled, worth) {
    const { sets, order } = this;
    const bank = banked.map((chance) => (chance ? worth(chance) : -Infinity));
    const [win, ...farkles] = [{ win: 1, lose: 0 }, ...farkled].map(worth);
    const endings = sets.map((each) => each.ending(farkles, win));
    const top = bank.length - 1;
    const values = new Float64Array(bank.length * sets.length + 1);
    values.fill(banked[top] ? bank[top] : farkles[0]);
    if (this.exact) values[values.length - 1] = -Infinity;
    const rolled = new Float64Array(values.length);
    let row = top;
    return (asked, askedHand) => {
      for (; row >= asked; row--) {
        const start = row * sets.length;
        for (const hand of order) {
          const rolling = sets[hand].roll(values, start, farkles[0], endings[hand]);
          rolled[start + hand] = rolling;
          const { may_bank, then } = sets[hand].hand;
          const banks = may_bank && bank[row] > (then === "bank" ? -Infinity : rolling);
          if (row < top) values[start + hand] = banks ? bank[row] : rolling;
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
      for (const hand of this.order.toReversed()) {
        if (!reached[start + hand]) continue;
        for (const cell of this.sets[hand].cells) {
          if (start + cell < reached.length) reached[start + cell] = 1;
        }
      }
    }
    return (row, hand) => reached[row * width + hand] === 1;
  }
}
