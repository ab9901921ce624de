// The dice of one seat: the hands that can be left of them, and what a roll of each allows.

export class DiceSet {
  #exported;
  #rolls;
  #numbers;

  /**
   * @param {Export} exported
   * @param {Export["models"][0]} model
   * @param {Map<string, Kind>} kinds
   */
  constructor(exported, { full, hands }, kinds) {
    this.#exported = exported;
    this.#rolls = new Map(exported.rolls.map((roll) => [key(roll.roll, roll.open_set), roll]));
    this.#numbers = new Map(hands.map((hand, number) => [key(hand.dice, hand.open_set), number]));
    this.full = full;
    /** @type {Hand[]} */
    this.hands = hands.map((hand) => ({
      ...hand,
      dice: hand.dice.flatMap((name) => kinds.get(name) ?? []),
    }));
  }

  /**
   * The number of a hand, if there is one such.
   * @param {string[]} kinds in any order
   * @param {number[]} openSet
   */
  find(kinds, openSet) {
    return this.#numbers.get(key(kinds, openSet));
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
    return this.#rolls.get(key(roll, this.hands[hand].open_set))?.wins ?? false;
  }

  /**
   * Every distinct keep of a roll: more points first, then the later hand, then lower faces.
   * @param {number} hand
   * @param {number[]} roll
   * @returns {Keep[]}
   */
  keeps(hand, roll) {
    const dice = this.dice(hand, roll);
    const listed = this.#rolls.get(key(roll, this.hands[hand].open_set))?.keeps ?? [];
    /** @type {Map<string, Keep>} */
    const found = new Map();
    for (const { keep, points, open_set } of listed.map((at) => this.#exported.keeps[at])) {
      for (const places of placesShowing(keep, roll)) {
        const kept = places.map((place) => dice[place]);
        const left = dice.filter((_, at) => !places.includes(at)).map((die) => die.kind.name);
        const next = this.find(left, open_set) ?? this.find(left, []) ?? this.full;
        if (!found.has(spelt(kept))) found.set(spelt(kept), { places, dice: kept, points, next });
      }
    }
    return [...found.values()].sort(
      (a, b) => b.points - a.points || b.next - a.next || (spelt(a.dice) < spelt(b.dice) ? -1 : 1),
    );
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
 * @param {number[]} openSet
 */
function key(dice, openSet) {
  return `${dice.length} ${[...dice].sort()} ${openSet}`;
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
