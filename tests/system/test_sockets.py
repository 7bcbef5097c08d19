import errno
import socket
import struct

import pytest

from harness.net.sockets import LOOPBACK, Table, in_a_loop
from p2pspite.crypto.identity import Identity
from p2pspite.net import dial
from p2pspite.net.link import Unreachable
from p2pspite.system import IS_WINDOWS


@in_a_loop
async def test_connections_that_are_reset_at_once_leave_the_port_open():
    async with Table() as table:
        for _ in range(20):
            with socket.create_connection(table.address) as rude:
                no_lingering = struct.pack("HH" if IS_WINDOWS else "ii", 1, 0)
                rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_lingering)
        near, far = await table.join()
        near.send(["still here"])
        assert await far.receive() == ["still here"]


@in_a_loop
async def test_neither_end_of_a_link_delays_small_messages():
    async with Table() as table:
        for link in await table.join():
            tcp = link._tcp.get_extra_info("socket")
            assert tcp.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.parametrize("name", ["EHOSTUNREACH", "EHOSTDOWN", "ETIMEDOUT", "EACCES"])
@in_a_loop
async def test_an_address_that_does_not_answer_is_tried_again_and_gets_advice(name, monkeypatch):
    tries = []

    async def fail(race, route):
        tries.append(route)
        raise OSError(getattr(errno, name), name)

    monkeypatch.setattr(dial._Race, "_connect", fail)
    monkeypatch.setattr(dial, "_TRIES_START_AT", (0, 0, 0))
    monkeypatch.setattr(dial, "CONNECT_TIME", 1)
    with pytest.raises(Unreachable, match=r"no answer.*firewall"):
        await dial.dial(Identity(), [(LOOPBACK, 9)])
    assert len(tries) == 3
