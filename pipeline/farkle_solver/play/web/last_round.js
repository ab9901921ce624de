// The chances of some chasers, once the goal is banked.
//
// Each in turn either passes the top score, and then holds it, or drops out. One who passes it may
// roll on, since others follow. So the first chaser's play against each top score is one turn,
// whose banks are worth the chance of holding them through the last round of the others.

/** @import { Solution } from "./solution.js" */
import { BestPlay } from "./best_play.js";
import { addShares } from "./chance.js";

// A chaser plays as the last one does, whose chances are at hand, unless a later one may pass too.
// That turn is worked out wherever this could change a chance by so much.
const NEGLIGIBLE = 1e-7;

export class LastRound {
  #solution;
  #state;
  #later;
  /** The chaser's score after banking each row, or -∞ where that is barred. */
  #banked;
  /** The chance of a roll that wins at once, for a chaser who rolls on for ever. */
  #sudden;
  /** @type {Map<number, number[]>[]} by the number of holders, and then the top score */
  #shares = [];
  /** @type {{play: BestPlay, worths: number[]} | undefined} */
  #turn;
  /** The lowest top score from which `work` is done. */
  #doneFrom = Infinity;

  /**
   * @param {Solution} solution
   * @param {number} score the first chaser's
   * @param {LastRound | null} later that of the others
   */
  constructor(solution, score, later) {
    const { goal, entry, look_ahead, step } = solution.game.rules;
    this.#solution = solution;
    this.#state = solution.game.turnStart({ score, farkles: 0 }, { score: goal, farkles: 0 }, 0);
    this.#later = later;
    const last = Math.max(goal - score, entry) + look_ahead;
    this.#banked = Array.from(
      { length: last / step + 1 },
      (_, row) => solution.game.afterBank(this.#state, row * step) ?? -Infinity,
    );
    const mayWin = solution.game.diceSet(0).hands.some((hand) => hand.wins);
    this.#sudden = mayWin ? this.#alone(score + last) : 0;
  }

  /**
   * Each chaser's chance, and then that of all who hold the top score now.
   * @param {number} top
   * @returns {number[]}
   */
  shares(top, holders = 1) {
    this.#shares[holders] ??= new Map();
    const found = this.#shares[holders].get(top) ?? this.#workOut(top, holders);
    this.#shares[holders].set(top, found);
    return found;
  }

  /**
   * Work out `shares` a top score at a time, from this one up.
   * @param {number} lowest
   * @returns {Generator<unknown>}
   */
  *work(lowest) {
    const { step, look_ahead, goal } = this.#solution.game.rules;
    if (lowest >= this.#doneFrom) return;
    if (this.#later) yield* this.#later.work(lowest);
    for (let top = lowest; top <= goal + look_ahead; top += step) yield this.shares(top);
    this.#doneFrom = lowest;
  }

  /**
   * @param {number} top
   * @param {number} holders
   */
  #workOut(top, holders) {
    const after = this.#after(top, holders);
    const [later, held] = [after.slice(0, -1), after[after.length - 1]];
    const passes = Math.max(this.#alone(top) - this.#sudden, 0);
    // In a game of two, a tie is never shared with more than one.
    const doubt = holders > 1 ? 1 : later.reduce((sum, share) => sum + share, 0);
    if (passes * doubt > NEGLIGIBLE) return this.#play(top, holders);
    return [
      this.#sudden + passes * held,
      ...later.map((share) => share * (1 - this.#sudden)),
      (1 - this.#sudden - passes) * held,
    ];
  }

  /**
   * @param {number} top
   * @param {number} holders
   */
  #play(top, holders) {
    const banked = this.#banked;
    this.#turn ??= this.#freeTurn();
    const { play, worths } = this.#turn;
    const dropped = [0, ...this.#after(top, holders)];
    const tied = this.#tied(top, holders);
    for (let row = 0; row < banked.length; row++) {
      if (banked[row] > top) worths[row] ??= this.#taken(banked[row])[0];
      play.setBank(row, banked[row] > top ? worths[row] : banked[row] === top ? tied[0] : 0);
    }
    const { banks, farkles, won } = play.endings(0, this.#state.hand);
    const shares = dropped.map((_, place) => (place ? 0 : won));
    for (const chance of farkles) addShares(shares, chance, dropped);
    for (let row = 0; row < banked.length; row++) {
      if (!banks[row]) continue;
      const end = banked[row] > top ? this.#taken(banked[row]) : banked[row] < top ? dropped : tied;
      addShares(shares, banks[row], end);
    }
    return shares;
  }

  /** One table serves every top score, since only the rows below it differ. */
  #freeTurn() {
    const solution = this.#solution;
    const bank = new Float64Array(this.#banked.length);
    const farkles = solution.game.causes.map(() => 0);
    return { play: new BestPlay(solution.pass(0), { bank, farkles, win: 1 }, true), worths: [] };
  }

  /** @param {number} top `shares`, once the first chaser has banked this new top score. */
  #taken(top) {
    const after = this.#after(top, 1);
    return [after[after.length - 1], ...after.slice(0, -1), 0];
  }

  /**
   * `shares`, once the first chaser has drawn level.
   * @param {number} top
   * @param {number} holders
   */
  #tied(top, holders) {
    const { tie } = this.#solution.game.rules;
    const isShared = tie === 0.5;
    const after = this.#after(top, holders + Number(isShared));
    const [own, held] = [isShared ? 1 / (holders + 1) : tie, after[after.length - 1]];
    return [own * held, ...after.slice(0, -1), (1 - own) * held];
  }

  /**
   * @param {number} top
   * @param {number} holders
   */
  #after(top, holders) {
    return this.#later?.shares(top, holders) ?? [1];
  }

  /** @param {number} top The first chaser's chance against it, if nobody followed. */
  #alone(top) {
    return this.#solution.start({ ...this.#state, opponent: top }).win;
  }
}
