"""Tests of what a game on the LAN needs from this machine and its network."""

import asyncio
import enum
import secrets
import socket
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from p2pspite import system
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.crypto.identity import Identity
from p2pspite.net import mdns
from p2pspite.net.addresses import (
    GUEST_PORT,
    Address,
    OwnAddress,
    format_address,
    host_for_phones,
    own_addresses,
)
from p2pspite.net.announcer import Announcer
from p2pspite.net.dial import over_tcp, probe
from p2pspite.net.discovery import Browser
from p2pspite.net.handshake import Admission
from p2pspite.net.link import LinkError, Refused, Role, Unreachable
from p2pspite.net.listener import Door, Listener
from p2pspite.net.table_info import TableInfo, version_advice
from p2pspite.storage import home
from p2pspite.storage.identities import KnownPlayers, claim_identity
from p2pspite.system import files

_SHORTEST_LISTEN = 1.0
_PROBE_TIME = 3.0
_MAX_TABLES_TRIED = 8

_FIREWALL_ADVICE = {
    "win32": (
        "Windows blocks incoming connections on a network marked Public. In Settings, under "
        "Network & internet, mark this one Private. Then let Python or p2pspite through in "
        "Windows Security, under Firewall & network protection."
    ),
    "darwin": (
        "In System Settings, let Python or p2pspite accept incoming connections under Network, "
        "Firewall, Options. Allow your terminal under Privacy & Security, Local Network."
    ),
    "linux": (
        f"A firewall must let in UDP port {mdns.PORT} and each player's TCP port, "
        f"and for phones TCP port {GUEST_PORT}. "
        "For `p2pspite host --port 40123`, use one of:\n"
        f"sudo ufw allow {mdns.PORT}/udp && sudo ufw allow 40123,{GUEST_PORT}/tcp\n"
        f"sudo firewall-cmd --add-service=mdns --add-port=40123/tcp --add-port={GUEST_PORT}/tcp"
    ),
}


class Grade(enum.Enum):
    """How much a finding matters."""

    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True)
class Diagnosis:
    verdict: Grade
    subject: str
    words: str


def general_advice(platform: str = system.NAME) -> list[str]:
    """The causes that no test on one machine can tell apart. Lines after the first are commands."""
    return [
        _FIREWALL_ADVICE.get(platform, _FIREWALL_ADVICE["linux"]),
        "Guest, hotel and campus Wi-Fi often keep devices apart, and no setting here can help. "
        "Use another network, a cable, or a phone's hotspot.",
        "Some routers and VPNs drop only multicast. Then join by address, with the command on "
        "the host's screen. To test that address: p2pspite doctor HOST:PORT",
    ]


async def examine(
    interface: str | None, target: Address | None, wait: float
) -> AsyncIterator[Diagnosis]:
    owned = own_addresses(interface)
    yield _data_folder()
    yield _network(owned, interface)
    if owned:
        yield _for_phones(host_for_phones(interface))
        async for finding in _as_a_host(owned[0], interface, max(wait, _SHORTEST_LISTEN)):
            yield finding
    if target is not None:
        yield await _reach(format_address(target), [target], None, interface)


def _data_folder() -> Diagnosis:
    trial = home.home() / f".doctor-{secrets.token_hex(4)}"
    try:
        home.write_whole(trial, b"trial")
        files.remove(trial)
        with claim_identity() as identity:
            KnownPlayers().warning("", identity.key)
    except SpiteError as error:
        return Diagnosis(Grade.FAULT, "Data folder", str(error))
    return Diagnosis(Grade.OK, "Data folder", f"{home.home()} can be read and written.")


def _network(owned: list[OwnAddress], interface: str | None) -> Diagnosis:
    reachable = [own for own in owned if interface or not own.ip.is_loopback]
    if not reachable:
        return Diagnosis(Grade.FAULT, "Network", mdns.NO_NETWORK)
    words = f"this machine is at {listed([f'{own.ip} ({own.adapter})' for own in reachable])}."
    if all(own.is_virtual for own in reachable):
        words += " That seems to be only a VPN or a virtual network, which others may not be on."
        return Diagnosis(Grade.NOTE, "Network", words)
    return Diagnosis(Grade.OK, "Network", words)


