"""From a tap on one phone to another's screen, and how soon a phone is back in its seat.

A laptop's program lends two seats at pace 0, and a bot plays its own. All share this machine.
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from harness.players import ON_LOOPBACK, Player
from harness.web.browsing import Device, launched
from harness.web.client import hosting
from harness.web.tapping import latest, tap_a_move
from scripts.benchmarks.figures import show

TAPS = 60
RETURNS = 5
_FLAGS = ("--no-open", "--no-announce", *ON_LOOPBACK)

# For 15 seconds, the time between two frames in which the same card is in the air.
_FRAME_GAPS = """async () => {
  const [gaps, end] = [[], performance.now() + 15000];
  for (let before = 0, flying; before < end; ) {
    const now = await new Promise(requestAnimationFrame);
    const ghost = document.querySelector(".ghost:last-child");
    if (ghost && ghost === flying) gaps.push(now - before);
    [before, flying] = [now, ghost];
  }
  return gaps;
}"""

# Each page notes when it sends a move, and when a line of its log is about to be painted.
_STOPWATCH = """
window.sent = [];
window.shown = [];
const stringify = JSON.stringify;
JSON.stringify = (value, ...rest) => {
  if (value?.do?.startsWith("move ")) window.sent.push(Date.now());
  return stringify(value, ...rest);
};
new MutationObserver(() => {
  const words = document.getElementById("spoken").textContent;
  requestAnimationFrame(() => window.shown.push([Date.now(), words]));
}).observe(document.getElementById("spoken"), { childList: true });
"""


def tap_times(phones: dict[str, Device]) -> list[float]:
    rng, (ann, cy) = random.Random(0), phones.values()
    for phone in phones.values():
        phone.page.evaluate(_STOPWATCH)
    times: list[float] = []
    while len(times) < TAPS and "result" not in latest(ann)["table"]:
        for name, phone, other in (("Ann", ann, cy), ("Cy", cy, ann)):
            other.page.locator(".ghost").first.wait_for(state="detached")  # or it waits its turn
            if tap_a_move(phone, rng):
                time.sleep(0.5)
                sent = max(phone.page.evaluate("window.sent"), default=0)
                shown = other.page.evaluate("window.shown")
                times += [at - sent for at, words in shown if at >= sent and name in words][:1]
    return times


def after_a_reload(phone: Device) -> float:
    began = time.perf_counter()
    phone.page.reload(wait_until="commit")
    phone.page.locator(".own").wait_for()
    return time.perf_counter() - began


def after_a_sleep(phone: Device) -> float:
    """Its script is stopped for long enough that the server drops it."""
    debugger = phone.context.new_cdp_session(phone.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    phone.page.wait_for_timeout(5000)
    heard, began = len(phone.frames), time.perf_counter()
    debugger.detach()
    phone.until(lambda: any(frame.startswith('{"secret') for frame in phone.frames[heard:]))
    return time.perf_counter() - began


def frames_a_second(browser) -> float:
    """While cards fly in a game of five at pace 1, on a phone whose CPU is slowed four times."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "settings.toml").write_text("pace = 1\ntips = false\n")
        with Player(Path(home), ["web", *_FLAGS], bot=None) as web:
            phone = Device(browser, web.wait_for("serving")["url"])
            phone.choose("Opponents", "4")
            for label in ("greedy (easiest)", "Menu", "Let a bot play"):
                phone.press(label)
            throttle = phone.context.new_cdp_session(phone.page)
            throttle.send("Emulation.setCPUThrottlingRate", {"rate": 4})
            gaps = phone.page.evaluate(_FRAME_GAPS)
            phone.context.close()
    return 1000 / statistics.mean(gaps)


def six_scan_together(browser) -> float:
    """From the scan until the last is seated or in line. A name is typed as soon as it is asked."""
    with (
        tempfile.TemporaryDirectory() as home,
        Player(Path(home), ["web", "--lan", *_FLAGS], bot=None) as web,
    ):
        link = hosting(web.wait_for("serving")["url"]).copyable("Link")
        phones, began = [Device(browser, "about:blank") for _ in range(6)], time.perf_counter()
        for phone in phones:
            phone.page.evaluate("(link) => { location = link }", link)
        for number, phone in enumerate(phones):
            phone.enter("Your name", f"Guest {number}")
        for phone in phones:
            phone.button("Menu").wait_for()
        took = time.perf_counter() - began
        for phone in phones:
            phone.context.close()
    return took


def main() -> None:
    flags = ["web", "--lan", *_FLAGS]
    with tempfile.TemporaryDirectory() as home, launched() as browser:
        Path(home, "settings.toml").write_text("pace = 0\n")
        with Player(Path(home), flags, bot=None) as web:
            owner = hosting(web.wait_for("serving")["url"])
            link = owner.copyable("Link")
            phones = {name: Device(browser, link).sit(name) for name in ("Ann", "Cy")}
            owner.do("Deal").until(lambda: "table" in owner.page)
            owner.do("Menu").do("Let a bot play")
            for phone in phones.values():
                phone.page.locator(".own").wait_for()
            times = tap_times(phones)
            show(
                f"a tap to the other phone, median of {len(times)}",
                statistics.median(times),
                "ms",
                most=100,
            )
            show("  95th percentile", statistics.quantiles(times, n=20)[-1], "ms", most=100)
            for name, measure in (("a reload", after_a_reload), ("a sleep", after_a_sleep)):
                slowest = max(measure(phones["Ann"]) for _ in range(RETURNS))
                show(f"back in the seat after {name}, slowest of {RETURNS}", slowest, "s", most=2)
            for phone in phones.values():
                phone.context.close()
        show(
            "six phones scan one code, and are seated or in line",
            six_scan_together(browser),
            "s",
            most=5,
        )
        show("cards in flight, with the CPU slowed four times", frames_a_second(browser), "fps")


if __name__ == "__main__":
    main()
