// The socket to the program that holds the seat. It comes back by itself after a sleep or a blip.

/** @import { Message, Page } from "./page.js" */

const SILENT_AFTER = 1200; // the server speaks twice a second
const LOOK_EVERY = 200;
const CALL_FOR = 900;
const STALE_AFTER = 15000;
const UNKNOWN = 4001;
const KEPT = "p2pspite seat";

/** @type {WebSocket | null} */
let socket = null;
/** @type {Map<string, { text: string, until: number }>} */
const unsure = new Map();
let heardAt = Number.NEGATIVE_INFINITY;
let calledAt = Number.NEGATIVE_INFINITY;
let secret = "";
let moment = "";
let isOver = false;
/** @type {(page: Page) => void} */
let onPage;
/** @type {(words: string, isFinal: boolean) => void} */
let onTrouble;

/** @param {typeof onPage} page @param {typeof onTrouble} trouble */
export function connect(page, trouble) {
  [onPage, onTrouble] = [page, trouble];
  secret = location.hash.slice(1) || stored(KEPT);
  addEventListener("hashchange", () => location.reload());
  addEventListener("online", look);
  document.addEventListener("visibilitychange", look);
  setInterval(look, LOOK_EVERY);
  calledAt = performance.now();
  open();
}

/** It goes again on a new link, unless it is known to be done or has grown stale. @param {string} name */
export function send(name, value = "") {
  const act = { do: name, value, id: Math.random().toString(36).slice(2) };
  unsure.set(act.id, { text: JSON.stringify({ ...act, moment }), until: Date.now() + STALE_AFTER });
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(act));
}

/** Gives what is kept under `key`, after keeping any `value`. @param {string} key @param {string} [value] */
export function stored(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key) ?? "";
  } catch {
    return value ?? ""; // some browsers refuse storage
  }
}

// A browser delays a WebSocket after many failures, but not a request. So a request goes first.
function look() {
  const now = performance.now();
  if (isOver || now - heardAt < SILENT_AFTER || now - calledAt < CALL_FOR) return;
  calledAt = now;
  onTrouble("Lost the link to the game. Trying again.", false);
  const request = new AbortController();
  setTimeout(() => request.abort(), CALL_FOR);
  fetch("ping", { signal: request.signal }).then(
    () => performance.now() - heardAt >= SILENT_AFTER && open(),
    () => {},
  );
}

function open() {
  const calling = new WebSocket(`ws://${location.host}/socket`);
  const offered = secret;
  calling.onopen = () => calling.send(JSON.stringify({ secret: offered }));
  calling.onmessage = (event) => hear(calling, JSON.parse(event.data));
  calling.onclose = (event) => {
    // A slow first call may have used the ticket that this one offered.
    if (event.code === UNKNOWN && calling !== socket && offered !== secret) return;
    if (event.code === UNKNOWN && !socket && stored(KEPT) && stored(KEPT) !== secret) {
      secret = stored(KEPT); // an old code was scanned again, on a phone that has a seat
      open();
    } else if (event.code >= UNKNOWN) {
      isOver = true;
      onTrouble(event.reason, true);
    } else if (calling === socket) {
      heardAt = calledAt = Number.NEGATIVE_INFINITY;
    }
  };
}

/** @param {WebSocket} from @param {Message} message */
function hear(from, message) {
  if (message.secret !== undefined) {
    socket?.close();
    socket = from;
    secret = message.secret || secret;
    history.replaceState(null, "", `#${secret}`);
    if (message.guest) stored(KEPT, secret);
    isOver = false;
    for (const [id, { text, until }] of unsure) {
      if (Date.now() < until) from.send(text);
      else unsure.delete(id);
    }
  }
  unsure.delete(message.done ?? "");
  if (from !== socket) return;
  heardAt = performance.now();
  onTrouble("", false);
  moment = message.page?.moment ?? moment;
  if (message.page) onPage(message.page);
  else if (message.done === undefined) from.send("{}");
}
