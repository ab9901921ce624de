// A roll's plays, ranked, with a button for each action.

import { lead } from "./chance.js";
import { dice } from "./dice.js";
import { button, html } from "./dom.js";
import { actionName, cost, percent, playName, points } from "./words.js";

/** @typedef {(play: Play, action: Action) => void} Choose */

/**
 * @param {Play[]} plays best first
 * @param {Choose} choose
 */
export function playList(plays, choose) {
  const rows = plays.map((play) =>
    html(
      "li",
      {},
      html("span", { class: "keep" }, dice(play.keep), html("span", {}, `+${points(play.points)}`)),
      actionButton(play, "roll", plays[0], choose),
      actionButton(play, "bank", plays[0], choose),
    ),
  );
  return html("ol", { class: "plays", "aria-label": "Plays, best first" }, ...rows);
}

/**
 * @param {Play} play
 * @param {Action} action
 * @param {Play} best
 * @param {Choose} choose
 */
function actionButton(play, action, best, choose) {
  const chance = play[action];
  if (!chance) return html("span", { class: "barred" }, "Cannot bank");
  const isBest = play === best && action === best.action;
  const gap = lead(best.best, chance);
  const standing = isBest ? "★ best" : gap ? `−${cost(gap)}` : "as good";
  const spoken = isBest ? "the best play" : gap ? `${cost(gap)} worse` : "as good as the best";
  return button(
    {
      class: isBest ? "primary" : "",
      "aria-label": `${playName(play, action)}: ${percent(chance)} to win, ${spoken}`,
    },
    () => choose(play, action),
    html("b", {}, actionName(play.state, action)),
    html("span", {}, percent(chance)),
    html("small", {}, standing),
  );
}
