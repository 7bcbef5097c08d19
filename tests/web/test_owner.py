"""The owner at other people's tables, and as an organiser."""

import re

import pytest

from harness.web.client import Client, blocks_in
from p2pspite.bots.registry import Registry
from p2pspite.storage.settings import Settings
from p2pspite.web.visitor import Visitor


def test_the_owner_joins_a_table_with_a_code_and_plays_it_out(serve, room):
    host = room.start_host("ann", 2, "--code", "fig")
    owner = Client(serve()[1]).do("Join by address", "nonsense")
    owner.wait_for("is not an address")
    owner.do("Join by address", host.address()).do("Table code", "plum")
    owner.wait_for("not this table's code")
    owner.do("Table code", "fig").until(lambda: "table" in owner.page)
    owner.do("Menu").do("Let a bot play").wait_for('"cheer"')
    assert host.finish() == 0
    owner.do("Leave").do("Yes").wait_for("Play against bots")


def test_a_guest_enters_the_owners_tournament(serve, room):
    (rules := room.folder / "bob" / "rules").mkdir(parents=True)
    (rules / "house-quick.toml").write_text(room.rules_file.read_text())
    owner = (
        Client(serve("--lan")[1])
        .do("Organise a tournament/rules NAME", "quick")
        .do("Usual bot", "greedy")
    )
    owner.do("Players in all", "4").do("Of those, bots", "2").do("Open it").do("Invite a guest")
    guest = Client(owner.copyable("Link")).do("Your name", "Ann")
    guest.until(lambda: "table" in guest.page)
    assert "on bob's machine" in guest.text
    guest.do("Menu").do("Leave").do("Yes")
    guest.wait_for("You have left the table")
    assert not list(blocks_in(guest.pages, "copy"))


def test_the_organisers_page_drops_a_player_and_finishes(site):
    owner = Client(site("--lan")).do("Usual bot", "greedy")
    owner.do("Players in all", "4").do("Of those, bots", "1").do("Open it")
    owner.wait_for("2 of 4 entered")
    owner.do("Drop a player", "greedy").do("Yes").wait_for("1 of 4 entered")
    owner.do("Finish now").do("Yes").wait_for("The organiser ended it after 0 of 3 rounds")


def test_a_tournaments_address_enters_it(serve, site):
    organiser = Client(site()).do("Open it")
    address = organiser.copyable("Run there").split()[3]
    entrant = Client(serve(name="ann")[1]).do("Join by address", address)
    entrant.wait_for("2 of 6 entered")
    assert not any("Enter it with" in str(page) for page in entrant.pages)


def test_keys_are_shown_only_to_one_who_asks_whether_it_is_fair(site):
    owner, key = Client(site()).do("Open the table"), re.compile(r"\b\w{4}-\w{4}-\w{4}\b")
    owner.wait_for("Waiting for players")
    assert not key.search(owner.text)
    owner.do("Menu").do("Is it fair?").wait_for("proves that it did nothing else")
    assert key.search(owner.text)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (
            "The table is full. To wait for a seat, run `p2pspite join --wait`.",
            "The table is full.",
        ),
        (
            "You have a seat. Run `p2pspite resume` to go back. Or wait.",
            "You have a seat. Or wait.",
        ),
        ("No answer. Run `p2pspite doctor`.", "No answer. Run p2pspite doctor."),
    ],
)
def test_a_page_names_no_command_for_which_it_has_a_button(words, shown):
    assert Visitor(Settings(), Registry()).fit_to_show(words) == shown
