import asyncio
from contextlib import suppress
from dataclasses import replace

import pytest

from harness.lan.room import one_digest, play_out, playing, refusal, waited
from harness.protocol.party import Party, Peer, opening_for
from p2pspite.common.errors import SpiteError
from p2pspite.common.shapes import decode, encode
from p2pspite.crypto.identity import Identity
from p2pspite.lan.watch import feed as watcher_feed
from p2pspite.lan.watch import quota as watch_quota
from p2pspite.lan.watch.messages import MAX_WATCHERS, Introduction, Showing
from p2pspite.net.addresses import parse_address
from p2pspite.net.dial import dial
from p2pspite.net.link import Link, LinkError, Role
from p2pspite.net.table_info import Listed
from p2pspite.protocol.replica.feed import Feed
from p2pspite.protocol.wire.messages import Branch, Message
from p2pspite.review.replay import replay_of
from p2pspite.rules import EventKind
from p2pspite.rules.events import Event
from p2pspite.session import commands
from p2pspite.session.states import Stage


def watcher(hall, name="wes", target=None, **chosen):
    with hall.on(name):
        return hall.watch(name, target, **chosen)


async def some_moves(*seats, count=3):
    for seat in seats:
        seat.session.do(commands.Autoplay("greedy"))
    await seats[0].until(lambda: len(seats[0].events("move")) >= count)
    for seat in seats:
        seat.session.do(commands.Autoplay(None))


async def raw_watcher(hall, host, name="mal"):
    with hall.on(name):
        connect = hall.network.transport(None).connect
    address = parse_address(await host.address())
    link = await dial(Identity(), [address], role=Role.WATCHER, connect=connect)
    link.send_frame(encode(Introduction(name, False)))
    return link


@playing
async def test_a_latecomer_catches_up_sees_no_hand_and_then_replays_them_all(hall):
    ann, bob = await hall.apart("ann", "bob")
    await some_moves(ann, bob)
    wes = watcher(hall)
    await wes.until(lambda: wes.events("move") == ann.events("move"))
    await bob.until(lambda: bob.state.table.watchers == ("wes",))
    assert wes.state.stage is Stage.WATCHING and wes.state.own_seat is None
    assert all(card is None for player in wes.state.view.players for card in player.hand)
    with pytest.raises(SpiteError, match="no seat"):
        wes.session.do(commands.Hold())
    await play_out(ann, bob)
    ending = await wes.ending()
    assert (ending.winner, ending.digest) == (ann.state.ending.winner, ann.state.ending.digest)
    assert wes.events("move") == ann.events("move")
    draws = [e for e in wes.news if isinstance(e, Event) and e.kind is EventKind.DRAW]
    assert draws and not any(card for draw in draws for card in draw.cards)
    await asyncio.sleep(3)
    assert ending.record.is_relative_to(hall.folder / "wes")
    game = replay_of(ending.record).frames[0].game
    assert all(game.view(seat).hand for seat in range(2))


@playing
async def test_one_player_lists_the_game_and_another_takes_over_the_feed(hall):
    ann, bob, cy = await hall.apart("ann", "bob", "cy")
    looking = hall.network.transport(None)
    await looking.browse(True, (Listed.OPEN,))
    assert looking.tables() == []
    await looking.browse(True, (Listed.PLAYING,))
    assert [table.info.taken for table in looking.tables()] == [3]
    wes = watcher(hall)
    await cy.until(lambda: cy.state.table.watchers)
    ann.session.do(commands.Leave())
    await ann.task
    await play_out(bob, cy)
    assert (await wes.ending()).digest == bob.state.ending.digest
    assert wes.events("left") == bob.events("left") != []
    assert len(looking.tables()) == 1


@playing
async def test_a_watcher_follows_a_vote_and_then_the_next_game(hall):
    ann, bob, cy = await hall.apart("ann", "bob", "cy", patience=5)
    wes = watcher(hall)
    await some_moves(ann, bob, cy)
    await hall.crash("cy", cy)
    await play_out(ann, bob)
    assert (await wes.ending()).confirmed and wes.events("left")[0]["why"] == "removed"
    ann.session.do(commands.Deal())
    bob.session.do(commands.Rematch())
    await wes.until(lambda: not wes.state.ending and wes.state.view)
    assert wes.state.table.score == tuple(replace(row, you=False) for row in ann.state.table.score)
    assert len(wes.names) == 2


@playing
async def test_the_code_applies_and_a_host_can_keep_watchers_out(hall):
    ann, _ = await hall.apart("ann", "bob", code="fig")
    assert "needs a code" in await refusal(watcher(hall))
    assert "not this table's code" in await refusal(watcher(hall, code="date"))
    assert "needs a code" in await refusal(hall.look("val", waits=True))
    await watcher(hall, code="fig").reach(Stage.WATCHING)
    _, dee = await hall.apart("cy", "dee", watchers=False)
    assert "lets nobody watch" in await refusal(watcher(hall, "vic", await dee.address()))
    with hall.on("val"):
        val = await hall.join(dee, "val", waits=True)
    await val.until(lambda: val.has("place_in_queue") == 1)
    await some_moves(_, dee)
    await asyncio.sleep(3)
    assert (
        val.has("is_out_of_sight")
        and not val.events("move")
        and ann.state.table.watchers == ("wes",)
    )


