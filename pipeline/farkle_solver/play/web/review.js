// How a match has gone: your chance of winning as a line, and your mistakes.

/** @import { Step } from "./journal.js" */
/** @import { Position } from "./position.js" */
/** @import { Solution } from "./solution.js" */
import { addressOf } from "./address.js";
import { lead } from "./chance.js";
import { dice } from "./dice.js";
import { byId, html, say, svg } from "./dom.js";
import { keepAt } from "./moves.js";
import { BUSY_MS } from "./solution.js";
import { cost, counted, percent, playName, points } from "./words.js";

const WIDTH = 360;
const HEIGHT = 130;
const FEWEST_MOMENTS = 24; // so that the first rolls do not fill the whole width

/**
 * @typedef {{position: Position, play: Play, action: Action, best: Play, cost: number}} Mistake
 * @typedef {object} Judgement What one move adds to the review.
 * @property {Chance[]} chances yours: after a mistake, and after a roll
 * @property {boolean} isDecision whether you had a choice
 * @property {Mistake | null} mistake
 */

export class Review {
  #solution;
  /** @type {WeakMap<Step, Judgement>} */
  #judged = new WeakMap();
  #timer = 0;

  /** @param {Solution} solution */
  constructor(solution) {
    this.#solution = solution;
  }

  /** @param {Step[]} steps of one game */
  draw(steps) {
    clearTimeout(this.#timer);
    const until = performance.now() + BUSY_MS;
    const judgements = [];
    for (const [at, step] of steps.entries()) {
      if (!this.#judged.has(step) && performance.now() > until) {
        this.#timer = setTimeout(() => this.draw(steps));
        return;
      }
      const judgement = this.#judged.get(step) ?? this.#judge(steps[at - 1]?.position, step);
      this.#judged.set(step, judgement);
      judgements.push(judgement);
    }
    drawChart(judgements);
    drawMistakes(judgements);
  }

  /**
   * @param {Position | undefined} before
   * @param {Step} step
   * @returns {Judgement}
   */
  #judge(before, { move, position }) {
    const isRoll = !before || before.match?.thrown !== position.match?.thrown;
    const chances = isRoll ? [this.#solution.outlook(position).chances[0]] : [];
    if (move[0] !== "keep" || before?.mover !== 0) {
      return { chances, isDecision: false, mistake: null };
    }
    const [, places, action, way] = move;
    const plays = this.#solution.plays(before.state, before.roll);
    const play = /** @type {Play} */ (keepAt({ dice: before.dice, keeps: plays }, places, way));
    const chance = play[action] ?? play.best;
    const gap = lead(plays[0].best, chance);
    return {
      chances: gap > 0 ? [chance, ...chances] : chances,
      isDecision: plays.length > 1 || Boolean(play.bank && play.roll),
      mistake: gap > 0 ? { position: before, play, action, best: plays[0], cost: gap } : null,
    };
  }
}

/** @param {Judgement[]} judgements */
function drawChart(judgements) {
  const moments = judgements.flatMap(({ chances, mistake }) =>
    chances.map((chance, at) => ({ chance, isSlip: at === 0 && mistake !== null })),
  );
  const span = Math.max(moments.length - 1, FEWEST_MOMENTS);
  const spots = moments.map(({ chance }, at) => [(WIDTH * at) / span, HEIGHT * chance.lose]);
  const [cx, cy] = spots[spots.length - 1];
  const [first, last] = [0, moments.length - 1].map((at) => percent(moments[at].chance));
  const label = `Your chance of winning, roll by roll, from ${first} to ${last}`;
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    ...[0, HEIGHT / 2, HEIGHT].map((y) => svg("path", { class: "grid", d: `M0 ${y}H${WIDTH}` })),
    svg("path", { class: "area", d: `M0 ${HEIGHT / 2}L${spots.join(" ")}V${HEIGHT / 2}` }),
    svg("polyline", { points: spots.join(" ") }),
    svg("circle", { cx, cy, r: 3.5 }),
    ...spots
      .filter((_, at) => moments[at].isSlip)
      .map((spot) => svg("path", { class: "slip", d: `M${spot}m0 -3l-4 -8h8z` })),
  );
  byId("chart").replaceChildren(chart);
}

/** @param {Judgement[]} judgements */
function drawMistakes(judgements) {
  const mistakes = judgements.flatMap(({ mistake }) => mistake ?? []);
  const decisions = judgements.filter(({ isDecision }) => isDecision).length;
  const total = mistakes.reduce((sum, mistake) => sum + mistake.cost, 0);
  const among = `in ${counted(decisions, "decision")}`;
  say(
    "review-summary",
    mistakes.length
      ? `${counted(mistakes.length, "mistake")} ${among} gave away ${cost(total)}.`
      : `No mistakes ${decisions ? among : "yet"}.`,
    mistakes.length > 1 ? "The worst is first." : "",
  );
  byId("mistakes").replaceChildren(...mistakes.sort((a, b) => b.cost - a.cost).map(item));
}

/** @param {Mistake} mistake */
function item({ position, play, action, best, cost: gap }) {
  const { score, opponent, turn } = position.state;
  const href = `#explore?${addressOf(shownBy(position.with({ match: null }), best))}`;
  const link = html("a", { href }, `${points(score)} against ${points(opponent)}`);
  return html(
    "li",
    {},
    html("p", { class: "spread" }, dice(position.dice), html("b", {}, `−${cost(gap)}`)),
    html("p", {}, `You chose to ${playName(position, play, action)}.`),
    html("p", {}, html("b", {}, `Best: ${playName(position, best, best.action)}.`)),
    html("p", { class: "quiet" }, "At ", link, `, with ${points(turn)} in the turn`),
  );
}

/**
 * The cell of a turn's table that shows the best play: after its keep, if that leaves a choice.
 * @param {Position} position
 * @param {Play} best
 */
function shownBy(position, best) {
  const { turn, hand, score } = position.game.afterKeep(position.state, best);
  const hasCell = best.roll && score + turn <= position.game.reach;
  return hasCell ? position.with({ turn }).withHand(hand) : position.withHand(position.hand);
}
