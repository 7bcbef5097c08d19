"""A lender is killed and started again, and every browser is where it was."""

import shutil
import sys
import zlib
from concurrent.futures import Future
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness.players import ON_LOOPBACK
from harness.web.client import PATIENCE, Client, blocks_in, hosting, seated
from harness.web.serving import serving
from p2pspite.cli import main
from p2pspite.storage.own_page import last_page
from p2pspite.web.conversation import UNKNOWN

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def start(serve, request):
    """On an address of this test's own, so that no other is given its ports in between."""
    number = zlib.crc32(request.node.name.encode())
    apart = f"127.1.{number % 250}.{number // 250 % 250 + 1}"
    apart = apart if sys.platform == "linux" else "127.0.0.1"
    return lambda *flags: serve(*flags, "--interface", apart)


def killed_on_a_guests_turn(start, then=lambda owner: None):
    """Gives the guest, her hand, and the guest list."""
    web, url = start("--lan")
    guest = seated(owner := hosting(url), "Ann")
    owner.do("Stack", "20").wait_for("Stack: 20")  # so that Ann gets a turn
    owner.do("Forced cards", "none").wait_for("Forced cards: none")
    owner.do("Deal").until(lambda: "table" in owner.page)
    owner.do("Menu").do("Let a bot play")
    guest.wait_for("move store")
    hand = guest.page["table"]["seats"][-1]["hand"]
    then(owner)
    web.kill()
    (stored,) = (web.home / "guests").iterdir()
    return guest, hand, stored


def test_in_a_game_the_table_comes_back_unasked_and_so_does_a_guest(start):
    guest, hand, stored = killed_on_a_guests_turn(start)
    assert guest.secret not in stored.read_text()
    Client(start()[1]).wait_for("Waiting for Ann (away)")
    back = Client(guest.url)
    back.wait_for("Your turn")
    assert back.page["table"]["seats"][-1]["hand"] == hand


@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_with_no_guest_list_the_seat_waits_until_it_is_asked_for(start, fault):
    _, hand, stored = killed_on_a_guests_turn(start)
    if fault == "damaged":
        stored.write_text(stored.read_text().replace("Ann", "Anm"))
    else:
        stored.unlink()
    owner = Client(start("--lan")[1])
    if fault == "missing":
        owner.do("rResume: " + owner.until(lambda: _resumable(owner)))
    owner.wait_for(f"{stored.name} is {fault}. Each guest keeps their seat")
    asker = Client(owner.do("Invite a guest").copyable("Link")).do("I am Ann")
    owner.do("Allow")
    asker.farewell()
    (back := Client(asker.url)).wait_for("Your turn")
    assert back.page["table"]["seats"][-1]["hand"] == hand


def _resumable(owner):
    return owner.text.partition('"rResume: ')[2].partition('"')[0]


def test_a_seat_handed_to_one_invited_in_mid_game_is_hers_alone_after_a_restart(start):
    web, url = start("--lan")
    owner = Client(url).do("Open the table").do("add greedy")
    owner.until(lambda: len([*blocks_in(owner.page, "player")]) == 2)
    owner.do("Deal").until(lambda: "table" in owner.page)
    di = Client(owner.do("Menu").do("Invite a guest").copyable("Link")).do("Your name", "Di")
    owner.wait_for("Your guests: Di")
    owner.send("close")
    owner.do("Menu").do("Hand a seat over", "bob to Di")
    di.wait_for("Di (for bob)")
    web.kill()
    (stored,) = (web.home / "guests").iterdir()
    stored.write_text("damaged")
    owner = Client(start("--lan")[1])
    owner.wait_for("Di (for bob)")
    stranger = Client(owner.do("Menu").do("Invite a guest").copyable("Link"))
    stranger.do("Your name", "Di").wait_for("Di has a seat")


