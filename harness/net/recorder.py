"""Writes every packet on an adapter to a file. Root starts it in a network namespace.

python harness/net/recorder.py ADAPTER FILE
"""

import socket
import sys
from pathlib import Path

_EVERY_PROTOCOL = 0x0003

if __name__ == "__main__":
    with (
        socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(_EVERY_PROTOCOL)) as wire,
        Path(sys.argv[2]).open("wb", buffering=0) as recording,
    ):
        wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 24)
        wire.bind((sys.argv[1], 0))
        print("ready", flush=True)
        while True:
            recording.write(wire.recv(1 << 17))
