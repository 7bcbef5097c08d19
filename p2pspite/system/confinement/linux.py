"""Inside a confined process on Linux: Landlock for files and signals, and seccomp for the rest."""

import ctypes
import os
import re
import resource
import struct
import sys
from contextlib import suppress
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, abi

from p2pspite.system.confinement.walls import MAX_THREADS, Walls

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
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER = 38, 22, 2
_NEW_USER, _NEW_MOUNTS = 0x10000000, 0x20000
_MOUNT_SETATTR, _HERE, _RECURSIVE = 442, -100, 0x8000
_READ_ONLY, _BIND, _PRIVATE = 1, 0x1000, 0x40000
_CAPABILITIES_V3, _READ_ANY_FILE, _OPEN_ANY_FILE = 0x20080522, 0b100, 0b10
_SPARE_TASKS = 1024  # for those that the user starts meanwhile

_libc = ctypes.CDLL(None)


def system_files() -> list[Path]:
    """What any program may need, and which says nothing of whoever runs it."""
    settings = (
        path for name in _SETTINGS_OF_INTERPRETERS for path in Path("/etc").glob(f"{name}*")
    )
    return [*(Path("/", name) for name in _SYSTEM.split()), *settings]


def restrict(walls: Walls, readable: list[Path], listable: list[Path]) -> list[str]:
    """As far as this kernel can. Gives what is left open that the probe cannot try."""
    # These bind only the thread that asks, and those that it starts.
    gaps = ["act through a thread"] if len([*Path("/proc/self/task").glob("*")]) > 1 else []
    with suppress(OSError, ValueError):
        _limit_tasks(has_own_count=_make_read_only(walls.scratch))
    # Root may need one power to reach its libraries. Docker grants only the second.
    for kept in (0,) if os.geteuid() else (_READ_ANY_FILE, _OPEN_ANY_FILE, 0):
        if not _call(
            "capset",
            struct.pack("Ii", _CAPABILITIES_V3, 0),
            struct.pack("6I", kept, kept, 0, 0, 0, 0),
        ):
            break
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    rights = dict.fromkeys(listable, AccessFs.READ_DIR) | dict.fromkeys(readable, _READ)
    with suppress(landlock.LandlockError):
        _restrict_files(rights | dict.fromkeys((walls.scratch, Path(os.devnull)), _WRITE))
    code = ctypes.create_string_buffer(walls.call_filter)
    program = struct.pack("HP", len(walls.call_filter) // 8, ctypes.addressof(code))
    _call("prctl", _SET_SECCOMP, _FILTER, program, 0, 0)
    return gaps


def _call(name: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    return int(getattr(_libc, name)(*words))


def _make_read_only(scratch: Path) -> bool:
    """Where it may have mounts of its own. Reading then leaves no mark in a file's times.

    Gives whether it has also become a user of its own, whose tasks are counted apart.
    """
    user, group = os.geteuid(), os.getegid()
    if _call("unshare", _NEW_MOUNTS | (_NEW_USER if user else 0)):
        return False
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}

    def change(path: bytes, added: int, removed: int) -> int:
        attributes = struct.pack("4Q", added, removed, _PRIVATE, 0)
        return _call("syscall", _MOUNT_SETATTR, _HERE, path, _RECURSIVE, attributes, 32)

    with suppress(OSError):
        for name, text in maps.items() if user else ():
            Path("/proc/self", name).write_text(text)
        own = bytes(scratch)
        if not (change(b"/", 0, 0) or _call("mount", own, own, 0, _BIND, 0)):
            change(b"/", _READ_ONLY, 0)
            change(own, 0, _READ_ONLY)
    return bool(user) and [*map(int, re.findall(r"\d+", os.uname().release))] >= [5, 14]


def _limit_tasks(*, has_own_count: bool) -> None:
    """This holds a fork bomb until the cell next looks. It does not bind root."""
    all_tasks = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    most = 2 * MAX_THREADS if has_own_count else all_tasks + _SPARE_TASKS
    resource.setrlimit(resource.RLIMIT_NPROC, (most, most))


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
