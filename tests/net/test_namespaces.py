"""The test LAN's faults are real."""

import subprocess
import sys

import pytest

from harness.net.namespaces import Lan, unavailable

SENT = 1000
SEND = """
import socket
sender = socket.socket(type=socket.SOCK_DGRAM)
sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
for _ in range({}):
    sender.sendto(b"", ("10.77.0.255", 9))
"""


def delivered(lan):
    """How many of host 0's broadcasts reach hosts 1 and 2."""

    def counts():
        path = "/sys/class/net/eth0/statistics/rx_packets"
        return [int(lan.run(host, ["cat", path])) for host in (1, 2)]

    before = counts()
    lan.run(0, [sys.executable, "-S", "-c", SEND.format(SENT)])
    return [after - start for start, after in zip(before, counts(), strict=True)]


def test_loss_and_cuts_drop_packets_until_healed(make_lan):
    lan = make_lan(3)
    lan.lose(20)
    lan.cut(1, 0)
    assert delivered(lan) == pytest.approx([0, 0.8 * SENT], abs=80)
    lan.heal()
    assert delivered(lan) == pytest.approx([SENT, SENT], abs=20)


@pytest.mark.skipif(bool(unavailable()), reason=str(unavailable()))
def test_a_failure_leaves_no_process_and_no_namespace():
    with pytest.raises(ZeroDivisionError), Lan(1) as lan:
        namespace = lan.run(0, ["ip", "netns", "identify"]).strip()
        sleeper = lan.popen(0, ["sleep", "1000"])
        raise ZeroDivisionError
    assert sleeper.returncode is not None
    remaining = subprocess.check_output(["ip", "netns", "list"], text=True)
    assert namespace.removesuffix("-0") not in remaining
