// Starts the page, and shows the view that the address names.

import { Advise } from "./advise.js";
import { byId, embedded, html } from "./dom.js";
import { ignoreDoubleTaps } from "./double_taps.js";
import { Explore } from "./explore.js";
import { closeDialog } from "./fields.js";
import { Opponents } from "./opponents.js";
import { PlayView } from "./play.js";
import { isAddressOwn, notify } from "./shell.js";
import { Solution } from "./solution.js";
import { need, problemWith } from "./typed_input.js";

/** @type {{id: string, title: string, source: string, sections: string[][]}} */
const words = embedded("words");

export const solution = new Solution(embedded("export"));
export const opponents = new Opponents(solution);
/** @type {Record<string, View>} */
export const views = {
  advise: new Advise(solution, words.id),
  explore: new Explore(solution),
  play: new PlayView(solution, words.id, opponents),
};
let current = "advise";

function followAddress() {
  const [, name, address] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const isKnown = Object.hasOwn(views, name);
  closeDialog();
  notify("");
  views[current].close?.();
  current = isKnown ? name : "advise";
  for (const view of Object.keys(views)) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`${view}-link`).setAttribute("aria-current", view === current ? "page" : "false");
  }
  const problem = problemWith(() => {
    need(isKnown || !name, "The views are advise, explore and play.");
    views[current].open(address, isAddressOwn());
  });
  if (problem) {
    notify(`The address was ignored. ${problem}`);
    views[current].open("", false);
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  const isTyping = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (views[current].press?.(event.key)) event.preventDefault();
}

function showRules() {
  const { title, source, sections } = words;
  document.title = title;
  byId("title").textContent = title;
  const description = byId("description");
  description.append(html("p", {}, title), html("p", {}, source && `Source: ${source}`));
  for (const [heading, ...lines] of sections) {
    const items = lines.map((line) => html("li", {}, line));
    description.append(html("h2", {}, heading), html("ul", {}, ...items));
  }
}

showRules();
ignoreDoubleTaps();
addEventListener("hashchange", followAddress);
addEventListener("keydown", press);
followAddress();
byId("unready").remove();
