// A card, face up or face down. `cards.css` draws it.

/** @import { Card } from "./page.js" */
import { classes, h } from "./dom.js";

/** Outlines in a box of 24. A Wild with none of its own has the star. @type {Record<string, string>} */
const SIGNS = {
  star: "M12 2l3 7 7 1-5 5 1 7-6-4-6 4 1-7-5-5 7-1z",
  stop: "M8 2h8l6 6v8l-6 6H8l-6-6V8zM7 12h10",
  steal:
    "M2 9c3-3 7-3 10-1 3-2 7-2 10 1 0 5-2 8-5 8-2 0-3-2-5-2s-3 2-5 2c-3 0-5-3-5-8zM6 11.5h3m6 0h3",
  swap: "M3 7h17m-4-4 4 4-4 4m5 6H4m4-4-4 4 4 4",
  bury: "M12 2v11M7 9l5 5 5-5M3 18h18M6 22h12",
  sweep: "M21 3l-8 8M10 8l6 6-4 8c-4 0-9-5-10-10zM7 19l3-3",
};

/** @param {Card | null} card @param {string} [key] */
export function cardShape(card, key) {
  if (!card) return h("span", { key, class: "card back" });
  const isWord = card.face.length > 2;
  const d = SIGNS[card.face] ?? SIGNS.star;
  return h(
    "span",
    { key, class: classes("card", card.look, isWord && "word"), "data-face": card.face },
    // As a picture, and not as text: whatever holds the card says what it is.
    h("span", { class: "corner", "data-text": card.face }),
    isWord && h("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d })),
    h("span", { class: "face", "data-text": isWord ? card.gist : card.face }),
  );
}

/** @param {Card} card */
export function cardWords(card) {
  return card.about ? `${card.face} (${card.about})` : card.face;
}
