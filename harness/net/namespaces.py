"""A LAN for tests: Linux network namespaces on one bridge, with no way out to any real network.

    with Lan(3) as lan:
        host = lan.popen(0, ["p2pspite", "host"])
        lan.lose(20)

It needs root, iproute2 and nftables. `unavailable()` says what is missing.
"""

import functools
import itertools
import os
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self


class LanError(RuntimeError):
    """A command that builds or changes the LAN failed."""


@functools.cache
def unavailable() -> str | None:
    """Why a Lan cannot be made here, or None if it can."""
    if sys.platform != "linux":
        return "network namespaces need Linux"
    for program, package in (("ip", "iproute2"), ("nft", "nftables")):
        if shutil.which(program) is None:
            return f"the test LAN needs `{program}`: install {package}"
    try:
        with Lan(1) as lan:
            lan.lose(1)
    except LanError as error:
        return f"network namespaces cannot be used, as they need root: {error}"
    return None


class Lan:
    """`hosts` machines, counted from 0, each with an adapter `eth0` and one address."""

    def __init__(self, hosts: int, *, ipv6_only: bool = False) -> None:
        self.hosts = hosts
        self._ipv6_only = ipv6_only
        self._name = f"p2pspite-{os.getpid()}-{secrets.token_hex(3)}"
        self._switch = f"{self._name}-switch"
        self._free_numbers = itertools.count(1)
        self._numbers = [next(self._free_numbers) for _ in range(hosts)]
        self._loss = 0.0
        self._cuts: set[tuple[int, int]] = set()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._build()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def address(self, host: int) -> str:
        number = self._numbers[host]
        return f"fd77::{number}" if self._ipv6_only else f"10.77.0.{number}"

    def command(self, host: int, argv: Sequence[Any]) -> list[str]:
        """The words that run a program on a host."""
        return self._on(self._namespace(host), argv)

    def popen(self, host: int, argv: Sequence[Any], **options: Any) -> subprocess.Popen:
        """Start a program on a host. It is killed, if need be, when the LAN is taken down."""
        process = subprocess.Popen(self.command(host, argv), **options)
        self._cleanup.callback(_end, process)
        return process

    def run(self, host: int, argv: Sequence[Any], stdin: str | None = None) -> str:
        """Run a short command on a host, such as `ip` or `nft`, and give its output."""
        return _run(self.command(host, argv), stdin)

    def readdress(self, host: int) -> str:
        """Take away a host's address and give it a new one, as DHCP may."""
        self._numbers[host] = next(self._free_numbers)
        _ip(self._namespace(host), "address flush dev eth0 scope global", self._assignment(host))
        return self.address(host)

    def lose(self, percent: float) -> None:
        """Drop this share of the packets between hosts, in each direction."""
        self._loss = percent
        self._filter()

    def cut(self, a: int, b: int) -> None:
        """Stop all packets between two hosts."""
        self.partition([[a], [b]])

    def partition(self, groups: Iterable[Iterable[int]]) -> None:
        """Stop all packets between hosts of different groups."""
        for ours, theirs in itertools.permutations(map(list, groups), 2):
            self._cuts.update(itertools.product(ours, theirs))
        self._filter()

    def heal(self) -> None:
        """Undo every loss, cut and partition."""
        self._loss = 0.0
        self._cuts.clear()
        self._filter()

    def _build(self) -> None:
        self._add_namespace(self._switch)
        _ip(self._switch, "link add lan type bridge mcast_snooping 0", "link set lan up")
        for host in range(self.hosts):
            namespace = self._namespace(host)
            self._add_namespace(namespace)
            _ip(
                self._switch,
                f"link add port{host} type veth peer name eth0 netns {namespace}",
                f"link set port{host} master lan up",
            )
            no_ipv6 = [] if self._ipv6_only else ["link set eth0 addrgenmode none"]
            _ip(namespace, *no_ipv6, "link set lo up", "link set eth0 up", self._assignment(host))

    def _assignment(self, host: int) -> str:
        if self._ipv6_only:
            return f"address add {self.address(host)}/64 dev eth0 nodad"
        return f"address add {self.address(host)}/24 dev eth0"

    def _filter(self) -> None:
        rules = [f'iifname "port{a}" oifname "port{b}" drop' for a, b in sorted(self._cuts)]
        if self._loss:
            rules.append(f"numgen random mod 10000 <= {max(0, round(self._loss * 100) - 1)} drop")
        script = [
            "add table bridge faults",
            "flush table bridge faults",
            "add chain bridge faults wire { type filter hook forward priority 0; }",
            *(f"add rule bridge faults wire {rule}" for rule in rules),
        ]
        _run(self._on(self._switch, ["nft", "-f", "-"]), "\n".join(script))

    def _namespace(self, host: int) -> str:
        return f"{self._name}-{range(self.hosts)[host]}"

    def _add_namespace(self, namespace: str) -> None:
        _run(["ip", "netns", "add", namespace])
        self._cleanup.callback(_remove_namespace, namespace)

    @staticmethod
    def _on(namespace: str, argv: Sequence[Any]) -> list[str]:
        return ["ip", "netns", "exec", namespace, *map(str, argv)]


def _ip(namespace: str, *commands: str) -> None:
    _run(["ip", "-netns", namespace, "-batch", "-"], "\n".join(commands))


def _run(argv: list[str], stdin: str | None = None) -> str:
    done = subprocess.run(argv, input=f"{stdin or ''}\n", capture_output=True, text=True)
    if done.returncode:
        raise LanError(f"{' '.join(argv)}: {done.stderr.strip()}")
    return done.stdout


def _end(process: subprocess.Popen) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _remove_namespace(namespace: str) -> None:
    """Whatever still runs in it descends from `popen`, and would keep it alive."""
    for pid in _run(["ip", "netns", "pids", namespace]).split():
        with suppress(ProcessLookupError):
            os.kill(int(pid), signal.SIGKILL)
    _run(["ip", "netns", "delete", namespace])
