// Draws the page that the server sends. No rule of the game is known here.

/** @import { Page, Side, Table } from "./page.js" */
import { blockShape, buttonShape, fieldShape, iconButton, plainButton } from "./blocks.js";
import { classes, h, patch } from "./dom.js";
import { takeOff } from "./flights.js";
import { connect, send, stored } from "./link.js";
import { follow, onPicking, picked } from "./picking.js";
import { aboutPicked, moveButtons, tableShape } from "./table.js";

const TOAST_FOR = 6000;
const THEME = "p2pspite theme";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const sheet = /** @type {HTMLDialogElement} */ (document.getElementById("sheet"));
const spoken = /** @type {HTMLElement} */ (document.getElementById("spoken"));

/** @type {Page | undefined} */
let page;
let trouble = "";
let toast = { text: "", timer: 0 };
let isSideOpen = false;
let chatRead = 0;
let pages = 0;
let wasPicked = "";

function draw() {
  const { title = "Spite & Malice", about, tools = [], table, side, bar = [] } = page ?? {};
  const hadFocus = app.contains(document.activeElement);
  const moves = table ? moveButtons(table) : [];
  const isChoosing = picked.place && !table?.result;
  const buttons = [...moves, ...(isChoosing ? [] : bar.map(buttonShape))];
  if (isSideOpen) chatRead = side?.chat.at(-1)?.n ?? 0;
  app.className = classes(table && "playing", side && "with-side", isSideOpen && "side-open");
  patch(app, [
    h(
      "header",
      {},
      h("div", { class: "titles" }, h("h1", {}, title), h("small", {}, about)),
      side && sideButton(side),
      iconButton("◐", "Light or dark", switchTheme),
      tools.map(buttonShape),
    ),
    h(
      "main",
      table ? {} : { tabindex: 0 }, // so that keys can scroll a page that has no controls
      table ? tableShape(table, notice(table)) : [notice(), blocks()],
      (table?.hasHand || buttons.length > 0) && h("div", { key: "bar", class: "bar" }, buttons),
    ),
    side && sideShape(side),
    h("div", { key: "toast", class: "toast", role: "alert" }, trouble || toast.text),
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

function blocks() {
  const look = classes("blocks", page?.narrow && "narrow");
  return h("div", { key: "blocks", class: look }, page?.blocks?.map(blockShape) ?? []);
}

/** @param {Table} [table] */
function notice(table) {
  if (!page?.status) return null;
  const timer = table?.timer;
  const about = table && aboutPicked(table);
  const aside = about || page.side?.log.at(-1)?.text;
  return h(
    "div",
    { key: "notice", class: classes("notice", page.status.tone) },
    h("p", { class: "status", role: "status" }, page.coach || page.status.text),
    table && !page.coach && h("p", { class: classes("last", about && "about") }, aside),
    timer &&
      h("span", {
        key: `timer ${pages}`,
        class: "timer",
        role: "timer",
        "aria-label": timer.label,
        vars: { left: `${timer.left}s`, share: timer.share },
      }),
  );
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
function sideShape({ log, chat, say }) {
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

/** @param {Page} next */
function show(next) {
  const before = page;
  const land = takeOff(next.table?.flights);
  [page, pages] = [next, pages + 1];
  if (before) announce(before, next);
  else chatRead = next.side?.chat.at(-1)?.n ?? 0;
  if (Boolean(before?.table) !== Boolean(next.table)) isSideOpen = false;
  document.title = `${next.status?.tone === "turn" ? "● " : ""}${next.title}`;
  follow(next.table);
  draw();
  if (before?.title !== next.title) app.querySelector("main")?.scrollTo(0, 0);
  land();
}

/** @param {Page} before @param {Page} next */
function announce(before, next) {
  /** @template {{n: number}} T @param {T[]} [old] @param {T[]} [all] */
  const fresh = (old = [], all = []) => all.filter(({ n }) => n > (old.at(-1)?.n ?? 0));
  const moves = fresh(before.side?.log, next.side?.log).map(({ text }) => text);
  const chat = fresh(before.side?.chat, next.side?.chat).map((c) => `${c.name}: ${c.text}`);
  if (moves.length + chat.length) spoken.textContent = [...moves, ...chat].join(" ");
  const isChatInSight = isSideOpen || app.querySelector("aside")?.offsetParent;
  if (next.reply.n !== before.reply.n) showToast(next.reply.text);
  else if (chat.length && !isChatInSight) showToast(chat.at(-1) ?? "");
}

/** @param {string} text */
function showToast(text) {
  clearTimeout(toast.timer);
  const hide = () => {
    toast.text = "";
    draw();
  };
  toast = { text, timer: setTimeout(hide, TOAST_FOR) };
}

/** @param {string} words @param {boolean} isFinal */
function showTrouble(words, isFinal) {
  if (isFinal) {
    const items = [{ kind: /** @type {const} */ ("text"), text: words, tone: "panel" }];
    const reply = { n: 0, text: "" };
    page = { title: "Spite & Malice", reply, narrow: true, blocks: [{ kind: "banner" }, ...items] };
    follow(undefined);
  } else if (words === trouble) return;
  trouble = isFinal ? "" : words;
  draw();
}

function switchTheme() {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  document.documentElement.dataset.theme = stored(THEME, isDark ? "light" : "dark");
}

document.documentElement.dataset.theme = stored(THEME);
sheet.addEventListener("cancel", (event) => {
  event.preventDefault();
  send(page?.sheet?.close ?? "");
});
sheet.addEventListener("click", (event) => {
  if (event.target === sheet) send(page?.sheet?.close ?? "");
});
onPicking(draw);
draw();
connect(show, showTrouble);
