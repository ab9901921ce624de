// The turns so far: as a score sheet, and roll by roll.

/** @import { Position } from "./position.js" */
import { button, html } from "./dom.js";
import { turnNews } from "./news.js";
import { diceName, playerName, points } from "./words.js";

/**
 * A column for each player and a row for each round. Corrections have rows of their own.
 * @param {Position} position
 * @param {string[]} chances each player's, or none
 * @param {(player: number) => void} correct
 */
export function scoreSheet(position, chances, correct) {
  const { players, entries } = position;
  /** @type {Entry[][]} */
  const rows = [];
  for (const entry of entries) {
    const last = rows.at(-1)?.at(-1);
    const isSameSort = (last?.cause === "correction") === (entry.cause === "correction");
    if (last && isSameSort && last.player < entry.player) rows.at(-1)?.push(entry);
    else rows.push([entry]);
  }
  const columns = [...players.keys()];
  const names = columns.map((player) =>
    html(
      "th",
      { scope: "col" },
      playerName(position, player),
      html("small", {}, chances[player] ?? ""),
    ),
  );
  const body = rows.map((row) => {
    const cells = columns.map((player) => row.find((entry) => entry.player === player));
    return html("tr", {}, ...cells.map((entry) => cell(entry, correct)));
  });
  return html("table", {}, html("thead", {}, html("tr", {}, ...names)), html("tbody", {}, ...body));
}

/**
 * @param {Entry | undefined} entry
 * @param {(player: number) => void} correct
 */
function cell(entry, correct) {
  if (!entry) return html("td");
  const { player, cause, before, after } = entry;
  const change = after > before ? `+${points(after - before)}` : points(after - before);
  const isFree = cause === "farkle" && after === before;
  const note = cause === "correction" ? "edited" : isFree ? "farkle" : change;
  // A keyboard has the scoreboard for this, and is spared a stop at every turn.
  const attributes = { title: "Correct the scores", tabindex: -1 };
  const score = button(
    attributes,
    () => correct(player),
    html("small", {}, note),
    " ",
    points(after),
  );
  return html("td", {}, score);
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
