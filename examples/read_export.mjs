// Reads an export of format 1, 2 or 3, under any rules. It imports nothing, so it runs in a browser.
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
// enough. Its `open_set` lists the faces that they may join. Under a variant, `memory` (an index
// into `memories`) and `then` are those of the last keep. No score is checked for being valid.
// docs/export.md has the format.

const OPENING = { score: 0, opponent: 0, turn: 0, farkles: 0, opponent_farkles: 0, seat: 0 };
// What a hand, a keep or a roll has where the file leaves it out.
const USUAL = { memory: 0, then: "choose", known: true, causes: [] };

export class Export {
  #starts;
  #models; // by seat
  #keeps;
  #rolls;
  #causes;
  #banks;
  #lastTurns = new Map();

  /** `data` is the parsed JSON. */
  constructor(data) {
    if (data.format !== "farkle-solver export") {
      throw new Error("This is not an export of farkle-solver.");
    }
    if (![1, 2, 3].includes(data.version)) {
      throw new Error(`This export has format ${data.version}. The reader knows 1 to 3.`);
    }
    const file = data.version === 1 ? fromFormat1(data) : data;
    const { game, starts, keeps, rolls } = file;
    this.game = game;
    this.#starts = new DataView(Uint8Array.from(atob(starts), (c) => c.charCodeAt(0)).buffer);
    this.#models = [modelOf(file, 0), modelOf(file, -1)];
    this.#keeps = keeps.map((keep) => ({ ...USUAL, ...keep }));
    this.#rolls = new Map(rolls.map((roll) => [key(roll.roll, roll), roll]));
    this.#causes = file.causes ?? [{ loses: false, changes: [] }];
    this.#banks = file.banks ?? [];
  }

  /** The state's worth, and the better action. Fields left out are as at the opening. */
  value(given = {}, frame = 0) {
    const state = { ...OPENING, ...given };
    const { bank, farkles } = this.#ends(state, frame);
    const [row, at] = [state.turn / this.game.step, this.#find(state)];
    const worth = this.#turnPass(bank, farkles, state.seat, frame)[row][at];
    const hand = this.#models[state.seat].hands[at];
    const mayBank = hand.may_bank || row === bank.length - 1;
    const banks = hand.then === "bank" || (mayBank && bank[row] >= worth);
    return { worth, action: banks ? "bank" : "roll" };
  }

  /**
   * Each keep with its worth, its action and the state `after` it, best first. A farkle has none.
   * `roll` has a face for each die of the state's `hand`, and `turn` is the total before it.
   */
  advise(roll, given = {}, frame = 0) {
    const state = { ...OPENING, ...given, dice: roll.length };
    const rolled = this.#models[state.seat].hands[this.#find(state)];
    const dice = (state.hand ?? rolled.dice).map((kind, at) => ({ face: roll[at], kind }));
    dice.sort((a, b) => a.face - b.face || a.kind.localeCompare(b.kind));
    const listed = this.#rolls.get(key(roll, { open_set: rolled.open_set, memory: rolled.memory }));
    if (listed.wins) return [{ worth: 1 - frame, action: "win", keep: [], kinds: [] }];
    const plays = [];
    for (const index of listed.keeps) {
      const { keep, points, open_set, memory, then } = this.#keeps[index];
      const turn = state.turn + points;
      if (this.game.exact && state.score + turn > this.game.goal) continue;
      for (const [kinds, hand] of waysToKeep(keep, dice)) {
        const after = { ...state, turn, hand, open_set, memory, then };
        plays.push({ ...this.value(after, frame), keep, kinds, after });
      }
    }
    return plays.sort((a, b) => b.worth - a.worth);
  }

  /** A hand's index. A set that cannot grow is dropped, and no dice are the full hand. */
  #find({ seat, dice = 0, hand = Array(dice).fill(""), open_set = [], memory, then }) {
    const { hands, full } = this.#models[seat];
    const isFull = !hand.some(Boolean) && [0, this.game.dice].includes(hand.length);
    const kinds = isFull ? hands[full].dice : hand;
    const keys = hands.map((each) => key(each.dice, each));
    const alike = (face) => ({ open_set: open_set.filter((each) => each === face) });
    const live = open_set.filter((face) => keys.includes(key(kinds, alike(face)))).sort();
    const at = keys.indexOf(key(kinds, { open_set: live, memory, then }));
    if (!hands[at]?.known) throw new Error("No turn has this hand.");
    return at;
  }

  /** The worths of banking each total, up to one far enough past `turn`, and of each farkle. */
  #ends({ score, opponent, turn, farkles, opponent_farkles, seat }, frame) {
    const { game } = this;

    // The worth of ending the turn on this score.
    const end = (next, streak) => {
      if (next === null) return -Infinity;
      if (opponent >= game.goal) return this.#share(next, opponent) - frame;
      if (next >= game.goal && !game.chased[seat % game.seats]) return 1 - frame;
      return -this.#start(opponent, next, opponent_farkles, streak, 1 - seat, 1 - frame);
    };

