// Starts the page, and shows the view that the address names.

import { Advise } from "./advise.js";
import { byId, html } from "./dom.js";
import { Explore } from "./explore.js";
import { PlayView } from "./play.js";
import { BadInput } from "./position.js";
import { Solution } from "./solution.js";

export const solution = new Solution(JSON.parse(byId("export").textContent));

/** @type {Record<string, View>} */
const views = {
  advise: new Advise(solution),
  explore: new Explore(solution),
  play: new PlayView(solution),
};
let current = "advise";

function followAddress() {
  const [, name, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const known = Object.hasOwn(views, name);
  current = known ? name : "advise";
  for (const view of Object.keys(views)) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`${view}-link`).setAttribute("aria-current", view === current ? "page" : "false");
  }
  byId("notice").textContent = "";
  try {
    if (name && !known) throw new BadInput("The views are advise, explore and play.");
    views[current].open(new URLSearchParams(query));
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    byId("notice").textContent = `The address was ignored. ${error.message}`;
    views[current].open(new URLSearchParams());
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  const typing = event.target instanceof Element && event.target.matches("input, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (views[current].press?.(event.key)) event.preventDefault();
}

/** @param {{title: string, source: string, sections: string[][]}} words */
function showRules({ title, source, sections }) {
  document.title = title;
  byId("title").textContent = title;
  const description = byId("description");
  description.append(html("p", {}, title), html("p", {}, source && `Source: ${source}`));
  for (const [heading, ...lines] of sections) {
    const items = lines.map((line) => html("li", {}, line));
    description.append(html("h2", {}, heading), html("ul", {}, ...items));
  }
}

showRules(JSON.parse(byId("words").textContent));
addEventListener("hashchange", followAddress);
addEventListener("keydown", press);
followAddress();
byId("unready").remove();
