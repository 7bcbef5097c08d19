// Clipped or covered text or cards, small targets and the console's words, in the page as it stands.
() => {
  const TARGET = 43.5;
  const CONSOLE_WORD = /\b[sbp]\d\b|\bUP\b|`|\bp2pspite\b|\bType\b/;
  const found = [];
  const main = document.querySelector("main");
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.getClientRects().length);

  // A list of choices covers the table only once it is asked for.
  const isUnderTheList = (each) => each.matches(".felt:has(.choices) :not(.choices > *)");

  if (main.scrollHeight > main.clientHeight + 1) found.push("the table scrolls");
  for (const element of shown(`.notice p, .notice h2, .others .who b, .others .left, .bar button`)) {
    const range = document.createRange();
    range.selectNodeContents(element);
    const frame = element.closest(".notice, .seat, .bar");
    const outer = frame.getBoundingClientRect();
    for (const { left, right, top, bottom } of range.getClientRects()) {
      const isInside =
        left >= outer.left - 1 && right <= outer.right + 1 && top >= outer.top - 2 &&
        bottom <= Math.min(outer.bottom + 2, innerHeight);
      const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
      if (!isInside || element.scrollWidth > element.clientWidth + 1) {
        found.push(`clipped: ${element.textContent}, in ${element.clientWidth} of ${element.scrollWidth}`);
      } else if (!frame.contains(onTop) && !isUnderTheList(element)) found.push(`covered: ${element.textContent}`);
    }
  }
  if (shown(".bar")[0]?.offsetHeight > Math.max(60, innerHeight / 12)) found.push("the bar grew");
  for (const part of shown(".spot, .status, .bar > *, .choices > *")) {
    if (isUnderTheList(part)) continue;
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const corners = [[left + 6, top + 8], [right - 6, bottom - 8]];
    if (!corners.every(([x, y]) => part.contains(document.elementFromPoint(x, y)))) {
      found.push(`out of sight: ${part.ariaLabel ?? part.className}`);
    }
  }
  const hasPicker = shown(".move, .more").length > 0;
  for (const button of shown("#app .button, .spot.loose, .spot.target")) {
    const { width, height } = button.getBoundingClientRect();
    // A tap anywhere on a partner's seat offers their cards as buttons.
    const isPicked = button.matches(".partner *") || (hasPicker && button.matches(".target:not(.loose)"));
    if (Math.min(width, height) < TARGET && !isPicked) {
      found.push(`small: ${button.ariaLabel ?? button.textContent}, ${width} by ${height}`);
    }
  }
  const labels = shown("#app [aria-label]").map((each) => each.ariaLabel);
  for (const text of [document.getElementById("app").textContent, ...labels]) {
    const word = CONSOLE_WORD.exec(text);
    if (word) found.push(`a console word: ${text.slice(Math.max(0, word.index - 30), word.index + 30)}`);
  }
  return found;
};
