// Drawing dice.

import { html, svg } from "./dom.js";
import { diceName, FACES } from "./words.js";

// Each face's pips, as places in a grid of three by three.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/**
 * A die in its kind's colour, with the kind's name under it.
 * @param {Die} die
 */
export function die({ face, kind }) {
  const pips = PIPS[face - 1]?.map((place) =>
    svg("circle", { cx: 11 + 9 * (place % 3), cy: 11 + 9 * Math.floor(place / 3), r: 3.5 }),
  );
  const picture = svg(
    "svg",
    { viewBox: "0 0 40 40" },
    svg("rect", { x: 1, y: 1, width: 38, height: 38, rx: 8 }),
    ...(pips ?? (face ? [svg("text", { x: 20, y: 29 }, FACES[face])] : [])),
  );
  const tint = ["", "fair"].includes(kind.name) ? "" : `--tint: hsl(${kind.hue} 75% 83%)`;
  const attributes = { class: face ? "die" : "die blank", style: tint, "aria-hidden": true };
  return html("span", attributes, picture, kind.name && html("small", {}, kind.name));
}

/**
 * A row of small dice, which a screen reader reads as their faces and kinds.
 * @param {Die[]} shown
 */
export function dice(shown) {
  const attributes = { class: "dice", role: "img", "aria-label": diceName(shown) };
  return html("span", attributes, ...(shown.length ? shown.map(die) : [diceName(shown)]));
}
