// Cards on their way from one place to another, one after the other, so that a move can be followed.

/** @import { Flight } from "./page.js" */
import { cardShape } from "./cards.js";
import { patch } from "./dom.js";
import { sound } from "./sound.js";

/** In milliseconds, with no page waiting. @type {Record<string, number>} */
const TIMES = { card: 340, spite: 1000, malice: 800, complete: 600 };
const DRAW_TIME = 200;
const MOST_WAITING = 6;
const SHAKE = { translate: ["0", "-6px", "6px", "-4px", "3px", "0"] };

/** @type {number | undefined} */
let last;
/** @type {Animation | undefined} */
let flying;
let isHurried = false;

/** Those that have not been flown. @param {Flight[] | undefined} flights */
export function newFlights(flights) {
  const fresh = (flights ?? []).filter(({ n }) => last !== undefined && n > last);
  last = flights && (flights.at(-1)?.n ?? 0);
  return fresh;
}

/** A touch or a key must meet the table as it is now. */
export function hurry() {
  isHurried = Boolean(flying);
  flying?.finish();
}

/**
 * The cards stay where they land. Draw the new table, and then call what this gives.
 * @param {Flight[]} flights @param {() => number} waiting how many pages are held up
 */
export async function fly(flights, waiting) {
  const isStill = document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** @type {(() => void)[]} */
  const afterwards = [];
  for (const flight of flights) {
    const isSeen = !(isStill || isHurried || waiting() > MOST_WAITING);
    const usual = flight.to.endsWith(".hand") ? DRAW_TIME : (TIMES[flight.cue] ?? 0);
    flying = isSeen ? takeOff(flight, usual / (1 + waiting()), afterwards) : undefined;
    await flying?.finished;
    if (isSeen || flight.cue !== "card") sound(flight.cue);
    const victim = document.querySelector(`[data-place="${flight.victim}.up"]`)?.closest(".seat");
    if (!isStill) victim?.animate(SHAKE, 400);
  }
  [flying, isHurried] = [undefined, isHurried && waiting() > 0];
  return () => {
    for (const undo of afterwards) undo();
  };
}

/** @param {string} place */
function cardAt(place) {
  const find = (/** @type {string} */ name) => document.querySelector(`[data-place="${name}"]`);
  const spot = find(place) ?? find(place.replace(/\.hand\..*/, ".hand"));
  return spot?.querySelector(".card:last-child") ?? spot;
}

/** @param {Flight} flight @param {number} duration @param {(() => void)[]} afterwards */
function takeOff(flight, duration, afterwards) {
  const [source, target] = [cardAt(flight.from), cardAt(flight.to)];
  if (!source || !target) return undefined;
  const [from, to] = [source.getBoundingClientRect(), target.getBoundingClientRect()];
  const width = Math.max(from.height, to.height, 72) / 1.4;
  const ghost = document.body.appendChild(document.createElement("div"));
  ghost.className = "ghost";
  ghost.ariaHidden = "true";
  ghost.style.setProperty("--w", `${width}px`);
  patch(ghost, [cardShape(flight.card)]);
  source.toggleAttribute("data-flying", source.getAttribute("data-face") === flight.card?.face);
  afterwards.push(() => {
    ghost.remove();
    source.removeAttribute("data-flying");
  });
  /** @param {number} x @param {number} y @param {number} height */
  const centredOn = (x, y, height) => ({
    transform: `translate(${x - width / 2}px, ${y - 0.7 * width}px) scale(${height / (1.4 * width)})`,
    easing: "ease-in-out",
  });
  const [start, end] = [from, to].map((box) =>
    centredOn(box.x + box.width / 2, box.y + box.height / 2, Math.max(box.height, 30)),
  );
  // A Spite is held up for all to read, on its way.
  const shown = centredOn(innerWidth / 2, innerHeight / 2, 0.36 * innerHeight);
  const way = flight.cue === "spite" ? [start, shown, shown, end] : [start, end];
  return ghost.animate(/** @type {Keyframe[]} */ (way), { duration, fill: "both" });
}
