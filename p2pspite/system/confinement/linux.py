"""Inside a confined process on Linux: Landlock for files and signals, and seccomp for the rest."""

import ctypes
import os
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, abi

from p2pspite.system.confinement.walls import Walls

assert sys.platform == "linux"

_SYSTEM = """
    usr bin sbin lib lib32 lib64 nix/store gnu/store dev/zero dev/random dev/urandom
    etc/ld.so.cache etc/localtime etc/locale.alias etc/os-release etc/ssl/openssl.cnf
    etc/crypto-policies proc/cpuinfo proc/meminfo proc/self/maps proc/self/statm proc/self/status
    sys/devices/system/cpu sys/kernel/mm/transparent_hugepage
"""
_SETTINGS_OF_INTERPRETERS = ("java", "python3", "perl", "mono", "php", "R")
_ON_A_FILE = AccessFs.EXECUTE | AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_READ = AccessFs.EXECUTE | AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = (
    _ON_A_FILE
    | AccessFs.READ_DIR
    | AccessFs.REFER
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.MAKE_SYM
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
)
_NO_NEW_PRIVILEGES = 38
_SECCOMP = {"x86_64": 317, "aarch64": 277}
_SET_FILTER, _NEW_LISTENER = 1, 8


def system_files() -> list[Path]:
    """What any program may need, and which says nothing of whoever runs it."""
    settings = (
        path for name in _SETTINGS_OF_INTERPRETERS for path in Path("/etc").glob(f"{name}*")
    )
    return [*(Path("/", name) for name in _SYSTEM.split()), *settings]


def restrict(walls: Walls, readable: list[Path], listable: list[Path]) -> list[str]:
    """As far as this kernel can. Gives what is left open that the probe cannot try."""
    libc = ctypes.CDLL(None)
    libc.prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
    # Both bind only the thread that asks, and those that it starts.
    gaps = ["act through a thread"] if len([*Path("/proc/self/task").glob("*")]) > 1 else []
    rights = dict.fromkeys(listable, AccessFs.READ_DIR) | dict.fromkeys(readable, _READ)
    with suppress(landlock.LandlockError):
        _restrict_files(rights | dict.fromkeys((walls.scratch, Path(os.devnull)), _WRITE))
    with socket.socket(fileno=walls.line) as line:
        if (listener := _filter_calls(libc, walls.call_filter)) < 0:
            return [*gaps, "start any number of processes"]
        socket.send_fds(line, [b"!"], [listener])
        os.close(listener)
    return gaps


def _restrict_files(rights: dict[Path, AccessFs]) -> None:
    version = landlock.get_abi_version()
    known = abi.get_supported_fs(version)
    rules = landlock.create_ruleset(
        landlock.RulesetAttr(known, 0, abi.get_supported_scope(version))
    )
    for path, allowed in rights.items():
        with suppress(OSError):  # it is not there
            place = os.open(path, os.O_PATH)
            if allowed := allowed & (known if path.is_dir() else known & _ON_A_FILE):
                landlock.add_rule(rules, landlock.PathBeneathAttr(allowed, place))
            os.close(place)
    landlock.restrict_self(rules, None)
    os.close(rules)


def _filter_calls(libc: ctypes.CDLL, program: bytes) -> int:
    """Gives the listener that is asked before each new process or thread, or else -1."""
    if not program or not (call := _SECCOMP.get(os.uname().machine)):
        return -1
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    return int(libc.syscall(*map(ctypes.c_long, (call, _SET_FILTER, _NEW_LISTENER)), header))
