// The band across the table: what to do now, and under it what has happened, a tip or an answer.

/** @import { Page, Table } from "./page.js" */
import { buttonShape } from "./blocks.js";
import { classes, h } from "./dom.js";
import { aboutPicked } from "./table.js";

const TICK = 250;

let timers = 0;
let endsAt = 0;
let late = 0;

/** Call it as each page is shown. Its seconds count from when it came. @param {Table["timer"]} timer */
export function startTimer(timer) {
  const { heardAt = 0, left = 0 } = timer ?? {};
  [timers, endsAt, late] = [timers + 1, heardAt + 1000 * left, performance.now() - heardAt];
}

/** `answer` is to the last thing that the person did. @param {Page} page @param {string} answer */
export function noticeShape({ status, coach, table }, answer) {
  if (!status) return null;
  const { result, timer, ok } = table ?? {};
  const aside = table && asideAt(table, answer, Boolean(coach));
  return h(
    "div",
    { key: "notice", class: classes("notice", status.tone, result && "result") },
    h(
      "div",
      { class: "words" },
      result && h("h2", {}, result.cheer),
      h("p", { class: "status", role: "status" }, coach || status.text),
      aside?.text && h("p", { key: "aside", class: classes("aside", aside.tone) }, aside.text),
    ),
    ok && buttonShape(ok),
    timer?.isCounted && h("b", { key: "clock", class: "clock", "data-text": secondsLeft() }),
    timer &&
      h("span", {
        key: `timer ${timers}`,
        class: "fuse",
        role: "timer",
        "aria-label": timer.label,
        vars: { left: `${timer.left}s`, share: timer.share, late: `${-late}ms` },
      }),
  );
}

/** @param {Table} table @param {string} answer @param {boolean} isLesson */
function asideAt(table, answer, isLesson) {
  if (answer) return { text: answer, tone: "answer" };
  if (isLesson) return undefined;
  if (table.result) return { text: table.result.summary, tone: "" };
  const advice = aboutPicked(table) || table.tip?.text;
  return advice ? { text: advice, tone: "advice" } : table.said;
}

function secondsLeft() {
  return String(Math.max(0, Math.ceil((endsAt - performance.now()) / 1000)));
}

setInterval(() => document.querySelector(".clock")?.setAttribute("data-text", secondsLeft()), TICK);
