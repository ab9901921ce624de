// Any state's chances, one turn pass away from the export's turn starts.

/** @import { Position } from "./position.js" */
import { certain, flipped, fromSigned, lead } from "./chance.js";
import { floats } from "./floats.js";
import { Game } from "./game.js";
import { TurnPass } from "./turn_pass.js";

const TABLES_KEPT = 16;
export const BUSY_MS = 12; // long work is done in slices of about this long, so that taps get through

/** @typedef {ReturnType<TurnPass["run"]>} Table */

export class Solution {
  #starts;
  #passes;
  /** @type {Map<string, Table>} */
  #tables = new Map();
  #timer = 0;

  /** @param {Export} exported */
  constructor(exported) {
    this.game = new Game(exported);
    this.#passes = this.game.diceSets.map((diceSet) => new TurnPass(exported.game, diceSet));
    this.#starts = floats(exported.starts);
  }

  /** @param {number} seat */
  pass(seat) {
    return this.#passes[seat % this.#passes.length];
  }

  /**
   * The chance at the start of the state's turn.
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
  after({ next, result }) {
    return result === null ? flipped(this.start(next)) : certain(result);
  }

  /** @param {State} state */
  value(state) {
    return this.#value(state, this.#turnTable(state));
  }

  /**
   * Work out the rest of a turn ahead of any question about it, in place of any earlier such work.
   * @param {State} state
   * @param {() => void} [then]
   */
  prepare(state, then) {
    clearTimeout(this.#timer);
    const table = this.#turnTable(state);
    let row = this.#lastRow(state);
    const slice = () => {
      const until = performance.now() + BUSY_MS;
      while (row * this.game.rules.step >= state.turn) {
        table(row--, state.hand);
        if (performance.now() > until) {
          this.#timer = setTimeout(slice);
          return;
        }
      }
      then?.();
    };
    slice();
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
   * Yours, in a game of two.
   * @param {Position} position
   */
  chance(position) {
    const { isOver, winners, mover } = position;
    if (isOver) return certain(Number(winners.includes(0)) / winners.length);
    const chance = this.#moversChance(position);
    return mover === 0 ? chance : flipped(chance);
  }

  /** @param {Position} position */
  #moversChance({ game, state, roll, cause, isWhole, diceSet }) {
    if (isWhole) return this.plays(state, roll)[0]?.best ?? this.after(game.farkle(state, cause));
    if (state.turn === 0 && state.hand === diceSet.full) return this.start(state);
    const value = this.value(state);
    return (roll.some(Boolean) && value.roll) || value.best;
  }

  /**
   * @param {State} state
   * @param {Table} table
   * @returns {Value}
   */
  #value(state, table) {
    const { game } = this;
    const ending = (game.mayBank(state) && game.bank(state)) || game.farkle(state);
    const bank = game.allows(state, "bank") ? this.after(ending) : null;
    if (bank && !game.allows(state, "roll"))
      return { roll: null, bank, action: "bank", best: bank };
    const roll = table(state.turn / game.rules.step, state.hand);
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
    const { score, opponent, farkles, opponent_farkles, seat } = state;
    return this.#kept([score, opponent, farkles, opponent_farkles, seat, top], () => {
      const bank = Array.from({ length: top + 1 }, (_, row) => {
        const handover = game.bank({ ...state, turn: row * step });
        return handover && this.after(handover);
      });
      const farkled = game.causes.map((_, cause) => this.after(game.farkle(state, cause)));
      return this.pass(seat).run(bank, farkled);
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
    const table = this.#kept(["chase", level, state.seat, ...shares], () => {
      const length = level + shares.length + (game.mayOvershoot ? look_ahead / step : 0);
      const bank = Array.from({ length }, (_, row) =>
        certain(row < level ? 0 : shares[Math.min(row - level, shares.length - 1)]),
      );
      return pass.run(bank, Array(game.causes.length).fill(certain(0)));
    });
    return table(level - first / step, pass.full);
  }

  /**
   * A table from among those used last, or else a new one.
   * @param {(string | number)[]} name
   * @param {() => Table} build
   */
  #kept(name, build) {
    const key = name.join();
    const table = this.#tables.get(key) ?? build();
    this.#tables.delete(key);
    this.#tables.set(key, table);
    if (this.#tables.size > TABLES_KEPT) this.#tables.delete([...this.#tables.keys()][0]);
    return table;
  }
}
