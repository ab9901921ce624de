// The turns of one dice set: their chances, and the totals that they can have.

/** @import { DiceSet } from "./dice_set.js" */
import { BestPlay } from "./best_play.js";
import { precise } from "./chance.js";
import { ScoreSets } from "./score_sets.js";

// Above this, one minus a chance has lost a digit, so the other chance gets a pass of its own.
const NEARLY_CERTAIN = 0.9;

export class TurnPass {
  /**
   * @param {GameRules} rules
   * @param {DiceSet} diceSet
   */
  constructor({ step, exact }, { hands, full, order }) {
    this.exact = exact;
    this.full = full;
    this.order = order;
    this.backwards = order.toReversed();
    this.setCount = 0;
    this.sets = hands.map((hand) => {
      const first = this.setCount;
      this.setCount += hand.sets.length;
      return new ScoreSets(hand, step, hands.length, first);
    });
  }

  /**
   * The chance on `rolling`, by row and hand. Only the rows and the frame asked for are worked out.
   * @param {(Chance | null)[]} banked by row; null where banking is not allowed
   * @param {Chance[]} farkled by cause
   */
  run(banked, farkled, isFollowed = false) {
    const worths = (/** @type {(chance: Chance) => number} */ worth) => ({
      bank: Float64Array.from(banked, (chance) => (chance ? worth(chance) : -Infinity)),
      farkles: farkled.map(worth),
      win: worth({ win: 1, lose: 0 }),
    });
    const [toWin, notToLose] = [worths(({ win }) => win), worths(({ lose }) => -lose)];
    const [wins, losses] = [new BestPlay(this, toWin, isFollowed), new BestPlay(this, notToLose)];
    /** @type {(row: number, hand: number) => Chance} */
    const rolling = (row, hand) => {
      const lose = () => Math.abs(losses.rolling(row, hand));
      if (farkled[0].win > 0.5 && lose() < NEARLY_CERTAIN) return precise(1 - lose(), lose());
      const win = wins.rolling(row, hand);
      return win < NEARLY_CERTAIN ? precise(win, 1 - win) : precise(1 - lose(), lose());
    };
    return { rolling, play: wins };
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
      for (const hand of this.backwards) {
        if (!reached[start + hand]) continue;
        for (const cell of this.sets[hand].cells) {
          if (start + cell < reached.length) reached[start + cell] = 1;
        }
      }
    }
    return (row, hand) => reached[row * width + hand] === 1;
  }
}
