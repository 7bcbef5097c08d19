"""The owner's pages, and a phone's table, in Chromium."""

import random

from harness.web.browsing import PHONE, TABLET, TELEVISION
from harness.web.client import hosting
from harness.web.tapping import latest, tap_a_move


def table_of(device):
    return latest(device).get("table", {})


def test_the_tutorial_by_keyboard_drag_and_tap(serve, visit):
    owner = visit(serve()[1], (1280, 720), reduced_motion="reduce")
    owner.wait_for("Play against bots")
    assert not owner.serious_faults()
    owner.press("Learn the game in three minutes")
    owner.wait_for("a 1 must be played")
    owner.place("p1.hand.1").focus()
    owner.page.keyboard.press("Enter")
    owner.page.locator('.target[data-place="b1"]').wait_for()
    assert not owner.serious_faults()
    for key in ("Escape", "Enter", "Enter"):  # the focus goes back to the card
        owner.page.keyboard.press(key)
    owner.wait_for("now takes a 2")
    owner.place("p1.hand.7").drag_to(owner.place("b1"))
    owner.wait_for("Keep that for a real game")
    owner.place("p1.hand.2").drag_to(owner.place("b1"), force=True)
    owner.wait_for("All other moves")
    assert not owner.page.evaluate("document.getAnimations().length")
    kinds = ("play", "wild", "malice", "store", "spite")
    rng = random.Random(0)
    owner.until(lambda: not tap_a_move(owner, rng, kinds) and "result" in table_of(owner))
    owner.wait_for("You win!")


def test_the_largest_table_fits_a_phone_and_outlasts_a_blip(serve, visit):
    owner = hosting(serve("--lan")[1])
    owner.do("Rules", "twelves").wait_for("twelves rules")
    owner.do("Build piles", "8").wait_for("Build piles: 8")
    owner.do("Hand", "7").wait_for("Hand: 7")
    owner.do("Save these rules as", "Sunday").wait_for("Sunday rules")
    phone = visit(link := owner.copyable("Link"), color_scheme="dark")
    phone.wait_for("lends you a seat")
    assert not phone.serious_faults()
    phone.sit("Wolfgang Amadeus Moz")
    screen = visit(link, TELEVISION)
    screen.press("Only watch")
    for _ in range(4):
        owner.do("Add a bot", "greedy")
    phone.wait_for("greedy#4")
    assert not phone.serious_faults()
    owner.do("Deal").until(lambda: "table" in owner.page)
    owner.do("Menu").do("Let a bot play")
    phone.wait_for("Your turn")
    screen.wait_for("Moz's turn")
    for device in (phone, screen):
        device.page.locator(".ghost").first.wait_for(state="detached")
        assert not device.flaws() and not device.serious_faults()
    for size in ((640, 360), (844, 390), TABLET, PHONE):
        phone.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        assert not phone.flaws(), size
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
    screen.wait_for("<img src=x>")
    assert not phone.page.locator("img").count() and screen.page.locator("aside .qr").is_visible()


def test_a_game_against_bots_and_its_review(serve, visit):
    owner = visit(serve()[1])
    owner.unfold("House rules")
    owner.choose("Build piles", "6")
    owner.press("greedy (easiest)")
    for label in ("Menu", "Let a bot play", "Review"):
        owner.press(label)
    owner.wait_for("chance of winning")
    assert not owner.serious_faults()
    for label in ("Step through the game", "Menu", "Copy"):
        owner.press(label)
    owner.wait_for("p1 hand:")
    owner.page.keyboard.press("Escape")
    owner.press("Play on")
    owner.until(lambda: "Practice from here" in str(latest(owner).get("side")))
    owner.press("Menu")
    assert not owner.serious_faults()
    owner.touch(owner.page.locator("dialog").get_by_role("button", name="Leave"))
    owner.wait_for("Overview")
    owner.page.go_back()
    owner.wait_for("chance of winning")
    spoken = owner.page.text_content("#spoken")
    owner.press("Close")
    owner.wait_for("Rematch")
    assert owner.page.text_content("#spoken") == spoken
    for label in ("Leave", "Yes", "Recent games", "Verify"):
        owner.press(label)
    owner.wait_for("Valid.")


def test_a_tap_on_a_rivals_name_shows_every_pile_and_gives_no_malice(serve, visit):
    owner, rng = visit(serve()[1], (1100, 750), reduced_motion="reduce"), random.Random(0)

    def owes_malice():
        return any("malice" in move["id"] for move in table_of(owner).get("moves", []))

    owner.press("Learn the game in three minutes")
    kinds = ("play", "wild", "store", "spite")
    owner.until(lambda: not tap_a_move(owner, rng, kinds) and owes_malice())
    assert "Every pile" not in owner.text
    owner.page.locator(".others .who b").click()
    owner.wait_for("Every pile")
    assert owes_malice()
