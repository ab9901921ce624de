// The turns so far: as a score sheet, and roll by roll.

/** @import { Position } from "./position.js" */
import { html } from "./dom.js";
import { turnNews } from "./news.js";
import { diceName, playerName, points } from "./words.js";

/**
 * A column for each player and a row for each round. Corrections have rows of their own.
 * @param {Position} position
 */
export function scoreSheet(position) {
  const { players, entries } = position;
  if (!entries.length) return html("p", { class: "quiet" }, "No turn has ended yet.");
  /** @type {Entry[][]} */
  const rows = [];
  for (const entry of entries) {
    const last = rows.at(-1)?.at(-1);
    const isSameSort = (last?.cause === "correction") === (entry.cause === "correction");
    if (last && isSameSort && last.player < entry.player) rows.at(-1)?.push(entry);
    else rows.push([entry]);
  }
  const columns = [...players.keys()];
  const names = columns.map((player) => html("th", { scope: "col" }, playerName(position, player)));
  const body = rows.map((row) =>
    html("tr", {}, ...columns.map((player) => cell(row.find((entry) => entry.player === player)))),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, ...names)), html("tbody", {}, ...body));
}

/** @param {Entry | undefined} entry */
function cell(entry) {
  if (!entry) return html("td");
  const { cause, before, after } = entry;
  const change = after > before ? `+${points(after - before)}` : points(after - before);
  const isFree = cause === "farkle" && after === before;
  const note = cause === "correction" ? "edited" : isFree ? "farkle" : change;
  return html("td", {}, html("small", {}, note), points(after));
}

/**
 * Each turn's rolls and keeps, with the latest turn first.
 * @param {Position} position
 */
export function turnLog(position) {
  const { entries, rolls, mover } = position;
  const turns = entries.map((entry) => turn(turnNews(position, entry), entry.rolls));
  if (rolls.length) turns.push(turn(`${playerName(position, mover)}, so far:`, rolls));
  return turns.length ? turns.reverse() : [html("li", { class: "quiet" }, "None yet.")];
}

/**
 * @param {string} heading
 * @param {PastRoll[]} rolls
 */
function turn(heading, rolls) {
  const lines = rolls.map(({ dice, keep }) => {
    const kept = keep ? `kept ${diceName(keep.dice)} for ${points(keep.points)}` : "no keep";
    return html("p", { class: "quiet" }, `Rolled ${diceName(dice)}: ${kept}`);
  });
  return html("li", {}, html("b", {}, heading), ...lines);
}
