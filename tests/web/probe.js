// Runs before the page's own scripts. It stops the clock, so that no test races the computer's
// turn or the guard against double taps, and it collects whatever goes wrong.

const probe = {
  now: 0,
  faults: [],
  clicksDue: 0,
  pause: null,

  /** Resolves once the last tap has arrived, and the page has followed its address. */
  async settled() {
    const isBusy = () =>
      probe.clicksDue > 0 ||
      !history.state ||
      document.querySelector("section:not([hidden]) [aria-busy=true]") ||
      !location.hash.startsWith(document.querySelector("[aria-current=page]")?.hash);
    while (isBusy() && !probe.faults.length) await new Promise((done) => setTimeout(done, 5));
  },

  /** One of the page's modules. Firefox hides the import map from a test's own script. */
  load: (name) => import(`web/${name}`),

  /** The visible elements that match, of the dialog if that is open. */
  all(selector) {
    const scope = document.querySelector("dialog[open]") ?? document;
    return [...scope.querySelectorAll(selector)].filter((each) => each.getClientRects().length);
  },

  name: (element) => element.getAttribute("aria-label") ?? element.textContent.trim(),

  named(selector, start) {
    const all = probe.all(selector);
    const found = all.find((element) => probe.name(element).startsWith(start));
    if (!found) throw new Error(`No “${start}” among ${all.map(probe.name).join(" | ")}`);
    return found;
  },

  /** Whether an element's middle can be seen, with no scrolling. */
  isInView(selector) {
    const element = document.querySelector(selector);
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  },

  /** Where to tap an element, a while after the last tap. Nothing may cover it there. */
  aim(element) {
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getClientRects()[0];
    const point = [x + width / 2, y + height / 2];
    if (!element.contains(document.elementFromPoint(...point))) {
      throw new Error(`“${probe.name(element)}” is covered`);
    }
    probe.now += 5000;
    return point;
  },
};
window.probe = probe;

performance.now = () => probe.now;
Object.defineProperty(Event.prototype, "timeStamp", { get: () => probe.now });
const [later, cancel] = [setTimeout, clearTimeout].map((each) => each.bind(window));
const isPause = (ms) => ms >= 1000 && ms < 10_000; // WebKit's driver sets a longer timer of its own
window.setTimeout = (act, ms = 0) => (isPause(ms) ? (probe.pause = act) && -1 : later(act, ms));
window.clearTimeout = (id) => (id === -1 ? (probe.pause = null) : cancel(id));

addEventListener("click", (event) => (probe.clicksDue -= probe.clicksDue && event.isTrusted), true);
addEventListener("error", (event) => probe.faults.push(`${event.message} ${event.error?.stack}`));
addEventListener("securitypolicyviolation", (event) => probe.faults.push(event.blockedURI));

// Each test has a folder of its own, and starts with nothing saved.
const folder = new URL(".", location).pathname;
for (const area of ["localStorage", "sessionStorage"]) {
  const real = Object.getOwnPropertyDescriptor(window, area).get.bind(window);
  Object.defineProperty(window, area, {
    get() {
      if (location.search === "?blocked") throw new DOMException("Denied.", "SecurityError");
      const storage = real();
      if (storage.folder !== folder) storage.clear();
      storage.folder = folder;
      return storage;
    },
  });
}
