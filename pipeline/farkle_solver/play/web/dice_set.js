// The dice of one seat: the hands that can be left of them, and what a roll of each allows.

// What a hand has where the export leaves it out.
const USUAL = { memory: 0, then: "choose", known: true, causes: [] };

export class DiceSet {
  #exported;
  #rolls;
  #numbers;

  /**
   * @param {Export} exported
   * @param {number} model its index
   * @param {Map<string, Kind>} kinds
   */
  constructor(exported, model, kinds) {
    const { full, hands } = exported.models[model];
    this.#exported = exported;
    this.#rolls = new Map(exported.rolls.map((roll) => [key(roll.roll, roll), roll]));
    this.full = full;
    /** @type {Hand[]} */
    this.hands = hands.map((hand) => ({
      ...USUAL,
      ...hand,
      dice: hand.dice.flatMap((name) => kinds.get(name) ?? []),
      remembers: (hand.memory && exported.memories?.[hand.memory]) || "",
    }));
    /** The numbers of the hands that the export has answers for. */
    this.known = [...hands.keys()].filter((number) => this.hands[number].known);
    /** Each hand comes after those that it leads to for no points: as a rule, only the full one. */
    this.order = exported.orders?.[model] ?? [...new Set([full, ...hands.keys()])];
    this.#numbers = new Map(this.known.map((at) => [key(hands[at].dice, hands[at]), at]));
  }

  /** The numbers of the hands that a player can be about to roll. */
  get rollable() {
    return this.known.filter((number) => this.hands[number].then !== "bank");
  }

  /**
   * The number of a hand, if there is one such.
   * @param {string[]} kinds in any order
   * @param {Carried} carried
   */
  find(kinds, carried) {
    return this.#numbers.get(key(kinds, carried));
  }

  /**
   * @param {number} hand
   * @param {number[]} roll the face of each of the hand's dice
   * @returns {Die[]}
   */
  dice(hand, roll) {
    return this.hands[hand].dice.map((kind, place) => ({ kind, face: roll[place] }));
  }

  /**
   * Whether a roll wins the game at once.
   * @param {number} hand
   * @param {number[]} roll
   */
  wins(hand, roll) {
    return this.#listed(hand, roll)?.wins ?? false;
  }

  /**
   * The sort of farkle that a roll is, if it has no legal keep.
   * @param {number} hand
   * @param {number[]} roll
   */
  cause(hand, roll) {
    return this.#listed(hand, roll)?.cause ?? 0;
  }

  /**
   * Every distinct keep of a roll: more points first, then the later hand, then lower faces.
   * @param {number} hand
   * @param {number[]} roll
   * @returns {Keep[]}
   */
  keeps(hand, roll) {
    const dice = this.dice(hand, roll);
    const listed = (this.#listed(hand, roll)?.keeps ?? []).map((at) => this.#exported.keeps[at]);
    const faces = listed.map(({ keep }) => keep.join());
    /** @type {Map<string, Keep>} */
    const found = new Map();
    for (const [at, each] of listed.entries()) {
      const alike = [...faces.keys()].filter((other) => faces[other] === faces[at]);
      const shared = { points: each.points, way: alike.indexOf(at), ways: alike.length };
      for (const places of placesShowing(each.keep, roll)) {
        const kept = places.map((place) => dice[place]);
        const left = dice.filter((_, place) => !places.includes(place)).map((die) => die.kind);
        const name = `${at} ${spelt(kept)}`;
        if (found.has(name)) continue;
        found.set(name, { ...shared, places, dice: kept, next: this.#next(left, each) });
      }
    }
    return [...found.values()].sort(
      (a, b) => b.points - a.points || b.next - a.next || (spelt(a.dice) < spelt(b.dice) ? -1 : 1),
    );
  }

  /**
   * @param {number} hand
   * @param {number[]} roll
   */
  #listed(hand, roll) {
    const { open_set, memory } = this.hands[hand];
    return this.#rolls.get(key(roll, { open_set, memory }));
  }

  /**
   * The hand that follows a keep.
   * @param {Kind[]} left
   * @param {Carried} carried
   */
  #next(left, carried) {
    const kinds = (left.length ? left : this.hands[this.full].dice).map((kind) => kind.name);
    return /** @type {number} */ (this.find(kinds, carried));
  }
}

/**
 * The same text for the same faces of the same kinds, in whatever order.
 * @param {Die[]} dice
 */
export function spelt(dice) {
  const sorted = dice.map(({ face, kind }) => `${face}${kind.name}`).sort();
  return `${sorted.map((die) => die[0]).join("")} ${sorted.join(" ")}`;
}

/**
 * @param {(string | number)[]} dice
 * @param {Carried} carried
 */
function key(dice, { open_set, memory = USUAL.memory, then = USUAL.then }) {
  return `${dice.length} ${[...dice].sort()} ${open_set} ${memory} ${then}`;
}

/**
 * Each way to find some sorted faces in a roll.
 * @param {number[]} faces
 * @param {number[]} roll
 * @param {number} first the first place to try
 * @returns {number[][]}
 */
function placesShowing([face, ...rest], roll, first = 0) {
  if (!face) return [[]];
  return roll.flatMap((shown, place) => {
    if (place < first || shown !== face) return [];
    const after = placesShowing(rest, roll, rest[0] === face ? place + 1 : 0);
    return after.map((places) => [place, ...places]);
  });
}
