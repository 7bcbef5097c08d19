// At a pace for reading, words stay up for as long as they take to read, however pages bunch up.

/** @import { Page } from "./page.js" */

/** For each of the notice's lines, what ends once it has been read. @type {Map<string, Promise<unknown>>} */
let read = new Map();
let wake = () => {};

/** Call it as each page is shown. @param {Page} page */
export function beginReading(page) {
  const perWord = 1000 * (page.table?.wordSeconds ?? 0);
  // The time starts once the browser is free to paint, which on a slow phone can be a second later.
  const reading = (/** @type {string} */ line) =>
    new Promise((resolve) =>
      setTimeout(() => setTimeout(resolve, perWord * line.split(" ").length)),
    );
  const lines = perWord ? linesOf(page) : [];
  read = new Map(lines.map((line) => [line, read.get(line) ?? reading(line)]));
}

/** Whoever touches the page has read enough. */
export function stopReading() {
  for (const line of read.keys()) read.set(line, Promise.resolve());
  wake();
}

/** Ends when the lines that `next` replaces have been read. @param {Page} next */
export async function finishReading(next) {
  const replaced = [...read].filter(([line]) => !linesOf(next).includes(line));
  if (document.hidden) return;
  await new Promise((resolve) => {
    wake = () => resolve(undefined);
    Promise.all(replaced.map(([, ended]) => ended)).then(resolve);
  });
}

/** @param {Page} page */
function linesOf({ status, table }) {
  return [status?.text, table?.tip?.text ?? table?.said?.text].flatMap((line) => line || []);
}
