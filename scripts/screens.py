"""Pictures of every page at the sizes of a phone, a tablet and a television, to look at.

    uv run --group dev python -m scripts.screens FOLDER

`phone-table.png` is the README's `docs/phone.png`.
"""

import random
import sys
import tempfile
from pathlib import Path

from scripts.players import ON_LOOPBACK, Player
from tests.web.browsing import PHONE, TABLET, TELEVISION, Device, launched
from tests.web.tapping import latest, tap_a_move

SIZES = {"phone": PHONE, "sideways": (640, 360), "tablet": TABLET, "tv": TELEVISION}


def shoot(device: Device, folder: Path, name: str) -> None:
    before = device.page.viewport_size
    for label, (width, height) in SIZES.items():
        device.page.emulate_media(color_scheme="dark" if label == "tv" else "light")
        device.page.set_viewport_size({"width": width, "height": height})
        device.page.screenshot(path=folder / f"{label}-{name}.png", animations="disabled")
    device.page.set_viewport_size(before)


def tour(browser, url: str, folder: Path) -> None:
    owner, rng = Device(browser, url, TELEVISION), random.Random(1)
    owner.enter("Your name", "Bob")
    owner.wait_for("You are Bob")
    owner.page.reload()
    owner.wait_for("Play against bots")
    shoot(owner, folder, "home")
    owner.press("Host a table")
    owner.press("Invite a guest")
    ann = Device(browser, link := owner.link())
    ann.wait_for("lends you a seat")
    shoot(ann, folder, "doorstep")
    ann.sit("Ann")
    screen = Device(browser, owner.link(other_than=link), TELEVISION)
    screen.press("Only watch")
    for level in ("easy", "casual", "normal"):
        owner.choose("Add a bot", level)
    owner.choose("Pace", "0.5 s")
    shoot(owner, folder, "lobby")
    owner.press("Deal")
    owner.press("Menu")
    shoot(owner, folder, "menu")
    ann.until(lambda: "table" in latest(ann))
    owner.until(lambda: "table" in latest(owner))
    if "sheet" not in latest(owner):
        owner.press("Menu")
    owner.press("Let a bot play")
    while (table := latest(ann)["table"])["draw"] > 27 or not any(
        m["to"] and "s" in m["to"] for m in table["moves"]
    ):
        if "result" in table:
            break
        tap_a_move(ann, rng)
    ann.page.locator(".held").first.tap()
    shoot(ann, folder, "table")
    shoot(screen, folder, "watching")
    ann.press("Menu")
    ann.press("Every pile")
    shoot(ann, folder, "piles")
    ann.press("Close")
    for label in ("Menu", "Leave", "Yes"):
        owner.press(label)
    owner.unfold("House rules")
    owner.choose("Stack", "3")
    owner.press("Play")
    for label in ("Menu", "Let a bot play"):
        owner.press(label)
    while not owner.button("Review").count():
        owner.page.locator(".bar button", has_text="Skip").evaluate_all("(all) => all[0]?.click()")
        owner.page.wait_for_timeout(100)
    shoot(owner, folder, "result")
    owner.press("Review")
    owner.wait_for("chance of winning")
    shoot(owner, folder, "review")
    owner.press("Step through the game")
    shoot(owner, folder, "position")
    for label in ("Overview", "Close", "Leave", "Games and ratings"):
        owner.press(label)
    owner.wait_for("Wins")
    shoot(owner, folder, "history")
    owner.press("Close")
    owner.unfold("A tournament")
    owner.choose("Of those, bots", "4")
    owner.press("Organise it")
    owner.wait_for("5 of 6 entered")
    shoot(owner, folder, "standings")


def main() -> None:
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    flags = ["web", "--lan", "--no-open", "--no-announce", *ON_LOOPBACK]
    with (
        tempfile.TemporaryDirectory() as home,
        Player(Path(home), flags, bot=None) as web,
        launched() as browser,
    ):
        tour(browser, web.wait_for("serving")["url"], folder)


if __name__ == "__main__":
    main()
