"""A cable with a delay, for kernels that have no netem. Root starts it in a network namespace.

    python harness/net/slow_line.py NAME NAME SECONDS

It makes two TUN devices, prints a line, and then gives each the other's packets, that much later.
"""

import fcntl
import os
import select
import struct
import sys
import time
from collections import deque
from contextlib import suppress

_TUNSETIFF = 0x400454CA
_TUN_WITH_NO_HEADER = 0x1001


def device(name: str) -> int:
    handle = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(handle, _TUNSETIFF, struct.pack("16sH", name.encode(), _TUN_WITH_NO_HEADER))
    return handle


def carry(one: int, other: int, delay: float) -> None:
    on_the_way: deque[tuple[float, int, bytes]] = deque()
    while True:
        wait = max(0.0, on_the_way[0][0] - time.monotonic()) if on_the_way else None
        for end in select.select([one, other], [], [], wait)[0]:
            far_end = other if end == one else one
            on_the_way.append((time.monotonic() + delay, far_end, os.read(end, 65536)))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            _, far_end, packet = on_the_way.popleft()
            with suppress(OSError):  # that end is down
                os.write(far_end, packet)


if __name__ == "__main__":
    ends = device(sys.argv[1]), device(sys.argv[2])
    print("ready", flush=True)
    carry(*ends, float(sys.argv[3]))
