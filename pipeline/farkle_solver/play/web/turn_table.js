// One turn as a table: a row for each total, and a column for each number of dice.

/** @import { Solution } from "./solution.js" */
import { html } from "./dom.js";
import { ROW } from "./turn_pass.js";
import { diceCount, longOdds, percent, points } from "./words.js";

/**
 * How many rows the turn has choices in. A leader who will be chased may always roll on.
 * @param {Solution} solution
 * @param {State} start
 */
export function rowCount({ game }, start) {
  return game.isChased(start) ? Infinity : game.toFinish(start) / game.rules.step + 1;
}

/**
 * @param {Solution} solution
 * @param {State} start
 * @param {number} rows
 */
export function turnTable(solution, start, rows) {
  const { step, dice } = solution.game.rules;
  const hands = Array.from({ length: dice }, (_, index) => dice - index);
  const reached = solution.pass.reachable(rows);
  const headings = ["Total", ...hands.map(diceCount)].map((h) => html("th", { scope: "col" }, h));
  const body = Array.from({ length: rows }, (_, row) => {
    const cells = hands.map((hand) => {
      const value = solution.value({ ...start, turn: row * step, dice: hand });
      return cell(value, reached[row * ROW + hand] === 1);
    });
    return html("tr", {}, html("th", { scope: "row" }, points(row * step)), ...cells);
  });
  return html(
    "table",
    { "aria-labelledby": "turn-heading" },
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...body),
  );
}

/**
 * @param {Value} value
 * @param {boolean} reachable
 */
function cell({ action, best }, reachable) {
  const title = `${action}: ${longOdds(best) || best.win.toFixed(6)}`;
  const marks = `${action === "bank" ? "B" : ""}${reachable ? "" : "*"}`;
  return html(
    "td",
    { class: reachable ? action : `${action} unreachable`, title },
    percent(best).replace("%", ""),
    html("small", {}, marks),
  );
}
