import asyncio
import random
import socket
import time

import pytest

from harness.net.sockets import Table, frame, in_a_loop, raw_member, until
from p2pspite.common import packing
from p2pspite.net import link as links
from p2pspite.net.link import MAX_FRAME, LinkError


@pytest.fixture
def quick_clock(monkeypatch):
    for name in ("_TICK", "KEEP_ALIVE", "SILENCE", "LINGER"):
        monkeypatch.setattr(links, name, getattr(links, name) / 2)


@in_a_loop
async def test_messages_of_every_size_arrive_in_order_both_ways():
    messages = [[size, bytes(size)] for size in (0, 1, 5000, MAX_FRAME - 16, 70_000, 2)]
    async with Table() as table:
        near, far = await table.join()
        assert (near.key, far.host) == (table.identity.key, "127.0.0.1")
        for sender, receiver in ((near, far), (far, near)):
            assert sender._tcp.get_extra_info("socket").getsockopt(6, socket.TCP_NODELAY)
            for message in messages:
                sender.send(message)
            assert [await receiver.receive() for _ in messages] == messages


@in_a_loop
async def test_a_message_too_large_to_send_is_the_senders_bug():
    async with Table() as table:
        near, _ = await table.join()
        with pytest.raises(ValueError, match="does not fit"):
            near.send([bytes(MAX_FRAME)])


@in_a_loop
async def test_close_delivers_all_that_was_sent_though_the_other_side_is_talking():
    async with Table() as table:
        near, far = await table.join()
        for number in range(3000):
            near.send([number, bytes(1000)])
        near.close()
        near.send(["too late"])
        for number in range(3000):
            far.send(["chatter"])
            assert (await far.receive())[0] == number
        with pytest.raises(LinkError, match="other side closed"):
            await far.receive()
        with pytest.raises(LinkError, match="closed"):
            await near.receive()


@in_a_loop
async def test_close_releases_the_socket_though_the_peer_never_answers(quick_clock):
    async with Table() as table, raw_member(table) as (peer, link):
        waiting = asyncio.create_task(link.receive())
        await asyncio.sleep(0)
        link.close()
        with pytest.raises(LinkError):
            await waiting
        await link.wait_closed()
        await peer.hung_up()


@in_a_loop
async def test_a_cancelled_receive_loses_nothing():
    async with Table() as table:
        near, far = await table.join()
        for number in range(100):
            waiting = asyncio.create_task(far.receive())
            await asyncio.sleep(0)
            waiting.cancel()
            near.send([number])
            assert await far.receive() == [number]


@in_a_loop
async def test_a_silent_peer_is_sent_keep_alives_and_then_given_up(quick_clock):
    async with Table() as table, raw_member(table) as (peer, link):
        assert await peer.body() == b""
        with pytest.raises(LinkError, match="Nothing was heard"):
            await link.receive()


@in_a_loop
async def test_an_idle_link_outlives_the_silence_and_a_stall_of_this_process(quick_clock):
    async with Table() as table:
        near, far = await table.join()
        time.sleep(links.SILENCE * 1.5)
        await asyncio.sleep(links.SILENCE * 1.5)
        near.send(["still here"])
        assert await far.receive() == ["still here"]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        ((MAX_FRAME + 1).to_bytes(4), "more than"),
        (frame(b"\xc1"), "malformed"),
        (frame(packing.pack({"not": "a list"})), "malformed"),
        (frame(b"\x91" * 500 + b"\x00"), "nested"),
        (frame(b"\xdd\xff\xff\xff\xff"), "malformed"),
    ],
    ids=["oversize", "not msgpack", "a map", "deep", "a false length"],
)
@in_a_loop
async def test_a_bad_frame_ends_the_link_after_the_good_ones(data, why):
    async with Table() as table, raw_member(table) as (peer, link):
        peer.writer.write(frame(packing.pack(["good"])) + data + frame(packing.pack(["late"])))
        assert await link.receive() == ["good"]
        for _ in range(2):
            with pytest.raises(LinkError, match=why):
                await link.receive()
        await peer.hung_up()


@in_a_loop
async def test_frames_read_the_same_however_they_are_cut():
    rng = random.Random(1)
    messages = [[rng.randbytes(rng.randrange(300))] for _ in range(100)]
    stream = b"".join(frame(packing.pack(message)) + frame(b"") for message in messages)
    async with Table() as table, raw_member(table) as (peer, link):
        while stream:
            size = rng.choice([1, 2, 3, 50, 700])
            peer.writer.write(stream[:size])
            stream = stream[size:]
            await asyncio.sleep(0)
        assert [await link.receive() for _ in messages] == messages


@in_a_loop
async def test_a_peer_that_does_not_read_is_cut_off():
    async with Table() as table, raw_member(table) as (_, link):
        for _ in range(4 * links.MAX_UNSENT // MAX_FRAME):
            link.send([bytes(MAX_FRAME - 16)])
            await asyncio.sleep(0)
        with pytest.raises(LinkError, match="stopped reading"):
            await link.receive()


@pytest.mark.parametrize("size", [1, 100_000])
@in_a_loop
async def test_a_flood_that_nobody_receives_stays_with_its_sender(size, monkeypatch):
    monkeypatch.setattr(links, "BURST", 10_000)
    one = frame(packing.pack([bytes(size)]))
    async with Table() as table, raw_member(table) as (peer, link):
        peer.writer.write(one * ((12 << 20) // len(one)))
        await until(lambda: link._paused)
        await asyncio.sleep(0.1)
        assert len(link._frames) * len(one) + len(link._partial) < 2 * MAX_FRAME
        assert await link.receive() == [bytes(size)]


@pytest.mark.parametrize(
    ("limit", "flood"),
    [("FRAMES_A_SECOND", frame(b"") * 2000), ("BYTES_A_SECOND", frame(b"\x91\x00") * 400)],
    ids=["keep-alives", "bytes"],
)
@in_a_loop
async def test_a_peer_over_its_rate_waits_while_others_play(limit, flood, monkeypatch):
    monkeypatch.setattr(links, limit, 1)
    monkeypatch.setattr(links, "BURST", 1000)
    async with Table() as table, raw_member(table) as (peer, link):
        peer.writer.write(flood)
        await until(lambda: link._paused)
        peer.send(["held back"])
        near, far = await table.join()
        near.send(["move"])
        assert await far.receive() == ["move"]
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.1):
                while await link.receive() != ["held back"]:
                    pass


@in_a_loop
async def test_a_slowed_peer_loses_no_message(monkeypatch, quick_clock):
    monkeypatch.setattr(links, "BURST", 0.01)
    monkeypatch.setattr(links, "SILENCE", 60)
    async with Table() as table:
        near, far = await table.join()
        for batch in range(3):
            for number in range(500):
                near.send([batch, number])
            assert [await far.receive() for _ in range(500)] == [[batch, n] for n in range(500)]


@in_a_loop
async def test_two_sides_that_close_at_once_do_not_wait_for_each_other(monkeypatch):
    monkeypatch.setattr("p2pspite.net.link.LINGER", 3600)
    async with Table() as table:
        links = await table.join()
        for each in links:
            each.send(["last words"])
            each.close()
        await asyncio.gather(*(each.wait_closed() for each in links))
