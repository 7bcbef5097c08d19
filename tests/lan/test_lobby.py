"""From the open table to the deal."""

import asyncio
import random
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from harness.lan.room import play_out, playing, refusal
from harness.net.sockets import raw
from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.lan.find.unfinished import resumable_games
from p2pspite.lan.lobby.host import MAX_STANDING
from p2pspite.lan.lobby.messages import Start
from p2pspite.lan.lobby.offering import send_offer, send_start
from p2pspite.net.addresses import parse_address
from p2pspite.net.dial import dial, probe
from p2pspite.net.link import LinkError
from p2pspite.protocol.wire.opening import Member, Opening
from p2pspite.rules import load_rules
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.identities import claim_identity


@playing
async def test_the_hosts_changes_reach_a_guest_and_then_the_game(hall):
    ann = hall.host(rules=load_rules(), table="Kitchen")
    await ann.reach(Stage.LOBBY)
    assert ann.state.join_command == f"p2pspite join {await ann.address()}"
    with pytest.raises(SpiteError, match="needs two players"):
        ann.session.do(commands.Deal())
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    assert (bob.state.table.name, bob.state.table.rules.name) == ("Kitchen", "boxed")
    assert [seated.you for seated in bob.state.seats] == [False, True]
    assert bob.state.seats[0].fingerprint == ann.state.seats[0].fingerprint != ""
    with pytest.raises(SpiteError, match="Only the host"):
        bob.session.do(commands.Deal())

    ann.session.do(commands.AddBot("random"))
    ann.session.do(commands.AddBot("greedy"))
    ann.session.do(commands.Remove("random"))
    ann.session.do(commands.UseRules(hall.rules))
    ann.session.do(commands.Configure("pace", 0.01))
    ann.session.do(commands.Configure("hints", False))
    await bob.until(lambda: bob.state.table.rules == hall.rules)
    assert bob.names == ["ann", "greedy", "bob"]
    assert (bob.state.table.settings.pace, bob.state.table.settings.hints) == (0.01, False)
    assert "changed the table. Rules: quick" in bob.notices

    ann.session.do(commands.Deal())
    terms = (await play_out(ann, bob)).ledger.opening.terms
    assert (terms.rules, terms.pace, terms.hints) == (hall.rules, 0.01, False)
    assert "House rule: " in bob.notices


@playing
async def test_chat_is_cleaned_and_reaches_everyone_in_the_lobby(hall):
    ann = hall.host()
    guests = [await hall.join(ann, name) for name in ("bob", "cy")]
    for guest in guests:
        await guest.reach(Stage.LOBBY)
    guests[0].session.do(commands.SendChat("hello \x1b[2J\u202eall"))
    for seat in (ann, *guests):
        assert await seat.until(lambda seat=seat: seat.chat) == [("bob", "hello [2Jall")]


@playing
async def test_a_removed_guest_is_told_and_stays_out(hall):
    ann = hall.host()
    bob = await hall.join(ann, "bob")
    await ann.until(lambda: "bob" in ann.names)
    ann.session.do(commands.Remove("bob"))
    assert "removed you" in await refusal(bob)
    assert "removed you" in await refusal(await hall.join(ann, "bob"))
    assert ann.names == ["ann"]


@playing
async def test_a_guest_who_goes_frees_the_seat_and_a_host_who_goes_closes_the_table(hall):
    ann = hall.host()
    bob, cy = [await hall.join(ann, name) for name in ("bob", "cy")]
    await cy.until(lambda: len(cy.names) == 3)
    await bob.quit()
    await cy.until(lambda: cy.names == ["ann", "cy"])
    await ann.quit()
    assert "host closed the table" in await refusal(cy)


@playing
async def test_of_two_who_want_the_last_seat_one_is_told_that_the_table_is_full(hall):
    ann = hall.host(seats=2)
    guests = [await hall.join(ann, name) for name in ("bob", "cy")]
    await asyncio.wait([guest.task for guest in guests], return_when=asyncio.FIRST_COMPLETED)
    seated, late = sorted(guests, key=lambda guest: guest.task.done())
    assert "table is full" in await refusal(late)
    await seated.reach(Stage.PLAYING)
    assert "game has started" in await refusal(await hall.join(ann, "dee"))


@playing
async def test_a_code_keeps_strangers_out_and_its_holders_link_up(room):
    ann = room.host(seats=3, code="Blue Fox")
    await ann.reach(Stage.LOBBY)
    assert ann.state.join_command.replace('"', "'").endswith(" --code 'Blue Fox'")
    assert "needs a code" in await refusal(await room.join(ann, "eve"))
    assert "not this table's code" in await refusal(await room.join(ann, "eve", code="red fox"))
    guests = [await room.join(ann, name, code="bluefox") for name in ("bob", "cy")]
    await play_out(ann, *guests)


@playing
async def test_a_known_name_with_a_new_key_is_flagged(hall):
    for seat in await hall.table("ann", "bob"):
        await seat.quit()
    ann = hall.host()
    with claim_identity():
        await hall.join(ann, "bob")
        await ann.until(lambda: "bob" in ann.names)
    assert "bob has a new key" in ann.state.seats[1].warning


