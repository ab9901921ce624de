// One backward pass over a turn, which knows nothing of the game around it.
//
// With B(t) the worth of banking t steps and F that of a farkle, rolling n dice is worth
//
//   R(t, n) = P(farkle) * F + sum over rolls of chance * max over keeps of V(t + steps, left)
//
// and V(t, n) = max(B(t), R(t, n)). Every total from the last row up is worth that row's B.

/** The cells in a row of a turn's table: one for each number of dice, from 0. */
export const ROW = 7;

// No table has this many rows, so any richer keep leads to the same last row.
const MOST_STEPS = 2 ** 24;

/** The rolls of one hand, with those that offer the same options merged into a score set. */
class Hand {
  /**
   * @param {Roll[]} rolls
   * @param {number} step
   */
  constructor(rolls, step) {
    /** @type {Map<string, {options: number[], chance: number}>} */
    const sets = new Map();
    this.farkle = 0;
    for (const { keeps, chance } of rolls) {
      const cells = keeps.map((k) => Math.min(k.points / step, MOST_STEPS) * ROW + k.dice_left);
      const options = [...new Set(cells)];
      const key = options.join();
      if (key) sets.set(key, { options, chance: chance + (sets.get(key)?.chance ?? 0) });
      else this.farkle += chance;
    }
    this.chances = Float64Array.from(sets.values(), (set) => set.chance);
    this.sizes = Int32Array.from(sets.values(), (set) => set.options.length);
    /** Where each option leads, in cells from the start of the current row. */
    this.options = Int32Array.from([...sets.values()].flatMap((set) => set.options));
  }

  /**
   * The worth of rolling, in the row that begins at `start`.
   * @param {Float64Array} values
   * @param {number} start
   * @param {number} farkle
   */
  roll(values, start, farkle) {
    const { chances, sizes, options } = this;
    const last = values.length - 1;
    let total = this.farkle * farkle;
    for (let set = 0, option = 0; set < chances.length; set++) {
      let best = -Infinity;
      for (const end = option + sizes[set]; option < end; option++) {
        const value = values[Math.min(start + options[option], last)];
        if (value > best) best = value;
      }
      total += chances[set] * best;
    }
    return total;
  }
}

export class TurnPass {
  /** @param {Export} exported */
  constructor({ game, rolls }) {
    this.mustRoll = game.must_roll_hot_dice ? game.dice : 0;
    this.hands = Array.from({ length: game.dice }, (_, index) => {
      const ofHand = rolls.filter(({ roll }) => roll.length === index + 1);
      return new Hand(ofHand, game.step);
    });
  }

  /**
   * The chances of winning and of losing on rolling, each by `row * ROW + dice`.
   *
   * The second comes from a pass of its own, on minus the chance of losing, since one minus a
   * near-certain win is only rounding noise.
   * @param {(Chance | null)[]} bank by row; null where banking is not allowed
   * @param {Chance} farkle
   */
  run(bank, farkle) {
    const wins = Float64Array.from(bank, (chance) => (chance ? chance.win : -Infinity));
    const losses = Float64Array.from(bank, (chance) => (chance ? -chance.lose : -Infinity));
    return {
      win: this.#maximise(wins, farkle.win),
      lose: this.#maximise(losses, -farkle.lose).map(Math.abs),
    };
  }

  /**
   * @param {Float64Array} bank
   * @param {number} farkle
   */
  #maximise(bank, farkle) {
    const top = bank.length - 1;
    const values = new Float64Array(bank.length * ROW).fill(bank[top]);
    const rolled = new Float64Array(values.length);
    for (let row = top; row >= 0; row--) {
      for (let dice = 1; dice <= this.hands.length; dice++) {
        const cell = row * ROW + dice;
        const worth = this.hands[dice - 1].roll(values, row * ROW, farkle);
        rolled[cell] = worth;
        if (row < top) values[cell] = dice === this.mustRoll ? worth : Math.max(worth, bank[row]);
      }
    }
    return rolled;
  }

  /**
   * Whether keeps lead to each cell from the turn's start.
   * @param {number} rows
   */
  reachable(rows) {
    const reached = new Uint8Array(rows * ROW);
    reached[this.hands.length] = 1;
    for (let cell = 0; cell < reached.length; cell++) {
      if (!reached[cell]) continue;
      const dice = cell % ROW;
      for (const option of this.hands[dice - 1].options) {
        if (cell - dice + option < reached.length) reached[cell - dice + option] = 1;
      }
    }
    return reached;
  }
}
