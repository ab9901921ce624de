// The rules in force: what may be kept, when a turn may be banked, and what follows it.

import { DiceSet } from "./dice_set.js";

const HUES = { from: 110, span: 270 }; // no yellows, since gold marks the dice to keep
const PLAIN_BANKS = [0];

export class Game {
  #banks;

  /**
   * @param {Export} exported
   * @param {PageFacts} facts
   */
  constructor(exported, { players, jokers }) {
    const { goal, floor, step, seats, chased } = exported.game;
    this.rules = exported.game;
    /** How many are seated in Advise at first. */
    this.players = players;
    this.jokers = jokers;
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
  keeps(state, roll) {
    const room = this.room(state);
    const keeps = this.diceSet(state.seat).keeps(state.hand, roll);
    return keeps.filter((keep) => keep.points <= room);
  }

  /**
   * The most that a keep may be worth.
   * @param {State} state
   */
  room({ score, turn }) {
    return this.rules.exact ? this.rules.goal - score - turn : Infinity;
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
   * How many last turns follow this one, if it is a last turn itself or else banks the goal.
   * @param {State} state
   */
  chasers({ seat, opponent, others = [{ score: opponent, farkles: 0 }] }) {
    const most = this.hasLastTurn ? others.length - (this.endsWithTheRound ? seat : 0) : 0;
    const leader = others.findIndex(({ score }) => score >= this.rules.goal);
    return leader < 0 ? most : Math.min(leader, most);
  }

  /** @param {State} state */
  isChased(state) {
    return this.chasers(state) > 0;
  }

  /**
   * The places of those who win, if the game ends on these scores.
   * @param {number[]} scores in the order in which they were reached
   */
  winners(scores) {
    const [{ tie }, top] = [this.rules, Math.max(...scores)];
    const level = [...scores.keys()].filter((place) => scores[place] === top);
    return tie === 0.5 ? level : tie ? level.slice(-1) : level.slice(0, 1);
  }

  /**
   * A turn start in a game of two.
   * @param {Standing} player with the dice
   * @param {Standing} other
   * @param {number} seat
   * @returns {State}
   */
  turnStart({ score, farkles }, other, seat) {
    const hand = this.diceSet(seat).full;
    const opponent_farkles = other.farkles;
    return { score, opponent: other.score, turn: 0, hand, farkles, opponent_farkles, seat };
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
   * Whether one more farkle brings the penalty.
   * @param {Standing} player
   */
  isAtRisk({ farkles }) {
    return this.rules.penalty > 0 && farkles === this.rules.farkles - 1;
  }

  /**
   * A player's score and streak after a farkle.
   * @param {Standing} player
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
    const ended = { ...state, score, farkles: 0 };
    if (this.isLastTurn(state)) return { ended, result: this.finalShare(state, score) };
    return { ended, result: score >= this.rules.goal && !this.isChased(state) ? 1 : null };
  }

  /**
   * @param {State} state
   * @returns {Handover}
   */
  farkle(state, cause = 0) {
    const ended = { ...state, ...this.afterFarkle(state, cause) };
    return { ended, result: this.isLastTurn(state) || this.causes[cause].loses ? 0 : null };
  }

  /**
   * The other player's turn start, at these scores.
   * @param {State} state
   */
  otherSide(state) {
    const other = { score: state.opponent, farkles: state.opponent_farkles };
    return this.turnStart(other, state, (state.seat + 1) % this.seats);
  }

  /**
   * By turn total, what a bank adds besides it, or null if it is barred. The last is for all higher.
   * @param {State} state
   */
  #extras({ score }) {
    return this.#banks[(score - this.rules.floor) / this.rules.step] ?? PLAIN_BANKS;
  }
}

/**
 * The kinds by name, each with a hue of its own.
 * @param {Export["kinds"]} kinds
 * @returns {Map<string, Kind>}
 */
function labelled(kinds) {
  const hue = (/** @type {number} */ at) => HUES.from + (HUES.span * at) / kinds.length;
  return new Map(kinds.map((kind, at) => [kind.name, { ...kind, hue: hue(at) }]));
}
