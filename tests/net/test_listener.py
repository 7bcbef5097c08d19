import asyncio
import random
import socket
import sys
from contextlib import AsyncExitStack

import pytest

from harness.net.sockets import LOOPBACK, Table, false_listener, frame, in_a_loop, raw, until
from p2pspite.common.errors import UsageError
from p2pspite.crypto.identity import Identity, fingerprint
from p2pspite.net import dial as dialling
from p2pspite.net import listener
from p2pspite.net.dial import dial
from p2pspite.net.link import MAX_HANDSHAKE_FRAME, Unreachable
from p2pspite.net.listener import MAX_PENDING, MAX_PENDING_PER_HOST, PortTaken


def closed_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()


@in_a_loop
async def test_a_taken_port_gets_advice():
    async with Table() as table:
        with pytest.raises(PortTaken, match=r"another program.*--port 0"):
            await Table().listener.start(*table.address)
        with pytest.raises(UsageError, match="not a port"):
            await Table().listener.start(LOOPBACK, 70_000)


@in_a_loop
async def test_a_port_can_be_used_again_while_its_old_connections_linger():
    async with Table() as first:
        near, far = await first.join()
        await first.listener.close()
        async with Table(port=first.address[1]) as second:
            await second.join()
        near.send(["links outlive their listener"])
        assert await far.receive() == ["links outlive their listener"]


@in_a_loop
async def test_closing_drops_unfinished_handshakes():
    async with Table() as table, raw(table.address, secure=False) as a, raw(table.address) as b:
        await table.listener.close()
        await asyncio.gather(a.hung_up(), b.hung_up())
        assert table.links == []


@pytest.mark.parametrize(
    ("secure", "data"),
    [
        (False, b"GET / HTTP/1.1\r\n\r\n"),
        (False, random.Random(1).randbytes(100_000)),
        (True, (MAX_HANDSHAKE_FRAME + 1).to_bytes(4)),
        (True, frame(b"") * 1000),
        (True, frame(b"\x91" * 2000)),
    ],
    ids=["http", "noise", "oversize", "keep-alives", "deep"],
)
@in_a_loop
async def test_garbage_is_hung_up_on_and_takes_no_seat(secure, data, monkeypatch):
    monkeypatch.setattr(listener, "HANDSHAKE_TIME", 1000)
    async with Table() as table, raw(table.address, secure=secure) as stranger:
        stranger.writer.write(data)
        await stranger.hung_up()
        _, far = await table.join()
        assert table.links == [far]


@pytest.mark.parametrize("secure", [False, True])
@in_a_loop
async def test_an_idle_stranger_runs_out_of_time(secure, monkeypatch):
    monkeypatch.setattr(listener, "HANDSHAKE_TIME", 3)
    async with Table() as table, raw(table.address, secure=secure) as stranger:
        await stranger.hung_up()
        assert table.asked == []


@in_a_loop
async def test_idle_strangers_on_a_players_own_address_lose_their_oldest(monkeypatch):
    monkeypatch.setattr(listener, "HANDSHAKE_TIME", 1000)
    async with Table() as table, AsyncExitStack() as stack:
        strangers = [
            await stack.enter_async_context(raw(table.address, secure=False))
            for _ in range(3 * MAX_PENDING_PER_HOST)
        ]
        for stranger in strangers[:-MAX_PENDING_PER_HOST]:
            await stranger.hung_up()
        assert not strangers[-1].reader.at_eof()
        await table.join()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")
@in_a_loop
async def test_strangers_on_many_addresses_cannot_evict_a_slow_player(monkeypatch):
    monkeypatch.setattr(listener, "HANDSHAKE_TIME", 1000)
    identity = Identity()
    async with Table() as table, raw(table.address) as player, AsyncExitStack() as stack:
        transcript = await player.hello(identity, table.identity.key)
        strangers = [
            await stack.enter_async_context(
                raw(table.address, secure=False, source=f"127.0.0.{2 + number % 10}")
            )
            for number in range(2 * MAX_PENDING)
        ]
        await until(lambda: sum(not each.reader.at_eof() for each in strangers) < MAX_PENDING)
        player.send(["proof", identity.sign("link", transcript), None])
        assert await player.receive() == ["welcome"]


@in_a_loop
async def test_a_race_passes_over_dead_silent_and_wrong_addresses_and_makes_one_link():
    async with (
        Table() as table,
        Table() as other,
        false_listener(lambda peer: peer.hung_up(), secure=False) as silent,
    ):
        good = [table.address, ("localhost", table.address[1])]
        link = await dial(
            Identity(), [closed_port(), silent, other.address, *good], key=table.identity.key
        )
        await until(lambda: not table.listener._pending)
        assert (link.key, len(table.asked), other.asked) == (table.identity.key, 1, [])
        link.abort()


@in_a_loop
async def test_a_pinned_key_or_fingerprint_refuses_anyone_else():
    async with Table() as table:
        for pin in ({"key": Identity().key}, {"fingerprint": fingerprint(Identity().key)}):
            with pytest.raises(Unreachable, match="a different player"):
                await table.join(**pin)
        assert table.asked == []
        await table.join(fingerprint=fingerprint(table.identity.key))


@in_a_loop
async def test_each_address_that_fails_says_why(monkeypatch):
    async def web_server(peer):
        peer.writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    async with false_listener(web_server, secure=False) as web:
        with pytest.raises(Unreachable, match=r"nothing listens.*not p2pspite.*no machine has"):
            await dial(Identity(), [closed_port(), web, ("bad..name", 1)])
    monkeypatch.setattr(dialling, "CONNECT_TIME", 0.1)
    async with false_listener(lambda peer: peer.hung_up(), secure=False) as silent:
        with pytest.raises(Unreachable, match=r"no answer.*p2pspite doctor"):
            await dial(Identity(), [silent])
    with pytest.raises(Unreachable, match="No address"):
        await dial(Identity(), [])


@in_a_loop
async def test_a_dial_cancelled_at_any_moment_leaves_no_connection(monkeypatch):
    monkeypatch.setattr(listener, "HANDSHAKE_TIME", 1000)
    async with Table() as table:
        for turns in range(40):
            attempt = asyncio.create_task(dial(Identity(), [table.address]))
            for _ in range(turns):
                await asyncio.sleep(0)
            if attempt.cancel():
                await asyncio.wait([attempt])
            else:
                attempt.result().abort()
            await until(lambda: not table.listener._pending)
        await until(lambda: all(link._gone.is_set() for link in table.links))
        assert len(table.links) < 40
