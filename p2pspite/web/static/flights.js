// Cards on their way from one place to another, so that a move can be followed.

/** @import { Flight } from "./page.js" */
import { cardShape } from "./cards.js";
import { patch } from "./dom.js";

const MILLISECONDS = 320;
const APART = 110;
const MOST_AT_ONCE = 4;

/** @type {number | undefined} */
let last;

/**
 * Call it before the page changes, and what it gives afterwards.
 * @param {Flight[] | undefined} flights
 */
export function takeOff(flights) {
  const fresh = (flights ?? []).filter(({ n }) => last !== undefined && n > last);
  last = flights && (flights.at(-1)?.n ?? 0);
  if (document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches) return () => {};
  const starts = fresh.slice(-MOST_AT_ONCE).map((flight) => ({ flight, from: boxOf(flight.from) }));
  return () => {
    starts.forEach(({ flight, from }, at) => {
      fly(flight, from, boxOf(flight.to), at * APART);
    });
  };
}

/** @param {string} place */
function placeOf(place) {
  const find = (/** @type {string} */ name) => document.querySelector(`[data-place="${name}"]`);
  return find(place) ?? find(place.replace(/\.hand\..*/, ".hand"));
}

/** @param {string} place */
function boxOf(place) {
  const element = placeOf(place);
  return (element?.querySelector(".card:last-child") ?? element)?.getBoundingClientRect();
}

/** @param {Flight} flight @param {DOMRect | undefined} from @param {DOMRect | undefined} to @param {number} delay */
function fly(flight, from, to, delay) {
  if (!from || !to) return;
  const width = Math.max(from.height, to.height, 56) / 1.4;
  const ghost = document.body.appendChild(document.createElement("div"));
  ghost.className = "ghost";
  ghost.ariaHidden = "true";
  ghost.style.setProperty("--w", `${width}px`);
  patch(ghost, [cardShape(flight.card)]);
  const frames = [from, to].map((box) => ({
    translate: `${box.x + (box.width - width) / 2}px ${box.y + (box.height - 1.4 * width) / 2}px`,
    scale: Math.max(box.height / (1.4 * width), 0.4),
  }));
  const timing = { duration: MILLISECONDS, delay, easing: "ease-in-out" };
  ghost.animate(frames, { ...timing, fill: "both" }).onfinish = () => ghost.remove();
  const landed = placeOf(flight.to)?.querySelector(".card:last-child");
  if (flight.card && landed?.getAttribute("data-face") === flight.card.face) {
    landed.animate({ opacity: [0, 0] }, MILLISECONDS + delay);
  }
}
