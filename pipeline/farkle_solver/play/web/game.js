// The rules in force: what may be kept, when a turn may be banked, and what follows it.

import { DiceSet } from "./dice_set.js";

const TAG_LETTERS = 4;
const HUES = { from: 110, span: 270 }; // no yellows, since gold marks the dice to keep

export class Game {
  /** @param {Export} exported */
  constructor(exported) {
    const { goal, floor, step, seats, chased } = exported.game;
    this.rules = exported.game;
    this.kinds = labelled(exported.kinds);
    this.diceSets = exported.models.map((model) => new DiceSet(exported, model, this.kinds));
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
   * The least turn total that banks the goal or, in a last turn, leads by so much.
   * @param {State} state
   */
  toFinish(state, lead = this.rules.step) {
    const target = this.isLastTurn(state) ? state.opponent + lead : this.rules.goal;
    return Math.max(target - state.score, this.rules.exact ? 0 : this.least(state));
  }

  /**
   * `toFinish`, where a tie that goes to the chaser is enough.
   * @param {State} state
   */
  needed(state) {
    return this.toFinish(state, this.rules.tie === 1 ? 0 : this.rules.step);
  }

  /**
   * Whether the turn has hit an exact goal, which wins whatever the least bank or the hand.
   * @param {State} state
   */
  hasLanded({ score, turn }) {
    return this.rules.exact && score + turn === this.rules.goal;
  }

  /**
   * @param {State} state
   * @param {Action} action
   */
  allows(state, action) {
    if (this.hasLanded(state)) return action === "bank";
    const hand = this.diceSet(state.seat).hands[state.hand];
    return action === "roll" || (hand.may_bank && state.turn >= this.least(state));
  }

  /**
   * A player's score and streak after a farkle.
   * @param {{score: number, farkles: number}} player
   */
  afterFarkle({ score, farkles }) {
    const { penalty, floor } = this.rules;
    const streak = (farkles + 1) % this.rules.farkles;
    return { score: streak ? score : Math.max(score - penalty, floor), farkles: streak };
  }

  /**
   * @param {State} state
   * @returns {Handover}
   */
  bank(state) {
    const score = state.score + state.turn;
    const next = this.#otherSide({ ...state, score, farkles: 0 });
    if (this.isLastTurn(state)) {
      const result = score === state.opponent ? this.rules.tie : Number(score > state.opponent);
      return { next, result };
    }
    return { next, result: score >= this.rules.goal && !this.isChased(state) ? 1 : null };
  }

  /**
   * @param {State} state
   * @returns {Handover}
   */
  farkle(state) {
    const next = this.#otherSide({ ...state, ...this.afterFarkle(state) });
    return { next, result: this.isLastTurn(state) ? 0 : null };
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
