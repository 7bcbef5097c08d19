"""Pictures of every page at the sizes of a phone, a tablet and a television, to look at.

    uv run --group dev python -m scripts.screens FOLDER

`phone-table.png` is the README's `docs/phone.png`.
"""

import random
import sys
import tempfile
from pathlib import Path

from harness.players import ON_LOOPBACK, Player
from harness.web.browsing import TABLET, TELEVISION, Device, launched
from harness.web.tapping import latest, tap_a_move

SIZES = {"phone": (390, 750), "sideways": (740, 280), "tablet": TABLET, "tv": TELEVISION}


def shoot(device: Device, folder: Path, name: str) -> None:
    before = device.page.viewport_size
    for label, (width, height) in SIZES.items():
        device.page.emulate_media(color_scheme="dark" if label == "tv" else "light")
        device.page.set_viewport_size({"width": width, "height": height})
        device.page.screenshot(path=folder / f"{label}-{name}.png", animations="disabled")
    device.page.set_viewport_size(before)


def is_worth_showing(table: dict) -> bool:
    """One's own turn, some way into the game."""
    own = table["seats"][-1]
    is_under_way = sum(map(len, own["stores"])) >= 3 and not table.get("ok")
    return "result" in table or (is_under_way and own["active"] and bool(table["moves"]))


def tour(browser, url: str, folder: Path) -> None:
    owner, rng = Device(browser, url, TELEVISION), random.Random(1)
    owner.enter("Your name", "Bob")
    owner.until(lambda: "Bob" in str(latest(owner)))
    owner.page.reload()
    owner.wait_for("Play against bots")
    shoot(owner, folder, "home")
    owner.press("Open the table")
    owner.press("Invite a guest")
    ann = Device(browser, owner.link())
    ann.wait_for("lends you a seat")
    shoot(ann, folder, "doorstep")
    ann.sit("Ann")
    screen = Device(browser, owner.link(), TELEVISION)
    screen.press("Only watch")
    for bot in ("greedy", "casual", "planner"):
        owner.choose("Add a bot", bot)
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
    while not is_worth_showing(table := latest(ann)["table"]):
        if table.get("ok"):
            ann.button("Got it").evaluate_all("(all) => all[0]?.click()")
        elif table["seats"][-1]["active"]:
            tap_a_move(ann, rng)
        ann.page.wait_for_timeout(50)
    ann.page.wait_for_timeout(1500)  # for the last card to land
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
    owner.press("greedy (easiest)")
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
    for label in ("Overview", "Close", "Leave", "Yes", "Statistics and ratings"):
        owner.press(label)
    owner.wait_for("Wins")
    shoot(owner, folder, "history")
    owner.press("Close")
    owner.unfold("Organise a tournament")
    owner.choose("Of those, bots", "4")
    owner.press("Open it")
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
