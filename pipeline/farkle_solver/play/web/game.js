// The flow of a game: what may be kept, when a turn may be banked, and what follows it.

export class Game {
  /** @param {Export} exported */
  constructor({ game, rolls }) {
    this.rules = game;
    this.rolls = rolls;
    this.byFaces = new Map(rolls.map((roll) => [roll.roll.join(""), roll]));
    this.faces = rolls.filter(({ roll }) => roll.length === 1).map(({ roll }) => roll[0]);
    /** The number of banked scores, from the floor to one step below the goal. */
    this.scores = (game.goal - game.floor) / game.step;
    /** @type {State} */
    this.opening = {
      score: 0,
      opponent: 0,
      turn: 0,
      dice: game.dice,
      farkles: 0,
      opponent_farkles: 0,
      seat: 0,
    };
  }

  /** @param {number[]} faces in any order */
  keeps(faces) {
    return this.byFaces.get([...faces].sort().join(""))?.keeps ?? [];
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
    return this.rules.chased[state.seat] && !this.isLastTurn(state);
  }

  /**
   * The least turn total that may be banked.
   * @param {State} state
   */
  least(state) {
    return state.score > 0 ? this.rules.min_bank : this.rules.entry;
  }

  /**
   * The least turn total that banks the goal or, in a last turn, passes the leader.
   * @param {State} state
   */
  toFinish(state) {
    const target = this.isLastTurn(state) ? state.opponent + this.rules.step : this.rules.goal;
    return Math.max(target - state.score, this.least(state));
  }

  /** @param {State} state */
  mayBank(state) {
    const mustRoll = this.rules.must_roll_hot_dice && state.dice === this.rules.dice;
    return !mustRoll && state.turn >= this.least(state);
  }

  /**
   * @param {State} state
   * @returns {Handover}
   */
  bank(state) {
    const score = state.score + state.turn;
    const next = this.otherSide({ ...state, score, farkles: 0 });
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
    const { penalty, floor } = this.rules;
    const farkles = (state.farkles + 1) % this.rules.farkles;
    const score = farkles ? state.score : Math.max(state.score - penalty, floor);
    const next = this.otherSide({ ...state, score, farkles });
    return { next, result: this.isLastTurn(state) ? 0 : null };
  }

  /**
   * The other player's turn start, at these scores.
   * @param {State} state
   * @returns {State}
   */
  otherSide(state) {
    return {
      ...this.opening,
      score: state.opponent,
      opponent: state.score,
      farkles: state.opponent_farkles,
      opponent_farkles: state.farkles,
      seat: (state.seat + 1) % this.rules.seats,
    };
  }
}
