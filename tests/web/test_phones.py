"""A phone on a bad network, and one that is locked, in Chromium."""

import pytest

from harness.web.bad_wifi import BadWifi
from harness.web.client import hosting


@pytest.fixture
def table(site, visit):
    """The owner, a phone with a seat in the lobby, and that phone's Wi-Fi."""
    with BadWifi() as wifi:
        owner = hosting(site("--lan"))
        yield owner, visit(owner.copyable("Link"), proxy=wifi.proxy).sit("Ann"), wifi


def is_heard(phone, owner, words):
    phone.page.locator(".toast:empty").wait_for(state="attached")
    phone.press("Chat")
    phone.enter("Chat", words)
    owner.wait_for(words)
    return True


def test_stalled_handshakes_are_given_up_one_by_one_and_the_page_says_what_to_change(table):
    owner, phone, wifi = table
    wifi.is_stalling = True
    wifi.cut()
    phone.wait_for("Limit IP Address Tracking")
    wifi.is_stalling = False
    assert is_heard(phone, owner, "after the stalls") and wifi.stalled >= 2


def test_it_comes_back_over_a_round_trip_of_a_second(table):
    owner, phone, wifi = table
    wifi.round_trip = 1
    wifi.cut()
    phone.wait_for("Lost the link")
    assert is_heard(phone, owner, "from far away")


def test_it_comes_back_after_a_minutes_freeze(table):
    owner, phone, _ = table
    debugger = phone.context.new_cdp_session(phone.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    owner.wait_for('"note": "away"')
    phone.page.wait_for_timeout(60_000)
    debugger.send("Debugger.disable")
    owner.until(lambda: '"note": "away"' not in owner.text)
    assert is_heard(phone, owner, "awake again")


def test_a_tab_that_gets_through_late_leads_to_the_seat_of_the_one_that_was_first(site, visit):
    owner = hosting(site("--lan"))
    with BadWifi() as wifi:
        wifi.is_stalling = True
        phone = visit(link := owner.copyable("Link"), proxy=wifi.proxy)
        stalled, held = phone.page, []
        stalled.route("**/ping", lambda route: held.append(route.abort()))
        phone.until(lambda: held)
        wifi.is_stalling = False
        phone.open_tab(link)
        phone.sit("Ann")
        stalled.unroute_all(behavior="wait")
        stalled.get_by_text("Ann, on bob's machine").wait_for()
