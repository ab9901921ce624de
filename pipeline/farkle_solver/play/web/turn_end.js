// The form that ends a turn in Advise without its dice: on typed points, or in a farkle.

/** @import { Journal } from "./journal.js" */
/** @import { Position } from "./position.js" */
import { addressOf } from "./address.js";
import { button, html } from "./dom.js";
import { choiceField, pointsField } from "./fields.js";
import { farkleMark } from "./news.js";
import { Stored } from "./storage.js";
import { limits, problemWith } from "./typed_input.js";

export class TurnEnd {
  #journal;
  /** Points that are typed and not banked yet, after the name of the moment that they are for. */
  #draft;

  /**
   * @param {Journal} journal
   * @param {string} id of the rules
   */
  constructor(journal, id) {
    this.#journal = journal;
    this.#draft = new Stored("sessionStorage", `farkle typed ${id}`);
  }

  /** @param {boolean} isBankLikely */
  form(isBankLikely) {
    const journal = this.#journal;
    const { now } = journal;
    const total = this.#totalField(now);
    const causes = [...now.game.causes.keys()].filter((cause) => !now.game.causes[cause].loses);
    const names = causes.map((cause) => causeName(now, cause));
    const sort = choiceField("Sort of farkle", names, 0);
    const cost = html("em", {}, causes.length > 1 ? "" : farkleMark(now));
    const problem = html("p", { class: "problem", role: "status" });
    const form = html(
      "form",
      { class: "turn-end" },
      problem,
      sort.label,
      total.label,
      html("button", { class: isBankLikely ? "primary" : "" }, "Bank"),
      button({}, () => journal.make("farkle", causes[sort.read()]), "Farkle ", cost),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      problem.textContent = problemWith(() => journal.make("bank", total.control.value));
    });
    return form;
  }

  /** @param {Position} now */
  #totalField(now) {
    const { game, state } = now;
    const kept = game.allows(state, "bank") ? state.turn : "";
    const field = pointsField("Points banked", limits(game).turn, kept);
    const moment = `${now.entries.length} ${addressOf(now.withHand(now.hand))}\n`;
    const draft = this.#draft.text;
    if (draft?.startsWith(moment)) field.control.value = draft.slice(moment.length);
    else this.#draft.text = null;
    field.control.addEventListener("input", () => {
      this.#draft.text = moment + field.control.value;
    });
    return field;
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
