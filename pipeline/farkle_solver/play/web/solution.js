// Any state's chances, one turn pass away from the export's turn starts.

/** @import { Position } from "./position.js" */
import { addShares, certain, chanceAmong, flipped, fromSigned, lead } from "./chance.js";
import { Estimate } from "./estimate.js";
import { floats } from "./floats.js";
import { Game } from "./game.js";
import { Recent } from "./recent.js";
import { TurnPass } from "./turn_pass.js";

export const BUSY_MS = 12; // long work is done in slices of about this long, so that taps get through
const READY_MS = 25; // for which a tap waits, so as to be drawn with its chances

/** @typedef {ReturnType<TurnPass["run"]>} Table */

export class Solution {
  #starts;
  #passes;
  #estimate = new Estimate(this);
  /** @type {Recent<Table>} */
  #tables = new Recent();
  #timer = 0;

  /**
   * @param {Export} exported
   * @param {PageFacts} facts
   */
  constructor(exported, facts) {
    this.game = new Game(exported, facts);
    this.#passes = this.game.diceSets.map((diceSet) => new TurnPass(exported.game, diceSet));
    this.#starts = floats(exported.starts);
  }

  /** @param {number} seat */
  pass(seat) {
    return this.#passes[seat % this.#passes.length];
  }

  /**
   * The chance at the start of the state's turn, in a game of two.
   * @param {State} state
   */
  start(state) {
    if (this.game.isLastTurn(state)) return this.#chase(state);
    const { floor, step, farkles, seats } = this.game.rules;
    const { scores } = this.game;
    const row = (state.seat % seats) * scores + (state.score - floor) / step;
    const cell = row * scores + (state.opponent - floor) / step;
    const index = (cell * farkles + state.farkles) * farkles + state.opponent_farkles;
    return fromSigned(this.#starts.at(index));
  }

  /**
   * The chance of the player whose turn has just ended.
   * @param {Handover} handover
   */
  after({ ended, result }) {
    if (ended.others) return chanceAmong(this.#estimate.after(ended));
    return result === null ? flipped(this.start(this.game.otherSide(ended))) : certain(result);
  }

  /**
   * Whether the chance after an action is an estimate. Those of a last round are exact.
   * @param {State} state
   * @param {Action} action
   */
  isEstimated(state, action) {
    const { game } = this;
    const banksGoal = action === "bank" && game.finishes(state);
    return Boolean(state.others) && !game.isLastTurn(state) && !banksGoal;
  }

  /** @param {State} state */
  value(state) {
    return this.#value(state, this.#turnTable(state));
  }

  /**
   * Whether a turn's chances can be had at once. Those of a larger table may need `prepare`.
   * @param {State} state
   */
  isReady(state) {
    return !state.others || isDoneWithin(READY_MS, this.#work(state));
  }

  /**
   * Work out the rest of a turn ahead of any question about it, in place of any earlier such work.
   * @param {State} state
   * @param {() => void} [then]
   */
  prepare(state, then) {
    this.rest();
    const steps = this.#work(state);
    const slice = () => {
      if (isDoneWithin(BUSY_MS, steps)) then?.();
      else this.#timer = setTimeout(slice);
    };
    slice();
  }

  /** Drop the work that `prepare` has left. */
  rest() {
    clearTimeout(this.#timer);
  }

  /** @param {State} state */
  *#work(state) {
    yield* this.#estimate.work(state);
    const table = this.#turnTable(state);
    for (let row = this.#lastRow(state); row * this.game.rules.step >= state.turn; row--) {
      yield table.rolling(row, state.hand);
    }
  }

  /**
   * Every keep of a roll, best first, and none for a farkle.
   * @param {State} state before the roll
   * @param {number[]} roll
   * @returns {Play[]}
   */
  plays(state, roll) {
    const { game } = this;
    const keeps = game.keeps(state, roll);
    if (!keeps.length) return [];
    const table = this.#turnTable(game.afterKeep(state, keeps[0]));
    const plays = keeps.map((k) => ({ ...k, ...this.#value(game.afterKeep(state, k), table) }));
    // Keeps come in the order that settles the rest of a tie.
    return plays.sort(
      (a, b) => lead(b.best, a.best) || Number(b.action === "bank") - Number(a.action === "bank"),
    );
  }

  /**
   * Each player's chance, from yours on.
   * @param {Position} position
   * @returns {Outlook}
   */
  outlook(position) {
    const { isOver, winners, players, order } = position;
    if (isOver) {
      const shares = players.map((_, player) => Number(winners.includes(player)) / winners.length);
      return { chances: shares.map(certain), isEstimated: false };
    }
    const { chances, isEstimated } = this.#moversOutlook(position);
    return { chances: players.map((_, player) => chances[order.indexOf(player)]), isEstimated };
  }

  /** @param {Position} position */
  #moversOutlook({ game, state, roll, cause, isWhole, diceSet }) {
    if (isWhole) {
      const [best] = this.plays(state, roll);
      if (best) return this.#outlookOf(game.afterKeep(state, best), best.action, best.best);
      const chances = this.#everyoneAfter(game.farkle(state, cause));
      return { chances, isEstimated: this.isEstimated(state, "roll") };
    }
    if (!state.others && state.turn === 0 && state.hand === diceSet.full) {
      return this.#outlookOf(state, "roll", this.start(state));
    }
    const value = this.value(state);
    const action = roll.some(Boolean) && value.roll ? "roll" : value.action;
    return this.#outlookOf(state, action, value[action] ?? value.best);
  }

  /**
   * @param {State} state
   * @param {Action} action
   * @param {Chance} own the mover's chance after it
   */
  #outlookOf(state, action, own) {
    if (!state.others) return { chances: [own, flipped(own)], isEstimated: false };
    const [, ...others] =
      action === "bank" ? this.#everyoneAfter(this.#stop(state)) : this.#everyoneOnRolling(state);
    return { chances: [own, ...others], isEstimated: this.isEstimated(state, action) };
  }

  /** @param {Handover} handover */
  #everyoneAfter(handover) {
    if (handover.ended.others) return eachChance(this.#estimate.after(handover.ended));
    const own = this.after(handover);
    return [own, flipped(own)];
  }

  /** @param {State} state at a table of three or more */
  #everyoneOnRolling(state) {
    const [{ game }, { step }] = [this, this.game.rules];
    const { play } = this.#turnTable(state);
    const { banks, farkles, won } = play.endings(state.turn / step, state.hand);
    const shares = [won, ...(state.others ?? []).map(() => 0)];
    /** @type {(chance: number, handover: Handover | null) => void} */
    const add = (chance, handover) => {
      if (handover) addShares(shares, chance, this.#estimate.after(handover.ended));
    };
    for (const [cause, chance] of farkles.entries()) add(chance, game.farkle(state, cause));
    for (const [row, chance] of banks.entries()) {
      if (chance) add(chance, game.bank({ ...state, turn: row * step }));
    }
    return eachChance(shares);
  }

  /** @param {State} state How its turn ends with no further roll. */
  #stop(state) {
    const { game } = this;
    return (game.mayBank(state) && game.bank(state)) || game.farkle(state);
  }

  /**
   * @param {State} state
   * @param {Table} table
   * @returns {Value}
   */
  #value(state, table) {
    const { game } = this;
    const bank = game.allows(state, "bank") ? this.after(this.#stop(state)) : null;
    if (bank && !game.allows(state, "roll"))
      return { roll: null, bank, action: "bank", best: bank };
    const roll = table.rolling(state.turn / game.rules.step, state.hand);
    return bank && lead(bank, roll) >= 0
      ? { roll, bank, action: "bank", best: bank }
      : { roll, bank, action: "roll", best: roll };
  }

  /** @param {State} state */
  #lastRow(state) {
    const { game } = this;
    const { step, look_ahead, exact } = game.rules;
    const finish = game.toFinish(state) / step;
    if (exact || !(game.mayOvershoot || game.isChased(state))) return finish;
    // Rounded up, so that the states of one turn mostly share one table.
    const past = Math.ceil(Math.max(state.turn / step - finish, 0) / 64) * 64;
    return finish + past + look_ahead / step;
  }

  /**
   * The state's turn, right for every total up to the state's own.
   * @param {State} state
   */
  #turnTable(state) {
    const { game } = this;
    const [{ step }, top] = [game.rules, this.#lastRow(state)];
    const { score, opponent, farkles, opponent_farkles, seat, others } = state;
    const table = others?.flatMap((other) => [other.score, other.farkles]) ?? [];
    const name = [score, opponent, farkles, opponent_farkles, seat, top, ...table];
    return this.#tables.get(name, () => {
      const bank = Array.from({ length: top + 1 }, (_, row) => {
        const handover = game.bank({ ...state, turn: row * step });
        return handover && this.after(handover);
      });
      const farkled = game.causes.map((_, cause) => this.after(game.farkle(state, cause)));
      return this.pass(seat).run(bank, farkled, Boolean(others));
    });
  }

