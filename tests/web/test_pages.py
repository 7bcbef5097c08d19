"""The owner's pages, and a phone's table, in Chromium."""

import random

from tests.web.browsing import PHONE, TABLET, TELEVISION
from tests.web.client import hosting
from tests.web.tapping import latest, tap_a_move


def table_of(device):
    return latest(device).get("table", {})


def test_the_tutorial_by_keyboard_drag_and_tap(serve, visit):
    owner = visit(serve()[1], (1280, 720), reduced_motion="reduce")
    owner.wait_for("Play against bots")
    assert not owner.serious_faults()
    owner.press("Learn the game")
    owner.wait_for("a 1 must be played")
    owner.place("p1.hand.1").focus()
    owner.page.keyboard.press("Enter")
    owner.page.locator('.target[data-place="b1"]').wait_for()
    assert not owner.serious_faults()
    for key in ("Escape", "Enter", "Enter"):  # the focus goes back to the card
        owner.page.keyboard.press(key)
    owner.wait_for("now needs a 2")
    owner.place("p1.hand.7").drag_to(owner.place("b1"))
    owner.wait_for("Keep that for a real game")
    owner.place("p1.hand.2").drag_to(owner.place("b1"), force=True)
    owner.wait_for("All other moves")
    assert not owner.page.evaluate("document.getAnimations().length")
    kinds = ("play", "wild", "malice", "store", "spite")
    owner.until(lambda: not tap_a_move(owner, random, kinds) and "result" in table_of(owner))
    owner.wait_for("You win!")


def test_the_largest_table_fits_a_phone_and_outlasts_a_blip(serve, visit):
    owner = hosting(serve("--lan")[1])
    owner.do("Rules", "twelves").wait_for("twelves rules")
    owner.do("rule build_piles", "8").wait_for("Build piles: 8")
    owner.do("rule hand_size", "7").wait_for("Hand: 7")
    owner.do("Save these rules as", "Sunday").wait_for("Sunday rules")
    phone = visit(link := owner.copyable("Link"), color_scheme="dark")
    phone.wait_for("lends you a seat")
    assert not phone.serious_faults()
    phone.sit("Wolfgang Amadeus Moz")
    screen = visit(owner.copyable("Link", other_than=link), TELEVISION)
    screen.press("Only watch")
    for _ in range(4):
        owner.do("Add a bot", "easy")
    phone.wait_for("greedy#4")
    assert not phone.serious_faults()
    owner.do("Deal").until(lambda: "table" in owner.page)
    owner.do("Menu").do("Let a bot play")
    phone.wait_for("Your turn")
    screen.wait_for("Moz's turn")
    for device in (phone, screen):
        device.page.locator(".ghost").first.wait_for(state="detached")
        assert not device.out_of_sight() and not device.serious_faults()
    for size in ((640, 360), (844, 390), TABLET, PHONE):
        phone.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        assert not phone.out_of_sight(), size
    assert not any(card for seat in table_of(screen)["seats"] for card in seat["hand"])

    phone.press("Hint")
    phone.button("Take the hint").wait_for()
    debugger = phone.context.new_cdp_session(phone.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")  # as a locked screen does
    owner.wait_for("Waiting for Wolfgang Amadeus Moz (away)")
    debugger.send("Debugger.disable")
    phone.until(lambda: "(away)" not in owner.text)
    phone.page.locator(".toast:empty").wait_for(state="attached")
    phone.press("Take the hint")
    screen.page.locator("aside").get_by_text("Wolfgang Amadeus Moz ").first.wait_for()
    phone.press("Chat")
    phone.enter("Chat", "<img src=x>")
    owner.wait_for("<img src=x>")
    phone.wait_for("<img src=x>")
    assert not phone.page.locator("img").count() and "<img" not in screen.text


def test_a_game_against_bots_and_its_review(serve, visit):
    owner = visit(serve()[1])
    owner.choose("Level", "easy")
    owner.unfold("House rules")
    owner.choose("Build piles", "6")
    owner.press("Play")
    for label in ("Menu", "Let a bot play", "Review"):
        owner.press(label)
    owner.wait_for("chance of winning")
    assert not owner.serious_faults()
    for label in ("Step through the game", "Copy"):
        owner.press(label)
    owner.wait_for("p1 hand:")
    owner.page.keyboard.press("Escape")
    owner.press("Play on")
    owner.until(lambda: "Practice from here" in str(latest(owner).get("side")))
    owner.press("Menu")
    assert not owner.serious_faults()
    owner.touch(owner.page.locator("dialog").get_by_role("button", name="Leave"))
    owner.press("Yes")
    owner.press("Overview")
    for label in ("Close", "Leave", "Games and ratings", "Verify"):
        owner.press(label)
    owner.wait_for("Valid.")
