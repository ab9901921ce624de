// Building elements. Strings only ever become text nodes, never markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} act
 * @param {(Node | string)[]} children
 */
export function button(attributes, act, ...children) {
  return onPress(html("button", { type: "button", ...attributes }, ...children), act);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/**
 * Some data that pages.py has put in the page.
 * @param {string} id
 */
export function embedded(id) {
  return JSON.parse(byId(id).textContent);
}

/**
 * A button that is off keeps the focus, which a `disabled` one would drop. Tab passes it by.
 * @param {HTMLElement} element
 * @param {boolean} on
 */
export function enable(element, on) {
  element.setAttribute("aria-disabled", `${!on}`);
  element.tabIndex = on ? 0 : -1;
}

/**
 * @param {HTMLElement} element
 * @param {() => void} act
 */
export function onPress(element, act) {
  element.addEventListener("click", () => {
    if (element.getAttribute("aria-disabled") !== "true") act();
  });
  return element;
}

/**
 * Only a change, so that a screen reader does not say the same again.
 * @param {string} id
 * @param {string[]} sentences some of which may be empty
 */
export function say(id, ...sentences) {
  const text = sentences.filter(Boolean).join(" ");
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
