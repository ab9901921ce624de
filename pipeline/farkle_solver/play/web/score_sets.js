// The rolls of one hand as flat arrays, with the two steps that a pass over a turn takes by them.

// No table has this many rows, so any richer keep leads past the last row too.
const MOST_STEPS = 2 ** 20;
const NO_OPTION = -1;

export class ScoreSets {
  /**
   * @param {Hand} hand
   * @param {number} step
   * @param {number} width the cells in a row
   * @param {number} first the place of its first set among those of all hands
   */
  constructor(hand, step, width, first) {
    this.hand = hand;
    this.first = first;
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
   * Backward: what the rolls with a keep add to it, in the row that begins at `start`.
   * @param {Float64Array} values whose last cell stands for all that lie past it
   * @param {number} start
   * @param {number} farkle a plain one's worth
   * @param {Int32Array} picks takes each set's best option
   * @param {number} firstPick the row's place in those
   */
  choose(values, start, farkle, picks, firstPick) {
    const { cells, worths, chances, sizes, options, first } = this;
    for (let option = 0; option < cells.length; option++) {
      worths[option] = values[Math.min(start + cells[option], values.length - 1)];
    }
    let total = 0;
    for (let set = 0, at = 0; set < chances.length; set++) {
      let best = -Infinity;
      let pick = NO_OPTION;
      for (const end = at + sizes[set]; at < end; at++) {
        const option = options[at];
        if (worths[option] > best) {
          best = worths[option];
          pick = option;
        }
      }
      picks[firstPick + first + set] = pick;
      total += chances[set] * (pick === NO_OPTION ? farkle : best);
    }
    return total;
  }

  /**
   * Forward: share out the chance of rolling this hand among the cells that the picks lead to.
   * @param {number} chance
   * @param {Float64Array} reached whose last cell stands for all that lie past it
   * @param {number} start
   * @param {Int32Array} picks
   * @param {number} firstPick
   * @param {Endings} endings takes the rest
   */
  spread(chance, reached, start, picks, firstPick, endings) {
    const { cells, chances, hand, first } = this;
    for (let set = 0; set < chances.length; set++) {
      const pick = picks[firstPick + first + set];
      if (pick === NO_OPTION) endings.farkles[0] += chance * chances[set];
      else reached[Math.min(start + cells[pick], reached.length - 1)] += chance * chances[set];
    }
    endings.won += chance * hand.wins;
    endings.farkles[0] += chance * hand.farkle;
    for (let at = 0; at < hand.causes.length; at++) {
      endings.farkles[at + 1] += chance * hand.causes[at];
    }
  }
}
