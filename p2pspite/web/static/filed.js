// In place of link.js, in a replay that is a file: the pages come from the document itself.

/** @import { Page } from "./page.js" */

/** @type {Record<string, string>} */
const KEYS = { ArrowLeft: "back", ArrowRight: "next" };

/** A link is another page's number, or an address. @type {(Page & {links: Record<string, number | string>})[]} */
let pages = [];
let at = 0;
/** @type {(page: Page) => void} */
let onPage;

/** @param {typeof onPage} page */
export async function connect(page) {
  onPage = page;
  const packed = Uint8Array.from(atob(document.body.dataset.pages ?? ""), (c) => c.charCodeAt(0));
  const unpacking = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  pages = await new Response(unpacking).json();
  addEventListener("keydown", (event) => send(KEYS[event.key] ?? ""));
  show(0);
}

/** @param {string} name */
export function send(name) {
  const link = pages[at]?.links[name];
  if (typeof link === "string") location.replace(link);
  else if (link !== undefined) show(link);
}

/** @param {number} number */
function show(number) {
  at = number;
  const page = pages[at];
  if (page) onPage(page);
}
