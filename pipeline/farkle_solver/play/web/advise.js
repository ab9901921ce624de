// The Advise view: it follows a game played with real dice, and ranks each roll's plays.

/** @import { Position } from "./position.js" */
/** @import { Solution } from "./solution.js" */
import { askCorrection, askNewGame } from "./dialogs.js";
import { die } from "./dice.js";
import { button, byId, enable, html, onPress, say } from "./dom.js";
import { choiceField, pointsField } from "./fields.js";
import { showChance } from "./headline.js";
import { Journal } from "./journal.js";
import {
  bankMark,
  carried,
  constraint,
  does,
  farkleMark,
  farkleNews,
  latestNews,
  result,
  target,
} from "./news.js";
import { playList } from "./play_list.js";
import { scoreSheet } from "./score_sheet.js";
import { scoreboard } from "./scoreboard.js";
import { limits, problemWith } from "./typed_input.js";
import { diceName, FACES, playerName, points } from "./words.js";

/** @implements {View} */
export class Advise {
  #solution;
  #keys;

  /**
   * @param {Solution} solution
   * @param {string} id
   */
  constructor(solution, id) {
    this.#solution = solution;
    const journal = new Journal(solution.game, "advise", id, () => this.#draw());
    this.journal = journal;
    const kinds = [...solution.game.kinds.values()];
    const faces = [...new Set(kinds.flatMap((kind) => kind.faces))].sort();
    this.#keys = new Map(
      faces.map((face) => {
        const attributes = { class: "repeats", "aria-label": `Rolled a ${FACES[face]}` };
        const picture = die({ face, kind: { ...kinds[0], name: "" } });
        return [face, button(attributes, () => journal.make("tap", face), picture)];
      }),
    );
    byId("keypad").append(...this.#keys.values());
    onPress(byId("advise-undo"), () => journal.undo());
    onPress(byId("advise-restart"), () => askNewGame(journal));
  }

  /**
   * @param {string} address
   * @param {boolean} isOwn
   */
  open(address, isOwn) {
    this.journal.open(address, isOwn);
  }

  close() {
    this.journal.close();
  }

  /** @param {string} key */
  press(key) {
    const face = key.length === 1 ? FACES.indexOf(key.toUpperCase()) : -1;
    const pressed = key === "Backspace" ? byId("advise-undo") : this.#keys.get(face);
    pressed?.click();
    return Boolean(pressed);
  }

  #draw() {
    const { journal } = this;
    const { now } = journal;
    const plays = this.#solution.plays(now.state, now.roll);
    const correct = (/** @type {number} */ player) => askCorrection(journal, player);
    byId("advise-players").replaceChildren(...scoreboard(now, correct));
    say("advise-target", target(now));
    this.#drawHeadline(now);
    enable(byId("advise-undo"), journal.canUndo);
    const [prompt, choices] = this.#advice(now, plays);
    say("advise-news", latestNews(now), prompt);
    byId("advise-news").classList.toggle("result", now.isOver);
    byId("advice").replaceChildren(choices);
    byId("advice").scrollTop = 0;
    this.#drawDock(now, plays[0]?.places ?? []);
    byId("sheet").replaceChildren(scoreSheet(now));
    if (!now.isOver) this.#solution.prepare(now.state);
    // Once the roll is whole, Enter takes the best play.
    const best = now.isWhole && byId("advice").querySelector("button.primary");
    if (best instanceof HTMLElement) best.focus({ preventScroll: true });
    else if (document.activeElement === document.body && journal.canUndo) {
      byId("advise-news").focus({ preventScroll: true });
    }
  }

  /** @param {Position} now */
  #drawHeadline(now) {
    const place = byId("advise-chance");
    if (now.players.length === 2) {
      const yours = now.players[0].name ? `for ${now.players[0].name}` : "for you";
      showChance(place, this.#solution.chance(now), now.mover ? yours : "to win");
    } else {
      const leader = now.order.slice(1).find((at) => now.players[at].score === now.state.opponent);
      const note = `An approximation: as if against ${playerName(now, leader ?? 0)} alone`;
      place.replaceChildren(html("small", {}, now.isOver ? "" : note));
    }
  }

