// Any state's chances, one turn pass away from the export's turn starts.

import { certain, flipped, fromSigned, lead, precise } from "./chance.js";
import { Game } from "./game.js";
import { ROW, TurnPass } from "./turn_pass.js";

const TABLES_KEPT = 16;

/** @typedef {ReturnType<TurnPass["run"]>} Table */

export class Solution {
  #starts;
  /** @type {Map<string, Table>} */
  #tables = new Map();

  /** @param {Export} exported */
  constructor(exported) {
    this.game = new Game(exported);
    this.pass = new TurnPass(exported);
    this.#starts = decode(exported.starts);
  }

  /**
   * The chance at the start of the state's turn.
   * @param {State} state
   */
  start(state) {
    if (this.game.isLastTurn(state)) return this.#chase(state);
    const { floor, step, farkles } = this.game.rules;
    const { scores } = this.game;
    const row = state.seat * scores + (state.score - floor) / step;
    const cell = row * scores + (state.opponent - floor) / step;
    const index = (cell * farkles + state.farkles) * farkles + state.opponent_farkles;
    return fromSigned(this.#starts.getFloat64(8 * index, true));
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
   * Every keep of a roll, best first, and none for a farkle.
   * @param {State} state before the roll
   * @param {number[]} roll
   * @returns {Play[]}
   */
  plays(state, roll) {
    const keeps = this.game.keeps(roll);
    if (!keeps.length) return [];
    const table = this.#turnTable({ ...state, turn: state.turn + keeps[0].points });
    const plays = keeps.map((keep) => {
      const next = { ...state, turn: state.turn + keep.points, dice: keep.dice_left };
      return { ...keep, ...this.#value(next, table), state: next };
    });
    // The export lists keeps in the order that settles the rest of a tie.
    return plays.sort(
      (a, b) => lead(b.best, a.best) || Number(b.action === "bank") - Number(a.action === "bank"),
    );
  }

  /**
   * @param {State} state
   * @param {Table} table
   * @returns {Value}
   */
  #value(state, table) {
    const row = Math.min(state.turn / this.game.rules.step, table.win.length / ROW - 1);
    const roll = chanceIn(table, row, state.dice);
    const bank = this.game.mayBank(state) ? this.after(this.game.bank(state)) : null;
    return bank && lead(bank, roll) >= 0
      ? { roll, bank, action: "bank", best: bank }
      : { roll, bank, action: "roll", best: roll };
  }

  /**
   * The state's turn, right for every total up to the state's own.
   * @param {State} state
   */
  #turnTable(state) {
    const { game } = this;
    const { step, look_ahead, must_roll_hot_dice } = game.rules;
    let top = game.toFinish(state) / step;
    if (must_roll_hot_dice || game.isChased(state)) {
      // Rounded up, so that the states of one turn mostly share one table.
      top += Math.ceil(Math.max(state.turn / step - top, 0) / 64) * 64 + look_ahead / step;
    }
    const { score, opponent, farkles, opponent_farkles, seat } = state;
    return this.#kept([score, opponent, farkles, opponent_farkles, seat, top], () => {
      const bank = Array.from({ length: top + 1 }, (_, row) =>
        row * step < game.least(state)
          ? null
          : this.after(game.bank({ ...state, turn: row * step })),
      );
      return this.pass.run(bank, this.after(game.farkle(state)));
    });
  }

  /**
   * The chance at the start of a last turn. Only the points still needed matter, so the rows of
   * one table serve for every gap.
   * @param {State} state
   */
  #chase(state) {
    const { step, dice, tie, look_ahead, must_roll_hot_dice } = this.game.rules;
    const gap = state.opponent - state.score;
    const needed = Math.max(gap, this.game.least(state)) / step;
    // Where the least total that may be banked already passes the leader, there is no tie.
    const share = needed * step > gap ? 1 : tie;
    const level = 2 ** Math.ceil(Math.log2(Math.max(needed, 1024)));
    const table = this.#kept([level, share], () => {
      const length = level + 2 + (must_roll_hot_dice ? look_ahead / step : 0);
      const bank = Array.from({ length }, (_, row) =>
        certain(row === level ? share : Number(row > level)),
      );
      return this.pass.run(bank, certain(0));
    });
    return chanceIn(table, level - needed, dice);
  }

  /**
   * A table from among those used last, or else a new one.
   * @param {number[]} name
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

/**
 * @param {Table} table
 * @param {number} row
 * @param {number} dice
 */
function chanceIn(table, row, dice) {
  return precise(table.win[row * ROW + dice], table.lose[row * ROW + dice]);
}

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new DataView(bytes.buffer);
}
