// What lies around the views: the notice above them, and the browser's address.

import { byId } from "./dom.js";

const OWN = "written by the page";

/** @param {string} text to add to the notice. None clears it */
export function notify(text) {
  const notice = byId("notice");
  notice.textContent = text && `${notice.textContent} ${text}`.trim();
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
