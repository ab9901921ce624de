// The shapes that the page's scripts share. docs/export.md defines those of the export.

interface Export {
  game: GameRules;
  rolls: Roll[];
  starts: string;
}

interface GameRules {
  step: number;
  floor: number;
  goal: number;
  dice: number;
  min_bank: number;
  entry: number;
  must_roll_hot_dice: boolean;
  penalty: number;
  farkles: number;
  seats: number;
  chased: boolean[];
  tie: number;
  look_ahead: number;
}

interface Roll {
  roll: number[];
  chance: number;
  keeps: Keep[];
}

interface Keep {
  keep: number[];
  points: number;
  dice_left: number;
}

/** The position as the player with the dice sees it. Scores are in points. */
interface State {
  score: number;
  opponent: number;
  turn: number;
  dice: number;
  farkles: number;
  opponent_farkles: number;
  seat: number;
}

type Field = keyof State;

type Action = "roll" | "bank";

/** Each is precise, however close to 0. */
interface Chance {
  win: number;
  lose: number;
}

/** A state's chances: after each action, and after the better one. */
interface Value {
  roll: Chance;
  bank: Chance | null;
  action: Action;
  best: Chance;
}

/** A keep, the state that it leads to, and that state's value. */
interface Play extends Keep, Value {
  state: State;
}

/** How a turn ended. `result` is that player's share of the win, or null if the game goes on. */
interface Handover {
  next: State;
  result: number | null;
}

/** A choice that was worse than the best. `moment` is its place among a match's chances. */
interface Mistake {
  state: State;
  roll: number[];
  play: Play;
  action: Action;
  best: Play;
  cost: number;
  moment: number;
}

interface View {
  /** Show the view. Throws a `BadInput` if the address holds no position of this game. */
  open(address: URLSearchParams): void;
  /** Act on a key pressed outside any field, and say whether it meant something. */
  press?(key: string): boolean;
}
