// The rules in force: what may be kept, when a turn may be banked, and what follows it.

import { DiceSet } from "./dice_set.js";

const TAG_LETTERS = 4;
const HUES = { from: 110, span: 270 }; // no yellows, since gold marks the dice to keep
const PLAIN_BANKS = [0];

export class Game {
  #banks;

  /** @param {Export} exported */
  constructor(exported) {
    const { goal, floor, step, seats, chased } = exported.game;
    this.rules = exported.game;
    this.kinds = labelled(exported.kinds);
    this.diceSets = exported.models.map((_, model) => new DiceSet(exported, model, this.kinds));
    this.hasVariant = exported.version > 2;
    this.memories = exported.memories ?? [];
    /** The sorts of farkle, from the plain one. */
    this.causes = exported.causes ?? [{ name: "farkle", loses: false, changes: [] }];
    this.#banks = exported.banks ?? [];
    /** The most that a score and a turn total may add up to, for their bank to be known. */
    this.reach = exported.reach ?? Infinity;
    /** The most that a bank adds besides its total. */
    this.mostExtra = 0;
    for (const extras of this.#banks) {
      for (const extra of extras) this.mostExtra = Math.max(this.mostExtra, extra ?? 0);
    }
    const mayBeForced = this.diceSets.some(({ hands }) => hands.some((hand) => !hand.may_bank));
    /** Whether a player may have to roll on from a total that is enough to finish. */
    this.mayOvershoot = mayBeForced || this.#banks.length > 0;
    /** The number of banked scores, from the floor to one step below the goal. */
    this.scores = (goal - floor) / step;
    /** The seats of a game of two that differ, by their dice or by the ending. */
    this.seats = Math.max(seats, this.diceSets.length);
    this.hasLastTurn = chased[0];
    /** Whether only the seats after the first to bank the goal have a last turn. */
    this.endsWithTheRound = chased[0] && chased[1] === false;
  }

  /** @param {number} seat */
  diceSet(seat) {
    return this.diceSets[seat % this.diceSets.length];
  }

  /** @param {State} state */
  hand({ seat, hand }) {
    return this.diceSet(seat).hands[hand];
  }

  /**
   * Every legal keep, richest first, and none for a farkle.
   * @param {State} state before the roll
   * @param {number[]} roll
   */
  keeps({ seat, hand, score, turn }, roll) {
    const keeps = this.diceSet(seat).keeps(hand, roll);
    const room = this.rules.exact ? this.rules.goal - score - turn : Infinity;
    return keeps.filter((keep) => keep.points <= room);
  }

  /**
   * @param {State} state
   * @param {Keep} keep
   * @returns {State}
   */
  afterKeep(state, keep) {
    return { ...state, turn: state.turn + keep.points, hand: keep.next };
  }

  /** @param {State} state */
  isLastTurn(state) {
    return state.opponent >= this.rules.goal;
  }

  /**
   * Whether the opponent has a last turn once this player banks the goal.
   * @param {State} state
   */
  isChased(state) {
    return this.rules.chased[state.seat % this.rules.seats] && !this.isLastTurn(state);
  }

  /**
   * The least turn total that may be banked.
   * @param {State} state
   */
  least(state) {
    return state.score > 0 ? this.rules.min_bank : this.rules.entry;
  }

