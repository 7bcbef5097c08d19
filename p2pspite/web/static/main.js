// Draws the page that the server sends. No rule of the game is known here.

/** @import { Page, Side } from "./page.js" */
import { stayAwake } from "./awake.js";
import { blockShape, buttonShape, fieldShape, iconButton, plainButton } from "./blocks.js";
import { classes, h, patch } from "./dom.js";
import { fly, hurry, newFlights } from "./flights.js";
import { connect, send } from "./link.js";
import { noticeShape, startTimer } from "./notice.js";
import { follow, onPicking, picked } from "./picking.js";
import { preference } from "./preferences.js";
import { beginReading, finishReading, stopReading } from "./reading.js";
import { isMuted, sound, switchSound } from "./sound.js";
import { moveButtons, tableShape } from "./table.js";

const TOAST_FOR = 4000;
const FOR_EACH_WORD = 300;

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const sheet = /** @type {HTMLDialogElement} */ (document.getElementById("sheet"));
const spoken = /** @type {HTMLElement} */ (document.getElementById("spoken"));

/** @type {Page | undefined} */
let page;
/** Those that wait for a card to land. The first is being shown in. @type {Page[]} */
const waiting = [];
let trouble = "";
let toast = { text: "", timer: 0 };
let isSideOpen = false;
let chatRead = 0;
let wasPicked = "";

function draw() {
  const { title = "Spite & Malice", about, tools = [], table, side, bar = [] } = page ?? {};
  const hadFocus = app.contains(document.activeElement);
  const moves = table ? moveButtons(table) : [];
  const isChoosing = picked.place && !table?.result;
  const buttons = [...moves, ...(isChoosing ? [] : bar.map(buttonShape))];
  const notice = page && noticeShape(page, table ? trouble || toast.text : "");
  if (isSideOpen) chatRead = side?.chat.at(-1)?.n ?? 0;
  app.className = classes(table && "playing", side && "with-side", isSideOpen && "side-open");
  patch(app, [
    h(
      "header",
      {},
      h("div", { class: "titles" }, h("h1", {}, title), h("small", {}, about)),
      side && sideButton(side),
      table ? soundButton() : iconButton("◐", "Light or dark", switchTheme),
      tools.map(buttonShape),
    ),
    h(
      "main",
      table ? {} : { tabindex: 0 }, // so that keys can scroll a page that has no controls
      table ? tableShape(table, notice) : [notice, blocks()],
      (table?.hasHand || buttons.length > 0) &&
        h("div", { key: "bar", class: classes("bar", table && !moves.length && "slots") }, buttons),
    ),
    side && sideShape(side),
    page?.request && requestShape(page.request),
    h(
      "div",
      { key: "toast", class: classes("toast", table && "unseen"), role: "alert" },
      trouble || toast.text,
    ),
  ]);
  drawSheet();
  if (hadFocus && document.activeElement === document.body) {
    const next = [`[data-slot="${wasPicked}"]`, ".bar .main", ".ready", ".loose"];
    /** @type {(HTMLElement | null)[]} */ (next.map((each) => app.querySelector(each)))
      .find(Boolean)
      ?.focus();
  }
  wasPicked = picked.slot;
}

/** It lies over the header, so that nothing moves. @param {NonNullable<Page["request"]>} request */
function requestShape({ text, answers }) {
  const [allow, refuse] = answers.map(buttonShape);
  return h("div", { key: "request", class: "request", role: "alert" }, allow, text, refuse);
}

function blocks() {
  const look = classes("blocks", page?.narrow && "narrow");
  return h("div", { key: "blocks", class: look }, page?.blocks?.map(blockShape) ?? []);
}

/** @param {Side} side */
function sideButton(side) {
  const unread = (side.chat.at(-1)?.n ?? 0) - chatRead;
  const label = side.say ? `Chat${unread > 0 ? ` (${unread})` : ""}` : "Log";
  const toggle = () => {
    isSideOpen = !isSideOpen;
    draw();
  };
  return plainButton(isSideOpen ? "Table" : label, toggle, "side-switch", "side");
}

/** @param {Side} side */
function sideShape({ log, chat, say, score }) {
  /** @param {string} name @param {import("./dom.js").Shape[]} lines */
  const list = (name, lines) =>
    h(
      "section",
      { key: name, class: "lines", tabindex: 0, "aria-label": name },
      h("div", {}, lines),
    );
  const moves = log.map(({ n, text, tone }) => h("p", { key: `${n}`, class: tone }, text));
  const said = chat.map(({ n, name, text }) =>
    h("p", { key: `${n}` }, h("b", {}, name), ` ${text}`),
  );
  return h(
    "aside",
    { "aria-label": "Log and chat" },
    score.map(blockShape),
    list("What has happened", moves),
    said.length > 0 && list("What has been said", said),
    say && fieldShape(say),
  );
}

function drawSheet() {
  const shown = page?.sheet;
  if (!shown) {
    sheet.close();
    patch(sheet, []);
    return;
  }
  patch(sheet, [
    h(
      "div",
      { key: "head", class: "sheet-head" },
      h("h2", { id: "sheet-title" }, shown.title),
      iconButton("×", "Close", () => send(shown.close)),
    ),
    h("div", { key: shown.title, class: "stack-of", tabindex: 0 }, shown.blocks.map(blockShape)),
    toast.text && h("p", { class: "warning", role: "alert" }, toast.text),
  ]);
  if (!sheet.open) sheet.showModal();
}

