// Reads an export of format 1 or 2, under any rules. It imports nothing, so it runs in a browser.
//
//     farkle export --rules basic --output basic.json
//     node advise.mjs basic.json 653332
//
// A turn is solved backward from its highest total. Each state is worth the better of banking and
// rolling, and both banking and a farkle hand the dice to the opponent, at a turn start.
//
// A *worth* is the chance of winning less `frame`, which is 0 or 1. With 0, small chances of
// winning are precise. With 1 it is minus the chance of losing, so use that for a player who is
// far ahead.
//
// A state's `hand` lists the kinds of the dice to roll. With no dice sets, their number `dice` is
// enough. Its `open_set` lists the faces that they may join. No state is checked for being valid.
// docs/export.md has the format.

const OPENING = { score: 0, opponent: 0, turn: 0, farkles: 0, opponent_farkles: 0, seat: 0 };

export class Export {
  #starts;
  #models; // by seat
  #keeps;
  #rolls;
  #lastTurns = new Map();

  /** `data` is the parsed JSON. */
  constructor(data) {
    if (data.format !== "farkle-solver export") {
      throw new Error("This is not an export of farkle-solver.");
    }
    if (![1, 2].includes(data.version)) {
      throw new Error(`This export has format ${data.version}. The reader knows 1 and 2.`);
    }
    const { game, starts, models, keeps, rolls } = data.version === 1 ? fromFormat1(data) : data;
    this.game = game;
    this.#starts = new DataView(Uint8Array.from(atob(starts), (c) => c.charCodeAt(0)).buffer);
    this.#models = [models[0], models.at(-1)];
    this.#keeps = keeps;
    this.#rolls = new Map(rolls.map((roll) => [key(roll.roll, roll.open_set), roll]));
  }

  /** The state's worth, and the better action. Fields left out are as at the opening. */
  value(given = {}, frame = 0) {
    const state = { ...OPENING, ...given };
    const { bank, farkle } = this.#ends(state, frame);
    const [row, at] = [state.turn / this.game.step, this.#find(state)];
    const worth = this.#turnPass(bank, farkle, state.seat, frame)[row][at];
    const mayBank = this.#models[state.seat].hands[at].may_bank || row === bank.length - 1;
    return { worth, action: mayBank && bank[row] >= worth ? "bank" : "roll" };
  }

  /**
   * Each keep with its worth and action, best first. A farkle has none.
   * `roll` has a face for each die of the state's `hand`, and `turn` is the total before it.
   */
  advise(roll, given = {}, frame = 0) {
    const state = { ...OPENING, ...given, dice: roll.length };
    const rolled = this.#models[state.seat].hands[this.#find(state)];
    const dice = (state.hand ?? rolled.dice).map((kind, at) => ({ face: roll[at], kind }));
    dice.sort((a, b) => a.face - b.face || a.kind.localeCompare(b.kind));
    const listed = this.#rolls.get(key(roll, rolled.open_set));
    if (listed.wins) return [{ worth: 1 - frame, action: "win", keep: [], kinds: [] }];
    const plays = [];
    for (const { keep, points, open_set } of listed.keeps.map((index) => this.#keeps[index])) {
      const turn = state.turn + points;
      if (this.game.exact && state.score + turn > this.game.goal) continue;
      for (const [kinds, hand] of waysToKeep(keep, dice)) {
        plays.push({ ...this.value({ ...state, turn, hand, open_set }, frame), keep, kinds });
      }
    }
    return plays.sort((a, b) => b.worth - a.worth);
  }

  /** A hand's index. A set that cannot grow is dropped, and no dice are the full hand. */
  #find({ seat, dice = 0, hand = Array(dice).fill(""), open_set = [] }) {
    const { hands, full } = this.#models[seat];
    const keys = hands.map((each) => key(each.dice, each.open_set));
    const alike = (face) => open_set.filter((each) => each === face);
    const live = open_set.filter((face) => keys.includes(key(hand, alike(face)))).sort();
    return keys.includes(key(hand, live)) ? keys.indexOf(key(hand, live)) : full;
  }

  /** The worths of banking each total, up to one far enough past `turn`, and of a farkle. */
  #ends({ score, opponent, turn, farkles, opponent_farkles, seat }, frame) {
    const { game } = this;

    // The worth of ending the turn on this score.
    const end = (total, streak) => {
      if (opponent >= game.goal) {
        return (total === opponent ? game.tie : Number(total > opponent)) - frame;
      }
      if (total >= game.goal && !game.chased[seat % game.seats]) return 1 - frame;
      return -this.#start(opponent, total, opponent_farkles, streak, 1 - seat, 1 - frame);
    };

    const toPass = Math.max(game.goal, opponent + game.step) - score;
    // Landing on an exact goal wins, whatever the least bank.
    const least = Math.min(this.#leastBank(score), game.exact ? toPass : Infinity);
    const top = Math.max(toPass, least, turn) + game.look_ahead;
    const bank = Array.from({ length: top / game.step + 1 }, (_, row) =>
      row * game.step >= least ? end(score + row * game.step, 0) : -Infinity,
    );
    const streak = (farkles + 1) % game.farkles;
    const farkle = end(streak ? score : Math.max(score - game.penalty, game.floor), streak);
    return { bank, farkle };
  }

  #start(score, opponent, farkles, opponentFarkles, seat, frame) {
    const { game } = this;
    if (opponent >= game.goal) return this.#lastTurn(score, opponent, seat, frame);
    const [n, i, j] = [game.goal, score, opponent].map((at) => (at - game.floor) / game.step);
    const index = ((((seat % game.seats) * n + i) * n + j) * game.farkles + farkles) * game.farkles;
    const signed = this.#starts.getFloat64(8 * (index + opponentFarkles), true);
    return signed + (Number(signed < 0 || Object.is(signed, -0)) - frame);
  }

