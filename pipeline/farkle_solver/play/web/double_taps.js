// A button may change the screen under the finger, so the second half of a double tap is dropped.

const QUICK_MS = 450;
const NEAR_PX = 32;

/**
 * Buttons of the class "repeats" are exempt. They stay in place and do the same again, and two 5s or
 * two Undos are tapped as quickly as that.
 */
export function ignoreDoubleTaps() {
  /** @type {{x: number, y: number, time: number} | null} */
  let last = null;
  /** @param {MouseEvent} event */
  const watch = (event) => {
    const { clientX: x, clientY: y, timeStamp: time, target } = event;
    if (!event.detail) return; // a key pressed it
    if (last && time - last.time < QUICK_MS && Math.hypot(x - last.x, y - last.y) < NEAR_PX) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") {
      const isButton = target instanceof Element && target.closest("button:not(.repeats), a");
      last = isButton ? { x, y, time } : null;
    }
  };
  // A field takes the focus, and a list opens, before the click.
  addEventListener("mousedown", watch, true);
  addEventListener("click", watch, true);
}
