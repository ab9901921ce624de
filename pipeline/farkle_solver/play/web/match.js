// One game between you and perfect play, with its record. It draws nothing.

/** @import { Solution } from "./solution.js" */
import { flipped, lead } from "./chance.js";

export class Match {
  #solution;
  #random;
  /** @type {number[]} the dice that wait for a choice, or none */
  roll = [];
  /** @type {Play[]} that roll's plays, best first */
  plays = [];
  /** @type {number | null} your share of the win, once the game is over */
  result = null;
  /** @type {Chance[]} yours, after each roll and each mistake */
  chances = [];
  /** @type {Mistake[]} */
  mistakes = [];
  /** The rolls of yours that left a choice. */
  decisions = 0;

  /**
   * @param {Solution} solution
   * @param {boolean} youStart
   * @param {number} seed
   */
  constructor(solution, youStart, seed) {
    this.#solution = solution;
    this.#random = generator(seed);
    /** Whether you have the dice. */
    this.yours = youStart;
    this.state = solution.game.opening;
    this.#record(solution.start(this.state));
  }

  throwDice() {
    const { game } = this.#solution;
    this.roll = Array.from({ length: this.state.dice }, () => this.#face()).sort();
    this.plays = this.#solution.plays(this.state, this.roll);
    this.#record(this.plays[0]?.best ?? this.#solution.after(game.farkle(this.state)));
  }

  /**
   * @param {Play} play
   * @param {Action} action
   */
  choose(play, action) {
    const { state, roll, plays } = this;
    const chance = play[action];
    if (!chance) throw new Error("This total may not be banked.");
    if (this.yours && (plays.length > 1 || play.bank)) this.decisions++;
    const cost = lead(plays[0].best, chance);
    if (cost > 0) {
      const moment = this.chances.length;
      this.mistakes.push({ state, roll, play, action, best: plays[0], cost, moment });
      this.#record(chance);
    }
    if (action === "bank") this.handOver(this.#solution.game.bank(play.state));
    else this.#moveTo(play.state);
  }

  /** @param {Handover} handover */
  handOver({ next, result }) {
    if (result !== null) this.result = this.yours ? result : 1 - result;
    this.yours = !this.yours;
    this.#moveTo(next);
  }

  /** @param {State} state */
  #moveTo(state) {
    this.state = state;
    this.roll = [];
    this.plays = [];
  }

  /** @param {Chance} chance of the player with the dice */
  #record(chance) {
    this.chances.push(this.yours ? chance : flipped(chance));
  }

  /** The export lists the rolls of one die first, which gives the weights. */
  #face() {
    const { rolls, faces } = this.#solution.game;
    let left = this.#random();
    let index = 0;
    while (index < faces.length - 1 && left >= rolls[index].chance) left -= rolls[index++].chance;
    return faces[index];
  }
}

/**
 * Numbers in [0, 1) that a seed repeats: the top half of a 64-bit linear congruential generator,
 * with Knuth's MMIX constants.
 * @param {number} seed
 */
function generator(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 32n) / 2 ** 32;
  };
}
