// A card, face up or face down. `cards.css` draws it.

/** @import { Card } from "./page.js" */
import { classes, h } from "./dom.js";

/** @param {Card | null} card @param {string} [key] */
export function cardShape(card, key) {
  if (!card) return h("span", { key, class: "card back" });
  return h(
    "span",
    {
      key,
      class: classes("card", card.look, card.face.length > 2 && "word"),
      "data-face": card.face,
    },
    // As a picture, and not as text: whatever holds the card says what it is.
    h("span", { class: "corner", "data-text": card.face }),
    h("span", { class: "face", "data-text": card.face }),
  );
}

/** @param {Card} card */
export function cardWords(card) {
  return card.about ? `${card.face} (${card.about})` : card.face;
}
