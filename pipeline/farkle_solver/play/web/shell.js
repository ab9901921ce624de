// What lies around the views: the notes in them, and the browser's address.

import { byId, html } from "./dom.js";
import { ask } from "./fields.js";

const OWN = "written by the page";
/** Ends the link that Share gives, whose game is its own even in the browser that shared it. */
export const SHARED = "&shared";

/** @param {string} text to add to the notice. None clears it */
export function notify(text) {
  const notice = byId("notice");
  notice.textContent = text && `${notice.textContent} ${text}`.trim();
}

/**
 * Say that this tab's game is not the saved one, and offer the ways out of that.
 * @param {{leave: () => void, save: () => void} | null} ways null if it is the saved one
 */
export function showApart(ways) {
  byId("apart").hidden = !ways;
  if (!ways) return;
  const warning = html("p", {}, "It takes the place of the game that is saved now.");
  byId("leave").onclick = ways.leave;
  byId("save").onclick = () => ask("Save this game", [warning], "Save", ways.save);
}

/**
 * @param {string} view
 * @param {string} address
 */
export function showAddress(view, address) {
  const hash = `#${view}?${address}`;
  if (location.hash === hash && isAddressOwn()) return;
  try {
    history.replaceState(OWN, "", hash);
  } catch {
    // Browsers limit how often the address may change. The game is saved, and a later move mends it.
  }
}

/** It is after a reload or Back, and is not after following a link. */
export function isAddressOwn() {
  return history.state === OWN;
}
