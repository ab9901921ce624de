// A roll's plays, ranked, with a button for each action.

/** @import { Position } from "./position.js" */
import { lead } from "./chance.js";
import { dice } from "./dice.js";
import { button, html } from "./dom.js";
import { bankMark, constraint } from "./news.js";
import { actionName, capitalised, cost, percent, playName, wayName } from "./words.js";

/**
 * @param {Position} position
 * @param {Play[]} plays best first
 * @param {(play: Play, action: Action) => void} choose
 */
export function playList(position, plays, choose) {
  const [{ game, state }, best] = [position, plays[0]];
  // Against several opponents, the chances of a game of two serve only to rank the plays.
  const hasChances = position.players.length === 2;

  /**
   * @param {Play} play
   * @param {Action} action
   */
  function actionButton(play, action) {
    const chance = play[action];
    if (!chance) {
      const why = constraint(game, game.afterKeep(state, play));
      return html("span", { class: "barred" }, why?.brief ?? `Cannot ${action}`);
    }
    const isBest = play === best && action === best.action;
    const gap = lead(best.best, chance);
    const standing = isBest ? "★ best" : !gap ? "as good" : hasChances ? `−${cost(gap)}` : "";
    const mark = action === "bank" ? bankMark(position, play) : "";
    const odds = hasChances ? percent(chance) : "";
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
    ),
  );
  return html("ol", { class: "plays", "aria-label": "Plays, best first" }, ...rows);
}