  /**
   * The chance at the start of a last turn. Only the points still needed matter, and what the
   * banks from there up are worth, so the rows of one table serve for many gaps.
   * @param {State} state
   */
  #chase(state) {
    const { game } = this;
    const { step, look_ahead } = game.rules;
    const { first, settled } = game.toReach(state, state.opponent);
    // A bank that is not allowed is as bad as any loss.
    const share = (/** @type {number} */ row) =>
      game.finalShare(state, game.afterBank(state, first + row * step) ?? 0);
    const rows = Math.min(settled - first, look_ahead) / step + 2;
    const shares = Array.from({ length: rows }, (_, row) => share(row));
    while (shares.at(-2) === shares.at(-1)) shares.pop();
    const level = 2 ** Math.ceil(Math.log2(Math.max(first / step, 2048)));
    const pass = this.pass(state.seat);
    const table = this.#tables.get(["chase", level, state.seat, ...shares], () => {
      const length = level + shares.length + (game.mayOvershoot ? look_ahead / step : 0);
      const bank = Array.from({ length }, (_, row) =>
        certain(row < level ? 0 : shares[Math.min(row - level, shares.length - 1)]),
      );
      return pass.run(bank, Array(game.causes.length).fill(certain(0)));
    });
    return table.rolling(level - first / step, pass.full);
  }
}

/** @param {number[]} shares */
function eachChance(shares) {
  return shares.map((_, player) => chanceAmong(shares, player));
}

/**
 * Take steps for about so long, and say whether that was all of them.
 * @param {number} ms
 * @param {Iterator<unknown>} steps
 */
function isDoneWithin(ms, steps) {
  const until = performance.now() + ms;
  while (!steps.next().done) if (performance.now() > until) return false;
  return true;
}
