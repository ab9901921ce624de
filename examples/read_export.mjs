// Reads an export of format 1, under any ending. It imports nothing, so it runs in a browser too.
//
//     farkle export --rules basic --output basic.json
//     node advise.mjs basic.json 653332
//
// A turn is solved backward from its highest total. Each state is worth the better of banking and
// rolling, and both banking and a farkle hand the dice to the opponent, at a turn start.
//
// A *worth* is the chance of winning less `frame`, which is 0 or 1. With 0, small chances of
// winning are precise. With 1 it is minus the chance of losing, so use that for a player who is
// far ahead. No state is checked for being valid. docs/export.md has the format.

const OPENING = { score: 0, opponent: 0, turn: 0, farkles: 0, opponent_farkles: 0, seat: 0 };

export class Export {
  #starts;
  #keeps = new Map();
  #scoreSets = new Map(); // rolls that offer the same options, merged
  #lastTurns = new Map();

  /** `data` is the parsed JSON. */
  constructor(data) {
    if (data.format !== "farkle-solver export") {
      throw new Error("This is not an export of farkle-solver.");
    }
    if (data.version !== 1) {
      throw new Error(`This export has format ${data.version}. The reader knows only 1.`);
    }
    this.game = data.game;
    this.#starts = new DataView(Uint8Array.from(atob(data.starts), (c) => c.charCodeAt(0)).buffer);
    for (const { roll, chance, keeps } of data.rolls) {
      this.#keeps.set(roll.join(), keeps);
      const options = keeps.map((keep) => [keep.points / this.game.step, keep.dice_left]);
      const key = JSON.stringify([roll.length, options]);
      const before = this.#scoreSets.get(key)?.chance ?? 0;
      this.#scoreSets.set(key, { dice: roll.length, options, chance: before + chance });
    }
  }

  /** The state's worth, and the better action. Fields left out are as at the opening. */
  value(state = {}, frame = 0) {
    const { game } = this;
    const { score, opponent, turn, farkles, opponent_farkles, seat } = { ...OPENING, ...state };
    const dice = state.dice ?? game.dice;
    const least = this.#leastBank(score);

    // The worth of ending the turn on this score.
    const end = (total, streak) => {
      if (opponent >= game.goal) {
        return (total === opponent ? game.tie : Number(total > opponent)) - frame;
      }
      if (total >= game.goal && !game.chased[seat % game.seats]) return 1 - frame;
      const other = (seat + 1) % game.seats;
      return -this.#start(opponent, total, opponent_farkles, streak, other, 1 - frame);
    };

    const toPass = Math.max(game.goal, opponent + game.step) - score;
    const top = Math.max(toPass, least, turn) + game.look_ahead;
    const bank = Array.from({ length: top / game.step + 1 }, (_, row) =>
      row * game.step >= least ? end(score + row * game.step, 0) : -Infinity,
    );
    const streak = (farkles + 1) % game.farkles;
    const farkle = end(streak ? score : Math.max(score - game.penalty, game.floor), streak);
    const row = turn / game.step;
    const worth = this.#turnPass(bank, farkle)[row][dice];
    return { worth, action: this.#mayBank(dice) && bank[row] >= worth ? "bank" : "roll" };
  }

  /** Each keep with its worth and action, best first. `turn` is the total before the roll. */
  advise(roll, state = {}, frame = 0) {
    const plays = this.#keeps.get(roll.toSorted().join()).map(({ keep, points, dice_left }) => {
      const after = { ...state, turn: (state.turn ?? 0) + points, dice: dice_left };
      return { ...this.value(after, frame), keep };
    });
    return plays.sort((a, b) => b.worth - a.worth);
  }

  #start(score, opponent, farkles, opponentFarkles, seat, frame) {
    const { game } = this;
    if (opponent >= game.goal) return this.#lastTurn(score, opponent, frame);
    const [n, i, j] = [game.goal, score, opponent].map((at) => (at - game.floor) / game.step);
    const index = (((seat * n + i) * n + j) * game.farkles + farkles) * game.farkles;
    const signed = this.#starts.getFloat64(8 * (index + opponentFarkles), true);
    return signed + (Number(signed < 0 || Object.is(signed, -0)) - frame);
  }

  /** One table serves for any points still needed: the turn starts that far below `level`. */
  #lastTurn(score, opponent, frame) {
    const { game } = this;
    const least = this.#leastBank(score);
    const needed = Math.max(opponent - score, least) / game.step;
    const tie = opponent - score >= least ? game.tie : 1;
    const level = 256 * Math.ceil((needed + 1) / 256);
    const key = [level, tie, frame].join();
    if (!this.#lastTurns.has(key)) {
      const past = Array(game.look_ahead / game.step + 1).fill(1);
      const bank = [...Array(level).fill(0), tie, ...past].map((win) => win - frame);
      this.#lastTurns.set(key, this.#turnPass(bank, -frame));
    }
    return this.#lastTurns.get(key)[level - needed][game.dice];
  }

  /** Worths by [row][dice], from those of banking in each row and of a farkle. */
  #turnPass(bank, farkle) {
    const top = bank.length - 1;
    const table = bank.map(() => Array(this.game.dice + 1).fill(bank[top]));
    for (let row = top - 1; row >= 0; row--) {
      const roll = Array(this.game.dice + 1).fill(0);
      for (const { dice, options, chance } of this.#scoreSets.values()) {
        const after = options.map(([steps, left]) => table[Math.min(row + steps, top)][left]);
        roll[dice] += chance * (after.length ? Math.max(...after) : farkle);
      }
      table[row] = roll.map((worth, n) => (this.#mayBank(n) ? Math.max(worth, bank[row]) : worth));
    }
    return table;
  }

  #mayBank(dice) {
    return !(this.game.must_roll_hot_dice && dice === this.game.dice);
  }

  #leastBank(score) {
    return score > 0 ? this.game.min_bank : this.game.entry;
  }
}
