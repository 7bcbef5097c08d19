"""Addresses: reading and writing them, and which ones this machine has."""

import ipaddress
import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from p2pspite.common.errors import UsageError
from p2pspite.common.text import clean, listed

Address = tuple[str, int]
IP = ipaddress.IPv4Address | ipaddress.IPv6Address

MAX_PORT = 65535
GUEST_PORT = 7748  # always the same, so that one firewall rule serves every evening
MAX_ADDRESSES = 8
"""How many of one machine's addresses are advertised."""

_DOCUMENTATION_ADDRESSES = {socket.AF_INET: "203.0.113.1", socket.AF_INET6: "2001:db8::1"}
_HOST_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}")
_SCOPE = re.compile(r"[\w.-]{1,32}", re.ASCII)
_VIRTUAL_ADAPTER = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vboxnet|lx[cd]|podman|cni|u?tun|tap|wg|zt|awdl|llw)"
    r"|tailscale|virtual|vmware|vpn",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OwnAddress:
    """An address of this machine, and the adapter that has it."""

    ip: IP
    prefix: int
    adapter: str
    index: int

    @property
    def scoped(self) -> str:
        """The form that a socket can be bound to."""
        return f"{self.ip}%{self.index}" if _needs_scope(self.ip) else str(self.ip)

    @property
    def is_virtual(self) -> bool:
        """Whether the adapter seems to belong to a VPN, a container or a virtual machine."""
        return bool(_VIRTUAL_ADAPTER.search(self.adapter))

    def is_beside(self, other: IP) -> bool:
        """Whether `other` is on the same subnet."""
        return other in ipaddress.ip_network((self.ip, self.prefix), strict=False)


def parse_address(text: str) -> Address | None:
    """Read HOST:PORT or [IPV6]:PORT. None if the text is something else, such as a table's name."""
    text = text.strip()
    if bare := parse_ip(text.removeprefix("[").removesuffix("]")):
        example = format_address((str(bare), 40123))
        raise UsageError(f"{text} has no port. Add the one on the host's screen, as in {example}.")
    host, colon, port = text.rpartition(":")
    if host.startswith("[") and host.endswith("]"):
        host = host[1:-1]
        looks_right = parse_ip(host) is not None
    else:
        is_number = re.fullmatch(r"-?[0-9]+", port)
        looks_right = bool(_HOST_NAME.fullmatch(host) and (is_number or parse_ip(host)))
    if not colon or not looks_right:
        return None
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 1 <= int(port) <= MAX_PORT:
        raise UsageError(f"{clean(port, 20)!r} is not a port. Use a number from 1 to {MAX_PORT}.")
    return host, int(port)


def format_address(address: Address) -> str:
    host, port = address
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    return bool((ip := parse_ip(host)) and ip.is_loopback)


def parse_ip(host: str) -> IP | None:
    """The IP address in `host`, less its scope, which means nothing on another machine."""
    bare, percent, scope = host.partition("%")
    if percent and not (":" in bare and _SCOPE.fullmatch(scope)):
        return None
    try:
        ip = ipaddress.ip_address(bare)
    except ValueError:
        return None
    return ip.ipv4_mapped or ip if isinstance(ip, ipaddress.IPv6Address) else ip


def own_addresses(interface: str | None = None) -> list[OwnAddress]:
    """This machine's usable addresses, best first; or only the one that `interface` names."""
    import ifaddr

    found = [
        OwnAddress(ip, entry.network_prefix, adapter.nice_name, adapter.index or 0)
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if (ip := parse_ip(entry.ip if isinstance(entry.ip, str) else entry.ip[0]))
    ]
    # macOS gives its loopback adapter a link-local address too, which no other machine can reach.
    inward = {own.adapter for own in found if own.ip.is_loopback}
    found = [own for own in found if not (own.ip.is_link_local and own.adapter in inward)]
    routed = _default_route_source()
    main = next((own.adapter for own in found if own.ip == routed), None)
    usable = sorted(filter(_can_bind, found), key=partial(_rank, main))
    return usable if interface is None else [_chosen(interface, usable)]


def local_hosts(interface: str | None) -> list[str]:
    """The addresses others could reach this machine at, best first. Loopback with no network."""
    owned = own_addresses(interface)
    reachable = [own for own in owned if not own.ip.is_loopback] or owned[:1]
    return list(dict.fromkeys(str(own.ip) for own in reachable))[:MAX_ADDRESSES] or ["127.0.0.1"]


def host_for_phones(interface: str | None) -> str:
    """The address that phones on the Wi-Fi can reach, even where a VPN has the default route."""

    def rank(own: OwnAddress) -> tuple[bool, ...]:
        is_a_tunnel = own.is_virtual or own.prefix == own.ip.max_prefixlen
        return own.ip.is_loopback, is_a_tunnel, own.ip.version == 6, own.ip.is_link_local

    owned = (own for own in own_addresses(interface) if not _needs_scope(own.ip))  # no URL can
    return next((str(own.ip) for own in sorted(owned, key=rank)), "127.0.0.1")


def with_scopes(host: str) -> list[str]:
    """The ways to reach `host`: a link-local address with no scope may be on any adapter."""
    ip = parse_ip(host)
    if ip is None or "%" in host or not _needs_scope(ip):
        return [host]
    indexes = dict.fromkeys(own.index for own in own_addresses() if _needs_scope(own.ip))
    return [f"{host}%{index}" for index in indexes] or [host]


def _needs_scope(ip: IP) -> bool:
    return ip.version == 6 and ip.is_link_local


def _rank(main_adapter: str | None, own: OwnAddress) -> tuple[bool, bool, bool, bool, int]:
    """The adapter with the default route comes first: it is surely plugged in."""
    ip, is_main = own.ip, own.adapter == main_adapter and not own.ip.is_link_local
    return ip.is_loopback, not is_main, own.is_virtual, ip.is_link_local, ip.version


def _default_route_source() -> IP | None:
    """Connecting a UDP socket looks the route up, and sends nothing."""
    for family, far_away in _DOCUMENTATION_ADDRESSES.items():
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as trial:
            trial.connect((far_away, 9))
            return parse_ip(trial.getsockname()[0])
    return None


def _can_bind(own: OwnAddress) -> bool:
    """A new IPv6 address is listed a second or two before it can be used."""
    try:
        family, *_, where = socket.getaddrinfo(own.scoped, 0, flags=socket.AI_NUMERICHOST)[0]
        with socket.socket(family, socket.SOCK_DGRAM) as trial:
            trial.bind(where)
    except OSError:
        return False
    return True


def _chosen(interface: str, usable: list[OwnAddress]) -> OwnAddress:
    ip = parse_ip(interface.strip().removeprefix("[").removesuffix("]"))
    for own in usable:
        if own.ip == ip:
            return own
    if ip and ip.is_loopback and _can_bind(alias := OwnAddress(ip, 8, "loopback", 0)):
        return alias
    choices = listed([str(own.ip) for own in usable], "or")
    advice = f"Give --interface {choices}" if usable else "Connect to a network"
    raise UsageError(f"{clean(interface, 60)!r} is not an address of this machine. {advice}.")
