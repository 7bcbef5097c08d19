"""Socket options, and what each system's errors mean."""

import errno
import socket
from contextlib import suppress
from typing import Any

from p2pspite.system import IS_WINDOWS, NAME

MIXES_MULTICAST = NAME == "linux"
"""Whether one socket is sure to be able to join groups of both IP versions."""

# macOS says EHOSTDOWN once a neighbour has failed to answer a few times.
_NO_ANSWER = (errno.EHOSTUNREACH, errno.EHOSTDOWN, errno.ETIMEDOUT)
_NO_NETWORK = (errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL)
_CALLER_HAS_GONE = (errno.ECONNRESET, errno.ENOTCONN)
_WSAEACCES = 10013


class Listening(socket.socket):
    """A listening socket that reports a caller who has gone with an error that asyncio skips."""

    def accept(self) -> tuple[socket.socket, Any]:
        try:
            return super().accept()
        except OSError as error:
            if error.errno not in _CALLER_HAS_GONE:
                raise
            raise ConnectionAbortedError(*error.args) from error


def allow_quick_rebind(listening: socket.socket) -> None:
    """Windows rebinds at once anyway, and there this option would let two programs share a port."""
    if not IS_WINDOWS:
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)


def send_at_once(tcp: socket.socket) -> None:
    """asyncio turns Nagle's delay off only on a socket that names its protocol, unlike Windows'."""
    with suppress(OSError):  # it may have been reset already
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def is_port_taken(error: OSError) -> bool:
    """Windows denies access to a port that another program, or Hyper-V, keeps to itself."""
    return error.errno == errno.EADDRINUSE or _is_denied_by_windows(error)


def is_unanswered(error: OSError) -> bool:
    """Whether lost packets or a firewall can be the cause."""
    is_filtered = error.errno in (errno.EACCES, errno.EPERM) or _is_denied_by_windows(error)
    return error.errno in _NO_ANSWER or is_filtered


def is_off_the_network(error: OSError) -> bool:
    return error.errno in _NO_NETWORK


def _is_denied_by_windows(error: OSError) -> bool:
    return _WSAEACCES in (error.errno, getattr(error, "winerror", None))