  /**
   * The `first` turn total whose bank reaches a score, and one from which all do. A variant may
   * instead bar them all from there, and then `first` may be barred too.
   * @param {State} state
   * @param {number} target
   */
  toReach(state, target) {
    const [{ step }, { score }, extras] = [this.rules, state, this.#extras(state)];
    const gap = target - score - (extras.at(-1) ?? 0);
    const settled = Math.max(gap, this.least(state), (extras.length - 1) * step);
    const row = extras.findIndex((_, at) => (this.afterBank(state, at * step) ?? 0) >= target);
    return { first: row < 0 ? settled : row * step, settled };
  }

  /**
   * The least turn total that banks the goal or, in a last turn, leads by so much.
   * @param {State} state
   */
  toFinish(state, lead = this.rules.step) {
    const target = this.isLastTurn(state) ? state.opponent + lead : this.rules.goal;
    return this.rules.exact ? Math.max(target - state.score, 0) : this.toReach(state, target).first;
  }

  /**
   * `toFinish`, where a tie that goes to the chaser is enough.
   * @param {State} state
   */
  needed(state) {
    return this.toFinish(state, this.rules.tie === 1 ? 0 : this.rules.step);
  }

  /**
   * Whether the turn may end now, on the goal or, in a last turn, on a win.
   * @param {State} state
   */
  finishes(state) {
    const { goal, exact } = this.rules;
    if (exact || !this.mayBank(state)) return this.hasLanded(state);
    const score = this.afterBank(state) ?? 0;
    return this.isLastTurn(state) ? this.finalShare(state, score) === 1 : score >= goal;
  }

  /**
   * Whether the turn has hit an exact goal, which wins whatever the least bank or the hand.
   * @param {State} state
   */
  hasLanded({ score, turn }) {
    return this.rules.exact && score + turn === this.rules.goal;
  }

  /** @param {State} state */
  mayBank(state) {
    return this.hasLanded(state) || (this.hand(state).may_bank && this.afterBank(state) !== null);
  }

  /**
   * A player who must bank does so in name, even where that is a farkle.
   * @param {State} state
   * @param {Action} action
   */
  allows(state, action) {
    if (this.hasLanded(state) || this.hand(state).then === "bank") return action === "bank";
    return action === "roll" || this.mayBank(state);
  }

  /**
   * A player's score after banking a total, or null if no hand may bank it.
   * @param {State} state
   */
  afterBank(state, total = state.turn) {
    const { step, floor, goal, exact } = this.rules;
    if (exact && state.score + total === goal) return goal;
    const extras = this.#extras(state);
    const extra = extras[Math.min(total / step, extras.length - 1)];
    if (extra === null || total < this.least(state)) return null;
    return Math.max(state.score + total + extra, floor);
  }

  /**
   * A player's score and streak after a farkle.
   * @param {{score: number, farkles: number}} player
   */
  afterFarkle({ score, farkles }, cause = 0) {
    const { penalty, floor, step } = this.rules;
    const streak = (farkles + 1) % this.rules.farkles;
    const change = this.causes[cause].changes[(score - floor) / step] ?? 0;
    return { score: Math.max(score + change - (streak ? 0 : penalty), floor), farkles: streak };
  }

  /**
   * The share of the win for a chaser who ends on this score.
   * @param {State} state
   * @param {number} score
   */
  finalShare({ opponent }, score) {
    return score === opponent ? this.rules.tie : Number(score > opponent);
  }

  /**
   * @param {State} state
   * @returns {Handover | null} null if no hand may bank its total
   */
  bank(state) {
    const score = this.afterBank(state);
    if (score === null) return null;
    const next = this.#otherSide({ ...state, score, farkles: 0 });
    if (this.isLastTurn(state)) return { next, result: this.finalShare(state, score) };
    return { next, result: score >= this.rules.goal && !this.isChased(state) ? 1 : null };
  }

  /**
   * @param {State} state
   * @returns {Handover}
   */
  farkle(state, cause = 0) {
    const next = this.#otherSide({ ...state, ...this.afterFarkle(state, cause) });
    return { next, result: this.isLastTurn(state) || this.causes[cause].loses ? 0 : null };
  }

  /**
   * By turn total, what a bank adds besides it, or null if it is barred. The last is for all higher.
   * @param {State} state
   */
  #extras({ score }) {
    return this.#banks[(score - this.rules.floor) / this.rules.step] ?? PLAIN_BANKS;
  }

  /**
   * The other player's turn start, at these scores.
   * @param {State} state
   * @returns {State}
   */
  #otherSide(state) {
    const seat = (state.seat + 1) % this.seats;
    return {
      score: state.opponent,
      opponent: state.score,
      turn: 0,
      hand: this.diceSet(seat).full,
      farkles: state.opponent_farkles,
      opponent_farkles: state.farkles,
      seat,
    };
  }
}

/**
 * The kinds by name, each with a tag and a hue of its own.
 * @param {Export["kinds"]} kinds
 * @returns {Map<string, Kind>}
 */
function labelled(kinds) {
  const starts = kinds.map(({ name }) => name.slice(0, TAG_LETTERS));
  return new Map(
    kinds.map((kind, at) => {
      const isShared = starts.indexOf(starts[at]) !== starts.lastIndexOf(starts[at]);
      const tag = isShared ? `${starts[at].slice(0, 2)}·${at + 1}` : starts[at];
      return [kind.name, { ...kind, tag, hue: HUES.from + (HUES.span * at) / kinds.length }];
    }),
  );
}