@playing
async def test_a_feeder_that_changes_a_move_is_not_believed(hall, monkeypatch):
    ann, bob = await hall.apart("ann", "bob")
    await some_moves(ann, bob)
    honest = Feed.news

    def forged(feed):
        messages = [decode(data, Message) for data in honest(feed)]
        for n, message in enumerate(messages):
            if feed._replica.me == 0 and isinstance(message, Branch):
                *start, (said, *rest) = message.entries
                flipped = said[:-1] + bytes([said[-1] ^ 1])
                messages[n] = Branch(message.parent, (*start, (flipped, *rest)))
        return tuple(map(encode, messages))

    monkeypatch.setattr(Feed, "news", forged)
    wes = watcher(hall)
    await play_out(ann, bob)
    assert (await wes.ending()).digest == ann.state.ending.digest
    assert "Trying another" in wes.notices and wes.events("move") == ann.events("move")


@playing
async def test_no_player_waits_for_a_watcher_that_is_stuck_dead_or_noisy(hall, monkeypatch):
    ann, bob = await hall.apart("ann", "bob")
    stuck, _, noisy = [await raw_watcher(hall, ann, name) for name in ("stuck", "dead", "noisy")]
    await ann.until(lambda: len(ann.state.table.watchers) == 3)
    unsent, jam = Link.unsent.fget, hall.machine("stuck").address
    monkeypatch.setattr(Link, "unsent", property(lambda s: (s.host == jam) << 20 or unsent(s)))
    hall.machine("dead").is_plugged_in = False
    for _ in range(1000):
        noisy.send(["say", bytes(500)])
    started = asyncio.get_running_loop().time()
    await play_out(ann, bob)
    assert asyncio.get_running_loop().time() - started < 1
    await ann.until(lambda: ann.state.table.watchers == ("stuck",))
    monkeypatch.setattr(watcher_feed, "MAX_BEHIND", -100)
    await ann.until(lambda: not ann.state.table.watchers)
    with pytest.raises(LinkError):
        while True:
            await stuck.receive_frame()


@playing
async def test_one_machine_cannot_take_every_place_in_the_gallery(hall):
    ann, _ = await hall.apart("ann", "bob")
    for _ in range(MAX_WATCHERS + 4):
        with suppress(LinkError):
            await raw_watcher(hall, ann)
    wes = watcher(hall)
    await wes.until(lambda: wes.state.view)
    await ann.until(lambda: "wes" in ann.state.table.watchers)
    assert len(ann.state.table.watchers) == MAX_WATCHERS


@playing
async def test_a_watcher_is_told_when_the_table_has_gone(hall):
    ann, bob = await hall.apart("ann", "bob")
    wes, script = watcher(hall), watcher(hall, "script", unattended=True)
    await script.until(lambda: script.state.view)
    await ann.quit()
    await bob.quit()
    assert "table has closed" in await refusal(wes)
    await script.task
    assert script.state.ending.reason == "abandoned"


@playing
async def test_watch_json_prints_what_the_players_get(room):
    host = room.start_host("ann", 2)
    address, copy = await waited(host.address), room.folder / "copy.spite"
    wes = room.start("wes", "watch", address, "--record", copy, bot=None)
    while "wes is watching" not in host.said:
        await asyncio.sleep(0.05)
    guest = room.start_guest("bob", address)
    await waited(one_digest, host, guest, wes)
    assert {event["event"] for event in wes.events} == {"move", "result"}
    assert copy.read_bytes() == wes.record().read_bytes()


@playing
async def test_a_feeder_that_holds_the_game_back_is_passed_over(hall, monkeypatch):
    ann, bob = await hall.apart("ann", "bob")
    honest = Feed.news
    monkeypatch.setattr(Feed, "news", lambda feed: honest(feed) if feed._replica.me else ())
    wes = watcher(hall)
    await play_out(ann, bob)
    assert (await wes.ending()).digest == ann.state.ending.digest


@playing
async def test_a_feeder_that_makes_games_up_fills_the_folder_slowly_and_only_so_far(
    hall, monkeypatch
):
    monkeypatch.setattr(watch_quota, "GAMES_AT_ONCE", 2)
    monkeypatch.setattr(watch_quota, "MAX_GAMES", 3)
    mal, _ = await hall.apart("mal", "bob")
    wes = watcher(hall, target=await mal.address())
    await wes.until(lambda: wes.state.view)
    game = mal.session._life.activity.game
    for seed in range(5):
        party = Party(2, seed=seed)
        party.identities[0] = game.mesh.identity
        party.opening = opening = opening_for(party.identities, party.seeds)
        party.isolate(0)
        party.peers = [
            Peer(opening, party.identities[n], n, party.peers[n].disk[:1]) for n in (0, 1)
        ]
        party.connect(0, 1)
        party.run(lambda party=party: party.peers[0].ledger.head.height)
        game._network.roster.watcher_feed.begin(
            Showing(opening.data, [[], []], False, True), is_open=True
        )
        game._network.roster.watcher_feed.show(Feed(party.peers[0].replica).news())
        await asyncio.sleep(1)
    records = hall.machine("wes").boot.folder / "records"
    assert len(list(records.glob("*.spite"))) == 2
    assert "watched 3 games" in await refusal(wes)
    assert len(list(records.glob("*.spite"))) == 3


@playing
async def test_the_result_stays_for_a_watcher_when_the_players_have_gone(hall):
    ann, bob = await hall.apart("ann", "bob")
    wes = watcher(hall)
    await ann.until(lambda: ann.state.table.watchers)
    await play_out(ann, bob)
    ending = await wes.ending()
    for seat in (bob, ann):
        seat.session.do(commands.Leave())
        await seat.task
    await asyncio.sleep(600)
    assert not wes.task.done() and wes.state.ending.winner == ending.winner
    assert wes.state.trouble == "The players have gone home."
