// The two questions that the page asks: how a new game starts, and what is to be corrected.

/** @import { Journal } from "./journal.js" */
import { addressOf, anySeed, LONGEST_NAME, mostPlayers } from "./address.js";
import { html } from "./dom.js";
import {
  ask,
  captioned,
  choiceField,
  labelled,
  pointsField,
  relist,
  streakField,
} from "./fields.js";
import { LEVEL_WAYS, LEVELS } from "./opponents.js";
import { Position } from "./position.js";
import { limits, need } from "./typed_input.js";
import { capitalised, handName, playerName } from "./words.js";

/** @param {Journal} journal */
export function askNewGame(journal) {
  const { now } = journal;
  const { game, match } = now;
  const sizes = Array.from({ length: match ? 1 : mostPlayers(game) - 1 }, (_, at) => `${at + 2}`);
  const size = choiceField("Players", sizes, now.players.length - 2);
  const levels = match ? LEVELS.map(capitalised) : [];
  const level = choiceField("Opponent", levels, LEVELS.indexOf(match?.level ?? ""));
  const names = Array.from({ length: sizes.length + 1 }, (_, player) => nameField(now, player));
  const starter = choiceField("Who starts", [], 0);
  let mover = 0; // who may have left the table, and then the field is blank
  starter.control.addEventListener("change", () => {
    mover = starter.read();
  });
  const dice = ownDiceField(now);
  const players = () =>
    names
      .slice(0, size.read() + 2)
      .map(({ control }) => ({ name: control.value.trim(), score: 0, farkles: 0 }));
  const newMatch = () => match && { seed: anySeed(), level: LEVELS[level.read()], thrown: 0 };

  const fields = grid(size, level, ...names, starter, dice);
  const refresh = () => {
    const table = { players: players(), match: newMatch() };
    for (const [player, { label }] of names.entries()) {
      label.hidden = Boolean(match) || player >= table.players.length;
    }
    const choices = table.players.map((_, player) => playerName(table, player));
    relist(starter, choices, mover);
  };
  for (const { control } of [size, level]) control.addEventListener("change", refresh);
  for (const { control } of names) control.addEventListener("input", refresh);
  refresh();

  const warning = journal.isUnderWay
    ? [html("p", {}, "This ends the game. Undo brings it back.")]
    : [];
  ask("New game", [...warning, fields, ...(match ? [levelList()] : [])], "Start", () => {
    need(mover < players().length, "The player who was to start has left. Choose who starts.");
    const seat = game.endsWithTheRound ? seatAfter(mover, players().length) : dice.read();
    const start = Position.start(game, { players: players(), seat, mover, match: newMatch() });
    journal.make("begin", addressOf(start));
  });
}

function levelList() {
  const item = (/** @type {string} */ level) =>
    html("li", {}, html("b", {}, capitalised(level)), ` ${LEVEL_WAYS[level]}.`);
  return html("ol", { class: "quiet" }, ...LEVELS.map(item));
}

/**
 * @param {Journal} journal
 * @param {number} focus the player whose score is typed first
 */
export function askCorrection(journal, focus) {
  const { now } = journal;
  const { game } = now;
  const names = now.players.map((_, player) => playerName(now, player));
  const rows = now.players.map(({ score, farkles }, player) => ({
    name: nameField(now, player),
    score: captioned("Score", pointsField(`Score (${names[player]})`, limits(game).score, score)),
    farkles: captioned("Farkles", streakField(`Farkles (${names[player]})`, game.rules, farkles)),
  }));
  const mover = choiceField("Whose turn", names, now.mover);
  const starters = game.endsWithTheRound ? names : [];
  const starter = choiceField("Who started", starters, seatAfter(now.seat, names.length));
  const dice = ownDiceField(now);
  const turn = pointsField("Turn total", limits(game).turn, now.turn);
  const hand = choiceField("Dice to roll", ...handChoices(now));
  const seated = () => {
    const seat = game.endsWithTheRound ? seatAfter(starter.read(), names.length) : dice.read();
    return handedTo(now, seat, mover.read());
  };
  let listed = now.diceSet;
  for (const { control } of [mover, starter, dice]) {
    control.addEventListener("change", () => {
      if (seated().diceSet !== listed) relist(hand, ...handChoices(seated()));
      listed = seated().diceSet;
    });
  }

  const scores = rows.map(({ name, score, farkles }) => grid(name, score, farkles));
  const table = html("div", { class: "scores" }, ...scores);
  ask("Correct the game", [table, grid(mover, turn, hand, starter, dice)], "Correct", () => {
    const players = rows.map(({ name, score, farkles }) => ({
      name: name.control.value.trim(),
      score: score.read(),
      farkles: farkles.read(),
    }));
    const next = seated().with({ players, turn: turn.read() });
    const chosen = next.diceSet.rollable[hand.read()];
    const rolling = chosen === next.hand ? next : next.withHand(chosen);
    const first = seatAfter(next.seat, players.length);
    journal.make("correct", addressOf(next.isOverdue ? next.passedTo(first) : rolling));
  });
  rows[focus].score.control.focus();
}

/**
 * The same turn in another's hands. With other dice, it keeps their number and what they can show.
 * @param {Position} position
 * @param {number} seat yours
 * @param {number} mover
 */
function handedTo(position, seat, mover) {
  const next = position.with({ seat, mover });
  if (next.diceSet === position.diceSet) return next;
  const { hands, rollable, full } = next.diceSet;
  const old = position.diceSet.hands[position.hand];
  const alike = rollable.filter((at) => hands[at].dice.length === old.dice.length);
  const hand = alike.find((at) => handName(hands[at]) === handName(old)) ?? alike.at(-1) ?? full;
  const faces = hands[hand].dice.map(
    (kind, place) => kind.faces.find((face) => face === position.roll[place]) ?? 0,
  );
  return next.with({ hand, roll: faces });
}

/**
 * The hands that the mover may be about to roll, and the place of the position's among them.
 * @param {Position} position
 * @returns {[string[], number]}
 */
function handChoices({ diceSet: { hands, rollable }, hand }) {
  return [rollable.map((number) => handName(hands[number])), rollable.indexOf(hand)];
}

/**
 * Your seat when this player starts. It also gives the starter from your seat.
 * @param {number} starter
 * @param {number} players
 */
function seatAfter(starter, players) {
  return (players - starter) % players;
}

/**
 * @param {Position} position
 * @param {number} player
 */
function nameField({ players }, player) {
  const value = players[player]?.name ?? "";
  const control = html("input", { value, maxlength: LONGEST_NAME, autocomplete: "off" });
  return labelled(player ? `Player ${player + 1}` : "Your name", control);
}

/**
 * Where the round is played out, the dice go with who starts, and are no choice.
 * @param {Position} position
 */
function ownDiceField({ game, seat }) {
  const sets = game.endsWithTheRound ? [] : game.diceSets;
  const names = sets.map(({ hands, full }) => handName(hands[full]));
  return choiceField("Your dice", names, seat);
}

/** @param {{label: HTMLElement}[]} fields */
function grid(...fields) {
  return html("div", { class: "fields" }, ...fields.map((field) => field.label));
}
