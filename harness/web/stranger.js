// Plays a game against bots by what the page lights up, in any browser, and says what was amiss.
async (flaws, choices, wordSeconds, longest) => {
  const [found, seen] = [new Set(), new Set()];
  const $ = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const button = (label) => all("button").find((each) => each.textContent === label);
  const until = async (condition) => {
    while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
    return condition();
  };
  addEventListener("error", (event) => found.add(`a fault: ${event.message}`));
  addEventListener("unhandledrejection", (event) => found.add(`a fault: ${event.reason}`));

  // What goes at a touch has been read, and no other message may go before its time.
  let shownAt = new Map();
  const touch = (element) => {
    for (const text of shownAt.keys()) shownAt.set(text, Number.NEGATIVE_INFINITY);
    dispatchEvent(new Event("pointerdown"));
    element?.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
  };
  new MutationObserver(() => {
    const now = performance.now();
    const texts = all(".notice p").flatMap((each) => each.textContent || []);
    for (const [text, at] of shownAt) {
      const isEarly = now - at < 1000 * wordSeconds * text.split(" ").length - 20;
      if (texts.includes(text) || !Number.isFinite(at)) continue;
      if (isEarly) found.add(`gone after ${Math.round(now - at)} ms: ${text} Then: ${texts}`);
      else seen.add("read");
    }
    shownAt = new Map(texts.map((text) => [text, shownAt.get(text) ?? now]));
  }).observe($("#app"), { childList: true, characterData: true, subtree: true });

  const look = (what) => {
    seen.add(what);
    for (const flaw of flaws()) found.add(`${what}: ${flaw}`);
  };
  const move = () => {
    for (const card of all(".ready").concat(all(".own .held").reverse())) {
      if ($(".move")) break;
      touch(card);
      look("picked");
      if ($(".more")) {
        touch($(".more"));
        look("listed");
        touch(button("Put it back"));
        touch(card);
      }
      const target = $(".target");
      if (!target) touch(button("Put it back"));
      else return touch(target);
    }
  };
  const story = () => $("aside .lines").textContent + $(".status").textContent;

  for (const [label, value] of Object.entries(choices)) {
    const choice = await until(() => $(`select[aria-label="${label}"]`));
    choice.value = value;
    if (choice.value !== String(value)) found.add(`${label} cannot be ${value}`);
    choice.dispatchEvent(new Event("change"));
  }
  touch(button("greedy (easiest)"));
  for (;;) {
    await until(() => {
      if (!wordSeconds) touch();
      return !$(".ghost") && $(".notice .button, .notice.turn, .notice.result");
    });
    if ($(".notice.result")) break;
    const before = story();
    if ($(".notice .button")) {
      const tip = $(".notice .words").textContent;
      look("tip");
      touch($(".notice .button"));
      await until(() => $(".notice .words").textContent !== tip);
      continue;
    }
    look(/played/i.test($(".aside")?.textContent) ? "account" : "turn");
    if ($(".aside") && !wordSeconds && !seen.has("longest account")) {
      $(".aside").firstChild.nodeValue = longest;
      look("longest account");
    }
    touch($(".more"));
    move();
    if ($(".move")) look("choice");
    touch($(".move"));
    await until(() => story() !== before || button("Yes"));
    touch(button("Yes"));
    await until(() => story() !== before);
  }
  await until(() => button("Review"));
  look("result");
  return { flaws: [...found], seen: [...seen], seats: all(".seat").length };
};
