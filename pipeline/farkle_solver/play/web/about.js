// What the header opens: the rules, and a link to share.

import { button, html } from "./dom.js";
import { labelled, tell } from "./fields.js";
import { SHARED } from "./shell.js";

/** @param {PageFacts} facts */
export function showRules({ title, source, sections }) {
  const parts = sections.flatMap(([heading, ...lines]) => [
    html("h3", {}, heading),
    html("ul", {}, ...lines.map((line) => html("li", {}, line))),
  ]);
  const credit = html("p", { class: "quiet" }, source && `Source: ${source}`);
  tell("Rules", [html("div", { id: "description" }, html("p", {}, title), ...parts, credit)]);
}

export function showShare() {
  const link = labelled("Link", html("input", { value: location.href + SHARED, readonly: "" }));
  const done = html("p", { class: "quiet", role: "status" });
  const copy = () => {
    link.control.select();
    // The clipboard's own interface is withheld from pages that are served without HTTPS.
    done.textContent = document.execCommand("copy") ? "Copied." : "Copy the link from the field.";
  };
  const file = " This page is a file on this device, so another device needs that file too.";
  const about =
    "The link opens this position as a game of its own. Playing on there leaves yours as it is.";
  const words = html("p", {}, about, location.protocol === "file:" ? file : "");
  tell("Share", [words, link.label, button({ class: "primary" }, copy, "Copy link"), done]);
}
