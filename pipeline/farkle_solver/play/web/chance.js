// Chances that stay precise near 0 and near 1, and how two of them compare.

export const TIE = 1e-12;

/**
 * The chance given by the smaller of two estimates, which is the more precise.
 * @param {number} win
 * @param {number} lose
 * @returns {Chance}
 */
export function precise(win, lose) {
  return win <= lose ? { win, lose: 1 - win } : { win: 1 - lose, lose };
}

/**
 * An export's signed number: the chance of winning, or minus the chance of losing.
 * @param {number} signed
 */
export function fromSigned(signed) {
  return 1 / signed < 0 ? precise(1 + signed, -signed) : precise(signed, 1 - signed);
}

/** @param {number} share of the win, in a game that is over */
export function certain(share) {
  return precise(share, 1 - share);
}

/**
 * One player's chance, from everyone's.
 * @param {number[]} shares
 */
export function chanceAmong(shares, player = 0) {
  const lose = shares.reduce((sum, share, at) => (at === player ? sum : sum + share), 0);
  return precise(shares[player], lose);
}

/**
 * Add an outcome to everyone's chances.
 * @param {number[]} shares
 * @param {number} chance of the outcome
 * @param {number[]} outcome everyone's chances after it
 */
export function addShares(shares, chance, outcome) {
  for (let at = 0; at < shares.length; at++) shares[at] += chance * outcome[at];
}

/**
 * The other player's chance.
 * @param {Chance} chance
 * @returns {Chance}
 */
export function flipped({ win, lose }) {
  return { win: lose, lose: win };
}

/**
 * How much likelier a win is under `a` than under `b`: exactly 0 where they tie.
 * @param {Chance} a
 * @param {Chance} b
 */
export function lead(a, b) {
  const gap = a.lose < 0.5 && b.lose < 0.5 ? b.lose - a.lose : a.win - b.win;
  const scale = Math.max(Math.min(a.win, a.lose), Math.min(b.win, b.lose));
  return Math.abs(gap) < TIE * scale ? 0 : gap;
}
