// Drawing dice.

import { html, svg } from "./dom.js";

// Each face's pips, as places in a grid of three by three.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** @param {number} face or 0 for a place that no die has filled yet */
export function die(face) {
  const pips = (PIPS[face - 1] ?? []).map((place) =>
    svg("circle", { cx: 11 + 9 * (place % 3), cy: 11 + 9 * Math.floor(place / 3), r: 3.5 }),
  );
  return svg(
    "svg",
    { class: face ? "die" : "die blank", viewBox: "0 0 40 40", "aria-hidden": true },
    svg("rect", { x: 1, y: 1, width: 38, height: 38, rx: 8 }),
    ...pips,
  );
}

/**
 * A row of dice, which a screen reader reads as their faces.
 * @param {number[]} faces
 */
export function dice(faces) {
  const label = faces.map((face) => face || "blank").join(" ");
  return html("span", { class: "dice", role: "img", "aria-label": label }, ...faces.map(die));
}
