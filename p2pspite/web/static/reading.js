// At a pace for reading, words stay up for as long as they take to read, however pages bunch up.

/** @import { Page } from "./page.js" */

/** When each of the notice's lines will have been read. @type {Map<string, number>} */
let readAt = new Map();
let wake = () => {};

/** Call it as each page is shown. @param {Page} page */
export function beginReading(page) {
  const perWord = 1000 * (page.table?.wordSeconds ?? 0);
  const due = (/** @type {string} */ line) => performance.now() + perWord * line.split(" ").length;
  readAt = new Map(linesOf(page).map((line) => [line, readAt.get(line) ?? due(line)]));
}

/** Whoever touches the page has read enough. */
export function stopReading() {
  for (const line of readAt.keys()) readAt.set(line, 0);
  wake();
}

/** Ends when the lines that `next` replaces have been read. @param {Page} next */
export async function finishReading(next) {
  const replaced = [...readAt].filter(([line]) => !linesOf(next).includes(line));
  const left = Math.max(0, ...replaced.map(([, at]) => at)) - performance.now();
  if (left <= 0 || document.hidden) return;
  await new Promise((resolve) => {
    wake = () => resolve(undefined);
    setTimeout(resolve, left);
  });
}

/** @param {Page} page */
function linesOf({ status, table }) {
  return [status?.text, table?.tip?.text ?? table?.said?.text].flatMap((line) => line || []);
}
