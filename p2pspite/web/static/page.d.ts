// What the server sends. `forms.py`, `table_data.py` and `table_page.py` make it.

export interface Card {
  face: string;
  look: string;
  about: string;
}

export interface Button {
  kind: "button";
  id: string;
  label: string;
  tone: string;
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
  | { kind: "section"; title: string; items: Block[]; tone: string }
  | { kind: "folded"; title: string; items: Block[] }
  | { kind: "row"; items: Block[]; tone: string }
  | { kind: "select"; id: string; label: string; options: string[]; value: string }
  | { kind: "grid"; head: string[]; rows: string[][]; marked: number | null }
  | { kind: "copy"; label: string; text: string }
  | { kind: "progress"; label: string; done: number; total: number }
  | { kind: "qr"; size: number; path: string }
  | { kind: "fan"; label: string; cards: Card[] }
  | { kind: "player"; number: number; name: string; note: string; remove: Button | null };

export interface Seat {
  place: string;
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
  notable: boolean;
}

export interface Flight {
  n: number;
  from: string;
  to: string;
  card: Card | null;
}

export interface Table {
  hasHand: boolean;
  seats: Seat[];
  builds: { place: string; top: Card | null; height: number; needs: number | null }[];
  draw: number;
  discard: number;
  moves: Move[];
  extras: Record<string, Button[]>;
  flights: Flight[];
  lit: string[];
  piles?: string;
  timer?: { label: string; left: number; share: number };
  result?: { cheer: string; summary: string; won: boolean };
}

export interface Side {
  log: { n: number; text: string; tone: string }[];
  chat: { n: number; name: string; text: string }[];
  say: Field | null;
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
  sheet?: { title: string; blocks: Block[]; close: string };
}

export interface Message {
  page?: Page;
  secret?: string;
  guest?: boolean;
  done?: string;
}