  /**
   * @param {Position} now
   * @param {number[]} advised the places of the dice that the best play keeps
   */
  #drawDock(now, advised) {
    const next = now.isOver ? -1 : now.roll.indexOf(0);
    const slots = now.dice.map((each, place) => {
      const name = `Die ${place + 1}: ${each.face ? `${diceName([each])}. Change it` : "blank"}`;
      const attributes = { "aria-label": name, "aria-current": place === next };
      const slot = button(attributes, () => this.journal.make("clear", place), die(each));
      slot.classList.toggle("advised", advised.includes(place));
      enable(slot, each.face > 0);
      return slot;
    });
    byId("tapped").replaceChildren(...slots);
    for (const [face, key] of this.#keys) enable(key, now.dice[next]?.kind.faces.includes(face));
  }

  /**
   * @param {Position} now
   * @param {Play[]} plays
   * @returns {[string, Node | ""]} what to say, and the choices to offer
   */
  #advice(now, plays) {
    const { journal } = this;
    if (now.isOver) return [result(now), ""];
    if (!now.isWhole) return this.#beforeRoll(now);
    if (!plays.length) {
      const end = button({ class: "primary wide" }, () => journal.make("farkle"), "End the turn");
      return [farkleNews(now), end];
    }
    const list = playList(now, plays, (play, action) =>
      journal.make("keep", play.places, action, play.way),
    );
    const theirs = `Tap the play that ${does(now, now.mover, "make")}.`;
    const whose = now.players.length === 2 ? " These chances are theirs." : "";
    return [now.mover ? theirs + whose : "Tap the play that you make.", list];
  }

  /**
   * Any turn can be followed die by die, or ended on its total.
   * @param {Position} now
   * @returns {[string, Node]}
   */
  #beforeRoll(now) {
    const { game, state, mover, roll, dice } = now;
    const mayBank = game.allows(state, "bank");
    const isBest = mayBank && !roll.some(Boolean) && this.#solution.value(state).action === "bank";
    const total = pointsField("Points banked", limits(game).turn, mayBank ? state.turn : "");
    const causes = [...game.causes.keys()].filter((cause) => !game.causes[cause].loses);
    const sort = choiceField(
      "Sort of farkle",
      causes.map((cause) => causeName(now, cause)),
      0,
    );
    const problem = html("p", { class: "problem", role: "status" });
    const form = html(
      "form",
      { class: "turn-end" },
      total.label,
      html("button", { class: isBest || mover ? "primary" : "" }, "Bank"),
      button({}, () => this.journal.make("farkle", causes[sort.read()]), "Farkle"),
      causes.length > 1 ? sort.label : "",
      problem,
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      problem.textContent = problemWith(() => this.journal.make("bank", total.control.value));
    });
    const { name } = dice[roll.indexOf(0)].kind;
    const tap = name
      ? `Tap the face of ${name}`
      : `Tap the ${roll.length > 1 ? `${roll.length} dice` : "die"}`;
    const mark = mayBank && bankMark(now);
    const sentences = [
      isBest ? "Banking is best." : `${does(now, mover, "roll")}.`,
      mark ? `Bank ${points(state.turn)}: ${mark}.` : "",
      constraint(game, state)?.sentence,
      carried(now),
      `${tap}, or say how the turn ended.`,
    ];
    return [sentences.filter(Boolean).join(" "), form];
  }
}

/**
 * @param {Position} position
 * @param {number} cause
 */
function causeName(position, cause) {
  const mark = farkleMark(position, cause);
  return `${cause ? position.game.causes[cause].name : "plain"}${mark && `: ${mark}`}`;
}
