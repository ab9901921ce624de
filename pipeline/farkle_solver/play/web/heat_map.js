// The chance of winning at every turn start, with your score across and the opponent's up.

/** @import { Solution } from "./solution.js" */
import { byId, html, svg } from "./dom.js";
import { points } from "./words.js";

// From a certain loss to a certain win. Orange and blue stay apart in colour-blind sight.
const COLOURS = [
  [179, 84, 24],
  [237, 170, 104],
  [247, 243, 232],
  [128, 182, 214],
  [30, 90, 150],
];
const CONTOURS = [0.1, 0.3, 0.5, 0.7, 0.9];

/** @type {Record<string, [number, number]>} */
const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
};

export class HeatMap {
  #solution;
  #state;
  #map = byId("map");
  #canvas = html("canvas");
  #lines = html("div");
  #marker = html("span", { class: "marker" });
  #painted = "";

  /**
   * @param {Solution} solution
   * @param {State} state
   * @param {(state: State) => void} onMove
   * @param {() => void} onRest when the point has come to rest
   */
  constructor(solution, state, onMove, onRest) {
    this.#solution = solution;
    this.#state = state;
    const map = this.#map;
    map.append(this.#canvas, this.#lines, this.#marker);
    this.#drawAxes();
    // A mouse drags the point. A finger taps it, and so is free to scroll the page.
    map.addEventListener("pointerdown", (event) => {
      if (event.pointerType === "mouse") map.setPointerCapture(event.pointerId);
    });
    map.addEventListener("click", (event) => {
      onMove(this.#under(event));
      onRest();
    });
    map.addEventListener("pointermove", (event) => {
      if (map.hasPointerCapture(event.pointerId)) onMove(this.#under(event));
    });
    map.addEventListener("keydown", (event) => {
      if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
      event.preventDefault();
      const [across, up] = ARROWS[event.key].map((steps) => steps * (event.shiftKey ? 10 : 1));
      const { score, opponent } = this.#state;
      onMove(this.#at(this.#index(score) + across, this.#index(opponent) + up));
    });
    for (const type of ["lostpointercapture", "keyup"]) map.addEventListener(type, onRest);
  }

  /** @param {State} state */
  show(state) {
    this.#state = state;
    const layer = [state.farkles, state.opponent_farkles, state.seat].join();
    if (layer !== this.#painted) this.#paint();
    this.#painted = layer;
    this.#marker.hidden = this.#solution.game.isLastTurn(state);
    this.#marker.style.left = this.#along(this.#index(state.score) + 0.5);
    this.#marker.style.bottom = this.#along(this.#index(state.opponent) + 0.5);
  }

  /** @param {number} score */
  #index(score) {
    const { floor, step } = this.#solution.game.rules;
    return (score - floor) / step;
  }

  /** @param {number} cells */
  #along(cells) {
    return `${(100 * cells) / this.#solution.game.scores}%`;
  }

  /**
   * The turn start in the cell nearest to this one.
   * @param {number} across
   * @param {number} up
   */
  #at(across, up) {
    const { scores, rules } = this.#solution.game;
    const [score, opponent] = [across, up].map(
      (cells) => rules.floor + rules.step * Math.max(0, Math.min(Math.floor(cells), scores - 1)),
    );
    return { ...this.#state, score, opponent };
  }

  /** @param {MouseEvent} event */
  #under({ clientX, clientY }) {
    const { left, bottom, width, height } = this.#map.getBoundingClientRect();
    const { scores } = this.#solution.game;
    return this.#at(((clientX - left) / width) * scores, ((bottom - clientY) / height) * scores);
  }

  #drawAxes() {
    const { floor, goal, step } = this.#solution.game.rules;
    const gap = tickGap(goal - floor, step);
    for (let tick = Math.ceil(floor / gap) * gap + 0; tick < goal; tick += gap) {
      const place = this.#along(this.#index(tick) + 0.5);
      byId("map-across").append(html("span", { style: `left: ${place}` }, points(tick)));
      byId("map-up").append(html("span", { style: `bottom: ${place}` }, points(tick)));
    }
  }

  #paint() {
    const { scores, rules } = this.#solution.game;
    const wins = new Float32Array(scores * scores); // by pixel, from the top left
    const image = new ImageData(scores, scores);
    const cell = { ...this.#state };
    for (let pixel = 0; pixel < wins.length; pixel++) {
      cell.score = rules.floor + rules.step * (pixel % scores);
      cell.opponent = rules.goal - rules.step * (1 + Math.floor(pixel / scores));
      wins[pixel] = this.#solution.start(cell).win;
      colour(image.data, 4 * pixel, wins[pixel]);
    }
    this.#canvas.width = this.#canvas.height = scores;
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
    this.#lines.replaceChildren(...CONTOURS.flatMap((level) => this.#contour(wins, level)));
  }

  /**
   * The edges between cells on either side of a level, and a label on the middle one.
   * @param {Float32Array} wins
   * @param {number} level
   */
  #contour(wins, level) {
    const { scores } = this.#solution.game;
    /** @type {{x: number, y: number, line: string}[]} */
    const edges = [];
    for (let pixel = 0; pixel < wins.length; pixel++) {
      const x = pixel % scores;
      const y = (pixel - x) / scores;
      const above = wins[pixel] >= level;
      if (x && wins[pixel - 1] >= level !== above) edges.push({ x, y, line: "v1" });
      if (y && wins[pixel - scores] >= level !== above) edges.push({ x, y, line: "h1" });
    }
    if (!edges.length) return [];
    const path = svg("path", { d: edges.map(({ x, y, line }) => `M${x} ${y}${line}`).join("") });
    // Neighbouring lines are close, so each is labelled at another point along it.
    const { x, y } = edges[Math.floor(edges.length * (0.25 + level / 2))];
    const style = `left: ${this.#along(x)}; top: ${this.#along(y)}`;
    return [
      svg("svg", { viewBox: `0 0 ${scores} ${scores}`, "aria-hidden": true }, path),
      html("span", { class: "level", style, "aria-hidden": true }, `${Math.round(100 * level)}%`),
    ];
  }
}

/**
 * A round number of steps that gives an axis a few ticks.
 * @param {number} span
 * @param {number} step
 */
function tickGap(span, step) {
  const power = step * 10 ** Math.max(0, Math.floor(Math.log10(span / step / 5)));
  return power * ([1, 2, 4, 5].find((times) => span <= 5 * times * power) ?? 10);
}

/**
 * @param {Uint8ClampedArray} pixels
 * @param {number} start
 * @param {number} win
 */
function colour(pixels, start, win) {
  const place = win * (COLOURS.length - 1);
  const below = Math.min(Math.floor(place), COLOURS.length - 2);
  for (let channel = 0; channel < 3; channel++) {
    const low = COLOURS[below][channel];
    pixels[start + channel] = low + (COLOURS[below + 1][channel] - low) * (place - below);
  }
  pixels[start + 3] = 255;
}