    const farkle = ({ loses, changes }) => {
      const streak = (farkles + 1) % game.farkles;
      const next = score + (changes[this.#index(score)] ?? 0) - (streak ? 0 : game.penalty);
      return loses ? -frame : end(Math.max(next, game.floor), streak);
    };

    const target = Math.max(game.goal, opponent + game.step);
    const toPass = game.exact ? game.goal - score : this.#toReach(score, target).first;
    const totals = this.#totals(0, Math.max(toPass, turn) + game.look_ahead);
    const bank = totals.map((total) => end(this.#afterBank(score, total), 0));
    return { bank, farkles: this.#causes.map(farkle) };
  }

  #start(score, opponent, farkles, opponentFarkles, seat, frame) {
    const { game } = this;
    if (opponent >= game.goal) return this.#lastTurn(score, opponent, seat, frame);
    const [n, i, j] = [game.goal, score, opponent].map((at) => this.#index(at));
    const index = ((((seat % game.seats) * n + i) * n + j) * game.farkles + farkles) * game.farkles;
    const signed = this.#starts.getFloat64(8 * (index + opponentFarkles), true);
    return signed + (Number(signed < 0 || Object.is(signed, -0)) - frame);
  }

  /** One table serves for any points still needed: the turn starts that far below `level`. */
  #lastTurn(score, opponent, seat, frame) {
    const { step, look_ahead } = this.game;
    const { first, settled } = this.#toReach(score, opponent);
    const shares = this.#totals(first, settled + step).map((total) =>
      this.#share(this.#afterBank(score, total), opponent),
    );
    while (shares.at(-2) === shares.at(-1)) shares.pop();
    const level = 256 * Math.ceil((first / step + 1) / 256);
    const name = [level, seat, frame, shares].join();
    if (!this.#lastTurns.has(name)) {
      const past = Array(look_ahead / step).fill(shares.at(-1));
      const bank = [...Array(level).fill(0), ...shares, ...past].map((win) => win - frame);
      const farkles = this.#causes.map(() => -frame);
      this.#lastTurns.set(name, this.#turnPass(bank, farkles, seat, frame));
    }
    return this.#lastTurns.get(name)[level - first / step][this.#models[seat].full];
  }

  /** Worths by [row][hand], from those of banking in each row and of each farkle. */
  #turnPass(bank, [farkle, ...others], seat, frame) {
    const { hands, order } = this.#models[seat];
    const { step, exact } = this.game;
    const table = bank.map((worth) => hands.map(() => (worth === -Infinity ? farkle : worth)));
    const past = exact ? hands.map(() => -Infinity) : table.at(-1); // no keep passes the goal
    for (let row = bank.length - 2; row >= 0; row--) {
      for (const at of order) {
        const hand = hands[at];
        const after = hand.options.map(([points, to]) => (table[row + points / step] ?? past)[to]);
        let roll = hand.farkle * farkle + hand.wins * (1 - frame);
        for (const [cause, chance] of hand.causes.entries()) roll += chance * others[cause];
        for (const [chance, ...options] of hand.sets) {
          const best = Math.max(...options.map((option) => after[option]));
          roll += chance * (best === -Infinity ? farkle : best);
        }
        const mayBank = hand.may_bank && bank[row] > -Infinity;
        table[row][at] = mayBank && (hand.then === "bank" || bank[row] > roll) ? bank[row] : roll;
      }
    }
    return table;
  }

  /** The new score, or null if this total may not be banked. */
  #afterBank(score, total) {
    const { step, floor, goal, exact } = this.game;
    if (exact && score + total === goal) return goal; // which wins, whatever the least bank
    const extras = this.#extras(score);
    const extra = extras[Math.min(total / step, extras.length - 1)];
    if (extra === null || total < this.#leastBank(score)) return null;
    return Math.max(score + total + extra, floor);
  }

  /** The first total whose bank reaches a score, and one from which all do, or none does. */
  #toReach(score, target) {
    const extras = this.#extras(score);
    const last = (extras.length - 1) * this.game.step;
    const settled = Math.max(last, this.#leastBank(score), target - score - (extras.at(-1) ?? 0));
    const reaches = (total) => (this.#afterBank(score, total) ?? 0) >= target;
    return { first: this.#totals(0, last).find(reaches) ?? settled, settled };
  }

  /** The chaser's share of the win. A bank that is not allowed is as bad as any loss. */
  #share(score, opponent) {
    return score === opponent ? this.game.tie : Number((score ?? 0) > opponent);
  }

  #totals(first, last) {
    const { step } = this.game;
    return Array.from({ length: (last - first) / step + 1 }, (_, row) => first + row * step);
  }

  #extras(score) {
    return this.#banks[this.#index(score)] ?? [0];
  }

  #leastBank(score) {
    return score > 0 ? this.game.min_bank : this.game.entry;
  }

  #index(score) {
    return (score - this.game.floor) / this.game.step;
  }
}

/** With all that the file leaves out. With no variant, 0 points lead only to the full hand. */
function modelOf({ models, orders }, which) {
  const { full, hands } = models.at(which);
  const order = orders?.at(which) ?? [...new Set([full, ...hands.keys()])];
  return { full, hands: hands.map((hand) => ({ ...USUAL, ...hand })), order };
}

/** The same text for the same faces or kinds, in any order, that carry the same. */
function key(dice, { open_set, memory = USUAL.memory, then = USUAL.then }) {
  return JSON.stringify([dice.toSorted(), open_set, memory, then]);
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
