"""Homes far apart, as network namespaces: each is a machine behind a router of its own.

The routers translate addresses, let in only what they are told to, and pass no multicast. Every
machine has the same private address, as happens with real homes. A packet takes ONE_WAY seconds
from one to another. The VPN needs Debian's wireguard-go and wireguard-tools.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.net.namespaces import Lan

ONE_WAY = 0.05
MACHINE, ROUTER = "192.168.1.10", "192.168.1.1"
VPN_PORT = 51820

_SLOW_LINE = Path(__file__).with_name("slow_line.py")
_FIREWALL = """
table ip router {
    chain forwarded { type nat hook prerouting priority -100; }
    chain outwards { type nat hook postrouting priority 100; oifname "eth0" masquerade random; }
    chain strangers { type filter hook input priority 0; iifname "eth0" drop; }
}
"""


def has_vpn() -> bool:
    return all(map(shutil.which, ("wg", "wireguard-go")))


class Internet:
    """Takes over a Lan: its first half become the routers, and the rest their machines."""

    def __init__(self, lan: Lan) -> None:
        self._lan = lan
        self.homes = lan.hosts // 2
        for home in range(self.homes):
            self._connect(home)

    def popen(self, home: int, argv: Sequence[Any], **options: Any) -> subprocess.Popen:
        return self._lan.popen(self.homes + home, argv, **options)

    def run(self, home: int, argv: Sequence[Any], stdin: str | None = None) -> str:
        return self._lan.run(self.homes + home, argv, stdin)

    def forward(self, home: int, protocol: str, port: int) -> str:
        """Open a port of a home's router to its machine, and give the address to call."""
        rule = f'iifname "eth0" {protocol} dport {port} dnat to {MACHINE}'
        self._lan.run(home, ["nft", f"add rule ip router forwarded {rule}"])
        return f"{self._lan.address(home)}:{port}"

    def start_vpn(self) -> list[str]:
        """WireGuard from every other home to the first. Gives each home's address in it."""
        addresses = [f"10.9.0.{home + 1}" for home in range(self.homes)]
        # WireGuard's control sockets share one folder, whatever the namespace.
        names = [f"wg{os.getpid()}-{home}" for home in range(self.homes)]
        keys = [self._start_wireguard(*each) for each in enumerate(names)]
        endpoint = self.forward(0, "udp", VPN_PORT)
        for home, name in enumerate(names):
            self._ip(self.homes + home, f"address add {addresses[home]}/24 dev {name}")
            self._ip(self.homes + home, f"link set {name} up")
        for home in range(1, self.homes):
            guest = ["peer", keys[home], "allowed-ips", addresses[home]]
            self.run(0, ["wg", "set", names[0], *guest])
            hub = ["peer", keys[0], "allowed-ips", "10.9.0.0/24", "endpoint", endpoint]
            self.run(home, ["wg", "set", names[home], *hub, "persistent-keepalive", 25])
        return addresses

    def _start_wireguard(self, home: int, name: str) -> str:
        """Gives its public key."""
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        process = self.popen(home, ["wireguard-go", "--foreground", name], **quiet)
        while name not in self.run(home, ["wg", "show", "interfaces"]).split():
            if process.poll() is not None:
                raise RuntimeError(f"wireguard-go ended with status {process.returncode}")
            time.sleep(0.02)
        secret = self.run(home, ["wg", "genkey"]).strip()
        own = ["listen-port", VPN_PORT, "private-key", "/dev/stdin"]
        self.run(home, ["wg", "set", name, *own], secret)
        return self.run(home, ["wg", "pubkey"], secret).strip()

    def _connect(self, home: int) -> None:
        lan, machine = self._lan, self.homes + home
        cable = [sys.executable, "-S", _SLOW_LINE, "inside", "uplink", ONE_WAY / 2]
        if not lan.popen(home, cable, stdout=subprocess.PIPE).stdout.readline():
            raise RuntimeError("a TUN device could not be made")
        namespace = lan.run(machine, ["ip", "netns", "identify"]).strip()
        self._ip(home, f"link set uplink netns {namespace}")
        self._ip(home, f"address add {ROUTER}/24 dev inside", "link set inside up")
        self._ip(machine, "link delete eth0", f"address add {MACHINE}/24 dev uplink")
        self._ip(machine, "link set uplink up", f"route add default via {ROUTER}")
        lan.run(home, ["tee", "/proc/sys/net/ipv4/ip_forward"], "1")
        lan.run(home, ["nft", "-f", "-"], _FIREWALL)

    def _ip(self, host: int, *commands: str) -> None:
        self._lan.run(host, ["ip", "-batch", "-"], "\n".join(commands))
