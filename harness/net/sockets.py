"""Listeners and raw clients on loopback, for the transport's tests."""

import asyncio
import functools
from contextlib import asynccontextmanager, suppress

from p2pspite.common import packing
from p2pspite.common.versions import PROTOCOL
from p2pspite.crypto.identity import Identity
from p2pspite.net import tls
from p2pspite.net.dial import dial
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Role
from p2pspite.net.listener import Door, Listener
from p2pspite.net.table_info import TableInfo
from p2pspite.system import event_loop

LOOPBACK = "127.0.0.1"
INFO = TableInfo("Kitchen", seats=4, taken=1, rules="boxed")


def in_a_loop(test):
    """Run an async test. An error in any callback or forgotten task fails it."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        stray = []

        async def main():
            asyncio.get_running_loop().set_exception_handler(lambda _, found: stray.append(found))
            async with asyncio.timeout(60):
                await test(*args, **kwargs)

        event_loop.run(main())
        assert not stray, stray

    return run


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


class Table:
    """A listener, with all that it was asked and given."""

    def __init__(self, *, code=None, admission=Admission.NEWCOMER, info=INFO, port=0):
        self.identity = Identity()
        self.asked = []
        self.links = []
        self._admission = admission
        self._port = port
        self._dialled = []
        self.listener = Listener(
            self.identity,
            describe=lambda: info,
            doors={Role.PLAYER: Door(self._admit, self.links.append)},
            code=code,
        )

    async def __aenter__(self):
        self.address = (LOOPBACK, await self.listener.start(LOOPBACK, self._port))
        return self

    async def __aexit__(self, *_):
        for link in self.links + self._dialled:
            link.abort()
        await self.listener.close()

    async def join(self, **options):
        """Both ends of a new link: the dialler's and the listener's."""
        identity = Identity()
        near = await dial(identity, [self.address], **options)
        self._dialled.append(near)
        await until(lambda: any(link.key == identity.key for link in self.links))
        return near, next(link for link in self.links if link.key == identity.key)

    def _admit(self, key):
        self.asked.append(key)
        if isinstance(self._admission, Exception):
            raise self._admission
        return self._admission


def frame(body):
    return len(body).to_bytes(4) + body


class Raw:
    """A peer that follows no rules but those of TLS."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    def send(self, message):
        self.writer.write(frame(packing.pack(message)))

    async def body(self):
        return await self.reader.readexactly(int.from_bytes(await self.reader.readexactly(4)))

    async def receive(self):
        return packing.unpack(await self.body())

    async def hello(self, identity, listener_key):
        """Gives the transcript to sign."""
        self.send(["hello", PROTOCOL, "player", identity.key, bytes(32)])
        _, nonce = await self.receive()
        return identity.key + listener_key + bytes(32) + nonce

    async def hung_up(self):
        with suppress(ConnectionError):
            while await self.reader.read(1 << 16):
                pass


@asynccontextmanager
async def raw(address, *, secure=True, source=LOOPBACK):
    context = tls.dialling_context() if secure else None
    reader, writer = await asyncio.open_connection(*address, ssl=context, local_addr=(source, 0))
    try:
        yield Raw(reader, writer)
    finally:
        writer.transport.abort()


@asynccontextmanager
async def raw_member(table):
    """A raw peer that is past the handshake, and the listener's link to it."""
    identity = Identity()
    async with raw(table.address) as peer:
        transcript = await peer.hello(identity, table.identity.key)
        peer.send(["proof", identity.sign("link", transcript), None])
        assert await peer.receive() == ["welcome"]
        yield peer, table.links[-1]


@asynccontextmanager
async def false_listener(behave, *, secure=True):
    """The address of a server that runs `behave(Raw)` for each caller."""
    writers = []

    async def serve(reader, writer):
        writers.append(writer)
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            await behave(Raw(reader, writer))

    context = tls.listening_context(Identity()) if secure else None
    server = await asyncio.start_server(serve, LOOPBACK, 0, ssl=context)
    try:
        yield server.sockets[0].getsockname()
    finally:
        server.close()
        for writer in writers:
            writer.transport.abort()
