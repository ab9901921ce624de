// The Advise view: it follows a game played with real dice, and ranks each roll's plays.

/** @import { Position } from "./position.js" */
/** @import { Solution } from "./solution.js" */
import { askCorrection, askNewGame } from "./dialogs.js";
import { die } from "./dice.js";
import { button, byId, enable, onPress, say } from "./dom.js";
import { showChance } from "./headline.js";
import { Journal } from "./journal.js";
import { bankMark, carried, does, latestNews, result, target } from "./news.js";
import { playList } from "./play_list.js";
import { constraint, farkleNews, risk } from "./reasons.js";
import { scoreSheet } from "./score_sheet.js";
import { scoreboard } from "./scoreboard.js";
import { TurnEnd } from "./turn_end.js";
import { diceName, FACES, markedPercent, points } from "./words.js";

/** @implements {View} */
export class Advise {
  #solution;
  #keys;
  #turnEnd;

  /**
   * @param {Solution} solution
   * @param {string} id
   */
  constructor(solution, id) {
    this.#solution = solution;
    const journal = new Journal(solution.game, "advise", id, () => this.#draw());
    this.journal = journal;
    this.#turnEnd = new TurnEnd(journal, id);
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
   * @param {Arrival} arrival
   */
  open(address, arrival) {
    this.journal.open(address, arrival);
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

  #draw(isPrepared = false) {
    const [{ journal }, solution] = [this, this.#solution];
    const { now } = journal;
    const isReady = isPrepared || now.isOver || solution.isReady(now.state);
    const plays = isReady && !now.isOver ? solution.plays(now.state, now.roll) : [];
    const correct = (/** @type {number} */ player) => askCorrection(journal, player);
    byId("advise-players").replaceChildren(...scoreboard(now, correct));
    byId("advise-answer").setAttribute("aria-busy", `${!isReady}`);
    byId("welcome").hidden = journal.canUndo || !now.isOpening;
    say("advise-target", target(now));
    enable(byId("advise-undo"), journal.canUndo);
    const [prompt, choices] = this.#advice(now, isReady ? plays : null);
    say("advise-news", latestNews(now), prompt);
    byId("advise-news").classList.toggle("result", now.isOver);
    // By the time that the chances arrive, the form may be in use.
    if (!isPrepared || now.isWhole) byId("advice").replaceChildren(choices);
    byId("advice").scrollTop = 0;
    this.#drawDock(now, plays[0]?.places ?? []);
    if (!isReady) say("advise-chance", "Working it out…");
    byId("sheet").replaceChildren(scoreSheet(now, isReady ? this.#drawChances(now) : [], correct));
    if (now.isOver) solution.rest();
    else solution.prepare(now.state, isReady ? undefined : () => this.#draw(true));
    // Once the roll is whole, Enter takes the best play.
    const best = now.isWhole && byId("advice").querySelector("button.primary");
    if (best instanceof HTMLElement) best.focus({ preventScroll: true });
    else if (document.activeElement === document.body && journal.canUndo) {
      byId("advise-news").focus({ preventScroll: true });
    }
  }

  /** @param {Position} now Put your chance in the headline, and give everyone's as text. */
  #drawChances(now) {
    const outlook = this.#solution.outlook(now);
    const yours = now.players[0].name ? `for ${now.players[0].name}` : "for you";
    showChance(byId("advise-chance"), outlook, now.mover ? yours : "to win");
    return outlook.chances.map((chance) => markedPercent(chance, outlook.isEstimated));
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
   * @param {Play[] | null} plays null until the chances are ready
   * @returns {[string, Node | ""]} what to say, and the choices to offer
   */
  #advice(now, plays) {
    const { journal } = this;
    if (now.isOver) {
      return [result(now), button({ class: "primary" }, () => askNewGame(journal), "Play again")];
    }
    if (!now.isWhole) return this.#beforeRoll(now, plays !== null);
    if (!now.keeps.length) {
      const end = button({ class: "primary wide" }, () => journal.make("farkle"), "End the turn");
      return [farkleNews(now), end];
    }
    if (!plays) return ["", ""];
    const list = playList(this.#solution, now, plays, (play, action) =>
      journal.make("keep", play.places, action, play.way),
    );
    const theirs = `Tap the play that ${does(now, now.mover, "make")}. These chances are theirs.`;
    return [now.mover ? theirs : "Tap the play that you make.", list];
  }

  /**
   * Any turn can be followed die by die, or ended on its total.
   * @param {Position} now
   * @param {boolean} isReady
   * @returns {[string, Node]}
   */
  #beforeRoll(now, isReady) {
    const { game, state, mover, roll, dice, turn, rolls } = now;
    const mayBank = game.allows(state, "bank");
    const isChoice = mayBank && !roll.some(Boolean);
    const isBest = isChoice && isReady && this.#solution.value(state).action === "bank";
    const { name } = dice[roll.indexOf(0)].kind;
    const tap = name
      ? `Tap the face of the ${name} die`
      : `Tap the ${roll.length > 1 ? `${roll.length} dice` : "die"}`;
    const mark = mayBank && bankMark(now);
    const sentences = [
      isBest ? "Banking is best." : `${does(now, mover, "roll")}.`,
      mark ? `Bank ${points(turn)}: ${mark}.` : "",
      turn || rolls.length ? constraint(game, state)?.sentence : "",
      risk(now),
      carried(now),
      `${tap}, or say how the turn ended.`,
    ];
    return [sentences.filter(Boolean).join(" "), this.#turnEnd.form(isBest || mover > 0)];
  }
}
