// Dice that a seed repeats, from a 64-bit linear congruential generator with Knuth's MMIX constants.

const MULTIPLIER = 6364136223846793005n;
const INCREMENT = 1442695040888963407n;

/**
 * A match's next roll of a hand, sorted within each kind.
 * @param {Match} match
 * @param {Kind[]} kinds with like ones side by side
 */
export function nextRoll({ seed, thrown }, kinds) {
  const faces = kinds.map((kind, place) => face(kind, uniform(seed, thrown + place + 1)));
  return [...new Set(kinds)].flatMap((kind) => faces.filter((_, at) => kinds[at] === kind).sort());
}

/**
 * A number in [0, 1): the top half of the generator's state after so many steps.
 * @param {number} seed
 * @param {number} steps
 */
function uniform(seed, steps) {
  let [state, times, plus] = [BigInt(seed), MULTIPLIER, INCREMENT];
  // Two steps are one step of another such generator, so they can be taken by halves.
  for (let left = steps; left; left >>>= 1) {
    if (left & 1) state = BigInt.asUintN(64, state * times + plus);
    [times, plus] = [times * times, plus * (times + 1n)].map((n) => BigInt.asUintN(64, n));
  }
  return Number(state >> 32n) / 2 ** 32;
}

/**
 * @param {Kind} kind
 * @param {number} share
 */
function face({ faces, chances }, share) {
  let [left, side] = [share, 0];
  while (side < faces.length - 1 && left >= chances[side]) left -= chances[side++];
  return faces[side];
}