/** Each move flies over the table as it was, so none starts before the last has landed. @param {Page} next */
async function receive(next) {
  if (next.table?.timer) next.table.timer.heardAt = performance.now();
  if (waiting.push(next) > 1) return;
  for (let first = waiting[0]; first; first = waiting[0]) {
    const clear = await leadUpTo(first).catch(reportError);
    try {
      if (waiting.shift()) show(first);
    } catch (fault) {
      reportError(fault); // the next page may yet be drawn
    }
    clear?.();
  }
}

/** Gives what clears away the cards that have flown. @param {Page} next */
async function leadUpTo(next) {
  if (page) announce(page, next);
  else chatRead = next.side?.chat.at(-1)?.n ?? 0;
  const flights = newFlights(next.table?.flights);
  if (!isSameScreen(page, next)) return undefined;
  const clear = flights.length ? await fly(flights, () => waiting.length - 1) : undefined;
  await finishReading(next);
  return clear;
}

/** @param {Page | undefined} before @param {Page} next */
function isSameScreen(before, next) {
  return before?.moment?.split("-")[0] === next.moment?.split("-")[0];
}

/** @param {Page} next */
function show(next) {
  const before = page;
  page = next;
  if (before?.table?.hasHand !== next.table?.hasHand) isSideOpen = false;
  document.title = `${next.status?.tone === "turn" ? "● " : ""}${next.title}`;
  if (next.tools?.length && !history.state) history.pushState("inside", "");
  const isOwnTurn = (/** @type {Page | undefined} */ each) =>
    each?.table?.hasHand && each.side && each.table.seats.at(-1)?.active;
  const hasJustEnded = isSameScreen(before, next) && !before?.table?.result;
  if (next.table?.result?.won && hasJustEnded) sound("win");
  else if (isOwnTurn(next) && !isOwnTurn(before)) sound("turn");
  startTimer(next.table?.timer);
  stayAwake(Boolean(next.table && next.side && !next.table.result));
  follow(next.table);
  draw();
  beginReading(next);
  if (before?.title !== next.title) app.querySelector("main")?.scrollTo(0, 0);
}

/** @param {Page} before @param {Page} next */
function announce(before, next) {
  /** @template {{n: number}} T @param {T[]} [old] @param {T[]} [all] */
  const fresh = (old = [], all = []) => all.filter(({ n }) => n > (old.at(-1)?.n ?? 0));
  const seen = before.side ?? next.side; // nothing is news to one who comes back from a review
  const moves = fresh(seen?.log, next.side?.log).map(({ text }) => text);
  const chat = fresh(seen?.chat, next.side?.chat).map((c) => `${c.name}: ${c.text}`);
  if (moves.length + chat.length) spoken.textContent = [...moves, ...chat].join(" ");
  const isChatInSight = () => isSideOpen || app.querySelector("aside")?.offsetParent;
  if (next.reply.n !== before.reply.n) showToast(next.reply.text);
  else if (chat.length && !isChatInSight()) showToast(chat.at(-1) ?? "");
}

/** @param {string} text */
function showToast(text) {
  clearTimeout(toast.timer);
  const hide = () => {
    toast.text = "";
    draw();
  };
  toast = { text, timer: setTimeout(hide, TOAST_FOR + FOR_EACH_WORD * text.split(" ").length) };
}

/** @param {string} words @param {boolean} isFinal */
function showTrouble(words, isFinal) {
  if (isFinal) {
    const items = [{ kind: /** @type {const} */ ("text"), text: words, tone: "panel" }];
    const reply = { n: 0, text: "" };
    page = { title: "Spite & Malice", reply, narrow: true, blocks: [{ kind: "banner" }, ...items] };
    waiting.length = 0;
    follow(undefined);
    stayAwake(false);
  } else if (words === trouble) return;
  trouble = isFinal ? "" : words;
  draw();
}

/** The browser's Back closes what is on top, and at a table opens its menu. */
function goBack() {
  const way = page?.sheet?.close ?? page?.tools?.at(-1)?.id;
  if (!way) return;
  history.pushState("inside", "");
  if (!isSideOpen) send(way);
  isSideOpen = false;
  draw();
}

function soundButton() {
  const button = iconButton("♪", "Mute", () => {
    switchSound();
    draw();
  });
  button.props["aria-pressed"] = String(isMuted());
  return button;
}

function switchTheme() {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  document.documentElement.dataset.theme = preference("theme", isDark ? "light" : "dark");
}

document.documentElement.dataset.theme = preference("theme");
sheet.addEventListener("cancel", (event) => {
  event.preventDefault();
  send(page?.sheet?.close ?? "");
});
sheet.addEventListener("click", (event) => {
  if (event.target === sheet) send(page?.sheet?.close ?? "");
});
addEventListener("popstate", goBack);
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, hurry, { capture: true });
  addEventListener(type, stopReading, { capture: true });
}
app.addEventListener("click", () => page?.table && showToast(""), { capture: true });
onPicking(draw);
draw();
connect(receive, showTrouble);
