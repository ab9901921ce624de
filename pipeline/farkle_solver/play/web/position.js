// A game at one moment, for two to six players. Only a move of moves.js makes the next one.

/** @import { Game } from "./game.js" */

export const MOST_PLAYERS = 6;

/**
 * @typedef {object} Facts
 * @property {Player[]} players in playing order. The first is you
 * @property {number} seat yours, where seats differ
 * @property {number} mover who has the dice, or would have them next if the game were not over
 * @property {number} turn the points kept in this turn
 * @property {number} hand its number in the mover's dice set
 * @property {number[]} roll the face of each of the hand's dice, or 0 where it is not known yet
 * @property {number[]} held the places of the dice that are picked, but not yet kept
 * @property {number} way which of the ways to keep those is picked
 * @property {Match | null} match
 * @property {PastRoll[]} rolls those of this turn
 * @property {Entry[]} entries
 */

export class Position {
  /**
   * @param {Game} game
   * @param {Facts} facts
   */
  constructor(game, facts) {
    this.game = game;
    this.players = facts.players;
    this.seat = facts.seat;
    this.mover = facts.mover;
    this.turn = facts.turn;
    this.hand = facts.hand;
    this.roll = facts.roll;
    this.held = facts.held;
    this.way = facts.way;
    this.match = facts.match;
    this.rolls = facts.rolls;
    this.entries = facts.entries;
  }

  /**
   * A turn start with no past.
   * @param {Game} game
   * @param {Pick<Facts, "players" | "seat" | "mover" | "match">} facts
   */
  static start(game, facts) {
    const rest = { turn: 0, hand: 0, roll: [], held: [], way: 0, rolls: [], entries: [] };
    return new Position(game, { ...facts, ...rest }).passedTo(facts.mover);
  }

  /** @param {Partial<Facts>} changes */
  with(changes) {
    return new Position(this.game, { ...this, ...changes });
  }

  /** @param {number} hand The same position, with this hand about to be rolled. */
  withHand(hand) {
    return this.with({ hand, roll: this.diceSet.hands[hand].dice.map(() => 0), held: [], way: 0 });
  }

  /** @param {number} mover The same scores, at the start of this player's turn. */
  passedTo(mover) {
    const next = this.with({ mover, turn: 0, rolls: [] });
    return next.withHand(next.diceSet.full);
  }

  /** @param {number} player */
  seatOf(player) {
    return (this.seat + player) % this.players.length;
  }

  /** The players in playing order, from the mover. */
  get order() {
    return this.players.map((_, later) => (this.mover + later) % this.players.length);
  }

  get diceSet() {
    return this.game.diceSet(this.seatOf(this.mover));
  }

  get dice() {
    return this.diceSet.dice(this.hand, this.roll);
  }

  /** Whether every die's face is known. */
  get isWhole() {
    return !this.roll.includes(0);
  }

  get keeps() {
    return this.game.keeps(this.state, this.roll);
  }

  /** @returns {State} */
  get state() {
    const [{ score, farkles }, ...others] = this.order.map((player) => this.players[player]);
    return {
      score,
      opponent: Math.max(...others.map((other) => other.score)),
      turn: this.turn,
      hand: this.hand,
      farkles,
      opponent_farkles: others[0].farkles,
      seat: this.seatOf(this.mover),
      others: others.length > 1 ? others : undefined,
    };
  }

  /** Whether the dice show a roll that wins at once. */
  get isWonByRoll() {
    return this.diceSet.wins(this.hand, this.roll);
  }

  /** The sort of farkle that the dice show, if they have no keep. */
  get cause() {
    return this.diceSet.cause(this.hand, this.roll);
  }

  get isLostByRoll() {
    return this.game.causes[this.cause].loses;
  }

  /** Whether nobody has a point or has rolled a die. */
  get isOpening() {
    const { players, turn, roll, entries } = this;
    return !(turn || entries.length || roll.some(Boolean) || players.some(({ score }) => score));
  }

  get isGoalBanked() {
    return this.players.some((player) => player.score >= this.game.rules.goal);
  }

  /** Whether the goal is banked and nobody has a last turn left. */
  get isPlayedOut() {
    const { rules, hasLastTurn, endsWithTheRound } = this.game;
    if (!hasLastTurn) return this.isGoalBanked;
    if (endsWithTheRound) return this.isGoalBanked && this.seatOf(this.mover) === 0;
    return this.players[this.mover].score >= rules.goal;
  }

  /** Whether one who is still to play has the goal, so that the round before was the last. */
  get isOverdue() {
    const { game, players, mover } = this;
    const toPlay = players.filter((_, player) => this.seatOf(player) >= this.seatOf(mover));
    return game.endsWithTheRound && toPlay.some(({ score }) => score >= game.rules.goal);
  }

  get isOver() {
    return this.isWonByRoll || this.isLostByRoll || this.isPlayedOut;
  }

  get isLastRound() {
    return this.isGoalBanked && !this.isOver;
  }

  /** The players on the highest score. Past the goal, this is the order in which they got there. */
  get leaders() {
    const top = Math.max(...this.players.map((player) => player.score));
    return this.order.filter((player) => this.players[player].score === top);
  }

  /** Who has won, or would if the last round ended now. Several share the win. */
  get winners() {
    if (this.isWonByRoll) return [this.mover];
    if (this.isLostByRoll) return this.order.slice(1);
    const { game, order, players } = this;
    return game.winners(order.map((player) => players[player].score)).map((at) => order[at]);
  }

  /** Whether a match goes on by itself: in the computer's turn, and after your farkle. */
  get isAutomatic() {
    if (!this.match || this.isOver) return false;
    return this.mover !== 0 || (this.isWhole && !this.keeps.length);
  }
}
