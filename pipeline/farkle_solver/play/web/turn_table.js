// One turn as a table: a row for each total, and a column for each hand.

/** @import { DiceSet } from "./dice_set.js" */
/** @import { Solution } from "./solution.js" */
import { html } from "./dom.js";
import { diceCount, handName, handNotes, longOdds, openSets, percent, points } from "./words.js";

const MOST_COLUMNS = 6; // that fit the narrowest phone

/**
 * How many rows the turn has choices in. A leader who will be chased may always roll on.
 * @param {Solution} solution
 * @param {State} start
 */
export function rowCount({ game }, start) {
  const { step, exact } = game.rules;
  const last = game.isChased(start) ? Infinity : game.toFinish(start);
  return Math.floor(Math.min(last, game.reach - start.score) / step) + (exact ? 0 : 1);
}

/**
 * The hands from the full one down, as many to a group as a table can show.
 * @param {DiceSet} diceSet
 */
export function columnGroups({ hands, known }) {
  const order = known.toReversed();
  return Array.from({ length: Math.ceil(order.length / MOST_COLUMNS) }, (_, group) => {
    const some = order.slice(group * MOST_COLUMNS, (group + 1) * MOST_COLUMNS);
    return { hands: some, name: `From ${handName(hands[some[0]])}` };
  });
}

/**
 * @param {Solution} solution
 * @param {State} start
 * @param {number[]} hands
 * @param {number} rows
 */
export function turnTable(solution, start, hands, rows) {
  const { step } = solution.game.rules;
  const isReached = solution.pass(start.seat).reachable(rows);
  const headings = hands.map((hand) => heading(solution.game.diceSet(start.seat).hands[hand]));
  const body = Array.from({ length: rows }, (_, row) => {
    const cells = hands.map((hand) =>
      cell(solution.value({ ...start, turn: row * step, hand }), isReached(row, hand)),
    );
    return html("tr", {}, html("th", { scope: "row" }, points(row * step)), ...cells);
  });
  return html(
    "table",
    { "aria-labelledby": "turn-heading" },
    html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Total"), ...headings)),
    html("tbody", {}, ...body),
  );
}

/** @param {Hand} hand */
function heading(hand) {
  const lines = [...hand.dice.map((kind) => kind.tag), ...openSets(hand), ...handNotes(hand)];
  const details = lines.filter(Boolean).map((line) => html("small", {}, line));
  return html(
    "th",
    { scope: "col", title: handName(hand) },
    diceCount(hand.dice.length),
    ...details,
  );
}

/**
 * @param {Value} value
 * @param {boolean} reachable
 */
function cell({ action, best }, reachable) {
  const title = `${action}: ${longOdds(best) || best.win.toFixed(6)}`;
  const attributes = { class: reachable ? action : `${action} unreachable`, title };
  return html("td", attributes, percent(best).replace("%", ""));
}
