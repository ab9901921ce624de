// A roll's plays, ranked, with a button for each action.

/** @import { Position } from "./position.js" */
/** @import { Solution } from "./solution.js" */
import { lead } from "./chance.js";
import { dice } from "./dice.js";
import { button, html } from "./dom.js";
import { bankMark } from "./news.js";
import { constraint, keepReason, overshoots } from "./reasons.js";
import { actionName, capitalised, cost, markedPercent, playName, wayName } from "./words.js";

/**
 * @param {Solution} solution
 * @param {Position} position
 * @param {Play[]} plays best first
 * @param {(play: Play, action: Action) => void} choose
 */
export function playList(solution, position, plays, choose) {
  const [{ game, state }, best] = [position, plays[0]];

  /**
   * @param {Play} play
   * @param {Action} action
   */
  function actionButton(play, action) {
    const [chance, next] = [play[action], game.afterKeep(state, play)];
    if (!chance) {
      return html("span", { class: "barred" }, constraint(game, next)?.brief ?? "Hits the goal");
    }
    const isBest = play === best && action === best.action;
    const gap = lead(best.best, chance);
    const standing = isBest ? "★ best" : gap ? `−${cost(gap)}` : "as good";
    const mark = action === "bank" ? bankMark(position, play) : "";
    const odds = markedPercent(chance, solution.isEstimated(next, action));
    const spoken = [playName(position, play, action), odds, standing, mark].filter(Boolean);
    return button(
      { class: isBest ? "primary" : "", "aria-label": spoken.join(", ") },
      () => choose(play, action),
      html("b", {}, capitalised(actionName(position, play, action))),
      html("span", {}, odds),
      html("span", {}, standing),
      html("em", { class: mark.endsWith("loses") ? "loses" : "" }, mark),
    );
  }

  const rows = plays.map((play) =>
    html(
      "li",
      {},
      html("span", { class: "keep" }, `Keep ${wayName(position, play)}`, dice(play.dice)),
      actionButton(play, "roll"),
      actionButton(play, "bank"),
      html("p", { class: "reason" }, keepReason(position, play)),
    ),
  );
  const list = html("ol", { class: "plays", "aria-label": "Plays, best first" }, ...rows);
  return html("div", {}, list, html("p", { class: "reason" }, overshoots(position)));
}
