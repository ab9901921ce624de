// Labelled fields, and the dialog that asks for some or tells something.

import { button, byId, html } from "./dom.js";
import { problemWith, readNumber } from "./typed_input.js";

const LETTERS_IN_A_COLUMN = 20;

/**
 * @typedef {object} Field
 * @property {HTMLElement} label with the control inside it
 * @property {HTMLInputElement | HTMLSelectElement} control
 * @property {() => number} read throws a `BadInput` that names the field
 */

/**
 * @param {string} name
 * @param {Limits} limits
 * @param {number | ""} value
 * @returns {Field}
 */
export function pointsField(name, limits, value) {
  // The digits-only keypad of some phones has no minus.
  const inputmode = limits.min < 0 ? "text" : "numeric";
  const control = html("input", { inputmode, value, autocomplete: "off", enterkeyhint: "done" });
  control.addEventListener("focus", () => control.select());
  return { ...labelled(name, control), read: () => readNumber(control.value, limits, name) };
}

/**
 * @param {string} name
 * @param {string[]} choices
 * @param {number} chosen
 * @returns {Field} whose number is a place among the choices. With one choice it is hidden
 */
export function choiceField(name, choices, chosen) {
  const control = html("select");
  const field = { ...labelled(name, control), read: () => Number(control.value) };
  // A list cuts a long choice short, so there it lies over a copy that wraps.
  control.before(html("span", { class: "chosen", "aria-hidden": true }));
  control.addEventListener("change", () => show(field, field.read()));
  relist(field, choices, chosen);
  return field;
}

/**
 * @param {Pick<Field, "control">} field
 * @param {number} value
 */
export function show({ control }, value) {
  control.value = `${value}`;
  if (control instanceof HTMLSelectElement) {
    control.previousElementSibling?.replaceChildren(control.selectedOptions[0]?.text ?? "");
  }
}

/**
 * @param {Field} field
 * @param {string[]} choices
 * @param {number} chosen
 */
export function relist({ label, control }, choices, chosen) {
  control.replaceChildren(...choices.map((text, value) => html("option", { value }, text)));
  show({ control }, chosen);
  label.hidden = choices.length < 2;
  const isWide = choices.some((text) => text.length > LETTERS_IN_A_COLUMN);
  label.classList.toggle("wide", isWide);
}

/**
 * @param {string} name
 * @param {GameRules} rules
 * @param {number} farkles
 */
export function streakField(name, rules, farkles) {
  const counts = Array.from({ length: rules.farkles }, (_, count) => `${count}`);
  const field = choiceField(name, counts, farkles);
  field.control.title = "Turns in a row that ended in a farkle";
  return field;
}

/**
 * @template {HTMLElement} Control
 * @param {string} name
 * @param {Control} control
 */
export function labelled(name, control) {
  control.setAttribute("aria-label", name);
  return { label: html("label", {}, html("span", {}, name), control), control };
}

/**
 * A field among like ones, whose full name only messages and screen readers need.
 * @param {string} caption
 * @param {Field} field
 */
export function captioned(caption, field) {
  field.label.firstElementChild?.replaceChildren(caption);
  return field;
}

/**
 * Ask in the page's dialog. Enter accepts, and a `BadInput` keeps it open with its message.
 * @param {string} title
 * @param {Node[]} content
 * @param {string} verb on the button that accepts
 * @param {() => void} accept
 */
export function ask(title, content, verb, accept) {
  const problem = html("p", { class: "problem", role: "status" });
  const buttons = [button({}, closeDialog, "Cancel"), html("button", { class: "primary" }, verb)];
  showDialog(title, content, [problem, ...buttons]).addEventListener("submit", (event) => {
    event.preventDefault();
    problem.textContent = problemWith(accept);
    if (!problem.textContent) closeDialog();
  });
}

/**
 * Show something to read in the page's dialog.
 * @param {string} title
 * @param {Node[]} content
 */
export function tell(title, content) {
  showDialog(title, content, [button({ class: "wide" }, closeDialog, "Close")]);
}

/**
 * @param {string} title
 * @param {Node[]} content
 * @param {Node[]} answers
 */
function showDialog(title, content, answers) {
  const form = html(
    "form",
    { class: "card", method: "dialog" },
    html("h2", { id: "dialog-title", tabindex: -1, autofocus: true }, title),
    ...content,
    html("div", { class: "answers" }, ...answers),
  );
  dialog().replaceChildren(form);
  dialog().showModal();
  return form;
}

export function closeDialog() {
  dialog().close();
}

function dialog() {
  return /** @type {HTMLDialogElement} */ (byId("dialog"));
}
