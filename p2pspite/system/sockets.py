"""Socket options, and what each system's errors mean."""

import errno
import socket

from p2pspite.system import IS_WINDOWS, NAME

MIXES_MULTICAST = NAME == "linux"
"""Whether one socket is sure to be able to join groups of both IP versions."""

# macOS says EHOSTDOWN once a neighbour has failed to answer a few times.
_NO_ANSWER = (errno.EHOSTUNREACH, errno.EHOSTDOWN, errno.ETIMEDOUT)
_NO_NETWORK = (errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL)
_WSAEACCES = 10013


def allow_quick_rebind(listening: socket.socket) -> None:
    """Windows rebinds at once anyway, and there this option would let two programs share a port."""
    if not IS_WINDOWS:
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)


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
