// The large figure at the top of a view.

import { html } from "./dom.js";
import { longOdds, markedPercent } from "./words.js";

/**
 * @param {HTMLElement} place
 * @param {Outlook} outlook whose first chance is shown
 */
export function showChance(place, { chances, isEstimated }, caption = "to win") {
  // At a larger table, long odds have too few true digits.
  const note = isEstimated ? "estimate" : chances.length > 2 ? "" : longOdds(chances[0]);
  place.replaceChildren(
    html("strong", {}, markedPercent(chances[0], isEstimated)),
    " ",
    html("span", {}, caption, note && ` (${note})`),
  );
}
