// Everything on a page but the table: text, controls and lists, as the server describes them.

/** @import { Block, Button, Field, Graph } from "./page.js" */
/** @import { Shape } from "./dom.js" */
import { cardShape } from "./cards.js";
import { classes, h } from "./dom.js";
import { send } from "./link.js";

const BANNER = [
  { face: "1", look: "number", about: "" },
  { face: "2", look: "red", about: "" },
  { face: "swap", look: "wild", about: "", gist: "trade top cards" },
  { face: "13", look: "malice", about: "" },
];

/** @param {Block} block @returns {Shape} */
export function blockShape(block) {
  switch (block.kind) {
    case "banner":
      return banner();
    case "text":
      return h("p", { class: block.tone }, block.text);
    case "section":
      return h(
        "section",
        { key: block.title, class: classes("panel", block.tone) },
        h("h2", {}, block.title),
        block.items.map(blockShape),
      );
    case "folded":
      return h(
        "details",
        { key: block.title },
        h("summary", {}, block.title),
        h("div", { class: "stack-of" }, block.items.map(blockShape)),
      );
    case "group":
      return h(
        "div",
        { key: block.title, class: "stack-of" },
        block.title && h("h3", {}, block.title),
        block.items.map(blockShape),
      );
    case "row":
      return h("div", { class: classes("row", block.tone) }, block.items.map(blockShape));
    case "button":
      return buttonShape(block);
    case "select":
      return select(block.id, block.label, block.options, block.value);
    case "field":
      return fieldShape(block);
    case "grid":
      return grid(block.head, block.rows, block.marked);
    case "copy":
      return copyable(block.label, block.text);
    case "progress":
      return h(
        "label",
        { key: "progress", class: "panel progress" },
        block.label,
        h("progress", { value: String(block.done / Math.max(block.total, 1)) }),
      );
    case "qr":
      return qrCode(block.size, block.path);
    case "graph":
      return graph(block);
    case "fan":
      return h(
        "div",
        { key: "fan", class: "fan" },
        h("span", { class: "faint" }, block.label),
        h(
          "span",
          { class: "fanned", role: "img", "aria-label": block.cards.map((c) => c.face).join(", ") },
          block.cards.map((card) => cardShape(card)),
        ),
      );
    case "step":
      return h(
        "div",
        { key: block.title, class: "step" },
        h(
          "span",
          { class: "fanned", "aria-hidden": "true" },
          block.cards.map((card) => cardShape(card)),
        ),
        h("p", {}, h("b", {}, `${block.title}. `), block.text),
      );
    case "player":
      return h(
        "div",
        { key: block.name, class: "player" },
        h("span", { class: "initial", "aria-hidden": "true" }, [...block.name][0]),
        h("span", { class: "who" }, h("b", {}, block.name), h("small", {}, block.note)),
        block.remove && iconButton("×", block.remove.label, () => send(block.remove?.id ?? "")),
      );
  }
}

/** On the bar each keeps to its slot, so that none slides under a finger. @param {Button} button */
export function buttonShape({ id, label, tone, slot }) {
  const look = classes(tone, slot !== undefined && `slot-${slot}`);
  return plainButton(label, () => send(id), look, id);
}

/** @param {string} label @param {() => void} click */
export function plainButton(label, click, tone = "", key = label) {
  return h("button", { key, type: "button", class: classes("button", tone), on: { click } }, label);
}

/** @param {string} sign @param {string} label @param {() => void} click */
export function iconButton(sign, label, click) {
  const props = { key: label, type: "button", class: "button icon", "aria-label": label };
  return h("button", { ...props, title: label, on: { click } }, sign);
}

/** @param {Field} field */
export function fieldShape({ id, label, most, button, value }) {
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    const input = event.currentTarget.querySelector("input");
    if (!input || !button) return;
    send(id, input.value);
    if (button === "Send") input.value = "";
  }
  /** @param {{target: HTMLInputElement}} event */
  const input = (event) => button || send(id, event.target.value);
  /** What is to be kept is not lost by tapping elsewhere. @param {{target: HTMLInputElement}} event */
  const change = (event) => button === "Keep" && send(id, event.target.value);
  return h(
    "form",
    { key: id, class: "field", on: { submit } },
    h(
      "label",
      {},
      h("span", {}, label),
      h("input", { maxlength: most, autocomplete: "off", value, on: { input, change } }),
    ),
    button && h("button", { class: "button main" }, button),
  );
}

/** @param {string} id @param {string} label @param {string[]} options @param {string} value */
function select(id, label, options, value) {
  /** @param {{target: HTMLSelectElement}} event */
  const change = (event) => send(id, event.target.value);
  return h(
    "label",
    { key: id, class: "choice" },
    h("span", {}, label),
    h(
      "select",
      { value, "aria-label": label, on: { change } },
      options.map((option) => h("option", { key: option, value: option }, option)),
    ),
  );
}

/** @param {string[]} head @param {string[][]} rows @param {number | null} marked */
function grid(head, rows, marked) {
  const heads = head.map((name) => h("th", { scope: "col" }, name));
  const lines = rows.map((row, at) =>
    h(
      "tr",
      { class: at === marked && "marked" },
      row.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, lines));
}

/** Plain HTTP has no clipboard API, so it falls back on the selection. @param {string} label @param {string} text */
function copyable(label, text) {
  /** @param {{currentTarget: HTMLElement}} event */
  function click(event) {
    const code = event.currentTarget.parentElement?.querySelector("code");
    if (code) getSelection()?.selectAllChildren(code);
    if (navigator.clipboard) navigator.clipboard.writeText(text).catch(() => {});
    else document.execCommand("copy");
  }
  return h(
    "div",
    { key: label, class: "copy" },
    h("span", { class: "faint" }, label),
    h("code", {}, text),
    h("button", { type: "button", class: "button", on: { click } }, "Copy"),
  );
}

/** @param {number} size @param {string} d */
function qrCode(size, d) {
  const props = { class: "qr", role: "img", "aria-label": "The link as a QR code" };
  return h("svg", { ...props, viewBox: `0 0 ${size} ${size}` }, h("path", { d }));
}

/** @param {Graph} chances */
function graph({ label, points }) {
  const first = points[0]?.[0] ?? 1;
  const last = Math.max(...points.map(([move]) => move), first + 1);
  const placed = points.map(([move, chance, isMistake]) => ({
    x: 34 + (360 * (move - first)) / (last - first),
    y: 8 + 140 * (1 - chance),
    isMistake,
  }));
  const line = placed.map(({ x, y }) => `${x},${y}`).join(" ");
  const scale = [100, 50, 0].flatMap((share, at) => [
    h("path", { class: "rule", d: `M34 ${8 + 70 * at}H394` }),
    h("text", { x: 30, y: 12 + 70 * at }, `${share}%`),
  ]);
  return h(
    "svg",
    { key: "graph", class: "graph", viewBox: "0 0 400 156", role: "img", "aria-label": label },
    h("polygon", { points: `${placed[0]?.x},148 ${line} ${placed.at(-1)?.x},148` }),
    scale,
    h("polyline", { points: line }),
    placed.map(({ x, y, isMistake }) => isMistake && h("circle", { cx: x, cy: y, r: 4 })),
  );
}

function banner() {
  return h(
    "div",
    { key: "banner", class: "banner" },
    h(
      "span",
      { class: "spread", "aria-hidden": "true" },
      BANNER.map((card) => cardShape(card)),
    ),
    h("p", {}, "Be the first to empty your stack."),
  );
}
