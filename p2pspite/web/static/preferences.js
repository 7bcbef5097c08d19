// What a person has chosen for this browser. A cookie, unlike storage, outlasts a change of port.

const YEAR = 365 * 24 * 3600;

/** Gives what is kept under `name`, after keeping any `value`. @param {string} name @param {string} [value] */
export function preference(name, value) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  if (value) document.cookie = `p2pspite-${name}=${value}; max-age=${YEAR}; samesite=strict`;
  return value ?? document.cookie.match(`p2pspite-${name}=(\\w+)`)?.[1] ?? "";
}
