// The shapes that the page's scripts share. docs/export.md defines those of the export.

interface Export {
  version: number;
  game: GameRules;
  kinds: { name: string; faces: number[]; chances: number[] }[];
  models: { full: number; hands: ExportedHand[] }[];
  keeps: (Carried & { keep: number[]; points: number })[];
  rolls: (Carried & { roll: number[]; keeps: number[]; wins: boolean; cause?: number })[];
  memories?: string[];
  orders?: number[][];
  causes?: Cause[];
  reach?: number | null;
  banks?: (number | null)[][];
  starts: string;
}

/** What a hand has besides its dice. */
interface Carried {
  open_set: number[];
  memory?: number;
  /** "choose", "roll" or "bank". */
  then?: string;
}

/** A sort of farkle. */
interface Cause {
  name: string;
  loses: boolean;
  changes: number[];
}

interface GameRules {
  step: number;
  floor: number;
  goal: number;
  dice: number;
  min_bank: number;
  entry: number;
  must_roll_hot_dice: boolean;
  must_take_all: boolean;
  exact: boolean;
  penalty: number;
  farkles: number;
  seats: number;
  chased: boolean[];
  tie: number;
  look_ahead: number;
}

interface ExportedHand extends Carried {
  dice: string[];
  known?: boolean;
  may_bank: boolean;
  farkle: number;
  causes?: number[];
  wins: number;
  /** Each is its points, and the next hand. */
  options: number[][];
  /** Each is its chance, and then its options. */
  sets: number[][];
}

/** What a page has besides the export. */
interface PageFacts {
  /** Of the rules, since several pages may share one storage. */
  id: string;
  title: string;
  source: string;
  /** The rules in words: each section's heading, and then its lines. */
  sections: string[][];
  players: number;
  /** By a keep's faces: its points, and then the faces that its jokers stand for. */
  jokers: Record<string, number[]>;
}

/** By level, dice set and whether the score is above 0. play/levels.py says what they mean. */
type Levels = Record<string, { bank_from: number[]; bonuses: string }[][]>;

/** A sort of die. Where the rules have no dice sets, the one kind's name is empty. */
interface Kind {
  name: string;
  faces: number[];
  chances: number[];
  hue: number;
}

interface Hand extends Required<Omit<ExportedHand, "dice">> {
  dice: Kind[];
  /** Its memory as text, which is empty for that of a turn's start. */
  remembers: string;
}

interface Die {
  /** 0 for a die whose face is not known yet. */
  face: number;
  kind: Kind;
}

/** Dice set aside: their places in the roll, and the hand that they leave. */
interface Keep {
  places: number[];
  dice: Die[];
  points: number;
  next: number;
  /** A variant may offer several `ways` to keep the same dice. This is which, from 0. */
  way: number;
  ways: number;
}

/** A banked score in points, and the turns in a row that have ended in a farkle. */
interface Standing {
  score: number;
  farkles: number;
}

/** A game as the player with the dice sees it. */
interface State extends Standing {
  /** The highest of the others' scores. */
  opponent: number;
  turn: number;
  hand: number;
  opponent_farkles: number;
  seat: number;
  /** In playing order. Only a table of three or more has them. */
  others?: Standing[];
}

type Action = "roll" | "bank";

/** Each is precise, however close to 0. */
interface Chance {
  win: number;
  lose: number;
}

/** Some players' chances, in playing order. */
interface Outlook {
  chances: Chance[];
  isEstimated: boolean;
}

/** A state's chances: after each action that is allowed, and after the better one. */
interface Value {
  roll: Chance | null;
  bank: Chance | null;
  action: Action;
  best: Chance;
}

/** A keep, and the value of the state that it leads to. */
interface Play extends Keep, Value {}

interface Handover {
  /** The state, with the score and the farkles that its turn has ended on. */
  ended: State;
  /** In a game of two: that player's share of the win, or null if the game goes on. */
  result: number | null;
}

/** The chance of each way for a turn to end: banks by row, farkles by cause, and a winning roll. */
interface Endings {
  banks: Float64Array;
  farkles: number[];
  won: number;
}

interface Player extends Standing {
  /** Empty for one who was not named. */
  name: string;
}

/** What a game against the computer has, and one with real dice has not. */
interface Match {
  level: string;
  seed: number;
  /** The number of dice thrown so far. */
  thrown: number;
}

/** A roll that has been played. A farkle has no keep. */
interface PastRoll {
  dice: Die[];
  keep: Keep | null;
}

/** A line of the score sheet: how a turn or a correction changed one player's score. */
interface Entry {
  player: number;
  cause: "bank" | "farkle" | "correction";
  /** The turn total, if it was banked. */
  total?: number;
  /** That which a farkle lost. */
  lost?: number;
  /** Whether a farkle ended a streak that has a penalty. */
  isPenalised?: boolean;
  before: number;
  after: number;
  rolls: PastRoll[];
}

interface Limits {
  min: number;
  max: number;
  step: number;
}

/** Where an address came from. One that the page wrote for itself may be out of date. */
type Arrival = "page" | "link" | "share";

interface View {
  /** Show the view. Throws a `BadInput` if the address holds no position of this game. */
  open(address: string, arrival: Arrival): void;
  close?(): void;
  /** Act on a key pressed outside any field, and say whether it meant something. */
  press?(key: string): boolean;
}
