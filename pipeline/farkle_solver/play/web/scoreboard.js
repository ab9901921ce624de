// Everyone's score, with who has the dice.

/** @import { Position } from "./position.js" */
import { button, html } from "./dom.js";
import { counted, playerName, points } from "./words.js";

/**
 * @param {Position} position
 * @param {(player: number) => void} [correct] makes each score a button
 */
export function scoreboard(position, correct) {
  const { players, mover, turn, isOver, winners } = position;
  return players.map(({ score, farkles }, player) => {
    const isPlaying = player === mover && !isOver;
    const hasWon = isOver && winners.includes(player);
    const name = playerName(position, player);
    const parts = [
      html("span", { class: "name" }, html("i", {}, hasWon ? "★ " : isPlaying ? "▶ " : ""), name),
      html("strong", {}, points(score)),
      isPlaying && turn
        ? html("small", { class: "turn" }, `+${points(turn)}`)
        : html("small", {}, farkles ? counted(farkles, "farkle") : ""),
    ];
    const attributes = { class: "player", "aria-current": isPlaying || hasWon };
    if (!correct) return html("div", attributes, ...parts);
    return button({ ...attributes, title: "Correct the scores" }, () => correct(player), ...parts);
  });
}
