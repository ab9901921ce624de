// The large figure at the top of a view.

import { html } from "./dom.js";
import { longOdds, percent } from "./words.js";

/**
 * @param {HTMLElement} place
 * @param {Chance} chance
 */
export function showChance(place, chance, caption = "to win") {
  const odds = longOdds(chance);
  place.replaceChildren(
    html("strong", {}, percent(chance)),
    " ",
    html("span", {}, caption, odds && ` (${odds})`),
  );
}
