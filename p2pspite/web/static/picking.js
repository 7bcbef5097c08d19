// Choosing one of the moves that the server offers: by tapping, dragging or the keyboard.

/** @import { Move, Table } from "./page.js" */
import { send } from "./link.js";

const DRAG_FROM = 8; // pixels

/** The card that is picked up, where it is aimed if several moves go there, and whether they are listed. */
export const picked = { place: "", slot: "", target: "", isListed: false };
/** @type {Table | undefined} */
let table;
let redraw = () => {};
let draggedAt = Number.NEGATIVE_INFINITY;

/** @param {() => void} draw */
export function onPicking(draw) {
  redraw = draw;
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && picked.place) pick("");
  });
}

/** A card stays picked up for as long as it lies where it did. @param {Table | undefined} next */
export function follow(next) {
  const [before, after] = [table, next].map((each) => faceAt(each, picked.place));
  table = next;
  if (!after || before !== after || next?.result) {
    Object.assign(picked, { place: "", slot: "", target: "", isListed: false });
  }
}

/** The moves of the picked card; with none picked, those that take no card. */
export function openMoves() {
  const moves = table?.moves ?? [];
  const open = moves.filter((m) => (picked.place ? m.from.includes(picked.place) : !m.from.length));
  return picked.target ? open.filter((move) => move.to === picked.target) : open;
}

/** Those that take a card from that seat. @param {import("./page.js").Seat} seat */
export function movesFrom(seat) {
  return (table?.moves ?? []).filter((m) =>
    m.from.some((each) => each.startsWith(`${seat.place}.`)),
  );
}

/** @param {Move} move */
export function make(move) {
  send(move.id);
  pick("");
}

/** @param {string} place @param {string} slot */
export function pick(place, slot = place) {
  Object.assign(picked, { place, slot, target: "", isListed: false });
  redraw();
}

export function listChoices() {
  picked.isListed = true;
  redraw();
}

/** @param {string} place @param {string} slot @param {boolean} isOwnCard */
export function tap(place, slot, isOwnCard) {
  if (performance.now() - draggedAt < 100 || aim(place)) return;
  if (isOwnCard) pick(slot === picked.slot ? "" : place, slot === picked.slot ? "" : slot);
  else if (picked.place) send("drop", `${picked.place} ${place}`);
  else if (table?.piles && place.includes(".") && !isPartnersInPlay(place)) send(table.piles);
}

/** @param {string} place */
function isPartnersInPlay(place) {
  const partner = table?.seats.find((seat) => seat.isPartner && place.startsWith(`${seat.place}.`));
  return Boolean(partner && movesFrom(partner).length);
}

/** @param {PointerEvent} start @param {string} place @param {string} slot */
export function press(start, place, slot) {
  const card = /** @type {Element} */ (start.currentTarget).querySelector(".card:last-child");
  if (!card || !start.isPrimary || start.button) return;
  const ended = new AbortController();
  /** @type {HTMLElement | undefined} */
  let ghost;

  /** @param {PointerEvent} event */
  const move = (event) => {
    const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (!ghost && Math.hypot(x, y) > DRAG_FROM) {
      ghost = lift(card);
      pick(place, slot);
    }
    ghost?.style.setProperty("translate", `${x}px ${y}px`);
  };
  /** @param {PointerEvent} event */
  const drop = (event) => {
    ended.abort();
    if (!ghost) return;
    ghost.remove();
    draggedAt = performance.now();
    const under = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-place]");
    const target = event.type === "pointerup" && under?.getAttribute("data-place");
    if (target && target !== place && !aim(target)) send("drop", `${place} ${target}`);
  };
  addEventListener("pointermove", move, ended);
  addEventListener("pointerup", drop, ended);
  addEventListener("pointercancel", drop, ended);
}

/** Whether any open move goes there. The only one is made, unless it asks first. @param {string} place */
function aim(place) {
  picked.target = "";
  const [move, ...others] = openMoves().filter((each) => each.to === place);
  if (move && !others.length && !move.asksFirst) make(move);
  else if (move) {
    picked.target = place;
    redraw();
  }
  return Boolean(move);
}

/** @param {Element} card */
function lift(card) {
  const box = card.getBoundingClientRect();
  const ghost = document.createElement("div");
  ghost.className = "ghost";
  ghost.append(card.cloneNode(true));
  ghost.style.setProperty("--w", `${box.width}px`);
  Object.assign(ghost.style, { left: `${box.left}px`, top: `${box.top}px` });
  return document.body.appendChild(ghost);
}

/** @param {Table | undefined} at @param {string} place */
function faceAt(at, place) {
  const [owner, zone, face] = place.split(".");
  const own = at?.hasHand ? at.seats.find((seat) => seat.place === owner) : undefined;
  if (!own || !zone) return undefined;
  if (zone === "hand") return own.hand.some((card) => card?.face === face) ? face : undefined;
  return (zone === "up" ? own.up : own.stores[Number(zone.slice(1)) - 1]?.at(-1))?.face;
}
