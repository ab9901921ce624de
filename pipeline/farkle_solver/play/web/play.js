// The Play view: the table at which you meet the computer.

/** @import { Move } from "./moves.js" */
/** @import { Opponents } from "./opponents.js" */
/** @import { Position } from "./position.js" */
/** @import { Solution } from "./solution.js" */
import { addressOf, anySeed } from "./address.js";
import { askNewGame } from "./dialogs.js";
import { die } from "./dice.js";
import { button, byId, enable, html, onPress, say } from "./dom.js";
import { showChance } from "./headline.js";
import { Journal } from "./journal.js";
import { keepAt, keepsAt } from "./moves.js";
import { bankMark, carried, does, latestNews, result, target } from "./news.js";
import { LEVEL_WAYS } from "./opponents.js";
import { constraint, farkleNews, keepReason, risk, whyNoKeep } from "./reasons.js";
import { Review } from "./review.js";
import { turnLog } from "./score_sheet.js";
import { scoreboard } from "./scoreboard.js";
import {
  actionName,
  capitalised,
  diceCount,
  diceName,
  FACES,
  playerName,
  playName,
  points,
  wayName,
} from "./words.js";

const PAUSE_MS = 1400; // to see a roll that needs nothing from you
const FARKLE_PAUSE_MS = 2600; // to read what your farkle has cost
/** @type {Record<string, string>} */
const SHORTCUTS = { r: "roll", b: "bank", h: "hint", s: "skip", backspace: "play-undo" };

/** @implements {View} */
export class PlayView {
  #solution;
  #opponents;
  #review;
  #timer = 0;

