// Starts the page, and shows the view that the address names.

import { showRules, showShare } from "./about.js";
import { Advise } from "./advise.js";
import { byId, embedded, onPress } from "./dom.js";
import { ignoreDoubleTaps } from "./double_taps.js";
import { Explore } from "./explore.js";
import { closeDialog } from "./fields.js";
import { Opponents } from "./opponents.js";
import { PlayView } from "./play.js";
import { isAddressOwn, notify, SHARED } from "./shell.js";
import { Solution } from "./solution.js";
import { need, problemWith } from "./typed_input.js";
import { points } from "./words.js";

/** @type {PageFacts} */
const facts = embedded("facts");

export const solution = new Solution(embedded("export"), facts);
export const opponents = new Opponents(solution);
/** @type {Record<string, View>} */
export const views = {
  advise: new Advise(solution, facts.id),
  explore: new Explore(solution),
  play: new PlayView(solution, facts.id, opponents),
};
let current = "advise";

function followAddress() {
  const isShared = location.hash.endsWith(SHARED);
  const hash = isShared ? location.hash.slice(0, -SHARED.length) : location.hash;
  const [, name, address] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const arrival = isShared ? "share" : isAddressOwn() ? "page" : "link";
  const isKnown = Object.hasOwn(views, name);
  closeDialog();
  notify("");
  solution.rest();
  views[current].close?.();
  current = isKnown ? name : "advise";
  for (const view of Object.keys(views)) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`${view}-link`).setAttribute("aria-current", view === current ? "page" : "false");
  }
  byId(`${current}-messages`).prepend(byId("notes"));
  if (arrival !== "page") scrollTo(0, 0);
  const problem = problemWith(() => {
    need(isKnown || !name, "The views are advise, explore and play.");
    views[current].open(address, arrival);
  });
  if (problem) {
    notify(`The address was ignored. ${problem}`);
    views[current].open("", "link");
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  const isTyping = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (views[current].press?.(event.key)) event.preventDefault();
}

document.title = facts.title;
byId("title").textContent = facts.title;
byId("goal").textContent = `Goal: ${points(solution.game.rules.goal)} points`;
onPress(byId("rules"), () => showRules(facts));
onPress(byId("share"), showShare);
ignoreDoubleTaps();
addEventListener("hashchange", followAddress);
addEventListener("keydown", press);
followAddress();
byId("unready").remove();
