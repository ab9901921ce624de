// One turn as a table: a row for each total, and a column for each hand.

/** @import { DiceSet } from "./dice_set.js" */
/** @import { Solution } from "./solution.js" */
import { html } from "./dom.js";
import {
  capitalised,
  diceCount,
  handExtras,
  handName,
  handNotes,
  longOdds,
  openSets,
  percent,
  points,
} from "./words.js";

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
 * The hands from the full one down. Where there are many, a group has those that carry the same
 * and, if the dice differ, have as many dice.
 * @param {DiceSet} diceSet
 */
export function columnGroups({ hands, known, full }) {
  const isMixed = new Set(hands[full].dice).size > 1;
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const number of known.toReversed()) {
    const size = isMixed ? [`${diceCount(hands[number].dice.length)} to roll`] : [];
    const words = known.length > MOST_COLUMNS ? [...size, ...handExtras(hands[number])] : [];
    const name = capitalised(words.join(", ") || "just the dice");
    groups.set(name, [...(groups.get(name) ?? []), number]);
  }
  return [...groups].map(([name, numbers]) => ({ name, hands: numbers }));
}

/**
 * @param {Solution} solution
 * @param {State} start whose own cell is marked, unless its total is 0
 * @param {number[]} hands
 * @param {number} rows
 */
export function turnTable(solution, start, hands, rows) {
  const { step } = solution.game.rules;
  const isReached = solution.pass(start.seat).reachable(rows);
  const headings = hands.map((hand) => heading(solution.game.diceSet(start.seat).hands[hand]));
  const body = Array.from({ length: rows }, (_, row) => {
    const cells = hands.map((hand) => {
      const isMarked = row > 0 && row * step === start.turn && hand === start.hand;
      return cell(
        solution.value({ ...start, turn: row * step, hand }),
        isReached(row, hand),
        isMarked,
      );
    });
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
  const lines = [...hand.dice.map((kind) => kind.name), ...openSets(hand), ...handNotes(hand)];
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
 * @param {boolean} isMarked
 */
function cell({ action, best }, reachable, isMarked) {
  const title = `${action}: ${longOdds(best) || best.win.toFixed(6)}`;
  const attributes = { class: reachable ? action : `${action} unreachable`, title };
  const mark = { id: "marked", tabindex: -1, "aria-describedby": "turn-heading" };
  return html(
    "td",
    isMarked ? { ...attributes, ...mark } : attributes,
    percent(best).replace("%", ""),
  );
}