def _for_phones(host: str) -> Diagnosis:
    where = format_address((host, GUEST_PORT))
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, GUEST_PORT), family=family).close()
    except OSError:
        words = f"{where} is in use, so a new code gets any free port. --guest-port N fixes one."
        return Diagnosis(Grade.NOTE, "Phones", words)
    return Diagnosis(Grade.OK, "Phones", f"a guest's code leads to {where}, which is free.")


async def _as_a_host(
    own: OwnAddress, interface: str | None, wait: float
) -> AsyncIterator[Diagnosis]:
    """Listen and announce as a player does, then look for ourselves and for tables."""
    identity = Identity()
    door = Door(_admit_nobody, lambda _: None)
    listener = Listener(identity, describe=lambda: None, doors=dict.fromkeys(Role, door))
    announcer = Announcer(interface)
    try:
        port = await listener.start(interface, 0)
        yield await _listening((own.scoped, port))
        announcer.announce(port, identity.key, None)
        async with Browser(interface) as browser:
            if browser.problem not in (None, mdns.NO_NETWORK):
                yield Diagnosis(Grade.FAULT, "mDNS", str(browser.problem))
                return
            await asyncio.sleep(wait)
            yield _multicast(heard_ourselves=bool(browser.addresses_of(identity.key)))
            for finding in await _tables(browser, interface):
                yield finding
    finally:
        await announcer.close()
        await listener.close()


def _admit_nobody(key: bytes) -> Admission:
    raise Refused("This is `p2pspite doctor`, and not a table.")


async def _listening(address: Address) -> Diagnosis:
    try:
        await probe([address], wait=_PROBE_TIME)
    except Unreachable:
        words = "this machine cannot connect to itself. Its firewall is the likely cause."
        return Diagnosis(Grade.FAULT, "Listening", words)
    except Refused:
        pass  # It answered that it has no table, which is true.
    return Diagnosis(Grade.OK, "Listening", "a TCP port opens, and answers this machine.")


def _multicast(heard_ourselves: bool) -> Diagnosis:
    if heard_ourselves:
        words = f"UDP port {mdns.PORT} is usable, and this machine hears its own announcement."
        return Diagnosis(Grade.OK, "Multicast", words)
    words = (
        "this machine does not hear its own announcement. "
        f"A firewall or a VPN is probably blocking UDP port {mdns.PORT}."
    )
    return Diagnosis(Grade.FAULT, "Multicast", words)


async def _tables(browser: Browser, interface: str | None) -> list[Diagnosis]:
    findings = [_answer(each.address, each.info) for each in browser.tables()]
    findings += await asyncio.gather(
        *(
            _reach(f"Advertised table {each.table!r}", each.addresses, each.fingerprint, interface)
            for each in browser.unanswered()[:_MAX_TABLES_TRIED]
        )
    )
    nothing = "none is advertised. If one is open, its multicast does not get here."
    return findings or [Diagnosis(Grade.NOTE, "Tables", nothing)]


async def _reach(
    subject: str, addresses: Sequence[Address], fingerprint: str | None, interface: str | None
) -> Diagnosis:
    try:
        address, _, info = await probe(
            addresses, fingerprint=fingerprint, connect=over_tcp(interface), wait=_PROBE_TIME
        )
    except Unreachable as error:
        cause = "The table has closed or crashed, or the host's firewall or the Wi-Fi blocks it."
        return Diagnosis(Grade.FAULT, subject, f"{error.tried} {cause}")
    except LinkError as error:
        return Diagnosis(Grade.NOTE, subject, f"p2pspite answers. {error}")
    return _answer(address, info)


def _answer(address: Address, info: TableInfo) -> Diagnosis:
    subject = f"Table {info.table!r}"
    words = f"answers at {format_address(address)}, with {info.taken} of {info.seats} seats taken."
    if advice := version_advice(info.version):
        return Diagnosis(Grade.FAULT, subject, f"{words} {advice}")
    if info.taken == info.seats:
        return Diagnosis(Grade.NOTE, subject, f"{words} It is full.")
    return Diagnosis(Grade.OK, subject, words)