  /** One table serves for any points still needed: the turn starts that far below `level`. */
  #lastTurn(score, opponent, seat, frame) {
    const { game } = this;
    const least = this.#leastBank(score);
    const needed = Math.max(opponent - score, least) / game.step;
    const tie = opponent - score >= least ? game.tie : 1;
    const level = 256 * Math.ceil((needed + 1) / 256);
    const name = [level, tie, seat, frame].join();
    if (!this.#lastTurns.has(name)) {
      const past = Array(game.look_ahead / game.step + 1).fill(1);
      const bank = [...Array(level).fill(0), tie, ...past].map((win) => win - frame);
      this.#lastTurns.set(name, this.#turnPass(bank, -frame, seat, frame));
    }
    return this.#lastTurns.get(name)[level - needed][this.#models[seat].full];
  }

  /** Worths by [row][hand], from those of banking in each row and of a farkle. */
  #turnPass(bank, farkle, seat, frame) {
    const { hands, full } = this.#models[seat];
    const { step, exact } = this.game;
    const table = bank.map((worth) => hands.map(() => worth));
    const past = exact ? hands.map(() => -Infinity) : table.at(-1); // no keep passes the goal
    const order = new Set([full, ...hands.keys()]); // 0 points may lead to `full`
    for (let row = bank.length - 2; row >= 0; row--) {
      for (const at of order) {
        const hand = hands[at];
        const after = hand.options.map(([points, to]) => (table[row + points / step] ?? past)[to]);
        let roll = hand.farkle * farkle + hand.wins * (1 - frame);
        for (const [chance, ...options] of hand.sets) {
          const best = Math.max(...options.map((option) => after[option]));
          roll += chance * (best === -Infinity ? farkle : best);
        }
        table[row][at] = hand.may_bank ? Math.max(roll, bank[row]) : roll;
      }
    }
    return table;
  }

  #leastBank(score) {
    return score > 0 ? this.game.min_bank : this.game.entry;
  }
}

/** The same text for the same faces or kinds, in any order. */
function key(dice, openSet) {
  return JSON.stringify([dice.toSorted(), openSet]);
}

/** The kinds kept and the kinds left, for each choice of sorted dice that shows these faces. */
function waysToKeep(faces, dice) {
  const ways = new Map();
  for (let bits = 0; bits < 1 << dice.length; bits++) {
    const [kept, left] = [1, 0].map((bit) => dice.filter((_, at) => ((bits >> at) & 1) === bit));
    if (kept.map((die) => die.face).join() !== faces.join()) continue;
    const way = [kept, left].map((part) => part.map((die) => die.kind));
    ways.set(JSON.stringify(way), way);
  }
  return ways.values();
}

/** The same game in format 2, with a hand for each number of dice. */
function fromFormat1(data) {
  const { game } = data;
  const hands = Array.from({ length: game.dice }, (_, at) => ({
    dice: Array(at + 1).fill(""),
    open_set: [],
    may_bank: at + 1 < game.dice || !game.must_roll_hot_dice,
    farkle: 0,
    wins: 0,
    options: [],
    sets: [],
  }));
  const keeps = [];
  const rolls = data.rolls.map(({ roll, chance, keeps: own }) => {
    const hand = hands[roll.length - 1];
    const options = own.map((keep) => hand.options.push([keep.points, keep.dice_left - 1]) - 1);
    if (options.length) hand.sets.push([chance, ...options]);
    else hand.farkle += chance;
    const indices = own.map((keep) => keeps.push({ ...keep, open_set: [] }) - 1);
    return { roll, open_set: [], keeps: indices, wins: false };
  });
  return { ...data, models: [{ full: game.dice - 1, hands }], keeps, rolls };
}
