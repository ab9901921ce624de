// Numbers and plays as people read them.

const POINTS = new Intl.NumberFormat("en-US");
const TWO_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const TINY = 1e-4; // below this, a percentage with two decimals says nothing

/** @param {number} value */
export function points(value) {
  return POINTS.format(value).replace("-", "−");
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

/** @param {number} count */
export function diceCount(count) {
  return counted(count, "die", "dice");
}

/**
 * The chance of winning. Only a certainty reads 0% or 100%.
 * @param {Chance} chance
 */
export function percent({ win, lose }) {
  if (win < TINY) return win ? "<0.01%" : "0%";
  if (lose < TINY) return lose ? ">99.99%" : "100%";
  return `${(100 * win).toFixed(2)}%`;
}

/**
 * What `percent` hides at either end, or nothing.
 * @param {Chance} chance
 */
export function longOdds({ win, lose }) {
  const small = Math.min(win, lose);
  if (!small || small >= TINY) return "";
  const games = small > 1e-12 ? TWO_DIGITS.format(1 / small) : (1 / small).toExponential(1);
  return `1 ${win < lose ? "win" : "loss"} in ${games}`;
}

/**
 * A difference between chances, on the scale of `percent`.
 * @param {number} gap
 */
export function cost(gap) {
  if (gap >= 1e-3) return `${(100 * gap).toFixed(2)}%`;
  return `${gap >= 1e-7 ? TWO_DIGITS.format(100 * gap) : (100 * gap).toExponential(1)}%`;
}

/**
 * Such as "Roll 4" or "Bank 1,050".
 * @param {State} state
 * @param {Action} action
 */
export function actionName(state, action) {
  return action === "roll" ? `Roll ${state.dice}` : `Bank ${points(state.turn)}`;
}

/**
 * Such as "keep 1 5 and roll 4 dice".
 * @param {Play} play
 * @param {Action} action
 */
export function playName(play, action) {
  const what = action === "roll" ? diceCount(play.state.dice) : points(play.state.turn);
  return `keep ${play.keep.join(" ")} and ${action} ${what}`;
}

/**
 * What a farkle did, in a sentence that starts with whose it was.
 * @param {string} who
 * @param {State} state
 * @param {Handover} handover
 */
export function farkleNews(who, state, { next }) {
  const penalty = state.score - next.opponent;
  return `${who} farkled${penalty ? `, with a penalty of ${points(penalty)}` : ""}.`;
}

/** @param {number} share yours, of the win */
export function verdict(share) {
  return share === 1 ? "You win!" : share === 0 ? "You lose." : "A tie: half a win each.";
}
