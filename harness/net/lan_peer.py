"""A process on the test LAN that hosts, browses and dials when told to, one JSON line at a time."""

import asyncio
import json
import socket
import struct
import subprocess
import sys
import time
from dataclasses import asdict, replace

from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.lan.find.finding import open_tables
from p2pspite.net.addresses import local_hosts
from p2pspite.net.announcer import Announcer
from p2pspite.net.dial import dial
from p2pspite.net.discovery import Browser
from p2pspite.net.handshake import Admission
from p2pspite.net.link import LinkError, Role
from p2pspite.net.listener import Door, Listener
from p2pspite.net.mdns import PORT, SERVICE
from p2pspite.net.table_info import Listed, TableInfo
from p2pspite.net.tcp import TcpTransport
from p2pspite.system import event_loop


def firewall(lan, host, match):
    """Make a host drop the incoming packets that an nftables expression matches."""
    script = [
        "add table inet wall",
        "add chain inet wall in { type filter hook input priority 0; }",
        f"add rule inet wall in {match} drop",
    ]
    lan.run(host, ["nft", "-f", "-"], "\n".join(script))


def names_of(tables):
    return sorted(table["info"]["table"] for table in tables)


class Peer:
    """The test's end: `peer.host(table="Den")` runs `Commands.host` in the other process."""

    def __init__(self, lan, host):
        self.process = lan.popen(
            host,
            [sys.executable, __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __getattr__(self, command):
        def call(**arguments):
            print(json.dumps([command, arguments]), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

        return call

    def sees(self, condition):
        """What the browser shows, once it meets `condition`."""
        deadline = time.monotonic() + 60
        while not condition(view := self.view()):
            assert time.monotonic() < deadline, view
            time.sleep(0.05)
        return view

    def sees_tables(self, *names):
        return self.sees(lambda view: names_of(view["tables"]) == sorted(names))["tables"]


class Commands:
    def __init__(self):
        self.identity = Identity()
        self.links = []
        self.sought = b""
        self.changes = 0

    async def become(self, seed):
        self.identity = Identity(bytes.fromhex(seed))

    async def host(self, table, interface=None, port=0, **details):
        self.info = replace(TableInfo(table, 4, 1, "boxed"), **details)
        self.listener = Listener(
            self.identity,
            describe=lambda: self.info,
            doors={Role.PLAYER: Door(lambda key: Admission.NEWCOMER, self.links.append)},
        )
        self.port = await self.listener.start(interface, port)
        self.announcer = Announcer(interface)
        self.announcer.announce(self.port, self.identity.key, self.info)
        await asyncio.sleep(0)  # which opens its sockets
        return {
            "port": self.port,
            "key": self.identity.key.hex(),
            "hosts": local_hosts(interface),
            "problem": self.announcer.problem,
        }

    async def seat(self, taken):
        """Change how many seats are taken. None starts the game."""
        self.info = taken and replace(self.info, taken=taken)
        self.announcer.announce(self.port, self.identity.key, self.info)

    async def withdraw(self):
        await self.announcer.close()

    async def browse(self, interface=None, sought=""):
        self.sought = bytes.fromhex(sought)
        self.browser = await Browser(interface).__aenter__()
        self.browser.on_change = lambda: setattr(self, "changes", self.changes + 1)

    async def view(self):
        return {
            "tables": [asdict(table) for table in self.browser.tables()],
            "unanswered": [[each.table, each.addresses] for each in self.browser.unanswered()],
            "addresses": self.browser.addresses_of(self.sought),
            "problem": self.browser.problem,
            "changes": self.changes,
        }

    async def find(self, name, wait=60):
        """The tables, or the advice."""
        await (transport := TcpTransport(None)).browse(True, (Listed.OPEN,))
        try:
            return [asdict(table) for table in await open_tables(name, transport, wait)]
        except SpiteError as error:
            return str(error)
        finally:
            await transport.close()

    async def join(self, addresses, count=1):
        """The listener's key, or the error, for each of `count` diallers."""

        async def one():
            try:
                self.links.append(link := await dial(Identity(), [*map(tuple, addresses)]))
            except LinkError as error:
                return str(error)
            return link.key.hex()

        return await asyncio.gather(*(one() for _ in range(count)))

    async def hold_mdns_port(self):
        self.held = socket.socket(type=socket.SOCK_DGRAM)
        self.held.bind(("", PORT))

    async def free_mdns_port(self):
        self.held.close()

    async def advertise(self, count, hosts, text):
        """Advertisements with no table behind them."""
        from zeroconf import ServiceInfo
        from zeroconf.asyncio import AsyncZeroconf

        self.zeroconf = AsyncZeroconf()
        for _ in range(count):
            name = f"{Identity().key.hex()[:12]}.{SERVICE}"
            service = ServiceInfo(SERVICE, name, port=9, properties=text, parsed_addresses=hosts)
            await self.zeroconf.async_register_service(service, cooperating_responders=True)

    async def advertise_unspeakable_names(self, source):
        """Names that grow too long for DNS once their bad UTF-8 has been replaced."""

        def name(*labels):
            return b"".join(bytes([len(label)]) + label for label in labels) + b"\0"

        def record(owner, kind, data):
            return owner + struct.pack("!HHIH", kind, 1, 4500, len(data)) + data

        service = SERVICE.encode().split(b".")[:-1]
        bad, good = b"\xff" * 60, name(b"p2pspite-1", *service)
        packets = [
            [record(name(*service), 12, name(bad, *service))],
            [record(name(*service), 12, name(b"a.b", b"\x1b", *service))],
            [record(name(*service), 12, good), record(good, 33, bytes(6) + name(bad, b"local"))],
        ]
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.bind((source, PORT))
            for records in packets:
                header = struct.pack("!6H", 0, 0x8400, 0, len(records), 0, 0)
                sender.sendto(header + b"".join(records), ("224.0.0.251", PORT))


async def serve():
    loop = asyncio.get_running_loop()
    stray = []
    loop.set_exception_handler(lambda _, found: stray.append(found))
    commands = Commands()
    while line := await asyncio.to_thread(sys.stdin.readline):
        command, arguments = json.loads(line)
        answer = await getattr(commands, command)(**arguments)
        assert not stray, stray
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    event_loop.run(serve())
