// How a match has gone: your chance of winning as a line, and your mistakes.

/** @import { Game } from "./game.js" */
/** @import { Match } from "./match.js" */
import { dice } from "./dice.js";
import { byId, html, svg } from "./dom.js";
import { TURN_FIELDS } from "./explore.js";
import { addressOf } from "./position.js";
import { cost, counted, percent, playName, points } from "./words.js";

const LEFT = 38;
const RIGHT = 392;
const TOP = 12;
const BOTTOM = 142;
const FEWEST_MOMENTS = 24; // so that the first rolls do not fill the whole width

/** @param {Match} match */
export function drawChart({ chances, mistakes }) {
  const span = Math.max(chances.length - 1, FEWEST_MOMENTS);
  const height = (/** @type {number} */ win) => BOTTOM - (BOTTOM - TOP) * win;
  const spots = chances.map(({ win }, at) => [LEFT + ((RIGHT - LEFT) * at) / span, height(win)]);
  const [cx, cy] = spots[spots.length - 1];
  const [first, last] = [chances[0], chances[chances.length - 1]].map(percent);
  const label = `Your chance of winning, roll by roll, from ${first} to ${last}`;
  const chart = svg(
    "svg",
    { viewBox: "0 0 400 152", role: "img", "aria-label": label },
    ...[0, 0.5, 1].flatMap((win) => [
      svg("path", { class: "grid", d: `M${LEFT} ${height(win)}H${RIGHT}` }),
      svg("text", { x: LEFT - 6, y: height(win) + 4 }, `${100 * win}%`),
    ]),
    svg("path", { class: "area", d: `M${LEFT} ${height(0.5)}L${spots.join(" ")}V${height(0.5)}` }),
    svg("polyline", { points: spots.join(" ") }),
    svg("circle", { cx, cy, r: 3.5 }),
    ...mistakes.map(({ moment }) =>
      svg("path", { class: "slip", d: `M${spots[moment]}m0 -3l-4 -8h8z` }),
    ),
  );
  byId("chart").replaceChildren(chart);
}

/**
 * @param {Game} game
 * @param {Match} match
 */
export function drawMistakes(game, { mistakes, decisions }) {
  const total = mistakes.reduce((sum, mistake) => sum + mistake.cost, 0);
  const among = `in ${counted(decisions, "decision")}`;
  byId("review-summary").textContent = mistakes.length
    ? `${counted(mistakes.length, "mistake")} ${among} gave away ${cost(total)}. The worst is first.`
    : `No mistakes ${decisions ? among : "yet"}.`;
  const worstFirst = [...mistakes].sort((a, b) => b.cost - a.cost);
  byId("mistakes").replaceChildren(...worstFirst.map((mistake) => item(game, mistake)));
}

/**
 * @param {Game} game
 * @param {Mistake} mistake
 */
function item(game, { state, roll, play, action, best, cost: gap }) {
  const scores = `${points(state.score)} against ${points(state.opponent)}`;
  const link = html("a", { href: addressOf("explore", game, TURN_FIELDS, state) }, scores);
  return html(
    "li",
    {},
    html("p", { class: "spread" }, dice(roll), html("b", {}, `−${cost(gap)}`)),
    html("p", {}, `You chose to ${playName(play, action)}.`),
    html("p", {}, html("b", {}, `Best: ${playName(best, best.action)}.`)),
    html("p", { class: "quiet" }, "At ", link, `, with ${points(state.turn)} in the turn`),
  );
}
