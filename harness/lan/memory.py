"""A network in memory. Only TCP, TLS and mDNS are stood in for: links and handshakes are real."""

import asyncio
import contextvars
import itertools
import shutil
from typing import NamedTuple

from p2pspite.crypto.identity import fingerprint
from p2pspite.net.dial import Reached, unreachable
from p2pspite.net.discovery import FoundTable
from p2pspite.net.link import Link
from p2pspite.net.listener import PortTaken
from p2pspite.net.mdns import NO_NETWORK

DELAY = 0.002


class Boot(NamedTuple):
    """A machine from one start to its next crash. What ran before a crash keeps the old folder."""

    machine: "Machine"
    folder: object


BOOT = contextvars.ContextVar("boot")


class Network:
    def __init__(self):
        self.machines = []
        self.wires = []
        self.cuts = set()  # pairs of machines
        self.numbers = itertools.count(1)

    def joins(self, one, other):
        is_cut = frozenset((one, other)) in self.cuts
        return one is other or (one.is_plugged_in and other.is_plugged_in and not is_cut)

    def cut(self, one, other):
        self.cuts.add(frozenset((one, other)))

    def transport(self, interface):
        return MemoryTransport(BOOT.get())


class Machine:
    def __init__(self, network, folder):
        self.network = network
        self.boot = Boot(self, folder)
        self.is_plugged_in = True
        self.transports = []
        self.readdress()
        network.machines.append(self)

    def readdress(self):
        number = next(self.network.numbers)
        self.address = f"10.0.{number // 256}.{number % 256}"

    def crash(self, *, resets):
        """With `resets` only the program dies, and its system closes the sockets."""
        folder = self.boot.folder
        survivor = folder.with_name(f"{folder.name.partition('~')[0]}~{next(self.network.numbers)}")
        if folder.exists():
            shutil.copytree(folder, survivor)
        self.boot, self.transports = Boot(self, survivor), []
        for wire in self.network.wires:
            if wire.machine is self:
                if resets:
                    wire.abort()
                wire.is_broken = True


class Wire(asyncio.Transport):
    """One end of a connection. Once something sent is lost, so is all that follows."""

    def __init__(self, machine, link):
        super().__init__()
        self.machine, self.address, self.link = machine, machine.address, link
        self.other = None
        self.is_broken = self._is_closed = False
        self._arrives_at = 0.0

    def write(self, data):
        self._send(self.other.link.data_received, data)

    def abort(self):
        if not self._is_closed:
            self._send(self.other.link.connection_lost, None)
            self._is_closed = True
            self.machine.network.wires.remove(self)

    def is_closing(self):
        return self._is_closed

    def get_extra_info(self, name, default=None):
        return (self.other.address, 0) if name == "peername" else default

    def get_write_buffer_size(self):
        return 0

    def pause_reading(self):
        pass

    resume_reading = pause_reading

    def _send(self, call, argument):
        has_moved = any(end.address != end.machine.address for end in (self, self.other))
        self.is_broken |= has_moved or not self.machine.network.joins(
            self.machine, self.other.machine
        )
        if not self.is_broken:
            loop = asyncio.get_running_loop()
            self._arrives_at = max(self._arrives_at + 1e-7, loop.time() + DELAY)
            loop.call_at(self._arrives_at, self.other.take, call, argument)

    def take(self, call, argument):
        if not (self._is_closed or self.is_broken):
            call(argument)


class PlainLink(Link):
    async def secure(self, context):
        self._tls = self._tcp


class MemoryTransport:
    search_problem = None

    def __init__(self, boot):
        self._boot, self._machine, self._network = boot, boot.machine, boot.machine.network
        self.listener = self.port = self.advertised = self.context = None
        self._is_browsing = False

    @property
    def hosts(self):
        return [self._machine.address]

    @property
    def problem(self):
        return None if self._machine.is_plugged_in else NO_NETWORK

    async def listen(self, listener, port):
        if port in (each.port for each in self._machine.transports):
            raise PortTaken(f"Cannot listen on port {port}.")
        self.listener, self.port = listener, port or 40000 + next(self._network.numbers)
        self.context = contextvars.copy_context()
        if self._boot is self._machine.boot:
            self._machine.transports.append(self)
        return self.port

    async def connect(self, addresses, is_wanted, seconds):
        await asyncio.sleep(DELAY)
        failures = dict.fromkeys(addresses, "no answer")
        for machine in self._reachable():
            for address in (each for each in addresses if each[0] == machine.address):
                failures[address] = "nothing listens on that port"
                for theirs in machine.transports:
                    key = theirs.listener._identity.key
                    if theirs.port == address[1] and is_wanted(key):
                        return Reached(await self._link_to(theirs), address, key)
        if "no answer" in failures.values():
            await asyncio.sleep(seconds)
        raise unreachable(failures)

    def advertise(self, port, key, info):
        self.advertised = key, info

    async def browse(self, is_on, kinds=()):
        self._is_browsing, self._kinds = is_on, kinds

    def tables(self):
        return [
            FoundTable(info, address, (address,), fingerprint(key))
            for address, key, info in self._advertisements()
            if info and info.kind in self._kinds
        ]

    def addresses_of(self, key):
        return [address for address, theirs, _ in self._advertisements() if theirs == key]

    async def follow_addresses(self):
        return None

    async def close(self):
        if self in self._machine.transports:
            self._machine.transports.remove(self)

    def _reachable(self):
        is_running = self._boot is self._machine.boot
        machines = self._network.machines if is_running else []
        return [each for each in machines if self._network.joins(self._machine, each)]

    def _advertisements(self):
        for machine in self._reachable() if self._is_browsing else ():
            for each in machine.transports:
                if each.advertised:
                    yield (machine.address, each.port), *each.advertised

    async def _link_to(self, theirs):
        near, far = Wire(self._machine, PlainLink()), Wire(theirs._machine, PlainLink())
        near.other, far.other = far, near
        self._network.wires += [near, far]
        for end in (near, far):
            end.link.connection_made(end)
        theirs.context.run(theirs.listener.greet, far.link)
        await near.link.secure(None)
        return near.link
