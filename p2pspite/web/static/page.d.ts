// What the server sends. `pages.py` and what it calls make it.

export interface Card {
  face: string;
  look: string;
  about: string;
  gist?: string;
}

export interface Button {
  kind: "button";
  id: string;
  label: string;
  tone: string;
  slot?: number;
}

export interface Field {
  kind: "field";
  id: string;
  label: string;
  most: number;
  button: string;
  value: string;
}

export interface Graph {
  kind: "graph";
  label: string;
  points: [move: number, chance: number, isMistake: boolean][];
}

export type Block =
  | Button
  | Field
  | Graph
  | { kind: "banner" }
  | { kind: "text"; text: string; tone: string }
  | { kind: "section"; title: string; items: Block[]; tone?: string }
  | { kind: "folded" | "group"; title: string; items: Block[] }
  | { kind: "row"; items: Block[]; tone: string }
  | { kind: "select"; id: string; label: string; options: string[]; value: string }
  | { kind: "grid"; head: string[]; rows: string[][]; marked: number | null }
  | { kind: "copy"; label: string; text: string }
  | { kind: "progress"; label: string; done: number; total: number }
  | { kind: "qr"; size: number; path: string }
  | { kind: "step"; title: string; text: string; cards: (Card | null)[] }
  | { kind: "fan"; label: string; cards: Card[] }
  | { kind: "player"; name: string; note: string; remove: Button | null };

export interface Seat {
  place: string;
  colour: number;
  isPartner: boolean;
  name: string;
  note: string;
  active: boolean;
  absent: boolean;
  up: Card | null;
  stack: number;
  hand: (Card | null)[];
  stores: Card[][];
}

export interface Move {
  id: string;
  label: string;
  from: string[];
  to: string | null;
  listed: boolean;
  asksFirst: boolean;
  notable: boolean;
}

export interface Flight {
  n: number;
  from: string;
  to: string;
  card: Card | null;
  cue: Cue;
  victim: string | null;
}

export type Cue = "card" | "turn" | "spite" | "malice" | "complete" | "win";

export interface Table {
  hasHand: boolean;
  seats: Seat[];
  builds: { place: string; top: Card | null; height: number; needs: number | null }[];
  draw: number;
  discard: Card | null;
  changed: string[];
  said?: { text: string; tone: string };
  armed?: string[];
  wordSeconds?: number;
  tip?: { text: string; at: string | null };
  ok?: Button | null;
  moves: Move[];
  extras: Record<string, Button[]>;
  flights: Flight[];
  lit: string[];
  piles?: string;
  timer?: { label: string; left: number; share: number; isCounted?: boolean; heardAt?: number };
  result?: { cheer: string; summary: string; won: boolean };
}

export interface Side {
  log: { n: number; text: string; tone: string }[];
  chat: { n: number; name: string; text: string }[];
  say: Field | null;
  score: Block[];
}

export interface Page {
  title: string;
  reply: { n: number; text: string };
  moment?: string;
  about?: string;
  status?: { text: string; tone: string };
  coach?: string;
  tools?: Button[];
  bar?: Button[];
  blocks?: Block[];
  narrow?: boolean;
  table?: Table;
  side?: Side;
  request?: { text: string; answers: Button[] };
  sheet?: { title: string; blocks: Block[]; close: string };
}

export interface Message {
  page?: Page;
  secret?: string;
  farewell?: string;
  isFinal?: boolean;
  done?: string;
}
