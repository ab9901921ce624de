// The large figure at the top of a view.

import { html } from "./dom.js";
import { longOdds, percent } from "./words.js";

/**
 * @param {HTMLElement} place
 * @param {Chance | null} chance
 */
export function showChance(place, chance) {
  const odds = chance && longOdds(chance);
  place.replaceChildren(
    html("strong", {}, chance ? percent(chance) : "–"),
    html("span", {}, ` to win${odds ? ` (${odds})` : ""}`),
  );
}
