// Everyone's chances between two turns, at a table of three or more. docs/players.md has the idea.
//
// Let o(i, j) be the odds against player i in a game with j alone, in which the earlier of them has
// the dice. The odds against i at the table are taken to be a norm of those over all j, and the
// chances are then scaled to add up to 1. A bank that reaches the goal leads to the last round.

/** @import { Solution } from "./solution.js" */
import { LastRound } from "./last_round.js";
import { Recent } from "./recent.js";

const NORM = 1.2;
const LONGEST_ODDS = 1e250; // whose power of `NORM` still leaves room for a sum

export class Estimate {
  #solution;
  /** @type {Recent<LastRound>} */
  #rounds = new Recent();

  /** @param {Solution} solution */
  constructor(solution) {
    this.#solution = solution;
  }

  /**
   * Each player's chance in playing order, from the one whose turn has ended so.
   * @param {State} ended
   */
  after(ended) {
    const players = [...(ended.others ?? []), ended];
    const scores = players.map(({ score }) => score);
    const shares =
      Math.max(...scores) < this.#solution.game.rules.goal
        ? this.#byPairs(players, ended.seat + 1)
        : this.#byLastRound(scores, this.#solution.game.chasers(ended));
    return [...shares.slice(-1), ...shares.slice(0, -1)];
  }

  /**
   * The steps of the costly part of a turn's banks, which is the last round that they may lead to.
   * @param {State} state
   */
  *work(state) {
    const { game } = this.#solution;
    const chasers = state.others?.slice(0, game.chasers(state)) ?? [];
    const round = this.#round(chasers.map(({ score }) => score));
    if (round) yield* round.work(Math.max(state.opponent, game.rules.goal));
  }

  /**
   * @param {Standing[]} players from the one with the dice
   * @param {number} seat that one's
   */
  #byPairs(players, seat) {
    const solution = this.#solution;
    const against = players.map(() => 0);
    const seats = players.map((_, place) => (seat + place) % players.length);
    for (let first = 0; first < players.length; first++) {
      for (let second = first + 1; second < players.length; second++) {
        const pairSeat = Number(seats[first] > seats[second]);
        const pair = solution.game.turnStart(players[first], players[second], pairSeat);
        const { win, lose } = solution.start(pair);
        const odds = Math.min(Math.max(lose / win, 1 / LONGEST_ODDS), LONGEST_ODDS) ** NORM;
        against[first] += odds;
        against[second] += 1 / odds;
      }
    }
    const chances = against.map((odds) => 1 / (1 + odds ** (1 / NORM)));
    const total = chances.reduce((sum, chance) => sum + chance);
    return chances.map((chance) => chance / total);
  }

  /**
   * @param {number[]} scores the chasers', and then the others' in the order of their turns
   * @param {number} chasers
   */
  #byLastRound(scores, chasers) {
    const holders = this.#solution.game.winners(scores);
    const round = this.#round(scores.slice(0, chasers));
    const shares = round?.shares(scores[holders[0]], holders.length) ?? [1];
    const held = shares[chasers] / holders.length;
    return scores.map((_, at) => (at < chasers ? shares[at] : holders.includes(at) ? held : 0));
  }

  /**
   * A last round holds those of its later chasers, so the turns that follow need no new one.
   * @param {number[]} scores the chasers'
   * @returns {LastRound | null}
   */
  #round(scores) {
    if (!scores.length) return null;
    const [first, ...later] = scores;
    return this.#rounds.get(scores, () => new LastRound(this.#solution, first, this.#round(later)));
  }
}