  /**
   * @param {Solution} solution
   * @param {string} id
   * @param {Opponents} opponents
   */
  constructor(solution, id, opponents) {
    this.#solution = solution;
    this.#opponents = opponents;
    this.#review = new Review(solution);
    const journal = new Journal(solution.game, "play", id, () => this.#draw());
    this.journal = journal;
    onPress(byId("roll"), () => this.#roll());
    onPress(byId("bank"), () => journal.make("keep", journal.now.held, "bank", journal.now.way));
    onPress(byId("hint"), () => this.#hint());
    onPress(byId("skip"), () =>
      journal.makeAll((at) => (at.isAutomatic ? this.#nextMove(at) : null)),
    );
    onPress(byId("again"), () => journal.make("begin", addressOf(rematch(journal.now))));
    onPress(byId("play-undo"), () => journal.undo());
    onPress(byId("play-restart"), () => askNewGame(journal));
  }

  /**
   * @param {string} address
   * @param {Arrival} arrival
   */
  open(address, arrival) {
    this.journal.open(address, arrival);
  }

  close() {
    clearTimeout(this.#timer);
    this.journal.close();
  }

  /** @param {string} key */
  press(key) {
    const id = SHORTCUTS[key.toLowerCase()];
    const face = key.length === 1 ? FACES.indexOf(key.toUpperCase()) : -1;
    if (id) byId(id).click();
    else if (face > 0 && isChoosing(this.journal.now)) this.#holdNext(face);
    else return false;
    return true;
  }

  #roll() {
    const { now } = this.journal;
    if (now.isWhole) this.journal.make("keep", now.held, "roll", now.way);
    else this.journal.make("throw");
  }

  /**
   * @param {Position} position that goes on by itself
   * @returns {Move}
   */
  #nextMove({ match, state, roll, isWhole, keeps }) {
    if (!match || !isWhole) return ["throw"];
    if (!keeps.length) return ["farkle"];
    const { keep, action } = this.#opponents.choose(match.level, state, roll);
    return ["keep", keep.places, action, keep.way];
  }

  /** @param {number} face Hold one more of these, or let them all go if none is left. */
  #holdNext(face) {
    const { roll, held } = this.journal.now;
    const places = [...roll.keys()].filter((place) => roll[place] === face);
    const free = places.find((place) => !held.includes(place));
    if (places.length) this.#toggle(free === undefined ? places : [free]);
  }

  /** @param {number[]} places */
  #toggle(places) {
    const { roll, held } = this.journal.now;
    const next = [...roll.keys()].filter((at) => held.includes(at) !== places.includes(at));
    this.journal.make("hold", next);
  }

  #hint() {
    const { now } = this.journal;
    const [best] = this.#solution.plays(now.state, now.roll);
    this.journal.make("hold", best.places, best.way);
    say("play-news", `Best: ${playName(now, best, best.action)}.`);
  }

  #draw() {
    const { journal } = this;
    const { now } = journal;
    const coming = now.isAutomatic ? this.#nextMove(now) : null;
    clearTimeout(this.#timer);
    const pause = now.mover ? PAUSE_MS : FARKLE_PAUSE_MS;
    if (coming) this.#timer = setTimeout(() => journal.make(...coming), pause);
    byId("play-players").replaceChildren(...scoreboard(now));
    say("play-target", target(now));
    this.#drawDice(now, coming?.[0] === "keep" ? coming[1] : now.held);
    say("play-news", latestNews(now), now.isOver ? "" : carried(now), prompt(now, coming));
    this.#drawWays(now);
    drawActions(now);
    enable(byId("play-undo"), journal.canUndo);
    showChance(byId("play-chance"), this.#solution.outlook(now));
    byId("turn-log").replaceChildren(...turnLog(now));
    this.#review.draw(journal.steps);
    if (!now.isOver) this.#solution.prepare(now.state);
  }

  /** @param {Position} now whose held dice a variant may let you keep in several ways */
  #drawWays(now) {
    const keeps = isChoosing(now) ? keepsAt(now, now.held) : [];
    const buttons = keeps.map((keep) => {
      const pick = () => this.journal.make("hold", now.held, keep.way);
      return button({ "aria-pressed": keep.way === now.way }, pick, `Keep ${wayName(now, keep)}`);
    });
    const hadFocus = byId("ways").contains(document.activeElement);
    byId("ways").replaceChildren(...buttons);
    byId("ways").hidden = keeps.length < 2;
    if (hadFocus) (buttons[keeps.findIndex(({ way }) => way === now.way)] ?? byId("roll")).focus();
  }

  /**
   * Between turns, the last roll stays on the table.
   * @param {Position} now
   * @param {number[]} held
   */
  #drawDice(now, held) {
    const past = now.isWhole ? undefined : now.entries.at(-1)?.rolls.at(-1);
    const kept = past ? (past.keep?.places ?? []) : held;
    const dice = (past?.dice ?? now.dice).map((each, place) => {
      const attributes = {
        class: "repeats",
        "aria-label": each.face ? `Die showing ${diceName([each])}` : "Die not thrown yet",
        "aria-pressed": kept.includes(place),
      };
      const element = button(attributes, () => this.#toggle([place]), die(each));
      enable(element, isChoosing(now));
      return element;
    });
    const table = byId("table-dice");
    const focus = [...table.children].indexOf(document.activeElement ?? table);
    table.replaceChildren(...dice);
    if (focus >= 0) (isChoosing(now) && dice[focus] ? dice[focus] : byId("roll")).focus();
  }
}

/** @param {Position} position */
function isChoosing({ isWhole, isOver, isAutomatic }) {
  return isWhole && !isOver && !isAutomatic;
}

/** @param {Position} now The opening against the same opponent, with new dice and you to start. */
function rematch(now) {
  const players = now.players.map((player) => ({ ...player, score: 0, farkles: 0 }));
  const match = now.match && { ...now.match, seed: anySeed(), thrown: 0 };
  const seat = now.game.endsWithTheRound ? 0 : now.seat;
  return now.with({ players, match, seat }).passedTo(0);
}

/**
 * Roll and Bank never do anything else, since a finger may be on its way to them.
 * @param {Position} now
 */
function drawActions(now) {
  const keep = isChoosing(now) ? keepAt(now, now.held, now.way) : undefined;
  for (const action of /** @type {Action[]} */ (["roll", "bank"])) {
    const isAllowed = Boolean(keep && now.game.allows(now.game.afterKeep(now.state, keep), action));
    const mark = keep && isAllowed && action === "bank" && bankMark(now, keep);
    byId(action).replaceChildren(
      capitalised(keep ? actionName(now, keep, action) : action),
      mark ? html("em", { class: mark.endsWith("loses") ? "loses" : "" }, mark) : "",
    );
    enable(byId(action), isAllowed);
  }
  if (!now.isOver && !now.isAutomatic && !now.isWhole) {
    say("roll", `Roll ${diceCount(now.roll.length)}`);
    enable(byId("roll"), true);
  }
  const hadFocus = [byId("hint"), byId("skip"), byId("again")].find((each) =>
    each.matches(":focus"),
  );
  const shown = {
    skip: now.isAutomatic && now.mover > 0,
    again: now.isOver,
    hint: isChoosing(now),
  };
  for (const [id, isOn] of Object.entries(shown)) {
    enable(byId(id), isOn);
    byId(id).hidden = id === "hint" ? shown.skip : !isOn;
  }
  if (hadFocus?.hidden) byId("roll").focus();
}

/**
 * @param {Position} now
 * @param {Move | null} coming the move that will be made by itself
 */
function prompt(now, coming) {
  if (now.isOver) return result(now);
  if (now.match && now.isOpening) {
    const opponent = `The ${playerName(now, 1).toLowerCase()} ${LEVEL_WAYS[now.match.level]}`;
    return `A game against the computer. ${opponent}: New game has other levels. ${does(now, now.mover, "roll")} first.`;
  }
  if (!now.isWhole) return `${does(now, now.mover, "roll")} next. ${risk(now)}`.trim();
  if (coming?.[0] === "farkle") return farkleNews(now);
  const keep =
    coming?.[0] === "keep" ? keepAt(now, coming[1], coming[3]) : keepAt(now, now.held, now.way);
  if (!keep) return whyNoKeep(now);
  const sentences =
    coming?.[0] === "keep"
      ? [`They ${playName(now, keep, coming[2])}.`, keepReason(now, keep)]
      : [
          `You keep ${diceName(keep.dice)} for ${points(keep.points)}.`,
          keepReason(now, keep),
          constraint(now.game, now.game.afterKeep(now.state, keep))?.sentence,
          risk(now),
        ];
  return sentences.filter(Boolean).join(" ");
}
