"""Whole games between processes in separate network namespaces, which are given no address."""

import sys
from functools import partial
from subprocess import PIPE, TimeoutExpired

import pytest

from harness.lan.room import crashing, one_digest
from harness.players import verdict_on
from p2pspite.net.mdns import PORT

HOG = f"""
import socket, sys
hog = socket.socket(type=socket.SOCK_DGRAM)
hog.bind(("", {PORT}))
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def party(room, make_lan):
    class Party:
        def __init__(self, machines, **options):
            self.lan = make_lan(machines, **options)

        def on(self, machine, *arguments, **options):
            popen = partial(self.lan.popen, machine)
            return room.start(f"player{machine}", *arguments, popen=popen, **options)

        def host(self, *flags, **options):
            table = ["--seats", self.lan.hosts, "--pace", 0, "--rules", room.rules_file]
            host = self.on(0, "host", *table, *flags, **options)
            host.wait_for("listening")
            return host

    return Party


@pytest.mark.parametrize("options", [{}, {"ipv6_only": True}], ids=["ipv4", "ipv6"])
def test_two_strangers_find_each_other_and_finish(party, options):
    party = party(2, **options)
    players = [party.host("--table", "Den"), party.on(1, "join", "den")]
    digest = one_digest(*players)
    assert verdict_on(players[1].record())["digest"] == digest


def test_five_finish_though_two_of_them_can_only_talk_through_a_third(party):
    party = party(5)
    party.lan.cut(1, 2)
    players = [party.host(), *(party.on(machine, "join") for machine in range(1, 5))]
    one_digest(*players)
    assert sorted(player.wait_for("dealt")["seat"] for player in players) == [0, 1, 2, 3, 4]
    assert not any(player.all("left") for player in players)


def test_the_rest_finish_when_the_host_is_killed_for_good(party):
    party = party(3)
    host = party.host("--patience", 1, program=crashing("move", "unsent"))
    guests = [party.on(machine, "join") for machine in (1, 2)]
    one_digest(*guests)
    seat = host.wait_for("dealt")["seat"]
    assert guests[0].all("left") == [{"event": "left", "seat": seat, "why": "removed"}]


def test_mdns_reunites_two_who_crashed_and_both_moved(party):
    party = party(2)
    host, guest = party.host(program=crashing("move", "unsent")), party.on(1, "join")
    host.finish()
    guest.kill()
    for machine in (0, 1):
        party.lan.readdress(machine)
    one_digest(party.on(0, "resume"), party.on(1, "resume"))


def test_with_no_mdns_a_host_on_a_new_address_calls_the_others(party):
    party = party(2)
    where = ["--interface", party.lan.address(0)]
    host = party.host("--no-announce", *where, program=crashing("move", "torn"))
    guest = party.on(1, "join", host.address(party.lan.address(0)))
    host.finish()
    party.lan.readdress(0)
    one_digest(party.on(0, "resume"), guest)


def test_join_says_when_there_is_no_network_and_a_table_of_bots_plays_anyway(party):
    party = party(2)
    for machine in (0, 1):
        party.lan.run(machine, ["ip", "address", "flush", "dev", "eth0"])
    guest = party.on(1, "join")
    one_digest(party.host("--bot", "random"))
    assert guest.finish() == 1 and "not on a network" in guest.said


def test_join_says_when_mdns_itself_is_the_problem(party):
    party = party(1)
    hog = party.lan.popen(0, [sys.executable, "-c", HOG], stdin=PIPE, stdout=PIPE)
    hog.stdout.readline()
    guest = party.on(0, "join", "Den")
    assert guest.finish() == 1 and f"UDP port {PORT}" in guest.said


def test_join_goes_on_looking_when_its_address_comes_late(party):
    party = party(2)
    host = party.host()
    party.lan.run(1, ["ip", "address", "flush", "dev", "eth0"])
    guest = party.on(1, "join")
    with pytest.raises(TimeoutExpired):
        guest.process.wait(6)
    party.lan.readdress(1)
    one_digest(host, guest)


def test_a_player_who_crashed_types_join_again(party):
    party = party(2)
    host, guest = party.host(), party.on(1, "join", program=crashing("move", "unsent"))
    guest.finish()
    party.lan.readdress(1)
    one_digest(party.on(1, "join"), host)


def test_a_chosen_interface_follows_its_adapter_to_a_new_address(party):
    party = party(2)
    hosts = [party.lan.address(machine) for machine in (0, 1)]
    host = party.host("--no-announce", "--interface", hosts[0])
    guest = party.on(1, "join", host.address(hosts[0]), program=crashing("move", "unsent"))
    guest.finish()
    moved = party.lan.readdress(0)
    one_digest(host, party.on(1, "resume"))
    assert f"Your address has changed from {hosts[0]} to {moved}." in host.said


def test_a_game_is_completed_from_a_player_who_has_opened_another_table(party):
    party = party(3)
    host = party.host("--patience", 1, program=crashing("move", "unsent"))
    digest = one_digest(*(party.on(machine, "join") for machine in (1, 2)))
    party.on(2, "host", "--seats", 2, "--code", "fox")
    host = party.on(0, "resume")
    assert host.finish() == 1 and "voted to go on without you" in host.said
    assert verdict_on(host.record())["digest"] == digest
    assert not list(host.home.glob("journals/*"))
