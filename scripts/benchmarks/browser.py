"""From a tap on one phone to another's screen, and how soon a phone is back in its seat.

A laptop's program lends two seats at pace 0, and a bot plays its own. All share this machine.
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from scripts.benchmarks.figures import show
from scripts.players import ON_LOOPBACK, Player
from tests.web.browsing import Device, launched
from tests.web.client import hosting
from tests.web.tapping import latest, tap_a_move

TAPS = 60
RETURNS = 5

# Each page notes when it sends a move, and when a line of its log is about to be painted.
_STOPWATCH = """
window.sent = [];
window.shown = [];
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  if (text.includes('"move ')) window.sent.push(Date.now());
  send.call(this, text);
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


def main() -> None:
    flags = ["web", "--lan", "--no-open", "--no-announce", *ON_LOOPBACK]
    with tempfile.TemporaryDirectory() as home, launched() as browser:
        Path(home, "settings.toml").write_text("pace = 0\n")
        with Player(Path(home), flags, bot=None) as web:
            owner, phones, link = hosting(web.wait_for("serving")["url"]), {}, ""
            for name in ("Ann", "Cy"):
                link = owner.copyable("Link", other_than=link)
                phones[name] = Device(browser, link).sit(name)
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


if __name__ == "__main__":
    main()
