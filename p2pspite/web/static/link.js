// The link to the program that holds the seat. It comes back by itself after a sleep or a blip.

/** @import { Message, Page } from "./page.js" */
import { handshake } from "./channel.js";

// In milliseconds. The server speaks twice a second.
const SILENT_AFTER = 2500;
const FIRST_PATIENCE = 1500; // for each step of a call
const MOST_PATIENCE = 12000;
const REST = 400;
const STALE_AFTER = 15000;
const STALLS_BEFORE_ADVICE = 3;
const UNKNOWN = 4001;
const KEPT = "p2pspite seat";

const LOST = "Lost the link to the game. Trying again.";
const NO_SOCKET =
  "The game answers, but this browser opens no WebSocket to it. On an iPhone, turn off Limit IP " +
  "Address Tracking for this Wi-Fi, in Settings. Elsewhere, turn off any VPN or proxy.";
const NO_CODE = "This code is not the table's any more. Scan the one that is on show now.";

/** Acts that are not known to be done. @type {Map<string, { act: object, until: number }>} */
const unsure = new Map();
/** Secrets that the server does not know. */
const spent = new Set([""]);
let pass = ""; // as well as in storage, which may be refused
let isOver = false;
/** @type {((message: object) => void) | undefined} */
let say;
let attempt = new AbortController();
let heardAt = 0;
let patience = FIRST_PATIENCE;
let stalls = 0;
let moment = "";
let farewell = "";
/** @type {(page: Page) => void} */
let onPage;
/** @type {(words: string, isFinal: boolean) => void} */
let onTrouble;

/** One call at a time, since a browser makes a second WebSocket wait behind the first.
 * @param {typeof onPage} page @param {typeof onTrouble} trouble */
export async function connect(page, trouble) {
  [onPage, onTrouble] = [page, trouble];
  addEventListener("hashchange", () => location.reload());
  addEventListener("online", wake);
  document.addEventListener("visibilitychange", wake);
  for (let isFirst = true; bestSecret() && !isOver; isFirst = false) {
    attempt = new AbortController();
    const secret = bestSecret();
    const why = await call(attempt, secret, isFirst);
    say = undefined;
    if (why === "unknown") spent.add(secret);
    if (why === "slow") patience = Math.min(2 * patience, MOST_PATIENCE);
    if (why !== "refused" && why !== "slow") continue;
    onTrouble(farewell || (stalls >= STALLS_BEFORE_ADVICE ? NO_SOCKET : LOST), false);
    await new Promise((resolve) => setTimeout(resolve, REST));
  }
  onTrouble(farewell || NO_CODE, true);
}

/** It goes again on a new link, unless it is known to be done or has grown stale. @param {string} name */
export function send(name, value = "") {
  const act = { do: name, value, id: Math.random().toString(36).slice(2) };
  unsure.set(act.id, { act: { ...act, moment }, until: Date.now() + STALE_AFTER });
  say?.(act);
}

/** Storage comes first, as another tab may have been given a pass since this one was opened. */
function bestSecret() {
  return [stored(), pass, location.hash.slice(1)].find((each) => !spent.has(each)) ?? "";
}

function wake() {
  if (document.hidden || Date.now() - heardAt < SILENT_AFTER / 2) return;
  patience = FIRST_PATIENCE;
  attempt.abort("woken");
}

/** Gives this browser's secret, after keeping any that is given. @param {string} [secret] */
function stored(secret) {
  try {
    if (secret) localStorage.setItem(KEPT, secret);
    return localStorage.getItem(KEPT) ?? "";
  } catch {
    return ""; // some browsers refuse storage
  }
}

/** Lasts as long as the link does. Gives why it ended.
 * @param {AbortController} ending @param {string} secret @param {boolean} isFirst */
async function call(ending, secret, isFirst) {
  let timer = 0;
  const expect = (within = patience) => {
    clearTimeout(timer);
    timer = setTimeout(() => ending.abort(say ? "refused" : "slow"), within);
  };
  const ended = new Promise((resolve) => ending.signal.addEventListener("abort", resolve));
  expect();
  // A browser delays a WebSocket after many failures, but not a request. So a request goes first.
  const asking = { signal: ending.signal, credentials: /** @type {const} */ ("omit") };
  const answers = isFirst || (await fetch("ping", asking).then(Boolean, () => false));
  if (!answers || ending.signal.aborted) {
    stalls = 0;
    ending.abort("refused");
  } else {
    stalls += 1;
    expect();
    const socket = open(ending, secret, expect);
    await ended;
    socket.onmessage = null;
    socket.close();
  }
  clearTimeout(timer);
  return ending.signal.reason;
}

/** @param {AbortController} ending @param {string} secret @param {(within?: number) => void} expect */
function open(ending, secret, expect) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  const { first, finish } = handshake(secret);
  /** @type {ReturnType<typeof finish> | undefined} */
  let channel;
  const tell = (/** @type {object} */ message) => channel && socket.send(channel.seal(message));
  socket.binaryType = "arraybuffer";
  socket.onclose = ({ code }) => ending.abort(code === UNKNOWN ? "unknown" : "refused");
  socket.onopen = () => {
    [stalls, farewell] = [0, ""];
    expect();
    socket.send(first);
  };
  socket.onmessage = ({ data }) => {
    /** @type {Message | undefined} */
    let message;
    try {
      if (channel) message = channel.open(new Uint8Array(data));
      else {
        channel = finish(new Uint8Array(data));
        tell({});
      }
    } catch {
      return ending.abort("refused"); // somebody has changed it on its way
    }
    expect(say ? SILENT_AFTER : patience);
    if (message) hear(message, tell);
  };
  return socket;
}

/** @param {Message} message @param {(message: object) => void} tell */
function hear(message, tell) {
  heardAt = Date.now();
  if (message.farewell !== undefined) {
    farewell = message.farewell;
    isOver = Boolean(message.isFinal);
    return attempt.abort(farewell ? "refused" : "moved");
  }
  if (message.secret && !spent.has(stored())) return attempt.abort("moved"); // that tab was first
  if (message.secret !== undefined) {
    [say, patience] = [tell, FIRST_PATIENCE];
    pass = message.secret || pass;
    stored(message.secret);
    for (const [id, { act, until }] of unsure) {
      if (Date.now() < until) tell(act);
      else unsure.delete(id);
    }
  }
  unsure.delete(message.done ?? "");
  onTrouble("", false);
  moment = message.page?.moment ?? moment;
  if (message.page) onPage(message.page);
  else if (message.done === undefined) tell({});
}