def test_a_guest_who_was_removed_stays_out_and_is_not_waited_for(start):
    def remove(owner):
        owner.do("Menu").do("Remove", "Ann").do("Yes").wait_for("Ann has gone")

    guest, _, _ = killed_on_a_guests_turn(start, remove)
    owner = Client(start()[1])
    owner.until(lambda: "table" in owner.page)
    assert "(away)" not in owner.text and "taken your seat back" in Client(guest.url).text


def test_between_games_the_score_the_line_the_chat_and_the_code_come_back(start):
    web, url = start("--lan")
    owner = hosting(url).do("Stack", "3").do("Seats", "2")
    link = owner.copyable("Link")
    screen = Client(link).do("Only watch")
    ann = seated(owner, "Ann")
    ann.until(lambda: "table" in ann.page)
    cy, di = Client(link).do("Your name", "Cy"), Client(link)
    cy.wait_for("You are next in line")
    di.do("Your name", "Di").do("Chat", "good luck")
    for player in (owner, ann):
        player.do("Menu").do("Let a bot play")
    owner.wait_for('"cheer"')
    owner.do("Chat", "well played")
    di.wait_for("well played")
    score = owner.page["side"]["score"][0]["rows"]
    owner.do("Menu").do("Quit for now").do("Yes").wait_for("Go back to bob's table, between games")
    web.kill()

    again = start()[1]
    assert again == url or port_of(again) != port_of(url)  # another test may have been given it
    owner = Client(again)
    owner.wait_for("Cy, on bob's machine")
    assert owner.copyable("Link") == link and str(score).replace("'", '"') in owner.text
    assert [said["text"] for said in owner.page["side"]["chat"]] == ["good luck", "well played"]
    Client(di.url).wait_for("You are next in line")
    (ann := Client(ann.url)).wait_for("You are number 2 in line")
    ann.wait_for("well played")
    Client(screen.url).wait_for("Scan to play")
    owner.do("Menu").do("Leave").do("Yes").wait_for("Play against bots")
    assert not [*(web.home / "evenings").iterdir(), *(web.home / "guests").iterdir()]


def port_of(url):
    return urlsplit(url).port


def test_in_a_tournament_the_organiser_comes_back_unasked_and_so_do_its_guests(start):
    web, url = start("--lan")
    owner = Client(url).do("Organise a tournament/rules NAME", "twelves")  # it forces no move
    owner.do("Players in all", "4").do("Open it").do("Invite a guest")
    guests = [Client(owner.copyable("Link")).do("Your name", name) for name in ("A", "B", "C")]
    before = [*map(own_cards, guests)]
    web.kill()
    own_cards(Client(start()[1]))  # by then the guests' port is open too
    for guest, cards in zip(guests, before, strict=True):
        assert own_cards(Client(guest.url)) == cards


def own_cards(guest):
    seat = guest.until(lambda: guest.page.get("table"))["seats"][-1]
    return seat["name"], seat["up"], seat["hand"]


def test_the_tab_that_was_opened_for_the_owner_holds_the_lasting_secret(room, monkeypatch):
    opened = Future()
    monkeypatch.setattr("webbrowser.open", opened.set_result)
    with serving("--no-announce", *ON_LOOPBACK) as url:
        ticket = opened.result(PATIENCE)
        assert ticket != url == Client(ticket).url and Client(ticket).farewell() == UNKNOWN
    assert url.endswith(last_page().secret)


def test_the_samples_open_and_a_damaged_evening_is_named(room, monkeypatch, capsys):
    shutil.copytree(SAMPLES / "evening-v1", home := room.folder / "sample")
    monkeypatch.setenv("P2PSPITE_HOME", str(home))
    monkeypatch.setattr("p2pspite.storage.own_page.is_recent", lambda _: True)
    assert last_page().port
    assert main(["resume", "--list"]) == 0
    assert "bob's table: bob and Ann" in capsys.readouterr().out
    (path,) = (home / "evenings").iterdir()
    path.write_text(path.read_text().replace("hello", "jello"))
    assert main(["resume", "--list"]) == 0
    assert f"{path.name} is damaged" in capsys.readouterr().err
