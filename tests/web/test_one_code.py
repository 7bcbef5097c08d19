"""One code lets everyone in, and only its own browser or the owner's word opens a seat."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import wakepy
from websockets.exceptions import ConnectionClosed

from harness.web.client import PATIENCE, Client, Link, hosting, seated, socket_to
from p2pspite.web.channel import PAGE_BLOCK, SMALL_BLOCK
from p2pspite.web.conversation import UNKNOWN
from p2pspite.web.guest_site import MAX_BROWSERS


@pytest.fixture
def owner(site):
    return hosting(site("--lan"))


def number_on(browser):
    return browser.until(lambda: re.search(r"allow number (\d\d)", browser.text))[1]


def test_eight_scan_one_code_at_once_and_the_ninth_is_told_why_not(owner):
    link = owner.copyable("Link")
    with ThreadPoolExecutor(8) as phones:
        guests = list(phones.map(lambda n: Client(link).do("Your name", f"G{n}"), range(8)))
    for guest in guests:
        guest.wait_for("on bob's machine")
    for place in ("next", "number 2", "number 3", "number 4"):
        owner.until(lambda p=place: any(f"You are {p} in line" in each.text for each in guests))
    Client(link).do("Your name", "Ninth").wait_for("One machine takes 8 guests")
    assert owner.copyable("Link") == link


def test_a_lender_stays_awake_for_as_long_as_its_table_is_open(site, monkeypatch):
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "yes")  # a test machine has no desktop to ask
    owner = hosting(site("--lan"))
    seated(owner, "Ann")
    assert wakepy.modecount() == 1
    owner.do("Menu").do("Leave").do("Yes").wait_for("Play against bots")
    assert wakepy.modecount() == 0


def test_no_secret_opens_the_other_site(owner):
    guest = seated(owner, "Ann")
    assert Client(f"{guest.address}#{owner.secret}").farewell() == UNKNOWN
    for secret in (guest.secret, owner.copyable("Link").partition("#")[2]):
        assert Client(f"{owner.address}#{secret}").farewell() == UNKNOWN


def test_browsers_that_have_gone_make_room_and_one_too_many_is_told_so(owner):
    link = owner.copyable("Link")
    browsers = [Client(link) for _ in range(MAX_BROWSERS)]
    assert "serves 16 browsers already" in Client(link).farewell()
    browsers[0].link.socket.close()
    while not Client(link).page:  # until the server has noticed
        pass
    assert Client(browsers[0].url).farewell() == UNKNOWN and Client(browsers[1].url).page


def test_a_lock_keeps_newcomers_out_and_a_new_code_keeps_the_seats(owner):
    ann, old = seated(owner, "Ann"), owner.copyable("Link")
    screen = Client(old).do("Only watch")
    screen.wait_for("Scan to play")
    owner.do("Lock the code").wait_for("It is locked")
    late = Client(old)
    late.send("Your name TEXT", "Cy")
    assert "bob has locked this table" in late.text
    screen.until(lambda: "Scan to play" not in screen.text)
    owner.do("Unlock the code")
    late.wait_for("Sit down")
    new = owner.do("Change the code").copyable("Link", other_than=old)
    for refused in (screen, late, Client(old)):
        assert "The code has been changed" in refused.farewell()
    assert "Ann, on bob's" in Client(ann.url).text and "Sit down" in Client(new).text
    assert "Scan to play" not in ann.text


def test_a_removed_guest_is_told_so_and_can_be_let_back(owner):
    ann = seated(owner, "Ann")
    owner.do("Remove Ann").do("Yes")
    ann.wait_for("bob has taken your seat back")
    again = Client(ann.url)
    assert "taken your seat back" in again.text and "Sit down" not in again.text
    Client(owner.copyable("Link")).do("Your name", "ann").wait_for("ann has been removed")
    owner.do("Let back in", "Ann")
    ann.wait_for("Ann, on bob's machine")


def test_one_who_left_or_only_watched_can_sit_down(owner):
    ann = seated(owner, "Ann").do("Menu").do("Leave").do("Yes")
    ann.wait_for("You have left the table")
    ann.do("Only watch").do("Take a seat").do("Your name", "Ann").wait_for("Ann, on bob's machine")


def test_a_seat_goes_to_another_browser_only_when_the_owner_allows_that_one(owner):
    old, link = seated(owner, "Ann"), owner.copyable("Link")
    thief, new = Client(link), Client(link)
    thief.do("Your name", "ANN").wait_for("If that is you, ask for it below")
    theirs = number_on(thief.do("I am Ann"))
    hers = number_on(new.do("I am Ann"))
    owner.wait_for(f"shows {theirs} asks for Ann's seat, though Ann is connected")
    owner.do("Refuse").wait_for(f"shows {hers} asks")
    owner.send(f"allow {theirs}")  # a tap that comes too late
    thief.wait_for("did not allow you Ann's seat")
    assert "I am Ann" not in thief.text and "Ann, on" not in new.text
    owner.do("Allow")
    assert old.farewell() == new.farewell() == ""
    assert "Ann, on bob's" in (seat := Client(new.url)).text
    assert "has moved to another browser" in Client(old.url).text
    assert "Ann, on" not in Client(thief.url).text
    owner.do("Menu").do("Leave").do("Yes")
    assert seat.farewell() == "The table has closed. Thank you for playing."


def test_a_recording_takes_no_seat_and_repeats_no_tap(owner):
    ann = seated(owner, "Ann").do("Chat", "once")
    owner.wait_for("once")
    first, *rest = ann.link.sent
    with socket_to(ann.url) as again, pytest.raises(ConnectionClosed):
        again.send(first)
        again.recv(PATIENCE)
        for message in rest:
            again.send(message)
        again.recv(PATIENCE)
    ann.link.socket.send(next(each for each in reversed(rest) if len(each) > 40))
    assert ann.farewell() == 1006
    Client(ann.url).do("Chat", "last")
    owner.wait_for("last")
    assert [said["text"] for said in owner.page["side"]["chat"]] == ["once", "last"]


def test_every_block_has_one_of_two_lengths(owner):
    link, lengths = Link(seated(owner, "Ann").url), set()
    while len(lengths) < 2:
        lengths.add(len(link.socket.recv(PATIENCE)) - 16)
    assert lengths == {SMALL_BLOCK, PAGE_BLOCK}