@playing
async def test_a_copied_identity_is_not_seated_twice(hall):
    ann = hall.host()
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    copy = hall.folder / "copy/identities"
    copy.mkdir(parents=True)
    (copy / "1.json").write_bytes((hall.home / "identities/2.json").read_bytes())
    with hall.on("copy"):
        assert "your identity is at that table" in await refusal(await hall.join(ann, "twin"))
    assert ann.names == ["ann", "bob"]


@playing
async def test_strangers_take_no_seat_and_stall_nothing(room):
    ann = room.host(seats=2)
    address = parse_address(await ann.address())

    async def stranger(*messages):
        link = await dial(Identity(), [address])
        stack.callback(link.abort)
        for message in messages:
            link.send(message)
        return link

    async with AsyncExitStack() as stack:
        here = ["here", b"run", 9, []]
        for secure in (False, True):
            await stack.enter_async_context(raw(address, secure=secure))
            noisy = await stack.enter_async_context(raw(address, secure=secure))
            noisy.writer.write(random.Random(1).randbytes(5000))
        await stranger()
        for _ in range(MAX_STANDING + 2):
            await stranger(here, [], [{}], ["talk", "boo"], ["status"], ["pong"], ["start", b""])
        for messages in ([["here", 1, 2, 3]], [[]], [here, ["sit", {}, b"", 0]]):
            link = await stranger(*messages)
            with pytest.raises(LinkError):
                while True:
                    await link.receive()
        assert (await probe([address]))[2].taken == 1
        await play_out(ann, await room.join(ann, "bob"))
    assert sorted(ann.names) == ["ann", "bob"] and not ann.chat


def other_rules(terms, members):
    return replace(terms, rules=replace(terms.rules, turn_limit=7)), members


def an_extra_bot(terms, members):
    return terms, [members[0]._replace(bots=("greedy",)), *members[1:]]


def another_name(terms, members):
    return terms, [members[0], members[1]._replace(nickname="fool")]


@pytest.mark.parametrize(
    ("forge", "words"),
    [
        (other_rules, "other rules"),
        (an_extra_bot, "other players"),
        (another_name, "as you asked"),
    ],
)
@playing
async def test_a_guest_refuses_an_opening_that_differs_from_the_lobby(
    hall, monkeypatch, forge, words
):
    def send_forged_start(mesh, opening, key, may_announce):
        forged = Opening.draw_up(*forge(opening.terms, opening.members))
        mesh.send(key, Start(forged.data, [[], []]))

    monkeypatch.setattr("p2pspite.lan.game.lan_game.send_start", send_forged_start)
    bob = await hall.join(hall.host(seats=2), "bob")
    assert words in await refusal(bob)
    assert resumable_games() == []


SPRUNG = {
    "pace": lambda terms, members: (replace(terms, pace=0.5), members),
    "patience": lambda terms, members: (replace(terms, patience=0), members),
    "puppet": lambda terms, members: (terms, [*members, Member(Identity().key, "x", bytes(16))]),
}


@pytest.mark.parametrize("change", SPRUNG)
@playing
async def test_a_change_in_the_instant_of_dealing_is_shown_and_not_yet_signed(
    hall, monkeypatch, change
):
    def spring(mesh, opening, key, may_announce):
        send_start(
            mesh,
            Opening.draw_up(*SPRUNG[change](opening.terms, opening.members)),
            key,
            may_announce,
        )

    monkeypatch.setattr("p2pspite.lan.game.lan_game.send_start", spring)
    bob = await hall.join(mal := hall.host(), "bob")
    await bob.reach(Stage.LOBBY)
    mal.session.do(commands.Deal())
    await bob.until(lambda: "no time to read. You sign in" in bob.notices)
    shown = {
        "pace": bob.state.table.settings.pace == 0.5,
        "patience": bob.state.table.settings.patience == 0,
    }
    assert shown.get(change, len(bob.names) == 3) and bob.state.stage is Stage.LOBBY
    assert change == "puppet" or f"changed the table. {change.title()}" in bob.notices
    bob.session.do(commands.Leave())
    await bob.task
    assert resumable_games() == []


@playing
async def test_a_table_that_fills_deals_at_once_and_one_that_changed_waits(hall):
    for seat in await hall.table("ann", "bob", "cy"):
        await seat.quit()
    ann = hall.host(seats=3)
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    ann.session.do(commands.Configure("hints", False))
    await bob.until(lambda: "changed the table. Hints: off" in bob.notices)
    await hall.join(ann, "cy")
    await ann.until(lambda: ann.has("deals_soon"))
    await bob.quit()
    await ann.until(lambda: not ann.has("deals_soon"))
    assert ann.state.stage is Stage.LOBBY


@playing
async def test_a_guest_is_shown_that_the_deal_is_coming(hall):
    ann = hall.host()
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    assert (bob.has("capacity"), bob.state.table.settings.patience) == (None, 120)
    ann.session.do(commands.Deal())
    await bob.until(lambda: bob.has("capacity") == 2)
    assert ann.has("deals_soon") and bob.state.stage is Stage.LOBBY


@playing
async def test_a_guest_refuses_a_table_on_which_the_host_is_not_first(hall, monkeypatch):
    def reverse(mesh, offer, key, may_announce):
        send_offer(mesh, offer._replace(members=offer.members[::-1]), key, may_announce)

    monkeypatch.setattr("p2pspite.lan.lobby.host.send_offer", reverse)
    assert "first player is not its host" in await refusal(await hall.join(hall.host(), "bob"))
